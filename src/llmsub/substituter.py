"""The public way from a checkpoint to substitutes."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import tee
from numbers import Integral
from pathlib import Path
from typing import Self

from transformers import PreTrainedModel

from llmsub.decoding.batching import default_token_budget
from llmsub.decoding.candidates import rank_candidates
from llmsub.decoding.decoder import Decoder, Request
from llmsub.decoding.loading import load_for_decoding
from llmsub.errors import UserError
from llmsub.instance import Instance, PartOfSpeech, locate
from llmsub.lexicon.language import language_code
from llmsub.lexicon.rewriting import rewritten
from llmsub.lexicon.target_word import TargetWord
from llmsub.manifest import BUNDLED_FOLDER, Manifest
from llmsub.models import ModelSource, choose_device, decoding_dtype
from llmsub.postprocessing.choice import DEFAULT_RERANKER, steps_named
from llmsub.postprocessing.evidence import Evidence
from llmsub.postprocessing.fluency import Fluency
from llmsub.postprocessing.mix import Mix
from llmsub.postprocessing.steps import Postprocessor
from llmsub.prompts import DEFAULT_TEMPLATE
from llmsub.prompts.encoder import DEFAULT_MAX_LENGTH, Encoder
from llmsub.substitute import Substitute

MAX_BEAM_WIDTH = 1000


@dataclass
class Substituter:
    """A model with its template, search and clean-up."""

    model: PreTrainedModel
    encoder: Encoder
    writes_lemmas: bool = True
    """Whether the model's words still have to be inflected."""
    repetition_penalty: float = 1.0
    """For templates that are decoded as lists."""
    beam_width: int = 50
    token_budget: int | None = None
    """About how many tokens a batch holds. It changes speed and memory, never the results."""
    other_end_tokens: Sequence[int] = ()
    """What ends an answer besides the end token."""
    postprocessor: Postprocessor = field(default_factory=Postprocessor)
    tidy: bool = False
    """Whether to leave out antonyms, fragments and the like, and to let the model settle a doubtful form."""

    @classmethod
    def from_pretrained(
        cls,
        checkpoint: str | Path | None = None,
        *,
        language: str | None = None,
        beam_width: int = 50,
        repetition_penalty: float | None = None,
        postprocess: str | Sequence[str] = (),
        reranker: str | Path = DEFAULT_RERANKER,
        token_budget: int | None = None,
        device: str | None = None,
        dtype: str | None = None,
    ) -> Self:
        """Load the bundled adapter; or, from a folder or the hub, a finished run or any causal model."""
        checkpoint = BUNDLED_FOLDER if checkpoint is None else checkpoint
        place, steps, reranker = choose_device(device), steps_named(postprocess), str(reranker)
        Mix.for_steps(steps, reranker)  # a mistake in either is reported before the model takes time to load
        source = ModelSource(checkpoint)
        own = Manifest.read(checkpoint)
        manifest = own or Manifest(DEFAULT_TEMPLATE, "en", source.limit_length(DEFAULT_MAX_LENGTH))
        language = language_code(language or manifest.language)
        encoder = Encoder(source.load_tokenizer(), manifest.template, manifest.max_length, language)
        model = load_for_decoding(source, encoder, place, decoding_dtype(place, dtype))
        return cls(
            model,
            encoder,
            manifest.writes_lemmas,
            manifest.repetition_penalty if repetition_penalty is None else repetition_penalty,
            beam_width,
            token_budget,
            () if own else encoder.punctuation_tokens(),  # it never learnt to close with the end token
            Postprocessor(steps, reranker, Fluency(model, encoder)),
            manifest.tidy,
        )

    @property
    def language(self) -> str:
        return self.encoder.language

    @language.setter
    def language(self, name: str) -> None:
        self.encoder.language = language_code(name)

    def suggest(
        self,
        text: str,
        target: str,
        k: int = 10,
        *,
        start: int | None = None,
        pos: PartOfSpeech | None = None,
        simpler: bool = False,
    ) -> list[Substitute]:
        """The k best substitutes for `target`. If it occurs in `text` more than once, give its `start`."""
        return next(
            self.suggest_many([Instance(text, *locate(text, target, start), pos=pos)], k, simpler=simpler)
        )

    def rank(
        self,
        text: str,
        target: str,
        candidates: Sequence[str],
        *,
        start: int | None = None,
        simpler: bool = False,
    ) -> list[Substitute]:
        """Sort candidates of your own, best first."""
        if not isinstance(candidates, str) and not all(map(str.strip, candidates)):
            raise UserError("a candidate is empty")
        return next(
            self.rank_many([(Instance(text, *locate(text, target, start)), candidates)], simpler=simpler)
        )

    def rewrite(
        self, text: str, target: str, substitute: Substitute | str, *, start: int | None = None
    ) -> str:
        """The text with the substitute in the target's place. In English, an "a" or "an" before it agrees."""
        word = substitute if isinstance(substitute, str) else substitute.text
        return rewritten(Instance(text, *locate(text, target, start)), word, self.language).text

    def suggest_many(
        self, instances: Iterable[Instance], k: int = 10, *, simpler: bool = False
    ) -> Iterator[list[Substitute]]:
        """One list for each instance, in order, as a stream. Neighbours with the same text share its cost."""
        return (stages[-1] for stages in self.suggest_in_stages(instances, k, simpler=simpler))

    def suggest_in_stages(
        self, instances: Iterable[Instance], k: int = 10, *, simpler: bool = False
    ) -> Iterator[list[list[Substitute]]]:
        """For each instance, its list as decoded and after each step of post-processing."""
        if not all(
            isinstance(size, Integral) and 1 <= size <= MAX_BEAM_WIDTH for size in (k, self.beam_width)
        ):
            raise UserError(f"k and the beam width must be whole numbers between 1 and {MAX_BEAM_WIDTH}")
        if not 1 <= self.repetition_penalty < math.inf:
            raise UserError(f"the repetition penalty must be at least 1, not {self.repetition_penalty}")
        post = self.postprocessor.preferring_simpler() if simpler else self.postprocessor
        decoded = self._decode(instances, post.pool_size(k, self.language), "lemmatise" in post.steps)
        return (post.stages(self._target(instance), words, k) for instance, words in decoded)

    def rank_many(
        self, tasks: Iterable[tuple[Instance, Sequence[str]]], *, simpler: bool = False
    ) -> Iterator[list[Substitute]]:
        """Sort each instance's own candidates, best first. Each comes back unchanged as the `lemma`."""
        rankings = rank_candidates(
            self.model, self.encoder, ((self._target(each), words) for each, words in tasks), self._budget()
        )
        mix = Mix({"score": 1}).preferring_simpler()
        evidence = Evidence(mix)
        for target, ranked in rankings:
            yield evidence.sort(replace(mix, depth=len(ranked)), target, ranked) if simpler else ranked

    def _decode(
        self, instances: Iterable[Instance], k: int, as_written: bool
    ) -> Iterator[tuple[Instance, list[Substitute]]]:
        decoder = Decoder(
            self.model,
            self.encoder,
            other_end_tokens=self.other_end_tokens,
            beam_width=self.beam_width,
            repetition_penalty=self.repetition_penalty,
            token_budget=self._budget(),
        )
        targets, again = tee(
            TargetWord(each, None) if as_written else self._target(each) for each in instances
        )
        requests = (Request(self.encoder.prompt(target.instance), target.identify) for target in targets)
        for target, words in zip(again, decoder(requests, k), strict=True):
            yield target.instance, target.substitutes(words)

    def _target(self, instance: Instance) -> TargetWord:
        if not isinstance(instance, Instance):
            raise UserError("give Instances, such as those of marked_targets(text), and not the text itself")
        judge = Fluency(self.model, self.encoder).including if self.tidy else None
        return TargetWord(instance, self.language, self.writes_lemmas, self.tidy, judge)

    def _budget(self) -> int:
        return self.token_budget or default_token_budget(self.model)
