"""All that a run is before any weight is loaded: its settings, its data, and the record of both."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from transformers import PreTrainedTokenizerBase as Tokenizer
from trl import SFTConfig

from llmsub.data import TrainingData
from llmsub.data.overlap import fingerprints_of_all, short_hash, target_fingerprint
from llmsub.errors import UserError
from llmsub.instance import Instance
from llmsub.lexicon.target_word import has_inflected_gold
from llmsub.manifest import Manifest, complete_steps
from llmsub.models import ModelSource
from llmsub.prompts import template_from
from llmsub.prompts.encoder import Encoder
from llmsub.training.examples import Examples
from llmsub.training.identity import differences, run_settings
from llmsub.training.recipe import Recipe
from llmsub.training.swapping import swapped_copies


@dataclass(frozen=True)
class Experiment:
    recipe: Recipe
    source: ModelSource
    arguments: SFTConfig
    data: TrainingData
    settings: dict[str, Any]
    """What tells this run from others."""

    @classmethod
    def of(
        cls,
        recipe: Recipe,
        source: ModelSource,
        arguments: SFTConfig,
        data: TrainingData,
        given: dict[str, Any],
    ) -> Self:
        data = replace(data, train=_part_of(data.train, recipe.train_size))
        settings = run_settings(recipe, given, arguments, data)
        if recipe.retrain_from:
            arguments.max_steps = _steps_chosen_by(Path(recipe.retrain_from), settings)
            data = replace(data, train=data.train + data.validation, validation=[])
            settings |= {"retrained": True, "max_steps": arguments.max_steps}
        return cls(recipe, source, arguments, data, settings)

    def encoder(self, tokenizer: Tokenizer) -> Encoder:
        """A run that is continued or retrained keeps its wording, whatever its name has come to mean."""
        folders = [*complete_steps(Path(self.recipe.output_dir)), self.recipe.retrain_from]
        saved = filter(None, map(Manifest.read, filter(None, folders)))
        begun = (each.template for each in saved if each.settings["template"] == self.recipe.template)
        template = next(begun, template_from(self.recipe.template))
        max_length = self.source.limit_length(self.arguments.max_length)
        return Encoder(tokenizer, template, max_length, str(self.recipe.language))

    def examples(self, encoder: Encoder) -> Examples:
        seed = self.arguments.seed if self.arguments.data_seed is None else self.arguments.data_seed
        return Examples(self.targets, encoder, self.recipe.sampling, self.recipe.targets_per_example, seed)

    @cached_property
    def targets(self) -> list[Instance]:
        """Those of the training data, and their swapped copies."""
        share, language, train = self.recipe.swap_share, str(self.recipe.language), self.data.train
        return [*train, *(swapped_copies(train, share, language, self.gold_is_lemmas) if share else ())]

    @cached_property
    def gold_is_lemmas(self) -> bool:
        return self.recipe.language != "en" or not has_inflected_gold(self.data.train)

    def manifest(self, encoder: Encoder) -> Manifest:
        train = self.data.train
        earlier = Manifest.read(self.source.name) or Manifest(encoder.template, "", 0)
        return Manifest(
            encoder.template,
            encoder.language,
            encoder.max_length,
            self.settings,
            # What a model has seen in an earlier run, it has seen.
            train_fingerprints=earlier.train_fingerprints | fingerprints_of_all(train),
            validation_fingerprints=earlier.validation_fingerprints
            | fingerprints_of_all(self.data.validation),
            target_fingerprints=earlier.target_fingerprints | set(map(target_fingerprint, self.targets)),
            train_targets=len(train),
            writes_lemmas=self.gold_is_lemmas,
            tidy=self.recipe.tidy,
            repetition_penalty=self.recipe.repetition_penalty,
        )


def _part_of(train: Sequence[Instance], size: float) -> list[Instance]:
    """Sentence by sentence in a fixed order, so that a smaller part lies within every larger one."""
    count = max(round(size * len(train)), 1) if size <= 1 else int(size)
    if count > len(train):
        raise UserError(f"--train_size is {count}, but there are only {len(train)} targets to train on")
    chosen = sorted(range(len(train)), key=lambda index: short_hash(train[index].text))[:count]
    return [train[index] for index in sorted(chosen)]


def _steps_chosen_by(run: Path, settings: dict[str, Any]) -> int:
    manifest = Manifest.read(run) if run.is_dir() else None
    if manifest is None:
        raise UserError(f"--retrain_from {run} is no finished run; first train there without that flag")
    if found := differences(manifest.settings, settings):
        raise UserError(f"--retrain_from {run} names a run with other settings ({found})")
    if not (steps := json.loads((run / "trainer_state.json").read_bytes())["best_global_step"]):
        raise UserError(f"--retrain_from {run} names a run without validation, which chose no step")
    return steps
