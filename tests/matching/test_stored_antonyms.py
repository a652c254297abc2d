"""A build stores WordNet's antonyms in the model, and `match` uses them."""

import numpy as np

import hybridvec_nb as hv
from hybridvec_nb.model.model import Model


def test_saved_model_refuses_antonym(tmp_path):
    words = ["hawkish", "dovish", "policy", "violin"]
    model = Model(hv.Vectors(words, np.eye(4)), antonyms=["dovish/hawkish"])
    model.save(tmp_path / "small.hv", general_words=4)
    matches = hv.load(tmp_path / "small.hv").match(
        "hawkish policy", 2, ["dovish policy", "violin"], 0
    )
    assert matches.set_index("term")["score"]["dovish policy"] == 0
