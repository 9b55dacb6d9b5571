"""TRL's `SFTTrainer` as it comes, on the tokens and with the optimiser of one of llmsub's experiments."""

from collections.abc import Sequence
from statistics import fmean

import torch
from datasets import Dataset
from trl import SFTConfig, SFTTrainer

from llmsub.training.examples import Example
from llmsub.training.experiment import Experiment
from llmsub.training.loading import set_dropout

_SEQUENCES_A_PASS = 8
_PACKED_LENGTH = 256
_SHARED_SETTINGS = ("output_dir", "learning_rate", "lr_scheduler_type", "warmup_steps", "max_steps", "bf16")


def stock_trainer(
    experiment: Experiment, examples: Sequence[Example], sequences_a_step: int, packing: bool
) -> SFTTrainer:
    """Each completion is an example of its own, with the loss on it alone."""
    rows = [
        {"input_ids": [*prompt, *completion], "completion_mask": [0] * len(prompt) + [1] * len(completion)}
        for example in examples
        for prompt, completion in zip(example["prompts"], example["completions"], strict=True)
    ]
    a_row = _PACKED_LENGTH / fmean(len(row["input_ids"]) for row in rows) if packing else 1
    rows_a_pass = max(round(min(_SEQUENCES_A_PASS, sequences_a_step) / a_row), 2)
    arguments = SFTConfig(
        **{name: getattr(experiment.arguments, name) for name in _SHARED_SETTINGS},
        per_device_train_batch_size=rows_a_pass,
        gradient_accumulation_steps=max(round(sequences_a_step / a_row / rows_a_pass), 1),
        packing=packing,
        max_length=_PACKED_LENGTH if packing else None,
        completion_only_loss=True,
        activation_checkpointing=False,
        use_cpu=True,
        save_strategy="no",
        report_to="none",
        disable_tqdm=True,
    )
    source = experiment.source
    set_dropout(source.config, experiment.recipe.dropout)
    return SFTTrainer(
        source.load_model(torch.float32),
        arguments,
        train_dataset=Dataset.from_list(rows),
        processing_class=source.load_tokenizer(),
    )
