"""WordNet's antonyms, and different words that look alike, on model-labelled pairs."""

import numpy as np
import pandas as pd
import pytest

from hybridvec_nb import Vectors
from hybridvec_nb.matching.typos import TypoChecker
from hybridvec_nb.matching.wordnet_antonyms import AntonymIndex, extract_antonyms
from hybridvec_nb.model.matching import Matcher

WORDS = ["hawkish", "dovish", "policy", "violin", "garden"]
VECTORS = Vectors(WORDS, np.eye(len(WORDS)))
ANTONYMS = ["dovish peaceful/hawkish warlike"]


def test_extract_antonyms_includes_common_similar_senses():
    senses = pd.DataFrame(
        [("warlike", "a1", 0), ("peaceful", "a2", 9), ("hawkish", "a3", 0), ("hot", "a3", 9)],
        columns=["word", "sense", "rank"],
    )
    relations = pd.DataFrame(
        [
            ("a1", "a2", "antonym", "warlike", "peaceful"),
            ("a2", "a1", "antonym", "peaceful", "warlike"),
            ("a1", "a3", "similar", "", ""),
        ],
        columns=["source", "target", "relation", "source_word", "target_word"],
    )
    assert extract_antonyms(senses, relations) == ["hawkish warlike/peaceful"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("a hawkish policy", True),
        ("peaceful policy", False),
        ("policy that is not hawkish", False),
        ("hawkish critics attack the policy", False),
    ],
)
def test_antonyms_conflict_only_in_aligned_texts(query, expected):
    assert AntonymIndex(ANTONYMS, VECTORS).has_conflict(query, "dovish policy") == expected


def test_matcher_refuses_stored_antonym():
    for antonyms, is_refused in (([], False), (ANTONYMS, True)):
        matcher = Matcher(VECTORS, {}, None, antonyms)
        matches = matcher("hawkish policy", 3, ["dovish policy", "violin", "garden"], 0)
        assert (matches.set_index("term")["score"]["dovish policy"] == 0) == is_refused


@pytest.mark.parametrize(
    ("query", "name", "expected"),
    [
        ("ureter", "urethra", True),
        ("Slovakia", "Slovenia", True),
        ("dobutamine infusion", "dopamine infusion", True),
        ("hydroxyzine", "hydralazine", True),
        ("amoxasilin", "amoxicillin", False),
        ("numonia", "pneumonia", False),
        ("dysplastic hip", "hip dysplasia", False),
        ("lymphocytopenia", "lymphopenia", False),
        ("ear abnormality", "ear anomaly", False),
    ],
)
def test_lookalikes_exclude_misspellings_and_derivations(query, name, expected):
    assert TypoChecker(VECTORS, [], [], "en").has_confusable_word(query, name) == expected


def test_derivative_of_related_noun_is_no_misspelling():
    words = [*(f"filler{number}" for number in range(10_000)), "ureter", "urethral"]
    checker = TypoChecker(Vectors(words, np.ones((len(words), 2))), [], [], "en")
    assert not checker.is_misspelling("ureteral", "urethral")
    assert checker.is_misspelling("urehtral", "urethral")
