import sys

import numpy as np
import pytest

from hybridvec_nb import Vectors, store
from hybridvec_nb.core.centroid import centroids, rank_weights
from hybridvec_nb.core.folding import find_changed_folds
from hybridvec_nb.core.linalg import unit_rows
from hybridvec_nb.core.text import fold
from hybridvec_nb.errors import InputError, Unavailable


def test_similarity_and_neighbours_by_hand():
    vectors = Vectors(["east", "north", "northeast", "nowhere"], [[2, 0], [0, 3], [1, 1], [0, 0]])
    assert vectors.similarity("east", "northeast") == pytest.approx(0.5**0.5)
    assert vectors.similarity("east", "nowhere") == 0
    assert vectors.neighbours("east", 10)["word"].tolist() == ["northeast", "north", "nowhere"]


def test_neighbours_and_analogies_agree_with_gensim():
    pytest.importorskip("gensim")
    vectors = Vectors([f"w{i}" for i in range(200)], np.random.default_rng(1).normal(size=(200, 8)))
    keyed = vectors.to_gensim()
    assert vectors.neighbours("w3")["word"].tolist() == [w for w, _ in keyed.most_similar("w3")]
    expected = keyed.most_similar(positive=["w2", "w3"], negative=["w1"], topn=5)
    assert vectors.analogy("w1", "w2", "w3")["word"].tolist() == [w for w, _ in expected]


def test_without_gensim_the_error_says_where_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    with pytest.raises(Unavailable, match="conda-forge"):
        Vectors(["a"], [[1]]).to_gensim()


@pytest.mark.parametrize("words", [["PARIS", "Paris", "New_York"], ["New_York", "Paris", "PARIS"]])
def test_case_twins_resolve_the_same_in_any_row_order(words):
    vectors = Vectors(words, np.eye(3))
    found = [vectors.words[row] for row in vectors.rows(["paris", "PARIS", "new york"])]
    assert found == ["Paris", "PARIS", "New_York"]
    assert vectors.rows(["paris"], fold=False).tolist() == [-1]


@pytest.mark.parametrize(
    ("words", "matrix", "cause"),
    [
        (["a", "a"], [[1], [2]], "'a' has more than one"),
        (["a", "b"], [[1], [np.nan]], "'b' holds NaN"),
        (["a"], [[1], [2]], "shape"),
    ],
)
def test_invalid_vectors_are_refused(words, matrix, cause):
    with pytest.raises(InputError, match=cause):
        Vectors(words, matrix)


def test_an_unknown_word_is_a_key_error():
    with pytest.raises(KeyError, match="'dog' has no vector"):
        Vectors(["cat"], [[1]])["dog"]


def test_display_keeps_markup_as_text():
    assert "&lt;script&gt;" in Vectors(["<script>"], [[1]])._repr_html_()


def test_integer_keys_can_be_looked_up():
    vectors = Vectors(["2", "1", "0"], [[1, 0], [1, 0.1], [0, 1]])
    assert 2 in vectors and 3 not in vectors
    assert vectors[2].tolist() == [1, 0] and vectors[[0, 2]].tolist() == [[0, 1], [1, 0]]
    assert vectors.neighbours(np.int64(1))["word"].tolist() == ["2", "0"]


def test_lookup_follows_the_one_rule_for_keys():
    vectors = Vectors(["co2", "Baker’s_cyst", "__init__", "init"], np.eye(4))
    assert vectors.rows(["CO₂", "baker's cyst", "__INIT__"]).tolist() == [0, 1, 2]


def make_float16_vectors(row_count=50):
    matrix = np.random.default_rng(0).normal(size=(row_count, 6)).astype(np.float16)
    return Vectors([f"w{row}" for row in range(row_count)], matrix), matrix


def test_float16_rows_are_read_as_float32_without_converting_the_table(monkeypatch):
    vectors, matrix = make_float16_vectors()
    expected = matrix.astype(np.float32)
    assert vectors.matrix.dtype == np.float32
    np.testing.assert_array_equal(vectors.matrix, expected)

    monkeypatch.setattr(Vectors, "matrix", property(lambda _: pytest.fail("converted every row")))
    vectors, _ = make_float16_vectors()
    results = [
        vectors[["w7", "W3"]],
        vectors.embed(["w7", "absent", "w3"])[[0, 2]],
        vectors.subset(["w3", "w7"])[["w7", "w3"]],
        vectors.head(8).take_rows([7, 3]),
        vectors.select_rows(np.array([7, 3])).take_rows([0, 1]),
    ]
    for result in results:
        assert result.dtype == np.float32
        np.testing.assert_array_equal(result, expected[[7, 3]])
    np.testing.assert_allclose(vectors.norms, np.linalg.norm(expected, axis=1), rtol=1e-6)
    centroid = centroids([["w7", "w3", "w3"]], vectors)[0]
    np.testing.assert_allclose(centroid, unit_rows(expected[7] + 2 * expected[3]), rtol=1e-5)


def test_concatenated_vectors_equal_the_stacked_matrix():
    vectors, matrix = make_float16_vectors()
    extra = Vectors(["a", "b"], np.full((2, 6), 0.1))
    joined = vectors.concatenate(extra)
    expected = np.vstack([matrix, extra.matrix])
    np.testing.assert_array_equal(joined.take_rows([51, 0, 49, -2]), expected[[51, 0, 49, -2]])
    for count in (0, 3, 50, 51, None):
        np.testing.assert_array_equal(joined.head(count).matrix, expected[:count])
    with pytest.raises(IndexError):
        joined.take_rows([52])


@pytest.mark.parametrize(("value", "dtype"), [(0.5, "float16"), (0.1, "float32"), (1e9, "float32")])
def test_table_is_stored_as_float16_only_if_lossless(tmp_path, value, dtype):
    matrix = np.ones((3000, 2), np.float32)
    matrix[-1, -1] = value
    vectors = Vectors(map(str, range(3000)), matrix)
    vectors.save(tmp_path / "v.hv")
    loaded = Vectors.load(tmp_path / "v.hv")
    assert ((tmp_path / "v.hv").stat().st_size < 33_000) == (dtype == "float16")
    np.testing.assert_array_equal(loaded.matrix, matrix)
    assert store.digest(loaded) == store.digest(vectors)


def test_selected_rows_keep_their_rank_weights(tmp_path):
    vectors, _ = make_float16_vectors()
    rows = np.array([0, 1, 40])
    vectors.select_rows(rows).save(tmp_path / "v.hv")
    weights = rank_weights(Vectors.load(tmp_path / "v.hv"))
    np.testing.assert_allclose(weights, [1 / 101, 2 / 102, 41 / 141], rtol=1e-6)


def test_changed_folds_equal_folding_every_word():
    random = np.random.default_rng(0)
    alphabet = list("aaabbb  Z_?\t\x1f\0é²’-")
    words = ["".join(random.choice(alphabet, random.integers(0, 4))) for _ in range(3000)]
    for start in range(0, 3000, 10):
        batch = words[start : start + 10]
        expected = {index: fold(word) for index, word in enumerate(batch) if fold(word) != word}
        assert find_changed_folds(batch) == expected
    assert find_changed_folds([]) == {}
