"""The NumPy t-SNE against its definition and against scikit-learn."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.manifold import TSNE
from sklearn.manifold._t_sne import _joint_probabilities
from sklearn.neighbors import NearestNeighbors

from hybridvec_nb import plots
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.plots import exact_tsne


def create_vectors(count, dim=12):
    matrix = np.random.default_rng(0).normal(size=(count, dim))
    return Vectors(map(str, range(count)), matrix).unit()


def test_affinities_match_scikit_learn():
    matrix = create_vectors(31).matrix
    expected = squareform(_joint_probabilities(squareform(pdist(matrix, "sqeuclidean")), 10, 0))
    np.testing.assert_allclose(exact_tsne.compute_affinities(matrix, 10), expected, atol=1e-5)


def test_gradient_matches_finite_differences():
    affinities = exact_tsne.compute_affinities(create_vectors(130).matrix, 10)  # two blocks
    points, direction = np.random.default_rng(1).normal(size=(2, 130, 2))

    def compute_cross_entropy(positions):
        kernel = 1 / (1 + pdist(positions, "sqeuclidean"))
        return -2 * squareform(affinities) @ np.log(kernel / (2 * kernel.sum()))

    step = 1e-5 * direction
    expected = (compute_cross_entropy(points + step) - compute_cross_entropy(points - step)) / 2e-5
    gradient = exact_tsne.compute_gradient(points, affinities, 1)
    assert (gradient * direction).sum() == pytest.approx(expected, rel=1e-3)


def test_map_keeps_as_many_neighbours_as_scikit_learn():
    vectors = create_vectors(150)
    baseline_points = TSNE(max_iter=500, random_state=0).fit_transform(vectors.matrix)
    baseline = plots.faithfulness(vectors, baseline_points)["kept"].mean()
    assert plots.project(vectors)["kept"].mean() > baseline - 0.02


@pytest.mark.parametrize("matrix", [np.ones((9, 4)), np.zeros((9, 4)), np.arange(9.0)[:, None]])
def test_degenerate_vectors_get_finite_points(matrix):
    layout = plots.project(Vectors("abcdefghi", matrix))
    assert np.isfinite(layout[["x", "y"]]).all(axis=None)


def test_larger_map_uses_scikit_learn(monkeypatch):
    monkeypatch.setattr(exact_tsne, "MAX_POINTS", 30)
    vectors = create_vectors(31)
    expected = TSNE(perplexity=10, max_iter=500, random_state=0).fit_transform(
        vectors.unit().matrix
    )
    np.testing.assert_allclose(plots.project(vectors)[["x", "y"]], expected)


def test_nearest_rows_match_scikit_learn():
    vectors = create_vectors(300)  # two blocks
    _, expected = NearestNeighbors(n_neighbors=7).fit(vectors.matrix).kneighbors()
    np.testing.assert_array_equal(plots.nearest(vectors, 7), expected)
