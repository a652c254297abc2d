import numpy as np
import pytest
from sklearn.decomposition import PCA, TruncatedSVD

from hybridvec_nb import Graph, Vectors
from hybridvec_nb.core.linalg import unit_rows
from hybridvec_nb.errors import InputError
from hybridvec_nb.fusion.clean import clean
from hybridvec_nb.fusion.combine import concat, pca, shuffled, svd
from hybridvec_nb.fusion.retrofit import retrofit

WORDS = [f"w{number}" for number in range(400)]


def view(words, dim, seed):
    random = np.random.default_rng(seed)
    return Vectors(words, random.normal(1, 1, (len(words), dim)) @ random.normal(size=(dim, dim)))


def cosines(vectors):
    return vectors.unit().matrix @ vectors.unit().matrix.T


FIRST, SECOND, THIRD = view(WORDS[:300], 10, 0), view(WORDS[100:], 6, 1), view(WORDS[::2], 4, 2)


def test_cleaning_ignores_column_scales_and_evens_the_spectrum():
    stretched = Vectors(FIRST.words, FIRST.matrix * np.logspace(-3, 3, 10))
    assert clean(stretched).matrix == pytest.approx(clean(FIRST).matrix, abs=1e-4)
    spread = [np.linalg.cond(clean(FIRST, whitening).matrix) for whitening in (0, 0.5, 1)]
    assert spread[0] > spread[1] > spread[2]
    assert np.linalg.norm(clean(FIRST).matrix.mean(axis=0)) < 0.1


def test_cleaning_keeps_empty_rows_and_columns_empty():
    padded = np.pad(FIRST.matrix, [(0, 1), (0, 1)])
    cleaned = clean(Vectors([*FIRST.words, "empty"], padded))
    assert not cleaned["empty"].any()
    assert cleaned.norms[:-1] == pytest.approx(1, abs=1e-5)


def test_raw_forms_are_the_textbook_ones_on_the_shared_words():
    shared = WORDS[100:300:2]
    joined = np.hstack([source[shared] for source in (FIRST, SECOND, THIRD)])
    found = concat(FIRST, SECOND, THIRD, raw=True)
    assert found.words == shared
    assert np.array_equal(found.matrix, joined)
    for ours, theirs in ((pca, PCA(5)), (svd, TruncatedSVD(5, algorithm="arpack"))):
        reduced = ours(FIRST, SECOND, THIRD, dim=5, raw=True).matrix
        assert np.abs(reduced) == pytest.approx(np.abs(theirs.fit_transform(joined)), abs=2e-3)


def test_the_default_cosine_is_a_weighted_mean_of_the_cleaned_ones():
    shared = WORDS[100:300]
    first, second = (cosines(clean(source).subset(shared)) for source in (FIRST, SECOND))
    found = cosines(concat(FIRST, SECOND, weights=[1, 2]).subset(shared))
    assert found == pytest.approx((first + 4 * second) / 5, abs=1e-5)


@pytest.mark.parametrize("combine", [concat, pca, svd])
@pytest.mark.parametrize("overlap", [3, 200])
def test_nobody_loses_a_word_and_a_part_equals_the_whole(combine, overlap):
    cased = view([*WORDS[300 - overlap :], "W0", "New York"], 6, 1)
    whole = combine(FIRST, cased, THIRD)
    assert whole.words == [*WORDS, "W0", "New York"]
    assert whole.norms.min() > 0
    part = combine(FIRST, cased, THIRD, words=["w399", "absent", "w5", "new_york"])
    assert part.words == ["w399", "w5", "new_york"]
    assert part.matrix == pytest.approx(whole[part.words], abs=1e-5)


def test_a_missing_block_is_predicted_from_the_others():
    full = Vectors(WORDS, np.random.default_rng(0).normal(size=(400, 8)))
    rotated = Vectors(WORDS, full.matrix @ np.linalg.qr(FIRST.matrix[:8, :8])[0])
    hidden, seen = (
        concat(full, second)[WORDS[300:]][:, 8:] for second in (rotated.head(300), rotated)
    )
    assert (unit_rows(hidden) * unit_rows(seen)).sum(axis=1).mean() > 0.95


def test_the_shuffled_control_keeps_words_and_rows():
    control = shuffled(FIRST, seed=1)
    assert control.words == FIRST.words
    assert np.array_equal(np.sort(control.matrix, axis=0), np.sort(FIRST.matrix, axis=0))
    assert (control.matrix[:, 0] == FIRST.matrix[:, 0]).mean() < 0.05


def test_sources_that_cannot_be_combined_are_refused():
    tagged = Vectors([f"{word}#NN" for word in SECOND.words], SECOND.matrix)
    with pytest.raises(InputError, match=r"share 0 words.*w100#NN"):
        pca(FIRST, tagged)
    with pytest.raises(InputError, match="2 positive numbers"):
        concat(FIRST, SECOND, weights=[1])
    with pytest.raises(InputError, match="w100#NN"):
        retrofit(FIRST, Graph.from_edges(tagged.words[:2], tagged.words[1:3]))


@pytest.mark.parametrize(
    ("seed", "alpha", "weighted"), [(0, 1, False), (1, 0.5, True), (2, 3, True)]
)
def test_retrofitting_converges_to_the_closed_form(seed, alpha, weighted):
    random, vectors = np.random.default_rng(seed), FIRST.head(12)
    edges = np.triu(random.uniform(size=(12, 12)), 1).astype(np.float32)
    links = (edges + edges.T) * (edges + edges.T >= 0.4)
    links = links if weighted else (links > 0) * 1.0
    mean_of_neighbours = links / links.sum(axis=1, keepdims=True)
    exact = np.linalg.solve((alpha + 1) * np.eye(12) - mean_of_neighbours, alpha * vectors.matrix)
    found = retrofit(vectors, Graph(vectors.words, edges), 0.4, alpha, 60, weighted)
    assert found.matrix == pytest.approx(exact, abs=1e-5)


def test_retrofitting_keeps_vocabulary_case_and_precision():
    matrix = np.array([[3, 0], [0, 3], [1.2345678e-9, 9.8765432e7]])
    vectors = Vectors(["Paris", "London", "iPhone"], matrix)
    found = retrofit(
        vectors, Graph.from_edges(["paris", "rome"], ["london", "iphone"]), iterations=30
    )
    assert found.words == vectors.words
    assert found.matrix[:2] == pytest.approx(np.array([[2, 1], [1, 2]]))
    assert found["iPhone"].tobytes() == vectors["iPhone"].tobytes()
    assert vectors["Paris"].tolist() == [3, 0]
