"""`hv.build` gives the models that the notebooks of the quick run in HYBRIDVEC_OUT published."""

import os
from pathlib import Path

import numpy as np
import pytest

import hybridvec_nb as hv
from experiments import fields
from hybridvec_nb.errors import Unavailable
from hybridvec_nb.study import load_study
from hybridvec_nb.workbook.results import Results


def published(name):
    results = Results(Path(os.environ.get("HYBRIDVEC_OUT", "no-run")))
    if name not in results.published():
        pytest.skip("needs a quick run in HYBRIDVEC_OUT")
    return results.read(name)


def assert_same(built, expected):
    assert (built.vectors.words, built.views) == (expected.vectors.words, expected.views)
    np.testing.assert_array_equal(built.vectors.matrix, expected.vectors.matrix)
    assert built.antonyms == expected.antonyms != []
    asked = ["an unheard-of phrase", "hospitall"]
    np.testing.assert_array_equal(built.encode(asked), expected.encode(asked))


def test_the_general_model():
    expected = published("hybrid-model")
    assert_same(hv.build(profile="quick"), expected)


def test_a_fields_model():
    expected, share = published("hybrid-domain-model"), load_study("quick").domain.example_share
    try:
        material = fields.medicine(share)
    except Unavailable:
        material = fields.finance(share)
    assert_same(hv.build(**material, profile="quick"), expected)
