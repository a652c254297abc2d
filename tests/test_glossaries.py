import pandas as pd
import pytest

from hybridvec_nb import sources
from hybridvec_nb.errors import InputError

OBO = """format-version: 1.2

[Term]
id: X:1
name: Sail

[Term]
id: X:2
name: Jib
def: "A \\"head\\" sail that is part_of a rig." [X:ref]
synonym: "Foresail" EXACT []
synonym: "Canvas" BROAD []
is_a: X:1 ! Sail

[Term]
id: X:3
name: obsolete rag
is_obsolete: true

[Typedef]
id: part_of
"""
SKOS = """@prefix s: <http://www.w3.org/2004/02/skos/core#> . @prefix : <urn:x:> .
:1 s:prefLabel "Sail"@en, "Segel"@de .
:2 s:prefLabel "Jib"@en-GB; s:altLabel "Foresail"@en, "Fock"@de;
   s:definition "A head sail"@en; s:broader :1 .
"""


@pytest.fixture
def read(tmp_path):
    def read_text(text, name="g.csv", reader=sources.read_glossary, **options):
        (tmp_path / name).write_text(text, "utf-8")
        return reader(tmp_path / name, **options).values.tolist()

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        "term,definition\nVelocity made good (VMG),speed to windward\n",
        "term,definition\nVMG (velocity made good),speed to windward\n",
        "Abbreviation, Full Name, Meaning\nVMG, Velocity made good, speed to windward\n",
        "term,synonyms,definition\nvelocity made good,VMG,speed to windward\n",
        "term,definition\nVELOCITY MADE GOOD (VMG),speed to windward\n",
    ],
)
def test_an_acronym_and_its_full_name_are_one_entry(read, text):
    assert read(text) == [["velocity made good", "speed to windward", ["VMG"], "", []]]


def test_names_stay_as_they_are_typed(read):
    typed = ["F#", ".NET", "__main__", "U.K.", "WHO", "H₂O", "Baker’s cyst", "bank (river)", "f(x)"]
    keys = ["f#", ".net", "__main__", "u.k.", "WHO", "h2o", "baker's cyst", "bank (river)", "f(x)"]
    assert [row[0] for row in read("".join(f"{name},some thing\n" for name in typed))] == keys


def test_capitals_are_kept_only_for_acronyms(read):
    text = "keel,a spine\nmast,a spar\nbow,the front\nrunning rigging,ropes\n"
    shouted = "".join(f"{w.upper()},{d}\n" for w, d in (x.split(",") for x in text.splitlines()))
    assert read(shouted) == read(text)
    acronyms = "Acronym,Full name\nEEG,a brain test\nIT,computing\nNATO,North Atlantic Treaty Org\n"
    assert [row[0] for row in read(acronyms)] == ["EEG", "IT", "NATO"]


def test_rows_with_no_definition_are_counted(read, heard):
    rows = read("term,definition\nA-J,\njib,a sail\nK,\nkeel,\n")
    assert [row[:2] for row in rows] == [["jib", "a sail"], ["keel", ""]]
    assert (
        "2 terms, 1 of them with no definition" in heard[0] and "with no definition: 2" in heard[0]
    )


def test_ids_synonyms_and_broader_terms(read):
    text = 'ID,Term,Definition,Aliases,Parent\n7,EDC,a solvent,"1,2-DCE, Dutch oil",3;4\n'
    assert read(text) == [["EDC", "a solvent", ["1,2-dce", "dutch oil"], "7", ["3", "4"]]]


def test_a_glossary_is_unchanged_by_reading_it_again_or_joining_it_to_itself():
    frame = pd.DataFrame({"term": ["Jib", "IT"], "gloss": ["a sail", None], "aka": [["a, b"], []]})
    once = sources.read_glossary(frame)
    assert once.values.tolist() == [["jib", "a sail", ["a, b"], "", []], ["IT", "", [], "", []]]
    assert sources.read_glossary([once, frame]).values.tolist() == once.values.tolist()


def test_obo(read, heard):
    assert read(OBO, "g.obo") == [
        ["sail", "", [], "X:1", []],
        ["jib", 'A "head" sail that is part of a rig.', ["foresail"], "X:2", ["X:1"]],
    ]
    assert "obsolete terms: 1" in heard[0] and "not EXACT: 1" in heard[0]
    with pytest.raises(InputError, match="g.obo, line"):
        read(OBO.replace('rig."', "rig."), "g.obo")


def test_skos(read):
    assert read(SKOS, "g.ttl", language="en") == [
        ["sail", "", [], "urn:x:1", []],
        ["jib", "A head sail", ["foresail"], "urn:x:2", ["urn:x:1"]],
    ]
    with pytest.raises(InputError, match="de, en.*language="):
        read(SKOS, "g.ttl")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.txt", "Sea anchor\n\nkey\nlength overall (LOA)\n"),
        ("t.csv", "Sea anchor\nkey\nlength overall (LOA)\n"),
        ("t.csv", "score,term\n3,Sea anchor\n2,key\n1,length overall (LOA)\n"),
        ("t.json", '["Sea anchor", "key", "length overall (LOA)"]'),
    ],
)
def test_a_list_of_terms(read, name, text):
    listed = sources.read_terms(["Sea anchor", "key", "length overall (LOA)"])
    assert listed["word"].tolist() == ["sea anchor", "key", "length overall"]
    assert read(text, name, sources.read_terms) == listed.values.tolist()


def test_names_that_differ_only_in_case_stay_separate(read):
    text = "term,definition,synonyms\nMegagram,a tonne,Mg\nMilligram,a small mass,mg\n"
    text += "Polish,of Poland,\npolish,a wax,\nKeel,a fin,\nkeel,a fin,\n"
    text += "Sea Anchor,a drogue,\nsea anchor,a parachute,\n"
    assert [(row[0], *row[2]) for row in read(text)] == [
        ("megagram", "Mg"),
        ("milligram", "mg"),
        ("Polish",),
        ("polish",),
        ("keel",),
        ("sea anchor",),
        ("sea anchor",),
    ]
    symbols = ["mW", "MW", "MPa", "mPa", "K", "k"]
    assert sources.read_terms(symbols)["word"].tolist() == symbols


def test_mixed_case_words_keep_their_case():
    terms = sources.read_terms(["orderLineTotal", "XMLParser", "Low IgG Level", "Sea-Cock"])
    assert terms["word"].tolist() == ["orderLineTotal", "XMLParser", "low IgG level", "sea-cock"]
