import numpy as np
import pytest

from hybridvec_nb import Vectors
from hybridvec_nb.core.linalg import unit_rows
from hybridvec_nb.fusion import derivation
from hybridvec_nb.fusion.result import TextMap


@pytest.mark.parametrize(
    ("word", "base"),
    [("itchiness", "itchy"), ("blogger", "blog"), ("inflation", "inflate")],
)
def test_base_is_among_candidates(word, base):
    assert base in derivation.list_base_candidates(word)


def test_negating_affixes_give_no_base():
    assert "harm" not in derivation.list_base_candidates("harmless")
    assert "kind" not in derivation.list_base_candidates("unkind")


def pull_second_word(words, cosine, strength, monkeypatch):
    monkeypatch.setattr(derivation, "_HALF_PULL_RANK", 1)  # row 1 gets half of the strength
    table = Vectors(words, [[1, 0], [cosine, np.sqrt(1 - cosine**2)]])
    derivation.pull_toward_bases(table, strength)
    np.testing.assert_array_equal(table.matrix[0], [1, 0])
    return table.matrix[1]


def test_derived_word_moves_toward_base(monkeypatch):
    actual = pull_second_word(["itchy", "itchiness"], 0.6, 0.4, monkeypatch)
    np.testing.assert_allclose(actual, unit_rows(np.array([0.8, 0.8])), atol=1e-6)


@pytest.mark.parametrize(
    ("words", "cosine", "expected_cosine"),
    [
        (["itchy", "itchiness"], 0.6, 0.8),  # the ceiling
        (["itchy", "itchiness"], 0.9, 0.9),  # already above it
        (["corn", "corner"], 0.1, 0.1),  # unrelated
        (["itchiness", "itchy"], 0.6, 0.6),  # no commoner base
    ],
)
def test_strong_pull_is_limited(words, cosine, expected_cosine, monkeypatch):
    assert pull_second_word(words, cosine, 10, monkeypatch)[0] == pytest.approx(expected_cosine)


def test_text_map_reads_leading_dimensions_of_wider_rows():
    text_map = TextMap("encoder", np.array([0.0, 0.5]), np.eye(2))
    np.testing.assert_allclose(text_map(np.array([[0.3, 0.4, 0.866]])), text_map(np.c_[0.6, 0.8]))
