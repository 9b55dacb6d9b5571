"""How little a substitute changes, as a model that reads in both directions sees it."""

from collections.abc import Sequence

import torch
from transformers import AutoModel, AutoTokenizer, BatchEncoding

from llmsub.cpu_matmul import pack_linear_layers
from llmsub.errors import UserError
from llmsub.instance import Instance
from llmsub.progress import bars_only_after

_UPPER_LAYERS = 5


class TextEncoder:
    def __init__(self, name: str, device: torch.device, dtype: torch.dtype) -> None:
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(name)
            with bars_only_after():
                self._model = AutoModel.from_pretrained(name, dtype=dtype).to(device).eval()
        except (OSError, ValueError) as error:
            reason = str(error).strip().partition("\n")[0]
            raise UserError(
                f"cannot load the reranker {name!r}; give the folder or hub name of an encoder ({reason})"
            ) from error
        if self._tokenizer.pad_token is None:
            raise UserError(f"the reranker {name!r} has no padding token; give an encoder, such as BERT")
        pack_linear_layers(self._model)

    def similarity(self, original: Instance, others: Sequence[Instance]) -> torch.Tensor:
        """Between whole texts, in the last layer."""
        batch = self._encode([original, *others])
        return self._nearness(batch, batch["attention_mask"], layers=1)

    def closeness(self, original: Instance, others: Sequence[Instance]) -> torch.Tensor:
        """Between the targets alone, in the upper layers."""
        batch = self._encode(instances := [original, *others])
        starts, ends = batch["offset_mapping"].unbind(-1)  # (texts, tokens)
        spans = torch.tensor([(each.start, each.end) for each in instances])
        return self._nearness(batch, (ends > spans[:, :1]) & (starts < spans[:, 1:]), _UPPER_LAYERS)

    def _encode(self, instances: Sequence[Instance]) -> BatchEncoding:
        return self._tokenizer(
            [each.text for each in instances],
            padding=True,
            truncation=True,
            split_special_tokens=True,
            return_offsets_mapping=True,
            return_tensors="pt",
        )

    @torch.inference_mode()
    def _nearness(self, batch: BatchEncoding, counted: torch.Tensor, layers: int) -> torch.Tensor:
        """Of each text's counted tokens to the first's: -log(1 - cosine), since all cosines lie near 1."""
        inputs = {name: batch[name].to(self._model.device) for name in ("input_ids", "attention_mask")}
        states = torch.stack(self._model(**inputs, output_hidden_states=True).hidden_states[-layers:])
        vectors = (states.float() * counted.to(states.device)[..., None]).sum(2)  # (layers, texts, width)
        cosines = torch.cosine_similarity(vectors[:, :1], vectors[:, 1:], dim=-1).mean(0)
        return -(1 - cosines).clamp(min=1e-6).log().cpu()
