"""The stock trainers, on the tokens and with the optimiser of one of llmsub's experiments."""

from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

import torch
from datasets import Dataset
from transformers import Trainer
from trl import SFTConfig, SFTTrainer

from llmsub.training.examples import Example
from llmsub.training.experiment import Experiment
from llmsub.training.loading import new_adapter, set_dropout
from llmsub.training.precision import compute_dtype

Row = dict[str, list[int]]


class Peer(NamedTuple):
    trainer: type[Trainer]
    packs: bool

    def __str__(self) -> str:
        return f"{self.trainer.__name__}, {'packed' if self.packs else 'padded'}"


FASTEST_ON_A_PROCESSOR = Peer(Trainer, packs=True)
"""TRL's base class. TRL's own loss is made for GPUs."""
PEERS = (Peer(SFTTrainer, packs=False), Peer(SFTTrainer, packs=True), FASTEST_ON_A_PROCESSOR)

_PACKED_LENGTH = 256
_SHARED_SETTINGS = (
    *("output_dir", "learning_rate", "lr_scheduler_type", "warmup_steps", "max_steps"),
    *("bf16", "fp16", "use_cpu"),
)


def rows_of(examples: Iterable[Example]) -> list[Row]:
    """Each completion is an example of its own, with the loss on it alone."""
    return [
        {"input_ids": [*prompt, *completion], "completion_mask": [0] * len(prompt) + [1] * len(completion)}
        for example in examples
        for prompt, completion in zip(example["prompts"], example["completions"], strict=True)
    ]


def stock_trainer(peer: Peer, experiment: Experiment, rows: list[Row], sequences_a_step: int) -> Trainer:
    recipe, source, ours = experiment.recipe, experiment.source, experiment.arguments
    packing = peer.packs
    a_row = _PACKED_LENGTH / fmean(len(row["input_ids"]) for row in rows) if packing else 1
    rows_a_step = max(round(sequences_a_step / a_row), 1)
    # On a processor, small passes waste less on padding and on attention between strangers.
    rows_a_pass = (1 if packing else 4) if ours.use_cpu else min(rows_a_step, 8 if packing else 32)
    arguments = SFTConfig(
        **{name: getattr(ours, name) for name in _SHARED_SETTINGS},
        per_device_train_batch_size=rows_a_pass,
        gradient_accumulation_steps=max(round(rows_a_step / rows_a_pass), 1),
        packing=packing,
        max_length=_PACKED_LENGTH if packing else None,
        pad_to_multiple_of=None,
        completion_only_loss=True,
        activation_checkpointing=False,
        save_strategy="no",
        report_to="none",
        disable_tqdm=True,
    )
    arguments._n_gpu = ours.n_gpu
    torch.backends.cuda.enable_cudnn_sdp(False)  # it would build a graph for each length
    set_dropout(source.config, recipe.dropout)
    model = source.load_model(
        compute_dtype(ours) if recipe.lora_rank else torch.float32, not recipe.lora_rank
    )
    trainer = SFTTrainer(
        model,
        arguments,
        train_dataset=Dataset.from_list(rows),
        processing_class=source.load_tokenizer(),
        peft_config=new_adapter(recipe, source, model),
    )
    if peer.trainer is SFTTrainer:
        return trainer
    arguments.remove_unused_columns = False
    return Trainer(trainer.model, arguments, trainer.data_collator, trainer.train_dataset)
