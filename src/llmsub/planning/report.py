"""A plan in words for people, and as a record for programs."""

from typing import Any

from llmsub.planning.hardware import CPU, GIB, memory_of_this_machine
from llmsub.planning.plan import Option, Plan
from llmsub.training.precision import compute_dtype
from llmsub.training.zero import zero_stage

_PRECISIONS = {"torch.float32": "fp32", "torch.float16": "fp16", "torch.bfloat16": "bf16"}


def as_record(plan: Plan) -> dict[str, Any]:
    job, hardware = plan.job, plan.job.hardware
    return {
        "model": job.source.name,
        "parameters": plan.model.parameters,
        "trainable_parameters": plan.model.trainable,
        "needs_fetch": not plan.has_weights,
        "gpu": hardware.card.name if hardware.card else CPU,
        "nodes": hardware.nodes,
        "gpus_per_node": hardware.ranks_per_node,
        "precision": _PRECISIONS[str(compute_dtype(job.arguments))],
        "zero_stage": zero_stage(job.arguments.deepspeed),
        "sentences": plan.sentences,
        "steps": plan.steps,
        "global_batch": job.global_batch,
        "passes": job.global_batch // (hardware.ranks * job.device_batch),
        "heaviest_batch_tokens": plan.heaviest_batch.tokens,
        "checkpoint_bytes": round(plan.checkpoint_bytes),
        **_option_record(plan.as_given),
        "alternatives": [
            {"deepspeed": name, **_option_record(option)}
            for name, options in plan.alternatives.items()
            for option in options
        ],
    }


def summary(plan: Plan) -> str:
    job, facts, memory = plan.job, as_record(plan), plan.as_given.memory
    sharding = "no DeepSpeed" if facts["zero_stage"] is None else f"ZeRO-{facts['zero_stage']}"
    parts = ", ".join(f"{name} {size / GIB:.1f}" for name, size in memory.parts.items() if size)
    lines = {
        "Model": f"{facts['model']}: {plan.model.parameters:,} parameters, {plan.model.trainable:,} trained",
        "Weights": "on this machine" if plan.has_weights else "not downloaded yet; run `llmsub fetch` first",
        "Data": f"{len(job.data.train):,} targets in {plan.sentences:,} sentences; {plan.steps:,} steps",
        "Hardware": "{nodes} x {gpus_per_node} {gpu}, {precision}, ".format_map(facts) + sharding,
        "Batch": f"{job.global_batch} sentences a step: {job.hardware.ranks} ranks x {facts['passes']} passes"
        f" x {job.device_batch}; at most {plan.heaviest_batch.tokens:,} tokens a pass",
        "Each GPU" if job.hardware.card else "Each rank": f"{_gibibytes(memory.per_rank)}: {parts}",
        "Each host": _gibibytes(memory.per_node),
        "Checkpoint": f"{_gibibytes(plan.checkpoint_bytes)} on disk",
    }
    return "\n".join(f"{title:<12}{line}" for title, line in lines.items())


def alternatives_table(plan: Plan) -> tuple[list[str], list[list[str]]]:
    """The header and the rows."""
    sizes = [f"batch {option.device_batch}" for option in plan.alternatives["none"]]
    rows = [
        [name, *map(_cell, options), f"{max(option.memory.per_node for option in options) / GIB:.0f}"]
        for name, options in plan.alternatives.items()
    ]
    return ["--deepspeed", *sizes, "host"], rows


def verdict(plan: Plan) -> str:
    card, memory = plan.job.hardware.card, plan.as_given.memory
    if card:
        need = f"{_gibibytes(memory.per_rank)} of the {_gibibytes(card.room_for_tensors)} usable on each GPU"
    else:
        need = f"{_gibibytes(memory.per_node)} of this machine's {_gibibytes(memory_of_this_machine())}"
    legend = "Figures are estimates in GiB a rank, and a host; those in brackets do not fit."
    if plan.as_given.fits:
        return f"{legend}\nThe recipe fits: it needs {need}."
    return f"{legend}\nThe recipe does not fit: it needs {need}. {_cure(plan)}."


def _cure(plan: Plan) -> str:
    for name in sorted(plan.alternatives, key=lambda name: "offload" in name):  # offloading is slowest
        if sizes := [option.device_batch for option in plan.alternatives[name] if option.fits]:
            return f"Try --deepspeed {name} --per_device_train_batch_size {max(sizes)}"
    return "Try --activation_checkpointing, --lora_rank 16, or more or larger devices"


def _option_record(option: Option) -> dict[str, Any]:
    return {
        "device_batch": option.device_batch,
        "fits": option.fits,
        "bytes_per_rank": round(option.memory.per_rank),
        "bytes_per_host": round(option.memory.per_node),
    }


def _cell(option: Option) -> str:
    figure = f"{option.memory.per_rank / GIB:.1f}"
    return figure if option.fits else f"({figure})"


def _gibibytes(size: float) -> str:
    return f"{size / GIB:.1f} GiB"
