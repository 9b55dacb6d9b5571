"""One training run, from settings to a finished checkpoint."""

import logging
import math
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from accelerate import PartialState

from llmsub.data import training_data
from llmsub.models import ModelSource
from llmsub.training.arguments import training_arguments
from llmsub.training.experiment import Experiment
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
    experiment = experiment_with(settings)
    folder = RunFolder(experiment.arguments.output_dir, experiment.settings)
    if folder.is_finished():
        log.info("%s already holds this run, finished", folder.path)
        return folder.path

    ranks = PartialState()
    with folder.claimed() if ranks.is_main_process else nullcontext():
        ranks.wait_for_everyone()
        trainer = trainer_for(experiment)
        trainer.train_from(folder.last_checkpoint())
        if best_step := trainer.state.best_global_step:
            log.info("Keeping the weights of step %d, the best on validation", best_step)
        if ranks.is_main_process:
            trainer.save_state()
            folder.finish(best_step or trainer.state.global_step, experiment.recipe.keep_checkpoints)
    ranks.wait_for_everyone()
    return folder.path


def experiment_with(settings: dict[str, Any]) -> Experiment:
    recipe, given = Recipe.split_from(settings)
    data = training_data(recipe.data, recipe.leave_out)
    source = ModelSource(recipe.model)
    recipe = recipe.resolved(source.name, data.language)
    arguments = training_arguments(recipe, given, source.config.hidden_size)
    return Experiment.of(recipe, source, arguments, data, given)


def trainer_for(experiment: Experiment) -> ForestTrainer:
    recipe, data, arguments = experiment.recipe, experiment.data, experiment.arguments
    encoder = experiment.encoder(experiment.source.load_tokenizer())
    examples, manifest = experiment.examples(encoder), experiment.manifest(encoder)
    validation = None
    if data.validation and recipe.validation_size:
        validation = Validation(data.validation, recipe.validation_size, encoder, manifest)
    steps_an_epoch = math.ceil(len(examples) / experiment.settings["global_batch_size"])
    schedule_validation(arguments, validation, steps_an_epoch)
    log.info(
        "Training on %d targets in %d examples, and validating on %d",
        len(data.train),
        len(examples),
        validation.size if validation else 0,
    )

    model, lora = load_for_training(recipe, experiment.source, arguments)
    return ForestTrainer(
        examples,
        validation,
        manifest=manifest,
        recipe=recipe,
        model=model,
        args=arguments,
        processing_class=encoder.tokenizer,
        peft_config=lora,
    )
