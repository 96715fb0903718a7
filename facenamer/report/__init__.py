"""A run as one page that opens offline."""

from facenamer.report.page import write_report

__all__ = ["write_report"]
