"""A distributional thesaurus: count features, score them by LMI, and join words that share them."""

from hybridvec_nb.thesaurus.analysis import shared_features, statistics, threshold_sweep
from hybridvec_nb.thesaurus.counting import FEATURES, Source, count_features
from hybridvec_nb.thesaurus.neighbours import choose_threshold, overlap
from hybridvec_nb.thesaurus.pipeline import build
from hybridvec_nb.thesaurus.scoring import lmi, top_features
from hybridvec_nb.thesaurus.table import WordFeatures, tally

__all__ = [
    "FEATURES",
    "Source",
    "WordFeatures",
    "build",
    "choose_threshold",
    "count_features",
    "lmi",
    "overlap",
    "shared_features",
    "statistics",
    "tally",
    "threshold_sweep",
    "top_features",
]
