"""What a reranker can know about each substitute, as a number."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import torch

from llmsub.errors import UserError
from llmsub.instance import Instance
from llmsub.lexicon.frequency import zipf
from llmsub.lexicon.rewriting import rewritten
from llmsub.lexicon.tagging import tagged
from llmsub.lexicon.target_word import TargetWord
from llmsub.lexicon.wordnet import neighbours, synonyms, wordnet
from llmsub.postprocessing.choice import DEFAULT_ENCODER
from llmsub.postprocessing.fluency import Fluency
from llmsub.postprocessing.mix import Mix
from llmsub.postprocessing.text_encoder import TextEncoder
from llmsub.substitute import Substitute

# Characters of context on either side.
_SIMILARITY_REACH = 200
_CLOSENESS_REACH = 32


class Evidence:
    """Loads what the mix needs, so that whatever is missing fails before the decoding."""

    def __init__(self, mix: Mix, fluency: Fluency | None = None) -> None:
        """The encoder runs where the model of `fluency` does, and in its precision."""
        if mix.weighs("synonym", "neighbour"):
            wordnet()
        self._mix, self._fluency = mix, fluency
        if mix.needed_encoder:
            _ = self._encoder

    @cached_property
    def _encoder(self) -> TextEncoder:
        model = self._fluency and self._fluency.model
        place = (model.device, model.dtype) if model else (None, torch.float32)
        return TextEncoder(self._mix.encoder or DEFAULT_ENCODER, *place)

    def sort(self, mix: Mix, target: TargetWord, words: list[Substitute]) -> list[Substitute]:
        if len(first := words[: mix.depth]) < 2:
            return words
        merits = self.table(mix.weights, target, first) @ torch.tensor([*mix.weights.values()]).float()
        return [first[index] for index in merits.argsort(descending=True, stable=True)] + words[mix.depth :]

    def table(self, names: Iterable[str], target: TargetWord, words: Sequence[Substitute]) -> torch.Tensor:
        """(words, names)"""
        instance, texts = target.instance, [word.text for word in words]

        def in_place(reach: int) -> tuple[Instance, list[Instance]]:
            window = instance.within(reach).unwrapped()
            return window, [rewritten(window, text, target.language) for text in texts]

        def among(related: Callable[..., Iterable[str]]) -> list[bool]:
            if target.language != "en":
                raise UserError("this reranker uses WordNet, which knows only English")
            known = tagged(instance)
            return [word.lemma.lower() in related(known.lemma, known.pos) for word in words]

        columns: dict[str, Callable[[], object]] = {
            "score": lambda: [word.score for word in words],
            "frequency": lambda: [zipf(word.lemma, target.language) for word in words],
            "phrase": lambda: [" " in text for text in texts],
            "fluency": lambda: self._fluency and self._fluency.after(instance, texts),
            "closeness": lambda: self._encoder.closeness(*in_place(_CLOSENESS_REACH)),
            "similarity": lambda: self._encoder.similarity(*in_place(_SIMILARITY_REACH)),
            "synonym": lambda: among(synonyms),
            "neighbour": lambda: among(neighbours),
        }
        return torch.stack([torch.as_tensor(columns[name](), dtype=torch.float32) for name in names], dim=1)
