"""How large the batches of a run get. Sentences differ tenfold in size, so an average says little."""

import heapq
import math
from dataclasses import dataclass
from itertools import pairwise

from llmsub.forest import added_tokens
from llmsub.planning.job import Job
from llmsub.prompts import template_named
from llmsub.prompts.encoder import Encoder
from llmsub.training.collator import collate
from llmsub.training.examples import Example, WholeStepSampler, dataset_of, encode_examples

_CONTENDERS = 16
"""Padding can reorder batches of similar size, so this many of the largest are really collated."""


@dataclass(frozen=True)
class BatchSize:
    tokens: int
    """With padding."""
    outputs: int
    """The positions that need logits."""


class Batches:
    """The examples of a run, in the order in which its sampler will draw them."""

    def __init__(self, job: Job) -> None:
        arguments = job.arguments
        max_length = job.source.limit_length(arguments.max_length)
        encoder = Encoder(job.source.load_tokenizer(), template_named(job.recipe.template), max_length)
        self.examples = encode_examples(job.data.train, encoder)
        self._tokens = list(map(_distinct_tokens, self.examples))

        seed = arguments.seed if arguments.data_seed is None else arguments.data_seed
        sampler = WholeStepSampler(dataset_of(self.examples), job.global_batch, seed)
        steps_an_epoch = len(sampler) // job.global_batch
        by_epochs = math.ceil(steps_an_epoch * arguments.num_train_epochs)
        self.steps: int = arguments.max_steps if arguments.max_steps > 0 else by_epochs
        self._order: list[int] = []
        for epoch in range(math.ceil(self.steps / steps_an_epoch)):
            sampler.set_epoch(epoch)
            self._order += sampler
        del self._order[self.steps * job.global_batch :]

    def heaviest(self, device_batch: int) -> BatchSize:
        """The most that any rank meets in one pass."""
        batches = (
            [index for index in self._order[first : first + device_batch] if index < len(self.examples)]
            for first in range(0, len(self._order), device_batch)
        )
        largest = heapq.nlargest(_CONTENDERS, batches, key=lambda batch: sum(self._tokens[i] for i in batch))
        wanted = [collate([self.examples[index] for index in batch])["wanted"] for batch in largest]
        return BatchSize(max(each.numel() for each in wanted), max(int(each.sum()) for each in wanted))


def _distinct_tokens(example: Example) -> int:
    pairs = zip(example["prompts"], example["completions"], strict=True)
    fed = sorted(prompt + completion[:-1] for prompt, completion in pairs)
    return sum(added_tokens(sequence, previous) for previous, sequence in pairwise([(), *fed]))
