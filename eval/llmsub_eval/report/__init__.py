"""Stored results as one page, with figures and tables that are fit for a paper."""

from llmsub_eval.report.page import write_report

__all__ = ["write_report"]
