"""Categorization: cluster the words, and count those in their cluster's largest category."""

import warnings

import numpy as np
import pandas as pd

from hybridvec_nb.evaluation.protocols import Lookup

WEB_LINKAGES = (
    ("ward", "euclidean"),
    ("average", "cosine"),
    ("average", "euclidean"),
    ("complete", "cosine"),
    ("complete", "euclidean"),
)


def in_majority(categories: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Whether each word belongs to the largest category of its cluster. The mean is the purity."""
    counts = np.zeros((clusters.max() + 1, categories.max() + 1), int)
    np.add.at(counts, (clusters, categories), 1)
    return counts.argmax(axis=1)[clusters] == categories


def k_means(points: np.ndarray, count: int, seed: int) -> np.ndarray:
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    with warnings.catch_warnings():
        # Words that share a vector can leave fewer distinct points than clusters.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return KMeans(count, n_init=4, random_state=seed).fit_predict(points)


def web_clusterings(points: np.ndarray, count: int, seed: int) -> list[np.ndarray]:
    from scipy.cluster.hierarchy import cut_tree, linkage
    from scipy.spatial.distance import pdist

    distances = {
        name: np.nan_to_num(pdist(points, name), nan=1) for name in ("cosine", "euclidean")
    }
    trees = [linkage(distances[metric], method) for method, metric in WEB_LINKAGES]
    return [cut_tree(tree, count).ravel() for tree in trees] + [k_means(points, count, seed)]


def purity_hits(lookup: Lookup, items: pd.DataFrame, seed: int) -> np.ndarray:
    """One seeded k-means of the known words, an unknown word being a miss.

    Under `web`, the best of six clusterings as judged by the gold labels, which flatters.
    """
    hits = np.zeros(len(items))
    clustered = np.full(len(items), True) if lookup.web else lookup.covers(items)
    if clustered.sum() < 2:
        return hits
    points = lookup.embed(items[clustered], unit=not lookup.web)[:, 0]
    categories, names = pd.factorize(items["category"][clustered])
    if lookup.web:
        clusterings = web_clusterings(points, len(names), seed)
    else:
        clusterings = [k_means(points, len(names), seed)]
    hits[clustered] = max((in_majority(categories, found) for found in clusterings), key=np.sum)
    return hits
