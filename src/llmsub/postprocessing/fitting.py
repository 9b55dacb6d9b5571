"""Learn how much each kind of evidence counts, from targets that the model was not trained on."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from tqdm import tqdm

from llmsub.data.overlap import fingerprints_of_all
from llmsub.errors import UserError
from llmsub.instance import Instance
from llmsub.lexicon.target_word import TargetWord
from llmsub.postprocessing.evidence import Evidence
from llmsub.postprocessing.fluency import Fluency
from llmsub.postprocessing.mix import Mix
from llmsub.substitute import Substitute
from llmsub.substituter import Substituter


def fit_mix(substituter: Substituter, instances: Sequence[Instance], unfitted: Mix) -> Mix:
    """`unfitted` names the evidence, and says how many words of each list to learn from."""
    names = list(unfitted.weights)
    evidence = Evidence(unfitted, Fluency(substituter.model, substituter.encoder))
    lists = zip(instances, substituter.suggest_many(instances, unfitted.depth), strict=True)
    rows = [
        (
            evidence.table(names, TargetWord(instance, substituter.language), words),
            _gold_shares(instance, words),
        )
        for instance, words in tqdm(lists, "Fitting", len(instances), unit="target")
        if len(words) == unfitted.depth
    ]
    if not any(shares.any() for _, shares in rows):
        raise UserError("the model suggests none of the gold substitutes, so there is nothing to fit")
    weights = likeliest_weights(*map(torch.stack, zip(*rows, strict=True)))
    fitted = {name: round(weight, 4) for name, weight in zip(names, weights.tolist(), strict=True)}
    return replace(unfitted, weights=fitted, fingerprints=frozenset(fingerprints_of_all(instances)))


def likeliest_weights(tables: torch.Tensor, shares: torch.Tensor) -> torch.Tensor:
    """Those under which a softmax over each list best foretells its votes, with a standard normal prior."""
    centred = (tables - tables.mean(1, keepdim=True)).double()  # (targets, words, evidence)
    spread = centred.std((0, 1)).clamp(min=1e-3)
    weights = torch.zeros_like(spread, requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        value = weights.square().sum() / 2 - (shares * (centred / spread @ weights).log_softmax(1)).sum()
        value.backward()
        return value

    optimiser.step(loss)
    return weights.detach() / spread


def _gold_shares(instance: Instance, words: Sequence[Substitute]) -> torch.Tensor:
    total = sum(instance.substitutes.values())
    gold = {word.casefold(): weight / total for word, weight in instance.substitutes.items()}
    return torch.tensor(
        [gold.get(word.lemma.casefold(), gold.get(word.text.casefold(), 0.0)) for word in words]
    )
