"""A run's folder as web pages that work offline."""

from hybridvec_nb.report.pages import file_names, write

__all__ = ["file_names", "write"]
