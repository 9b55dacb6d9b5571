"""How large the batches of a run get. Sentences differ tenfold in size, so an average says little."""

import heapq
import math
from dataclasses import dataclass
from itertools import pairwise

from llmsub.forest import added_tokens
from llmsub.planning.job import Job
from llmsub.training.collator import collate
from llmsub.training.examples import Example, WholeStepSampler

_CONTENDERS = 16
"""Shared prefixes and keys can reorder batches of similar size, so this many are really collated."""


@dataclass(frozen=True)
class BatchSize:
    tokens: int
    keys: int
    """Those that attention copies for its blocks."""
    outputs: int
    """The positions that need logits."""


class Batches:
    """The examples of a run, in the order in which its sampler will draw them."""

    def __init__(self, job: Job) -> None:
        arguments = job.arguments
        examples = job.examples(job.encoder(job.source.load_tokenizer()))
        self.examples = examples.whole  # where answers are drawn, a step holds no more than this
        self._tokens = list(map(_distinct_tokens, self.examples))

        sampler = WholeStepSampler(examples, job.global_batch)
        steps_an_epoch = len(sampler) // job.global_batch
        by_epochs = math.ceil(steps_an_epoch * arguments.num_train_epochs)
        self.steps: int = arguments.max_steps if arguments.max_steps > 0 else by_epochs
        self._order: list[int | None] = []
        for epoch in range(math.ceil(self.steps / steps_an_epoch)):
            sampler.set_epoch(epoch)
            self._order += (index for _, index in sampler)
        del self._order[self.steps * job.global_batch :]

    def heaviest(self, device_batch: int) -> BatchSize:
        """The most that any rank meets in one pass."""
        batches = (
            [index for index in self._order[first : first + device_batch] if index is not None]
            for first in range(0, len(self._order), device_batch)
        )
        largest = heapq.nlargest(_CONTENDERS, batches, key=lambda batch: sum(self._tokens[i] for i in batch))
        collated = [collate([self.examples[index] for index in batch]) for batch in largest]
        return BatchSize(
            *(max(each[name].numel() for each in collated) for name in ("input_ids", "keys", "outputs"))
        )


def _distinct_tokens(example: Example) -> int:
    pairs = zip(example["prompts"], example["completions"], strict=True)
    fed = sorted(prompt + completion[:-1] for prompt, completion in pairs)
    return sum(added_tokens(sequence, previous) for previous, sequence in pairwise([(), *fed]))
