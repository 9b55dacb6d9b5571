"""What a DeepSpeed configuration says about where tensors live."""

from dataclasses import dataclass
from typing import Any, Self

from llmsub.training.zero import zero_stage


@dataclass(frozen=True)
class Sharding:
    stage: int
    ranks: int
    offloads_optimizer: bool
    offloads_weights: bool
    bucket: float
    """How many gradients are reduced at once."""
    live: float
    """How many parameters ZeRO-3 keeps gathered at once."""
    sub_group: float
    """How many parameters ZeRO-3 updates at once."""

    @classmethod
    def from_config(cls, config: dict[str, Any], ranks: int, hidden_size: int) -> Self:
        """What the configuration leaves out gets DeepSpeed's default, and "auto" that of transformers."""
        zero = config.get("zero_optimization", {})
        stage = zero_stage(config) or 0
        bucket = zero.get("reduce_bucket_size", 5e8)

        def offloads(part: str) -> bool:
            return zero.get(f"offload_{part}", {}).get("device", "none") != "none"

        return cls(
            stage,
            ranks,
            offloads_optimizer=offloads("optimizer"),
            offloads_weights=stage == 3 and offloads("param"),
            bucket=hidden_size**2 if bucket == "auto" else float(bucket),
            live=float(zero.get("stage3_max_live_parameters", 1e9)),
            sub_group=float(zero.get("sub_group_size", 1e9)),
        )

    def share(self, count: float, from_stage: int) -> float:
        """One rank's part of something that ZeRO partitions from this stage on."""
        return count / self.ranks if self.stage >= from_stage else count
