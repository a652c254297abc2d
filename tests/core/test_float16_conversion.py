import numpy as np
import pytest

from hybridvec_nb import Vectors
from hybridvec_nb.core.linalg import unit_rows
from hybridvec_nb.core.row_blocks import to_float32
from hybridvec_nb.errors import InputError


def test_every_finite_float16_converts_exactly():
    values = np.arange(2**16, dtype=np.uint16).view(np.float16)
    values = values[np.isfinite(values)]
    assert to_float32(values).tobytes() == values.astype(np.float32).tobytes()


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_non_finite_float16_row_raises(value):
    with pytest.raises(InputError, match="'b' holds NaN"):
        Vectors(["a", "b"], np.array([[1, 0], [value, 0]], np.float16))


def test_first_and_later_searches_of_float16_blocks_agree():
    matrix = np.random.default_rng(0).normal(size=(3000, 8)).astype(np.float16)
    words = [f"word{index}" for index in range(3000)]
    head, tail = Vectors(words[:1500], matrix[:1500]), Vectors(words[1500:], matrix[1500:])
    vectors, rows = head.concatenate(tail), unit_rows(matrix.astype(np.float32))
    for _ in range(2):
        np.testing.assert_allclose(vectors.cosines(rows[:3]), rows[:3] @ rows.T, atol=1e-6)
