import numpy as np
import pytest

from hybridvec_nb.core.linalg import top_k, unit_rows
from hybridvec_nb.core.nearby import InvertedFileIndex, drawn_toward, nearest


@pytest.mark.parametrize("width", [3, 100, 640, 1003, 5000])
def test_top_k_of_wide_rows_agrees_with_sorting(width):
    scores = np.random.default_rng(width).normal(size=(50, width))
    scores[:10, -1] = 9  # among the columns that fill no group
    assert np.array_equal(top_k(scores, 10), np.argsort(-scores)[:, :10])


def test_a_row_is_drawn_by_its_cosine_and_not_by_what_is_opposite():
    rows, anchors = np.array([[0.6, 0.8], [0, -1], [0, 0]]), np.array([[1.0, 0], [-1, 0]])
    expected = unit_rows(np.array([[1.2, 0.8], [0, -1], [0, 0]]))
    np.testing.assert_allclose(drawn_toward(rows, anchors), expected, atol=1e-6)


def test_inverted_file_index_finds_exact_neighbours_of_clustered_points():
    random = np.random.default_rng(0)
    centres = random.normal(size=(100, 32))
    points, queries = (
        unit_rows(centres[random.integers(100, size=count)] + random.normal(0, 0.3, (count, 32)))
        for count in (4000, 300)
    )
    points, queries = points.astype(np.float32), queries.astype(np.float32)
    expected = nearest(queries, points, 10).toarray()
    actual = InvertedFileIndex(points).search(queries, 10).toarray()
    assert np.count_nonzero(expected * actual) >= 0.99 * np.count_nonzero(expected)
    np.testing.assert_allclose(actual[actual > 0], (queries @ points.T)[actual > 0], atol=1e-5)


def test_inverted_file_index_of_fewer_points_than_requested():
    points = np.eye(3, dtype=np.float32)
    actual = InvertedFileIndex(points).search(np.float32([[0.6, 0.8, 0]]), 10)
    np.testing.assert_allclose(actual.toarray(), [[0.6, 0.8, 0]])
