"""The settings that llmsub adds to those of TRL's `SFTConfig`."""

import json
import math
import os
from dataclasses import MISSING, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from llmsub.errors import UserError
from llmsub.lexicon.language import language_code
from llmsub.prompts import template_from
from llmsub.training.sampling import SAMPLINGS


def read_recipe_file(path: Path) -> dict[str, Any]:
    """Unchecked, and with the cluster's own copy of the model if the site file names one."""
    copy = os.environ.get(f"LLMSUB_MODEL_{path.stem.upper().replace('-', '_')}")
    return read_yaml(path) | ({"model": copy} if copy else {})


def read_yaml(path: Path) -> dict[str, Any]:
    """As YAML 1.2, where `1e-4` is a number and `no` a word. A key that is given twice is an error."""
    try:
        settings = YAML(typ="safe", pure=True).load(path)
    except (YAMLError, TypeError) as error:  # the latter for a bare {text}, which makes a mapping a key
        line = f", line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
        raise UserError(
            f"{path}{line}: {getattr(error, 'problem', error)}; give each key once, indent with spaces,"
            " and put text with braces or colons in double quotes"
        ) from error
    if not isinstance(settings, dict):
        raise UserError(f"{path}: the file must be made of lines like `name: value`")
    return settings


def _setting(default: Any, meaning: str) -> Any:
    return field(default=default, metadata={"help": meaning})


@dataclass(frozen=True, kw_only=True)
class Recipe:
    model: str = field(metadata={"help": "A causal language model: a folder or a name on the hub."})
    data: list[str] = field(metadata={"help": "One or more files or names from `llmsub data list`."})
    output_dir: str = field(metadata={"help": "A new folder, or that of an interrupted run to continue."})
    leave_out: list[str] | None = field(
        default=None, metadata={"help": "Test sets, such as ls14 or a file, whose sentences stay unseen."}
    )
    template: str = _setting("default", "The wording: a name, such as augp or lsllama, or your own.")
    sampling: str = _setting("votes", "All substitutes, by votes or softmax; or one, by topsub or freqsub.")
    repetition_penalty: float = _setting(1.0, "For decoding, if the template writes lists.")
    tidy: bool = _setting(False, "For decoding: leave out antonyms, word fragments and the like.")
    swap_share: float = _setting(0.0, "Also train on this share of the targets swapped for a substitute.")
    train_size: float = _setting(1.0, "Train on this share of the targets or, above 1, on this many.")
    targets_per_example: int = _setting(16, "A sentence with more targets counts as several in a batch.")
    retrain_from: str | None = _setting(
        None, "Train on validation data too, for the steps that this run chose."
    )
    language: str | None = _setting(None, "The data's language; only English gets lemmas and inflection.")
    global_batch_size: int = _setting(16, "Sentences a step, over all devices.")
    dropout: float = _setting(0.0, "Replaces every dropout rate of the model.")
    lora_rank: int = _setting(0, "Train a LoRA adapter of this rank; 0 trains all weights.")
    validation_size: int = _setting(500, "Validate on at most this many targets; 0 turns validation off.")
    patience: int = _setting(3, "Stop after this many validations without a better score; 0 never stops.")
    keep_checkpoints: bool = _setting(False, "Keep all step checkpoints, also when the run has ended.")
    stop_file: str | None = _setting(None, "Save and stop once this file exists, and say so in it.")

    @classmethod
    def split_from(cls, settings: dict[str, Any]) -> tuple[Self, dict[str, Any]]:
        """The recipe, and the settings that remain for `SFTConfig`."""
        if missing := [
            f"--{own.name}" for own in fields(cls) if own.default is MISSING and own.name not in settings
        ]:
            raise UserError(
                f"training needs {' and '.join(missing)}, on the command line or in the --config file"
            )
        rest = {name: value for name, value in settings.items() if name != "hardware"}
        own = {own.name: rest.pop(own.name) for own in fields(cls) if own.name in rest}
        for name in ("data", "leave_out"):
            if (sources := own.get(name)) is not None:
                own[name] = list(map(str, [sources] if isinstance(sources, str | Path) else sources))
        if isinstance(own.get("template"), dict):
            own["template"] = json.dumps(own["template"])
        if "save_total_limit" in rest:
            own.setdefault("keep_checkpoints", True)
        if rest.get("eval_strategy") == "no":
            own["validation_size"] = 0
        return cls(**own), rest

    def resolved(self, model: str, data_language: str | None) -> Self:
        """With the model's full name and a definite language."""
        return replace(self, model=model, language=language_code(self.language or data_language or "en"))

    def __post_init__(self) -> None:
        template_from(self.template)
        if self.sampling not in SAMPLINGS:
            raise UserError(f"--sampling must be one of {', '.join(SAMPLINGS)}, not {self.sampling!r}")
        if not 0 < self.train_size < math.inf:
            raise UserError(f"--train_size must be above 0, not {self.train_size}")
        for name, least in (
            ("repetition_penalty", 1),
            ("targets_per_example", 1),
            ("global_batch_size", 1),
            ("lora_rank", 0),
            ("validation_size", 0),
            ("patience", 0),
        ):
            if not getattr(self, name) >= least:
                raise UserError(f"--{name} must be at least {least}, not {getattr(self, name)}")
        if not 0 <= self.swap_share <= 1:
            raise UserError(f"--swap_share must lie between 0 and 1, not {self.swap_share}")
        if not 0 <= self.dropout < 1:
            raise UserError(f"--dropout must be at least 0 and below 1, not {self.dropout}")
