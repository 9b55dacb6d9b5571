"""Favour substitutes that change their sentence little, as a contextual encoder sees it."""

import torch
from transformers import AutoModel, AutoTokenizer

from llmsub.cpu_matmul import speed_up_linear_layers
from llmsub.errors import UserError
from llmsub.instance import Instance
from llmsub.substitute import Substitute

_DEPTH = 10
_WEIGHT = 0.25
"""Beside the model's log-probability. Similarity alone is a far worse judge."""
_REACH = 200


class Reranker:
    def __init__(self, name: str, device: torch.device) -> None:
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(name)
            self._model = AutoModel.from_pretrained(name).to(device).eval()
        except (OSError, ValueError) as error:
            reason = str(error).strip().partition("\n")[0]
            raise UserError(
                f"cannot load the reranker {name!r}; give the folder or hub name of an encoder ({reason})"
            ) from error
        if self._tokenizer.pad_token is None:
            raise UserError(f"the reranker {name!r} has no padding token; give an encoder, such as BERT")
        speed_up_linear_layers(self._model)

    def rerank(self, instance: Instance, words: list[Substitute]) -> list[Substitute]:
        first, rest = words[:_DEPTH], words[_DEPTH:]
        window = instance.within(_REACH)
        before, after = window.text[: window.start], window.text[window.end :]
        vectors = self._embed([window.text, *(before + word.text + after for word in first)])
        distances = (1 - torch.cosine_similarity(vectors[:1], vectors[1:])).clamp(min=1e-6).cpu()
        merits = torch.tensor([word.score for word in first]) - _WEIGHT * distances.log()
        return [first[index] for index in merits.argsort(descending=True, stable=True)] + rest

    @torch.inference_mode()
    def _embed(self, texts: list[str]) -> torch.Tensor:
        """The last layer summed over each text's tokens, which points where their mean does."""
        batch = self._tokenizer(
            texts, padding=True, truncation=True, split_special_tokens=True, return_tensors="pt"
        ).to(self._model.device)
        states = self._model(**batch).last_hidden_state.float()  # (texts, tokens, width)
        return (states * batch["attention_mask"][..., None]).sum(1)
