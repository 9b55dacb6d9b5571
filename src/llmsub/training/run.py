"""One training run, from settings to a finished checkpoint."""

import logging
import math
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from accelerate import PartialState
from trl import SFTConfig

from llmsub.data import TrainingData, training_data
from llmsub.data.overlap import fingerprints_of_all
from llmsub.lexicon.target_word import has_inflected_gold
from llmsub.manifest import Manifest
from llmsub.models import ModelSource
from llmsub.prompts import template_named
from llmsub.prompts.encoder import Encoder
from llmsub.training.arguments import training_arguments
from llmsub.training.examples import encode_examples
from llmsub.training.identity import run_settings
from llmsub.training.loading import load_for_training
from llmsub.training.recipe import Recipe
from llmsub.training.run_folder import RunFolder
from llmsub.training.trainer import ForestTrainer
from llmsub.training.validation import Validation, schedule_validation

log = logging.getLogger(__name__)


def train(**settings: Any) -> Path:
    """Fine-tune, or continue to, and return the folder. Takes the settings of `Recipe` and `SFTConfig`.

    A run that is asked to stop saves a checkpoint and raises `SystemExit`.
    """
    recipe, given = Recipe.split_from(settings)
    data = training_data(recipe.data)
    source = ModelSource(recipe.model)
    recipe = recipe.resolved(source.name, data.language)
    arguments = training_arguments(recipe, given, source.config.hidden_size)
    manifest = _manifest(recipe, source, data, arguments, run_settings(recipe, given, arguments, data))
    folder = RunFolder(arguments.output_dir, manifest.settings)
    if folder.is_finished():
        log.info("%s already holds this run, finished", folder.path)
        return folder.path

    ranks = PartialState()
    with folder.claimed() if ranks.is_main_process else nullcontext():
        ranks.wait_for_everyone()
        trainer = _trainer(recipe, source, data, arguments, manifest)
        trainer.train_from(folder.last_checkpoint())
        if best_step := trainer.state.best_global_step:
            log.info("Keeping the weights of step %d, the best on validation", best_step)
        if ranks.is_main_process:
            trainer.save_state()
            folder.finish(best_step or trainer.state.global_step, manifest, recipe.keep_checkpoints)
    ranks.wait_for_everyone()
    return folder.path


def _manifest(
    recipe: Recipe, source: ModelSource, data: TrainingData, arguments: SFTConfig, settings: dict[str, Any]
) -> Manifest:
    trained_on = frozenset(fingerprints_of_all(data.train))
    validated_on = frozenset(fingerprints_of_all(data.validation))
    if earlier := Manifest.read(source.name):  # what a model has seen, it has seen
        trained_on |= earlier.train_fingerprints
        validated_on |= earlier.validation_fingerprints
    return Manifest(
        template=template_named(recipe.template),
        language=str(recipe.language),
        max_length=source.limit_length(arguments.max_length),
        settings=settings,
        train_fingerprints=trained_on,
        validation_fingerprints=validated_on,
        writes_lemmas=recipe.language != "en" or not has_inflected_gold(data.train),
    )


def _trainer(
    recipe: Recipe, source: ModelSource, data: TrainingData, arguments: SFTConfig, manifest: Manifest
) -> ForestTrainer:
    tokenizer = source.load_tokenizer()
    encoder = Encoder(tokenizer, manifest.template, manifest.max_length)
    examples = encode_examples(data.train, encoder)
    validation = None
    if data.validation and recipe.validation_size:
        validation = Validation(data.validation, recipe.validation_size, encoder, manifest)
    steps_an_epoch = math.ceil(len(examples) / manifest.settings["global_batch_size"])
    schedule_validation(arguments, validation, steps_an_epoch)
    log.info(
        "Training on %d targets in %d sentences, and validating on %d",
        len(data.train),
        len(examples),
        validation.size if validation else 0,
    )

    model, lora = load_for_training(recipe, source, arguments)
    return ForestTrainer(
        examples,
        validation,
        manifest=manifest,
        recipe=recipe,
        model=model,
        args=arguments,
        processing_class=tokenizer,
        peft_config=lora,
    )
