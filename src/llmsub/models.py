"""Load pretrained models and checkpoints, with a plain message where that fails."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
import xxhash
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, PreTrainedConfig, PreTrainedModel
from transformers import PreTrainedTokenizerBase as Tokenizer

from llmsub.errors import UserError
from llmsub.manifest import BUNDLED_FOLDER, find_file, lasting_name
from llmsub.progress import bars_only_after
from llmsub.prompts import Template

_DTYPES = ("float32", "bfloat16", "float16")
_LOADED_SUFFIXES = {".bin", ".json", ".model", ".safetensors", ".txt"}


def choose_device(name: str | None) -> torch.device:
    """The named device, or else a GPU if there is one."""
    try:
        return torch.empty(0, device=name or ("cuda" if torch.cuda.is_available() else "cpu")).device
    except (AssertionError, RuntimeError) as error:
        raise UserError(f"there is no device {name!r} here; give cpu, or cuda for a GPU") from error


def decoding_dtype(device: torch.device, name: str | None = None) -> torch.dtype:
    if name not in (None, *_DTYPES):
        raise UserError(f"the dtype must be one of {', '.join(_DTYPES)}, not {name!r}")
    return getattr(torch, name or ("float16" if device.type == "cuda" else "float32"))


def should_centre(precision: torch.dtype, template: Template) -> bool:
    """Not for written lists: their repetition penalty acts on the logits themselves."""
    return precision.itemsize < 4 and template.completion is not None


class ModelSource:
    """A folder or hub name that holds whole weights or a LoRA adapter."""

    def __init__(self, name: str | Path) -> None:
        # An adapter records where its base lies, and must find it from any working directory.
        self.name = lasting_name(name)
        with self._explaining_failure():
            self.is_adapter = find_file(self.name, "adapter_config.json") is not None
            self._base, self._revision = self.name, None
            if self.is_adapter:
                from peft import PeftConfig

                adapter = PeftConfig.from_pretrained(self.name)
                self._base, self._revision = adapter.base_model_name_or_path, adapter.revision
            self.config: PreTrainedConfig = AutoConfig.from_pretrained(self._base, revision=self._revision)
        if getattr(self.config, "activation_function", None) == "gelu_new":
            self.config.activation_function = (
                "gelu_pytorch_tanh"  # the same formula, in one pass and not eight
            )

    def hub_revision(self) -> str | None:
        """The commit of a model from the hub, which names the folder that caches its files."""
        name = "adapter_config.json" if self.is_adapter else "config.json"
        config = None if Path(self.name).is_dir() else find_file(self.name, name)
        return config.parent.name if config else None

    def fingerprint(self) -> str:
        """Changes with any file that loading reads, an adapter's base included."""
        base = (self._revision or ModelSource(self._base).fingerprint()) if self.is_adapter else ""
        whole = xxhash.xxh3_128(f"{self.hub_revision()} {base}".encode())
        for file in sorted(Path(self.name).glob("*")):
            if file.suffix in _LOADED_SUFFIXES and file.is_file():
                with file.open("rb") as content:
                    whole.update(hashlib.file_digest(content, xxhash.xxh3_128).digest())
        return whole.hexdigest()

    def count_parameters(self) -> int:
        """From the config alone, and without an adapter's own."""
        with self._explaining_failure(), torch.device("meta"):
            return AutoModelForCausalLM.from_config(self.config).num_parameters()

    def limit_length(self, max_length: int) -> int:
        return min(max_length, getattr(self.config, "max_position_embeddings", max_length))

    def load_tokenizer(self) -> Tokenizer:
        with self._explaining_failure():
            has_own = not self.is_adapter or find_file(self.name, "tokenizer_config.json")
            name, revision = (self.name, None) if has_own else (self._base, self._revision)
            tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
        # Without its files, a tokenizer loads with special tokens alone.
        if tokenizer.eos_token_id is None or len(tokenizer) <= len(tokenizer.all_special_ids):
            raise UserError(f"the model {self.name!r} has no tokenizer with an end token; save one beside it")
        return tokenizer

    def load_model(self, dtype: torch.dtype, merge_adapter: bool = True) -> PreTrainedModel:
        """An adapter that is not merged into its base stays trainable."""
        with self._explaining_failure(), bars_only_after():
            model, report = AutoModelForCausalLM.from_pretrained(
                self._base, revision=self._revision, config=self.config, dtype=dtype, output_loading_info=True
            )
            if report["missing_keys"]:  # they would be filled with random numbers
                raise ValueError(f"its weights lack {min(report['missing_keys'])}")
            if not self.is_adapter:
                return model
            from peft import PeftModel

            adapted = PeftModel.from_pretrained(model, self.name, is_trainable=True)
        return adapted.merge_and_unload().requires_grad_() if merge_adapter else adapted

    def load_centred(self, dtype: torch.dtype, merge_adapter: bool = True) -> PreTrainedModel:
        """The same probabilities from logits near 0. GPT-2's lie near -100, which half precision blurs."""
        if self.config.model_type != "gpt2":
            return self.load_model(dtype, merge_adapter)
        model = self.load_model(torch.float32, merge_adapter)
        words = model.get_output_embeddings().weight
        mean = words.data.mean(0)
        words.data -= mean
        if words is model.get_input_embeddings().weight:  # the positions give back what the inputs lost
            model.transformer.wpe.weight.data += mean
        for name, weight in model.named_parameters():
            if "lora_" not in name:  # an adapter learns in fp32
                weight.data = weight.data.to(dtype)
        return model

    @contextmanager
    def _explaining_failure(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # the hub, JSON, safetensors and tokenizers each raise their own
            reason = str(error).strip().partition("\n")[0]
            if self.name == str(BUNDLED_FOLDER.resolve()):
                raise UserError(
                    f"cannot load the bundled adapter; its base model is downloaded from the Hugging Face hub"
                    f" on first use, which needs a network connection ({reason})"
                ) from error
            if not Path(self.name).is_dir():
                reason = f"there is no such folder, and from the hub: {reason}"
            raise UserError(
                f"cannot load the model {self.name!r}; give the folder of a finished run, or the name of a"
                f" causal language model on the Hugging Face hub ({reason})"
            ) from error
