"""Figures as people read them."""

from collections.abc import Mapping

from llmsub.cli.shell import print_table
from llmsub_eval.result import Result
from llmsub_eval.significance import Interval


def print_result(result: Result, intervals: Mapping[str, Interval]) -> None:
    rows = [
        (name, figure(metric.value, metric.scale), span(intervals[name], metric.scale))
        for name, metric in result.metrics.items()
    ]
    print_table(("metric", "score", "95% interval"), rows)
    if result.counts:
        print(", ".join(f"{name} {count}" for name, count in result.counts.items()))
    print(result.signature)


def figure(value: float, scale: int) -> str:
    return f"{value:.2f}" if scale == 100 else f"{value:.4f}"


def span(interval: Interval, scale: int) -> str:
    return " to ".join(figure(bound, scale) for bound in interval)
