import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from hybridvec_nb.model import ngram_index


def test_search_equals_tfidf_cosines_from_scikit_learn(monkeypatch):
    monkeypatch.setattr(ngram_index, "_BATCH_WORDS", 4)
    words = ["banana", "Bandana", "a", "", "naïve", "cabana", "ban ana", "bananas", "zebra"]
    vectorizer = CountVectorizer(analyzer="char", ngram_range=(3, 5))
    counts = vectorizer.fit_transform(f"<{word}>" for word in [*words, "bananna"]).toarray()
    idf = np.log1p(len(words) / (1 + (counts[:-1] > 0).sum(axis=0)))
    weighted = normalize(counts * idf)
    expected = weighted[:-1] @ weighted[-1]

    index = ngram_index.NgramIndex(words)
    rows, cosines = index.search("bananna", 3)
    np.testing.assert_allclose(cosines, np.sort(expected)[::-1][:3], rtol=1e-5)
    np.testing.assert_allclose(cosines, expected[rows], rtol=1e-5)
    assert set(index.search("bananna", 20)[0]) == set(np.flatnonzero(expected))
    assert len(index.search("", 3)[0]) == len(index.search("xyz", 3)[0]) == 0
