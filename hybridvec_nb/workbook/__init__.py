"""A run of the notebooks: its parameters, its results, and executing it."""

from hybridvec_nb.workbook.live import start
from hybridvec_nb.workbook.run import Run

__all__ = ["Run", "start"]
