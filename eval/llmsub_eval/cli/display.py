"""Figures as people read them."""

from collections.abc import Mapping

from llmsub.cli.shell import print_json, print_table
from llmsub_eval.result import Result
from llmsub_eval.significance import Interval
from llmsub_eval.stored import StoredResult


def print_result(result: Result, intervals: Mapping[str, Interval]) -> None:
    rows = [
        (name, figure(metric.value, metric.scale), span(intervals[name], metric.scale))
        for name, metric in result.metrics.items()
    ]
    print_table(("metric", "score", "95% interval"), rows)
    if result.counts:
        print(", ".join(f"{name} {count}" for name, count in result.counts.items()))
    print(result.signature)


def print_stored(stored: StoredResult, as_json: bool) -> None:
    if as_json:
        print_json(stored.summary() | {"folder": str(stored.folder)})
        return
    stage = stored.result.settings.get("post")
    print(f"\n{stored.checkpoint} on {stored.benchmark}" + (f", {stage}" if stage else ""))
    print_result(stored.result, stored.intervals)
    print(f"stored in {stored.folder}", flush=True)


def figure(value: float, scale: int) -> str:
    return f"{value:.2f}" if scale == 100 else f"{value:.4f}"


def span(interval: Interval, scale: int) -> str:
    return " to ".join(figure(bound, scale) for bound in interval)
