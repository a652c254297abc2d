"""The kinds of pairs, on a field whose vectors are laid out by hand."""

import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import planted
import pytest

import hybridvec_nb as hv
from experiments.synonyms import Truth
from hybridvec_nb import notes, sources
from hybridvec_nb.errors import InputError
from hybridvec_nb.field.terms import COLUMNS
from hybridvec_nb.matching.conflicts import OPPOSITIONS, find_conflict
from hybridvec_nb.model.model import Field, Model

# Each pair is as near as can be, and far from the rest.
NEAR = {
    ("tumor", "tumour"): "spelling variant",
    ("pre-tax", "pretax"): "spelling variant",
    ("subsidy", "subsidies"): "inflection",
    ("gdp", "gross domestic product"): "acronym",
    ("delete", "remove"): "synonym",
    ("type 2 diabetes", "diabetes type ii"): "synonym",
    ("mutable", "immutable"): "opposite",
    ("hyperthyroid", "hypothyroid"): "opposite",
    ("left ventricle", "right ventricle"): "opposite",
    ("high blood pressure", "hypotension"): "opposite",
    ("opec", "non-opec"): "opposite",
    ("type 1", "type 2"): "related",
    ("vitamin a", "vitamin d"): "related",
    ("1.5 mg", "15 mg"): "related",
    ("c", "c++"): "related",
    ("rh", "rh-"): "related",
    ("advisor", "adviser"): "spelling variant",
    ("pain", "chest pain"): "related",
    ("forestay", "headsail"): "related",  # two entries of the glossary
}
FAR = ["new", "news", "re-sign", "resign", "turnbuckle", "bottlescrew", "=sum(a1)", "total"]
GLOSSARY = [
    ("forestay", "A wire.", []),
    ("headsail", "A sail.", []),
    ("turnbuckle", "A fitting.", ["bottlescrew", "rigging screw"]),
    ("=sum(a1)", "=1+1", ["total"]),
]


def laid_out(groups, entries=()):
    random = np.random.default_rng(0)
    words = [word for group in groups for word in group]
    rows = [random.normal(size=200) + 0.15 * random.normal(size=(len(g), 200)) for g in groups]
    terms = pd.DataFrame([("remove", 1.0, 9, [], "Remove the lid.", False)], columns=COLUMNS)
    glossary = pd.DataFrame(entries, columns=["word", "definition", "synonyms"])
    places = np.arange(len(words))
    field = Field(places, 100 - places, places[:0], np.ones(len(words)), [], {}, terms, glossary)
    return Model(hv.Vectors(words, np.vstack(rows)), field=field)


@pytest.fixture(scope="module")
def model():
    return laid_out([*NEAR, *([word] for word in FAR)], GLOSSARY)


def kinds(table):
    return {(term, other): kind for term, other, kind in table.iloc[:, :3].to_numpy()}


def test_each_pair_comes_once_with_its_kind(model):
    table = model.synonyms()
    assert list(table) == ["term", "candidate", "kind", "score", "example"]
    unlike = {("re-sign", "resign"): "related"}
    told = [
        ("turnbuckle", "bottlescrew"),
        ("turnbuckle", "rigging screw"),
        ("bottlescrew", "rigging screw"),
        ("=sum(a1)", "total"),
    ]
    assert kinds(table) == NEAR | dict.fromkeys(told, "synonym") | unlike
    assert len(table) == len(NEAR) + len(told) + 1
    assert table["score"].between(0, 1).all()
    examples = table.set_index("candidate")["example"]
    assert (examples["remove"], examples["bottlescrew"]) == ("Remove the lid.", "A fitting.")


def test_plural_with_own_wordnet_entry_is_not_stated(monkeypatch):
    senses = pd.DataFrame({"word": ["windows"], "sense": ["n1"], "rank": [0]})
    relations = pd.DataFrame(columns=["relation", "source_word", "target_word"])
    wordnet = SimpleNamespace(senses=senses, relations=relations)
    monkeypatch.setattr(sources, "wordnet", lambda: wordnet)
    model = laid_out([("windows", "window"), ("hosts", "host"), ("remove",)])
    scores = replace(model, irregular={"men": ["man"]}).synonyms().set_index("term")["score"]
    assert scores["windows"] < scores["hosts"] == 1


def test_a_limit_keeps_the_commonest_and_says_so(model):
    heard = []
    with notes.kept(heard):
        assert kinds(model.synonyms(limit=2)) == dict(list(NEAR.items())[:2])
    assert "2 commonest" in heard[0]
    with pytest.raises(InputError, match="1 or more"):
        model.synonyms(limit=-1)


@pytest.mark.parametrize(
    ("first", "second", "opposed"),
    [
        ("typical", "atypical", True),
        ("encode", "decode", True),
        ("painful", "painless", True),
        ("oil import", "oil export", True),
        ("small head", "macrocephaly", True),
        ("small head", "microcephaly", False),
        ("low blood sugar", "hypoglycemia", False),
        ("non toxic", "nontoxic", False),
        ("left kidney", "left renal", False),
    ],
)
def test_opposites(first, second, opposed):
    assert (find_conflict(first, second) in OPPOSITIONS) is opposed
    assert (find_conflict(second, first) in OPPOSITIONS) is opposed


def test_a_built_model_with_a_glossary_alone():
    table = planted.build(None, planted.GLOSSARY).synonyms()
    assert kinds(table[table["kind"] != "related"]) == {("sour gas", "acid gas"): "synonym"}


def test_a_general_model_has_no_synonyms():
    with pytest.raises(InputError, match="no field"):
        Model(planted.pretrained()).synonyms()


def test_the_command_from_sheet_to_file(model, hybridvec, tmp_path):
    model.save("m.hv")
    hybridvec("synonyms m.hv -o review.csv")
    sheet = (tmp_path / "review.csv").read_text()
    assert "'=sum(a1),total,synonym,1.0,'=1+1" in sheet
    hybridvec("synonyms m.hv -o s.txt --from review.csv --keep-symbols")
    reviewed = (tmp_path / "s.txt").read_text()
    assert "=sum(a1), total\n" in reviewed and "delete, remove\n" in reviewed
    assert "mutable" not in reviewed and "type 1" not in reviewed

    edited = sheet.replace("remove,synonym", "remove,related")
    (tmp_path / "review.csv").write_text(edited)
    hybridvec("synonyms m.hv -o s.txt --from review.csv --keep-symbols")
    assert (tmp_path / "s.txt").read_text() == reviewed.replace("delete, remove\n", "")
    assert "edited since" in hybridvec("synonyms m.hv -o review.csv")
    assert ".txt" in hybridvec("synonyms m.hv -o review.csv --from review.csv --force")
    assert ".csv" in hybridvec("synonyms m.hv -o s.json")
    assert (tmp_path / "review.csv").read_text() == edited


def test_unreviewed_file_has_only_stated_pairs(model, hybridvec, tmp_path):
    model.save("m.hv")
    hybridvec("synonyms m.hv -o direct.txt")
    assert (tmp_path / "direct.txt").read_text().splitlines() == [
        "tumor, tumour",
        "pre-tax, pretax",
        "subsidy, subsidies",
        "turnbuckle, bottlescrew",
        "turnbuckle, rigging screw",
        "bottlescrew, rigging screw",
    ]


def list_stated_pairs(model):
    return set(kinds(model.synonyms().query("score == 1")))


def test_glossary_acronym_does_not_pass_to_dotted_abbreviation():
    model = laid_out([["i.e.", "ie"]], [("infective endocarditis", "", ["IE"])])
    assert list_stated_pairs(model) == {("ie", "infective endocarditis")}
    assert ("i.e.", "infective endocarditis") not in kinds(model.synonyms())


def test_glossary_synonym_pairs_listed_form_not_commonest_inflection():
    model = laid_out([["tumors", "tumor"]], [("tumor", "", ["neoplasm"])])
    assert list_stated_pairs(model) == {("tumors", "tumor"), ("tumor", "neoplasm")}


def test_plural_of_abbreviation_is_only_inferred():
    model = laid_out([["dlls", "dll"], ["files", "file"]])
    assert kinds(model.synonyms())["dlls", "dll"] == "inflection"
    assert list_stated_pairs(model) == {("files", "file")}


def test_identical_vectors_score_below_stated_pairs():
    model = laid_out([["delete", "remove"]])
    model.vectors.matrix[1] = model.vectors.matrix[0]
    assert model.synonyms()["score"].tolist() == [0.999]


def test_units_are_not_synonyms():
    model = laid_out([["minutes", "seconds"], ["monday", "tuesday"]])
    assert set(model.synonyms()["kind"]) == {"related"}


def test_entry_with_many_synonyms_gives_one_pair_for_each():
    synonyms = [f"name{number}" for number in range(200)]
    table = laid_out([["term"]], [("term", "", synonyms)]).synonyms()
    assert set(kinds(table)) == {("term", synonym) for synonym in synonyms}


def test_it_needs_no_torch(model, tmp_path):
    model.save(tmp_path / "m.hv")
    code = "import sys, hybridvec_nb as hv; hv.load(sys.argv[1]).synonyms(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, tmp_path / "m.hv"], text=True)
    assert "torch" not in loaded.split()


def test_the_measure_counts_no_pair_that_was_told():
    columns = ["id", "word", "synonyms"]
    told = [("HP:1", "epistaxis", ["nasal hemorrhage"]), ("HP:2", "pruritus", [])]
    hidden = [("HP:1", "nosebleed"), ("HP:2", "itching")]
    complete = [(key, word, [*more, dict(hidden)[key]]) for key, word, more in told]
    truth = Truth(
        pd.DataFrame(told, columns=columns),
        pd.DataFrame(complete, columns=columns),
        pd.DataFrame(hidden, columns=["id", "text"]),
    )
    verdicts = {
        ("nasal-hemorrhages", "epistaxis"): "told",
        ("nosebleeds", "epistaxis"): "right",
        ("nosebleed", "nasal hemorrhage"): "right",  # the same find again
        ("nosebleed", "pruritus"): "wrong",
        ("pruritus", "rash"): "unlisted",
        ("tv", "television"): "outside",
    }
    assert {pair: truth.verdict(*pair)[0] for pair in verdicts} == verdicts
    pairs = pd.DataFrame(list(verdicts), columns=["term", "candidate"])
    score = truth.score(pairs, ["nosebleed", "itching", "rash"], None)
    assert (score["judged"], score["precision"], score["recall"]) == (2, 0.5, 0.5)
    assert score["precision if all unlisted are wrong"] == pytest.approx(1 / 3)


def test_a_glossary_teaches_which_words_may_be_swapped():
    """Each pair has a rival as near as its partner, so the vectors alone decide nothing."""
    rows = [(f"renal {x}", "", [f"kidney {x}"]) for x in ("cyst", "stone")]
    rows += [(f"liver {x}", "", []) for x in ("cyst", "stone")]
    words = ["renal pain", "kidney pain", "liver pain"]
    found = kinds(laid_out([words], rows).synonyms())
    assert found["renal pain", "kidney pain"] == "synonym"
    assert found["renal pain", "liver pain"] == found["kidney pain", "liver pain"] == "related"


def test_wordnet_speaks_for_a_pair_or_against_it(monkeypatch):
    senses = [("car", "n1"), ("auto", "n1"), ("bus", "n2"), ("june", "n3"), ("may", "n4")]
    wordnet = SimpleNamespace(
        senses=pd.DataFrame(senses, columns=["word", "sense"]).assign(rank=0),
        relations=pd.DataFrame(
            {"relation": ["antonym"], "source_word": ["ebb"], "target_word": ["flood"]}
        ),
    )
    monkeypatch.setattr(sources, "wordnet", lambda: wordnet)
    plain = laid_out([["car", "auto", "bus"], ["june", "may"], ["ebb", "flood"]])
    found = kinds(replace(plain, irregular={"mice": ["mouse"]}).synonyms())
    assert {pair: kind for pair, kind in found.items() if kind != "related"} == {
        ("car", "auto"): "synonym",
        ("ebb", "flood"): "opposite",
    }


def test_a_glossarys_term_is_no_inflection_of_another_word():
    entries = [("rigging", "", ["cordage"]), ("future", "", []), ("futures", "", ["forwards"])]
    table = laid_out([["rig", "rigging"], ["future", "futures"]], entries).synonyms()
    assert "inflection" not in set(table["kind"])
    assert kinds(table)["futures", "forwards"] == "synonym"
    assert not {("future", "forwards"), ("rig", "cordage")} & set(kinds(table.query("score == 1")))
