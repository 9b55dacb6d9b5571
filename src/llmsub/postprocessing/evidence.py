"""What a reranker can know about each substitute, as a number."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property, partial

import torch

from llmsub.errors import UserError
from llmsub.instance import Instance, PartOfSpeech
from llmsub.lexicon.frequency import zipf
from llmsub.lexicon.rewriting import rewritten
from llmsub.lexicon.tagging import lemma_and_part_of_speech
from llmsub.lexicon.target_word import TargetWord
from llmsub.lexicon.wordnet import wordnet
from llmsub.postprocessing.choice import DEFAULT_ENCODER, DEFAULT_LANGUAGE_MODEL
from llmsub.postprocessing.fluency import Fluency
from llmsub.postprocessing.mix import Mix
from llmsub.postprocessing.relations import RELATIONS
from llmsub.postprocessing.text_encoder import TextEncoder
from llmsub.substitute import Substitute

# Characters of context on either side.
_SIMILARITY_REACH = 200
_CLOSENESS_REACH = 32


class Evidence:
    """Loads what the mix needs, so that whatever is missing fails before the decoding."""

    def __init__(self, mix: Mix, fluency: Fluency | None = None) -> None:
        """Other models run where that of `fluency` does, and in its precision."""
        if mix.weighs(*RELATIONS):
            wordnet()
        self._mix, self._fluency = mix, fluency
        model = fluency and fluency.model
        self._place = (model.device, model.dtype) if model else (torch.device("cpu"), torch.float32)
        if mix.needed_encoder:
            _ = self._encoder
        if mix.needed_language_model:
            _ = self._language_model

    @cached_property
    def _encoder(self) -> TextEncoder:
        return TextEncoder(self._mix.encoder or DEFAULT_ENCODER, *self._place)

    @cached_property
    def _language_model(self) -> Fluency:
        return Fluency.from_pretrained(self._mix.language_model or DEFAULT_LANGUAGE_MODEL, *self._place)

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

        @cache
        def lemma_and_pos() -> tuple[str, PartOfSpeech]:
            if target.language != "en":
                raise UserError("this reranker uses WordNet, which knows only English")
            return lemma_and_part_of_speech(instance)

        def related(name: str) -> list[float]:
            return [RELATIONS[name](word.lemma.lower(), *lemma_and_pos()) for word in words]

        def echoes() -> list[bool]:
            own = lemma_and_pos()[0] if target.language == "en" else instance.target
            return [own.lower() in word.lemma.lower() for word in words]

        columns: dict[str, Callable[[], object]] = {
            "score": lambda: [word.score for word in words],
            "likelihood": lambda: self._language_model.including(instance, texts),
            "fluency": lambda: self._fluency and self._fluency.after(instance, texts),
            "closeness": lambda: self._encoder.closeness(*in_place(_CLOSENESS_REACH)),
            "similarity": lambda: self._encoder.similarity(*in_place(_SIMILARITY_REACH)),
            "frequency": lambda: [zipf(word.lemma, target.language) for word in words],
            "phrase": lambda: [" " in text for text in texts],
            "echo": echoes,
            **{name: partial(related, name) for name in RELATIONS},
        }
        return torch.stack([torch.as_tensor(columns[name](), dtype=torch.float32) for name in names], dim=1)
