"""`match` on contradicting terms, spellings and typos, with vectors that cannot tell them apart."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import hybridvec_nb as hv
from hybridvec_nb.matching.typos import TypoChecker
from hybridvec_nb.model import matching
from hybridvec_nb.model.model import Model

# The words of a line are near each other. Frequent words come first.
FREQUENT_WORDS = """a, is, not no non, phase, trial, smoker, fare, refundable, fever, blood, group,
    1 2 3 5 50, syrup, calmex, casein, kappa beta, vendor supplier, tax, number, receive, invoice,
    headache, garden, gnome, violin, ethanol methanol, generator generators,
    typical atypical, that"""
RARE_WORDS = ["prednisone", "prednisolone", "recieve"]
DISTRACTORS = ["garden gnome", "violin", "headache"]


@pytest.fixture(scope="module")
def model():
    generator = np.random.default_rng(0)
    groups = [[f"filler{number}"] for number in range(300)]
    groups += [group.split() for group in FREQUENT_WORDS.split(",")]
    groups += [[f"rare{number}"] for number in range(2000)] + [RARE_WORDS[:2]]
    rows = {}
    for group in groups:
        centre = generator.normal(size=200)
        rows |= {word: centre + 0.6 * generator.normal(size=200) for word in group}
    rows["recieve"] = rows["receive"] + generator.normal(size=200)
    return Model(hv.Vectors(rows, np.array([*rows.values()])))


def match_term(model, query, terms):
    term = model.match(query, 1, [*terms, *DISTRACTORS])["term"].item()
    return None if pd.isna(term) else term


@pytest.mark.parametrize(
    ("query", "term"),
    [
        ("microcytosis", "macrocytosis"),
        ("ethanol", "methanol"),
        ("prednisolone", "prednisone"),
        ("blood group A+", "blood group A-"),
        ("no fever", "fever"),
        ("vinblastine syrup", "vincristine syrup"),
        ("syrup 5 mSv trial", "syrup 5 Sv trial"),
        ("invoice UTC+2", "invoice UTC-2"),
        ("calmex syrup 5 mg", "calmex syrup 5 mcg"),
        ("a typical fever", "atypical fever"),
        ("Calmex 50 syrup", "Calmex 5 syrup"),
        ("phase I trial", "phase 2 trial"),
        ("kappa casein", "β-casein"),
    ],
)
def test_contradicting_term_scores_zero_and_ranks_last(model, query, term):
    assert match_term(model, query, [term]) is None
    ranking = model.match(query, 9, [term, *DISTRACTORS], min_score=0)
    assert ranking[["term", "score"]].iloc[-1].tolist() == [term, 0]


@pytest.mark.parametrize(
    ("query", "expected", "other"),
    [
        ("not a smoker", "non-smoker", "smoker"),
        ("fare is not refundable", "non-refundable fare", "refundable fare"),
        ("phase I trial", "phase 1 trial", "phase 2 trial"),
        ("kappa casein", "κ-casein", "β-casein"),
        ("tax number", "taxNumber", "invoiceNumber"),
        ("fever that is not typical", "atypical fever", "typical fever"),
        ("mW", "mW", "MW"),
        ("Mg", "Mg", "mg"),
        ("recieve invoice", "receive invoice", "invoice"),
        ("methanpl", "methanol", "fever"),
        ("generators", "generator", "fever"),
    ],
)
def test_agreeing_term_wins(model, query, expected, other):
    assert match_term(model, query, [other, expected]) == expected


def test_camel_case_scores_like_spaces(model):
    terms = ["supplierTaxNumber", *DISTRACTORS]
    matches = model.match(["vendorTaxNumber", "vendor tax number"], 1, terms)
    assert matches["term"].tolist() == ["supplierTaxNumber"] * 2
    assert matches["score"][0] == pytest.approx(matches["score"][1])


def test_only_closest_names_of_entry_are_checked(model):
    synonyms = ["calmex 5 syrup; calmex 50 syrup", "pyrexia", ""]
    glossary = pd.DataFrame({"term": ["calmex", "fever", "violin"], "synonyms": synonyms})
    matches = model.match(["the calmex 50 syrup", "no fever"], 1, glossary)
    assert matches["term"].fillna("").tolist() == ["calmex", ""]


def test_correct_typos_changes_only_misspelt_words(model):
    words = ["macrocytosis", "methanol", "dessert", "invoice"]
    checker = TypoChecker(model.vectors, words, words, "en")
    texts = ["microcytosis", "ethanol", "desert", "No invoce"]
    assert checker.correct_typos(texts) == ["microcytosis", "ethanol", "desert", "No invoice"]


def test_threads_build_glossary_index_once(model, monkeypatch):
    calls = []

    def build_slowly(*arguments, build_index=matching.Index):
        calls.append(arguments)
        time.sleep(0.05)
        return build_index(*arguments)

    monkeypatch.setattr(matching, "Index", build_slowly)
    domain_model = model.add("fever", "a headache")
    matcher = matching.Matcher(domain_model.vectors, {}, domain_model.field)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: matcher("fever", 1, None, None), range(4)))
    assert [result["term"].item() for result in results] == ["fever"] * 4
    assert len(calls) == 1


def test_matcher_imports_no_scikit_learn():
    code = "import sys, hybridvec_nb.model.matching; print('sklearn' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
