"""Log-probabilities of given completions, on forests: what training raises and ranking sorts by."""

from collections.abc import Sequence

import torch

from llmsub.forest import Forest, Tokens, log_probs_of, next_token_logits

# Large, since the backward pass keeps each block's own copy of its keys.
_BLOCK = 128


def completion_batch(pairs: Sequence[tuple[Tokens, Tokens]]) -> dict[str, torch.Tensor]:
    """Merge (prompt, completion) pairs into a forest, with one label for each completion token.

    Beside the model's inputs, three parallel tensors give each label's token (`labels`), the
    output that predicts it (`label_outputs`) and the pair that it belongs to (`label_pairs`).
    """
    forest = Forest()
    output_of: dict[int, int] = {}
    labels: list[tuple[int, int, int]] = []
    for pair in sorted(range(len(pairs)), key=pairs.__getitem__):  # so that neighbours share their keys
        prompt, completion = pairs[pair]
        node = forest.add(prompt)
        for place, token in enumerate(completion):
            if place:  # the last token is predicted but never fed
                node = forest.add(completion[place - 1 : place], node)
            labels.append((token, output_of.setdefault(node, len(output_of)), pair))
    columns = zip(
        ("labels", "label_outputs", "label_pairs"), torch.tensor(labels).T.contiguous(), strict=True
    )
    return forest.model_inputs(list(output_of), _BLOCK) | dict(columns)


def completion_log_probs(model: torch.nn.Module, batch: dict[str, torch.Tensor]) -> torch.Tensor:
    """The log-probability of each completion of a `completion_batch`, in the order of its pairs."""
    log_probs = log_probs_of(next_token_logits(model, batch))  # (outputs, vocabulary)
    labels, outputs, pairs = (
        batch[name].to(log_probs.device) for name in ("labels", "label_outputs", "label_pairs")
    )
    return log_probs.new_zeros(int(pairs.max()) + 1).index_add(0, pairs, log_probs[outputs, labels])
