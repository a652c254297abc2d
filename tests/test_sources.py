import pytest

from hybridvec_nb import sources


def test_wordnet_has_its_published_counts_and_known_entries():
    wordnet = sources.wordnet()
    assert (wordnet.senses["sense"].nunique(), len(wordnet.senses)) == (117_659, 206_941)
    dog = wordnet.senses.query("word == 'dog' and pos == 'n' and rank == 0").iloc[0]
    assert dog["sense"] == "n02084071"
    assert dog["definition"].startswith("a member of the genus Canis")
    assert "barked" in dog["examples"] and "barked" not in dog["definition"]
    antonyms = wordnet.relations.query("relation == 'antonym' and source_word == 'hot'")
    assert "cold" in set(antonyms["target_word"])


def test_pretrained_vectors_run_from_frequent_to_rare():
    glove = sources.vectors("glove")
    assert glove.dim == 300 and "the" in glove.words[:5]
    assert glove["the"][:3] == pytest.approx([0.27204, -0.06203, -0.1884])
    assert sources.vectors("word2vec").words[0] == "the"
