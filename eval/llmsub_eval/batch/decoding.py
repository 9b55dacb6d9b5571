"""How checkpoints are decoded, and what of that belongs in a result's signature."""

from dataclasses import dataclass
from functools import cached_property

import llmsub
from llmsub.manifest import Manifest
from llmsub.models import ModelSource, choose_device, decoding_dtype
from llmsub.postprocessing.choice import DEFAULT_RERANKER
from llmsub.postprocessing.mix import Mix
from llmsub_eval.benchmark import Benchmark
from llmsub_eval.keys import digest
from llmsub_eval.tasks.task import Ranking

Settings = dict[str, str | int]


@dataclass(frozen=True)
class Decoding:
    beam_width: int = 50
    repetition_penalty: float | None = None
    postprocess: tuple[str, ...] = ()
    reranker: str = DEFAULT_RERANKER
    device: str | None = None
    dtype: str | None = None

    def load(self, checkpoint: str) -> "llmsub.Substituter":
        return llmsub.Substituter.from_pretrained(
            checkpoint,
            beam_width=self.beam_width,
            repetition_penalty=self.repetition_penalty,
            postprocess=self.postprocess,
            reranker=self.reranker,
            device=self.device,
            dtype=self.dtype,
        )

    def settings_by_stage(self, benchmark: Benchmark, manifest: Manifest | None) -> list[Settings]:
        """As decoded, and after each step of post-processing."""
        settings: Settings = {"data": benchmark.data, "split": benchmark.split}
        if len(benchmark.sample) < len(benchmark.instances):
            settings["limit"] = len(benchmark.sample)
        settings["language"] = benchmark.language or (manifest.language if manifest else "en")
        settings["dtype"] = str(decoding_dtype(choose_device(self.device), self.dtype)).removeprefix("torch.")
        if isinstance(benchmark.task, Ranking):
            return [settings | {"setting": "ranking"}]
        settings |= {"beam": self.beam_width, "list": benchmark.task.list_length}
        if manifest and manifest.template.completion is None:
            settings["penalty"] = f"{self.repetition_penalty or manifest.repetition_penalty:g}"
        return [settings | self._after(done) for done in range(len(self.postprocess) + 1)]

    @cached_property
    def mix(self) -> Mix:
        return Mix.for_steps(self.postprocess, self.reranker)

    @cached_property
    def reranker_fingerprint(self) -> str:
        models = self.mix.needed_encoder, self.mix.needed_language_model
        fingerprints = [name and ModelSource(name).fingerprint() for name in models]
        return digest([self.mix.weights, self.mix.depth, *fingerprints])

    def _after(self, done: int) -> Settings:
        if not (steps := self.postprocess[:done]):
            return {"post": "as-written"} if "lemmatise" in self.postprocess else {}
        return {"post": "+".join(steps), **({"reranker": self.reranker} if "rerank" in steps else {})}
