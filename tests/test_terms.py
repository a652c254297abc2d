"""Finding terms, on corpora that can be checked by hand."""

import csv
import random

import numpy as np
import pytest
import spacy
from typer.testing import CliRunner

from hybridvec_nb import Vectors, sources
from hybridvec_nb.cli import app
from hybridvec_nb.core.corpus import Corpus
from hybridvec_nb.core.text import Tokenizer, tokenize
from hybridvec_nb.errors import InputError, Unavailable
from hybridvec_nb.field.language import detect
from hybridvec_nb.field.terms import find_terms
from hybridvec_nb.model.terms import corpus_terms, find_terms_cached
from hybridvec_nb.settings.terms import Settings
from hybridvec_nb.sources import fetch

EVERYTHING = Settings(cut=-100)
WIND = (
    "The wind turbine stands on a hill.",
    "A wind turbine has a rotor and a gearbox.",
    "Each wind turbine in the town is noisy.",
    "Some wind turbines have no gearbox.",
    "On that day the wind-turbine was stopped.",
    "The tip speed ratio (TSR) of a rotor is high.",
    "People in the town like the TSR to be low.",
    "It was a day when the people saw the rotor turn.",
)
FIELD = ["wind", "speed", "tip", "ratio", "rotor", "turbine", "turbines", "gearbox"]
EVERYDAY = ["day", "people", "town", "hill"]


@pytest.fixture(scope="module")
def general():
    """Everyday words are frequent and point one way; the field's are rare and point another."""
    words = [*EVERYDAY, *(f"filler{n}" for n in range(30_000)), *FIELD]
    matrix = np.random.default_rng(0).normal(0, 0.05, (len(words), 4))
    matrix[: -len(FIELD), 0] += 1
    matrix[-len(FIELD) :, 1] += 1
    return Vectors(words, matrix)


def saved_tagger(folder, **words_by_class):
    nlp = spacy.blank("xx")
    ruler = nlp.add_pipe("attribute_ruler")
    for word_class, words in words_by_class.items():
        ruler.add([[{"LOWER": {"IN": words}}]], {"POS": word_class})
    nlp.to_disk(folder)
    return folder


@pytest.fixture(scope="module")
def tagger(tmp_path_factory):
    nouns = [*FIELD, *EVERYDAY, "wind-turbine", "tsr"]
    return saved_tagger(tmp_path_factory.mktemp("tagger"), NOUN=nouns, VERB=["stands", "turn"])


def listed(*texts, known=(), tagger=None):
    return find_terms(Corpus(texts), None, known, tagger, EVERYTHING).set_index("term")


def test_the_fields_terms_are_listed_and_everyday_words_are_not(general, tagger):
    table = find_terms(Corpus(WIND), general, tagger=tagger)
    assert list(table) == ["term", "score", "count", "variants", "example", "in_glossary"]
    assert table["term"][0] == "wind turbine" and table["score"].is_monotonic_decreasing
    assert {"rotor", "gearbox", "tip speed ratio"} <= set(table["term"])
    assert not set(EVERYDAY) & set(table["term"])
    assert all(row.example in WIND for row in table.itertuples())


def test_variants_are_counted_with_their_term(tagger):
    table = listed(*WIND, tagger=tagger)
    assert sorted(table.at["wind turbine", "variants"]) == ["wind turbines", "wind-turbine"]
    assert table.at["wind turbine", "count"] == 5
    assert table.loc["tip speed ratio", ["variants", "count"]].tolist() == [["TSR"], 3]
    assert not {"TSR", "tsr", "wind turbines"} & set(table.index)


def test_the_tagger_keeps_verbs_out_even_past_the_words_that_it_reads(tagger):
    assert "turbine stands" in listed(*WIND).index
    texts = ("The turbine stands.", "Of all of them it is the rotor stands that we like.")
    table = find_terms(Corpus(texts), None, (), tagger, Settings(cut=-100, tagged_words=5))
    assert "rotor" in set(table["term"]) and not table["term"].str.contains("stands").any()


def test_adjectives_may_follow_their_noun(tmp_path):
    nouns = ["personne", "abus", "autorité"]
    french = saved_tagger(tmp_path, NOUN=nouns, ADJ=["morale"], ADP=["d'"])
    table = listed("Une personne morale est punie pour un abus d’autorité.", tagger=french)
    assert table["count"][["personne morale", "abus d'autorité"]].tolist() == [1, 1]


@pytest.mark.parametrize(
    ("text", "long_form"),
    [
        ("They had spontaneous recurrent seizures (SRS) then.", "spontaneous recurrent seizures"),
        ("It is on the electrocardiogram (ECG) now.", "electrocardiogram"),
        ("We use the angle of attack (AOA) here.", "angle of attack"),
        ("It was set by the board (EC) in May.", None),
    ],
)
def test_acronyms(text, long_form):
    acronym = text[text.index("(") + 1 : text.index(")")]
    owners = [term for term, variants in listed(text)["variants"].items() if acronym in variants]
    assert owners == ([long_form] if long_form else [])


def test_an_acronym_with_two_meanings_is_nobodys_variant():
    table = listed("It is the power curve (PC) of it.", "It is a personal computer (PC) to us.")
    assert table.at["PC", "count"] == 2 and not table["variants"].map(len).any()


def test_numbers_markup_and_boilerplate_are_never_terms():
    footers = [f"Copyright Acme, page {number}." for number in range(6)]
    noise = "The <span class=big>rotor</span> &nbsp; at https://example.org/docs, 1,250 or 35kw."
    doses = [f"The {word} was 5 mg." for word in "ab cd ef gh ij kl mn".split()]  # noqa: SIM905
    words = set(tokenize(" ".join(listed(*WIND, noise, *footers, *doses).index)))
    assert "rotor" in words
    assert not words & set(tokenize("copyright acme span big nbsp https docs 1,250 35kw mg"))


def test_glossary_names_are_listed_when_used_whatever_their_score(general):
    texts = (*WIND, "The WHO is who we ask about C++ and the C of it.")
    known = ["Town", "WHO", "C++", "wind turbine", "nacelle"]
    table = find_terms(Corpus(texts), general, known, settings=Settings(cut=50))
    assert table["in_glossary"].all()
    counts = table.set_index("term")["count"].to_dict()
    assert counts == {"town": 2, "WHO": 1, "c++": 1, "wind turbine": 5}


@pytest.mark.parametrize("seed", range(5))
def test_counts_are_the_tokenizers(seed):
    rng = random.Random(seed)
    pieces = "the of Red red oak oak-tree oak_tree tree OAK R&D r & d it's , 5 Café".split()  # noqa: SIM905
    texts = [" ".join(rng.choices(pieces, k=12)) for _ in range(40)]
    known = ["red oak", "OAK", "R&D", "oak tree", "café", "tree of", "red red"]
    table = listed(*texts, known=known)
    assert table["in_glossary"].sum() > 4
    for term, row in table[table["variants"].map(len) == 0].iterrows():
        assert row["count"] == sum(Tokenizer([term])(text).count(term) for text in texts), term


def test_a_large_corpus_is_sampled_but_counted_in_full(heard):
    texts = [f"The rotor is by the {a}{b}." for a in "bcdfghjk" for b in "aeiou"]
    table = find_terms(Corpus(tuple(texts)), None, settings=Settings(cut=-100, max_words=100))
    assert table.set_index("term").at["rotor", "count"] == 40 > len(table)
    assert "one sentence in 3" in heard[0]


@pytest.mark.parametrize("texts", [(), ("",), ("1 2 3",), ("the",), ("(", "(AB)")])
def test_a_corpus_without_terms_gives_an_empty_table(texts, general, tagger):
    assert find_terms(Corpus(texts), general, tagger=tagger).shape == (0, 6)


def test_a_folder_that_is_no_pipeline_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a spaCy pipeline"):
        listed(*WIND, tagger=tmp_path)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Prices of crude rose 1.5 2.5 3.5 pct in the first quarter", "en"),
        ("Die Preise für Rohöl sind im ersten Quartal in Europa gestiegen", "de"),
        ("Les prix du pétrole ont augmenté au premier trimestre", "fr"),
        ("De prijzen van olie zijn in het eerste kwartaal niet gestegen", "nl"),
        ("rotor gearbox nacelle", None),
        ("Shr 12 cts vs 9 cts Net 5 mln vs 7 mln", None),
        ("", None),
    ],
)
def test_languages(text, code):
    assert detect(tokenize(text)) == code


def test_a_pipeline_that_cant_be_had_is_reported(monkeypatch, heard):
    def unavailable(name):
        raise Unavailable(f"The source {name} is not available.")

    monkeypatch.setattr(fetch, "path", unavailable)
    assert "wind turbine" in set(corpus_terms(Corpus(WIND))["term"])
    assert "en_core_web_lg is not available" in heard[-1] and "corpus alone" in heard[-1]


def test_the_command(tmp_path, monkeypatch, general, tagger):
    monkeypatch.setattr(fetch, "path", lambda name: tagger)
    monkeypatch.setattr(sources, "vectors", lambda name: general)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "wind.txt").write_text("\n\n".join([*WIND, "=SUM(A1) is by the ridge."]))
    (tmp_path / "glossary.csv").write_text("term,definition\nridge,a long narrow hill\n")
    (tmp_path / "mine.csv").write_text("mine")

    def run(output, *options):
        given = ["terms", "wind.txt", "--dictionary", "glossary.csv", "-o", output, *options]
        return CliRunner().invoke(app, given).exception

    assert run("terms.csv") is None and run("terms.csv") is None
    with open("terms.csv", encoding="utf-8-sig") as file:
        rows = {row["term"]: row for row in csv.DictReader(file)}
    assert rows["wind turbine"]["variants"] == "wind-turbine; wind turbines"
    assert rows["ridge"]["in_glossary"] == "True" and rows["ridge"]["example"].startswith("'=")
    assert "in the way" in str(run("mine.csv")) and (tmp_path / "mine.csv").read_text() == "mine"
    assert "also an input" in str(run("glossary.csv", "--force"))
    assert ".csv" in str(run("terms.xlsx"))
    assert run("mine.csv", "--force") is None


def test_second_glossary_reuses_cached_tags(empty_data_folder, monkeypatch, general, tagger):
    loaded_pipelines = []

    def record_load(name, **options):
        loaded_pipelines.append(name)
        return spacy.util.load_model(name, **options)

    monkeypatch.setattr(spacy, "load", record_load)
    monkeypatch.setattr(fetch, "path", lambda name: tagger)
    monkeypatch.setattr(fetch, "sha256", lambda name: "0" * 64)
    monkeypatch.setattr(sources, "vectors", lambda name: general)
    find_terms_cached(Corpus(WIND), ["hill"], "en", Settings())
    table = find_terms_cached(Corpus(WIND), ["town"], "en", Settings())
    assert len(loaded_pipelines) == 1
    expected = find_terms(Corpus(WIND), general, ["town"], tagger)
    assert table.to_dict("records") == expected.to_dict("records")


@pytest.mark.parametrize(
    ("text", "long_form", "acronym"),
    [
        ("An RCD (residual current device) is in it.", "residual current device", "RCD"),
        ("We use the AOA (angle of attack) here.", "angle of attack", "AOA"),
        ("It is used for command and control (C2) now.", "command and control", "c2"),
        ("It is used for C2 (command-and-control) now.", "command-and-control", "c2"),
        ("We use two-factor authentication (2FA) now.", "two-factor authentication", "2fa"),
        ("It is a peer to peer (P2P) one.", "peer to peer", "p2p"),
        ("It is by the World Wide Web Consortium (W3C).", "world wide web consortium", "w3c"),
        ("The RCD (see the residual current device) is in it.", None, "RCD"),
        ("The RCD (replaced in May) is in it.", None, "RCD"),
        ("The RCD (replaced) is in it.", None, "RCD"),
        ("The ECG (electrocardiogram) is in it.", "electrocardiogram", "ECG"),
        ("It is by the cable (C2) now.", None, "c2"),
    ],
)
def test_acronym_is_variant_in_either_order(text, long_form, acronym):
    owners = [term for term, variants in listed(text)["variants"].items() if acronym in variants]
    assert owners == ([long_form] if long_form else [])


def test_terms_with_digits_are_listed_though_tagged_as_numerals(tmp_path):
    nouns = ["printer", "antenna", "server", "type", "diabetes"]
    numerals = saved_tagger(tmp_path, NOUN=nouns, NUM=["3d", "5g", "c2", "2"])
    expected = ["3D printer", "5G antenna", "C2 server", "type 2 diabetes"]
    texts = [f"{start} the {term}." for term in expected for start in ("See", "It is", "Not")]
    counts = listed(*texts, tagger=numerals)["count"]
    assert counts[[term.lower() for term in expected]].tolist() == [3, 3, 3, 3]


def test_amounts_and_labels_are_not_terms():
    amounts = ["5g", "12V", "16GB", "3rd", "9AM", *(f"{row}B" for row in range(11, 19))]
    terms = listed(*(f"It is the {amount} thing." for amount in amounts), "The day 2 visit.").index
    assert "thing" in terms
    assert not terms.str.contains(r"\d").any()


def test_frequent_code_passes_default_cut(general, tagger):
    """The general vector of c2 is that of an everyday word, and must not count against it."""
    general = Vectors([*general.words, "c2"], np.vstack([general.matrix, general.matrix[0]]))
    function_words = ["of", "in", "to", "on", "for", "by", "with", "at"]
    texts = [f"It is {left} C2 {right} it." for left in function_words for right in function_words]
    assert "c2" in set(find_terms(Corpus((*WIND, *texts)), general, tagger=tagger)["term"])
