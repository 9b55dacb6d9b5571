"""The arithmetic of memory and disk, in bytes. It assumes Adam, which keeps two fp32 moments a weight."""

from dataclasses import dataclass

from llmsub.planning.batches import BatchSize
from llmsub.planning.footprint import Footprint
from llmsub.planning.hardware import GIB, Hardware
from llmsub.planning.sharding import Sharding

_FP32 = 4
_MOMENTS = 2 * _FP32
# A rank's interpreter, libraries and data.
_PROCESS_ON_CPU = 1 * GIB
_PROCESS_WITH_CUDA = 4 * GIB


@dataclass(frozen=True)
class Memory:
    parts: dict[str, float]
    """What one rank holds on its device at its peak."""
    per_node: float
    """Of the host's memory."""

    @property
    def per_rank(self) -> float:
        return sum(self.parts.values())


@dataclass(frozen=True)
class _State:
    """What one rank needs whatever the batch."""

    weights: float
    gradients: float
    optimizer: float
    buffers: float
    update: float
    """Taken only during the optimiser's step, when the activations are gone."""
    offloaded: float = 0


def peak_memory(
    model: Footprint, sharding: Sharding | None, activations: float, hardware: Hardware
) -> Memory:
    state = _zero_state(model, sharding) if sharding else _plain_state(model, hardware.ranks)
    parts = {name: getattr(state, name) for name in ("weights", "gradients", "optimizer", "buffers")}
    # Loading and saving pass the whole model through the host: on every rank, or under ZeRO-3 on the first.
    whole_model = model.parameters * (model.bytes_a_number if sharding else _FP32)
    ranks = hardware.ranks_per_node
    copies = 1 if sharding and sharding.stage == 3 else ranks
    working = max(activations, state.update)
    if hardware.card:
        per_node = ranks * (_PROCESS_WITH_CUDA + state.offloaded) + copies * whole_model
        return Memory(parts | {"working": working}, per_node)

    lasting = parts | {"offloaded": state.offloaded, "process": _PROCESS_ON_CPU}
    # The copy is made between steps, and takes the room of what a step needs. Without ZeRO there is none.
    with_copy = max(working, whole_model - state.gradients - state.buffers) if sharding else working
    per_node = ranks * sum(lasting.values()) + copies * with_copy + (ranks - copies) * working
    return Memory(lasting | {"working": with_copy}, per_node)


def activation_memory(model: Footprint, batch: BatchSize, checkpointing: bool) -> float:
    saved = batch.tokens * model.saved_a_token + batch.keys * model.saved_a_key
    if checkpointing:  # the input of every layer, and the inside of one
        saved = batch.tokens * model.layers * model.hidden_size * model.bytes_a_number + saved / model.layers
    # The log-probabilities, their gradient and that of the logits.
    return saved + batch.outputs * model.vocabulary * 3 * _FP32


def checkpoint_size(model: Footprint, sharding: Sharding | None) -> float:
    if sharding is None:
        return model.trainable * (_FP32 + _MOMENTS)
    copies = 1 if sharding.stage == 3 else 2  # below stage 3, DeepSpeed saves the weights once more
    return model.trainable * (_FP32 + _MOMENTS + copies * model.bytes_a_number)


def _plain_state(model: Footprint, ranks: int) -> _State:
    """Trained weights are in fp32, and autocast keeps a rounded copy of them."""
    rounded = model.bytes_a_number if model.bytes_a_number < _FP32 else 0
    frozen = model.parameters - model.trainable
    return _State(
        weights=frozen * model.bytes_a_number + model.trainable * (_FP32 + rounded),
        gradients=model.trainable * _FP32,
        optimizer=model.trainable * _MOMENTS,
        buffers=model.trainable * _FP32 if ranks > 1 else 0,  # DDP's buckets
        update=0,
    )


def _zero_state(model: Footprint, zero: Sharding) -> _State:
    width = model.bytes_a_number
    owned = zero.share(model.trainable, from_stage=1)
    weights = zero.share(model.parameters, from_stage=3) * width
    gradients = zero.share(model.trainable, from_stage=2) * width
    optimizer = owned * (_FP32 + _MOMENTS)
    # One bucket fills while another is reduced, and a gradient is whole before it is partitioned.
    buffers = (2 * zero.bucket + min(model.largest_parameter, model.trainable)) * width
    if zero.stage == 3:
        buffers += min(model.parameters, zero.live + model.largest_parameter) * width
        update = min(owned, zero.sub_group) * (width + _FP32)
    else:
        gradients += owned * width  # those of earlier passes are kept apart
        update = owned * _FP32 if width < _FP32 else 0

    offloaded = 0.0
    if zero.offloads_optimizer:  # the host then keeps fp32 gradients for good
        staying = model.trainable * width if zero.stage < 2 else 0
        offloaded += optimizer + gradients - staying + owned * _FP32
        gradients, optimizer, update = staying, 0, 0
    if zero.offloads_weights:
        offloaded += weights
        weights = 0
    return _State(weights, gradients, optimizer, buffers, update, offloaded)
