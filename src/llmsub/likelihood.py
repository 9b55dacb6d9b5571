"""Log-probabilities of given completions, on forests: what training raises and ranking sorts by."""

from collections.abc import Sequence

import torch

from llmsub.forest import Forest, Tokens, log_probs_of, model_inputs, next_token_logits, split_into_rows


def completion_batch(pairs: Sequence[tuple[Tokens, Tokens]]) -> dict[str, torch.Tensor]:
    """Merge (prompt, completion) pairs into forests, with one label for each completion token.

    Beside the model's inputs, three parallel tensors give each label's token (`labels`), the
    output that predicts it (`label_outputs`) and the pair that it belongs to (`label_pairs`).
    """
    forests: list[Forest] = []
    outputs: list[list[int]] = []
    labels: list[tuple[int, int, int]] = []
    for row in split_into_rows([prompt + completion[:-1] for prompt, completion in pairs]):
        forest = Forest()
        row_labels = []
        for pair in row:
            path, completion = pairs[pair]
            node = forest.add(path)
            for place, token in enumerate(completion):
                if place:  # the last token is predicted but never fed
                    node = forest.add(completion[place - 1 : place], node)
                row_labels.append((token, node, pair))
        nodes = sorted({node for _, node, _ in row_labels})
        output_of = {node: output for output, node in enumerate(nodes, start=sum(map(len, outputs)))}
        labels += [(token, output_of[node], pair) for token, node, pair in row_labels]
        forests.append(forest)
        outputs.append(nodes)
    columns = zip(
        ("labels", "label_outputs", "label_pairs"), torch.tensor(labels).T.contiguous(), strict=True
    )
    return model_inputs(forests, outputs) | dict(columns)


def completion_log_probs(model: torch.nn.Module, batch: dict[str, torch.Tensor]) -> torch.Tensor:
    """The log-probability of each completion of a `completion_batch`, in the order of its pairs."""
    log_probs = log_probs_of(next_token_logits(model, batch))  # (outputs, vocabulary)
    labels, outputs, pairs = (
        batch[name].to(log_probs.device) for name in ("labels", "label_outputs", "label_pairs")
    )
    return log_probs.new_zeros(int(pairs.max()) + 1).index_add(0, pairs, log_probs[outputs, labels])
