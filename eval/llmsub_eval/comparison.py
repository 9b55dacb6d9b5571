"""Whether two results may be compared, and by how much they differ."""

from llmsub.errors import UserError
from llmsub_eval.result import Result
from llmsub_eval.significance import Difference, paired_test


def compare(a: Result, b: Result) -> dict[str, Difference]:
    signatures = f"\n  A: {a.signature}\n  B: {b.signature}"
    if a.items != b.items or a.settings["gold"] != b.settings["gold"]:
        raise UserError(
            f"A and B are not on the same items; score both on one benchmark with one --limit{signatures}"
        )
    if a.metrics.keys() != b.metrics.keys() or a.settings.get("mode") != b.settings.get("mode"):
        raise UserError(
            f"A and B were scored by different rules, so their figures do not compare{signatures}"
        )
    return paired_test(a.metrics, b.metrics)
