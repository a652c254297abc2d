"""The conflict check and the spelling rules, on model-labelled pairs."""

import random

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from hybridvec_nb.matching.conflicts import find_conflict
from hybridvec_nb.matching.normalization import normalize_spelling
from hybridvec_nb.matching.trigrams import TrigramIndex

PAIRS_BY_CONFLICT = {
    "negation": [
        ("no fever", "fever"),
        ("the patient is not a smoker", "smoker"),
        ("transfer not included", "transfer"),
        ("cough: none", "cough"),
        ("no hearing problems", "hearing loss"),
        ("fever without rash", "rash without fever"),
        ("stateless firewall", "stateful firewall"),
        ("non-toxic", "toxic"),
        ("nil allergies", "allergies"),
        ("tax exempt income", "taxable income"),
        ("pipe not leaking", "pipe leak"),
        ("app does not load", "app loads"),
        ("do not print", "print"),
        ("a typical case", "atypical case"),
        ("not unstable", "unstable"),
        ("sugar-free gum", "gum with sugar"),
        ("vegetables except potatoes", "potatoes"),
    ],
    "antonym": [
        ("microcytosis", "macrocytosis"),
        ("hip abduction", "hip adduction"),
        ("price excl. VAT", "price incl. VAT"),
        ("low blood sugar", "hyperglycemia"),
        ("left kidney", "right renal"),
        ("left to right shunt", "right to left shunt"),
        ("invoiceStartDate", "invoice_end_date"),
    ],
    "alternative": [("sodium sulfate", "sodium sulfite"), ("carbon monoxide", "carbon dioxide")],
    "number": [
        ("aspirin 75 mg", "aspirin 750mg"),
        ("75 mg aspirin", "acetylsalicylic acid 0.75 g"),
        ("Calmex 50 syrup", "Calmex 5 syrup"),
        ("type I diabetes", "diabetes type two"),
        ("2 patients with type 1 diabetes", "type 2 diabetes"),
        ("H1N1", "H5N1"),
        ("age 9", "age 5-7"),
        ("release 1.2.3", "release 1.2.4"),
    ],
    "unit": [
        ("20 mA fuse", "20 A fuse"),
        ("100 uF", "100 nF"),
        ("per acre", "per hectare"),
        ("75 mg", "75 g"),
        ("5 mg", "5 ml"),
        ("mW", "MW"),
        ("minutes", "seconds"),
    ],
    "sign": [
        ("blood group A+", "blood group A-"),
        ("blood group A positive", "blood group A−"),
        ("HER2+ ER-", "HER2- ER+"),
        ("age > 18", "age under 18"),
        ("-20 °C", "20 °C"),
        ("HIV (+)", "HIV (-)"),
    ],
    "label": [("vitamin a", "vitamin d"), ("κ-casein", "beta casein"), ("C++", "C")],
    None: [
        ("not a smoker", "non-smoker"),
        ("no reflexes", "absent reflexes"),
        ("absent thumb", "aplasia of the thumb"),
        ("fever but no cough", "fever"),
        ("does not eat meat", "meat is not eaten"),
        ("can't reset my password", "password reset"),
        ("email not syncing", "email sync"),
        ("the VPN doesn't connect", "VPN connection"),
        ("100 uF", "100 μF"),
        ("20 A fuse", "20 amp fuse"),
        ("invoice no 5", "invoice 5"),
        ("inflammable", "flammable"),
        ("loan that is not secured", "unsecured loan"),
        ("not high", "low"),
        ("big head", "macrocephaly"),
        ("pain in the leg", "outer leg pain"),
        ("diabetes for 10 years", "type 2 diabetes"),
        ("0.5 g", "500 mg"),
        ("1,000 ml", "1 L"),
        ("75 MG", "75 mg"),
        ("5 mw", "5 MW"),
        ("age 70", "age over 65"),
        ("2-3 toe syndactyly", "webbed second and third toes"),
        ("blood group A+", "blood group A positive"),
        ("CD4+ cells", "CD4 cells"),
        ("", "fever"),
    ],
}
CASES = [(kind, *pair) for kind, pairs in PAIRS_BY_CONFLICT.items() for pair in pairs]


@pytest.mark.parametrize(("expected", "first", "second"), CASES)
def test_find_conflict(expected, first, second):
    assert find_conflict(first, second) == expected
    assert find_conflict(second, first) == expected


def test_find_conflict_is_symmetric_and_irreflexive_on_random_text():
    generator = random.Random(0)
    pieces = [word for _, *pair in CASES for text in pair for word in text.split()]
    pieces += [*"+-<>%$,.:()/²٣漢", "1/0", "9" * 400, "to", "per", "degrees"]
    for _ in range(1500):
        words = generator.choices(pieces, k=4)
        first = generator.choice([" ", ""]).join(words)
        words[generator.randrange(4)] = generator.choice(pieces)
        second = " ".join(words)
        assert find_conflict(first, first) is None
        assert bool(find_conflict(first, second)) == bool(find_conflict(second, first))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("phase I trial", "phase 1 trial"),
        ("Stage IIIb", "Stage 3b"),
        ("iron(II) oxide", "iron(2) oxide"),
        ("Henry Ⅷ", "Henry 8"),
        ("κ-casein", "kappa-casein"),
        ("TNFα", "TNF alpha"),
        ("vendorTaxNumber", "vendor Tax Number"),
        ("XMLParser", "XML Parser"),
    ],
)
def test_normalize_spelling(text, expected):
    assert normalize_spelling(text) == expected


@pytest.mark.parametrize(
    "text",
    ["when I walk", "chromosome X", "IV fluids", "5 μg", "η θάλασσα", "mW NaCl", "PowerShell"],
)
def test_normalize_spelling_keeps_other_uses(text):
    assert normalize_spelling(text, {"powershell"}) == text


def test_trigram_similarities_equal_those_from_scikit_learn():
    names, queries = ["sour gas", "a gas gas", "crude oil"], ["sour gaz", "a", "xyz", ""]
    vectorizer = CountVectorizer(analyzer="char_wb", ngram_range=(3, 3))
    counts = vectorizer.fit_transform(names + queries).toarray()
    weights = normalize(counts * np.log1p(3 / (1 + (counts[:3] > 0).sum(axis=0))))
    similarities = TrigramIndex(names).compute_similarities(queries).toarray()
    assert similarities == pytest.approx(weights[3:] @ weights[:3].T, abs=1e-6)
