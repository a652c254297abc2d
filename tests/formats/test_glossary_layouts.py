"""Tables, lists, YAML and Markdown, through each of the three entry points."""

import random

import pandas as pd
import pytest

from hybridvec_nb import sources
from hybridvec_nb.errors import InputError
from hybridvec_nb.files import write_table
from hybridvec_nb.formats.list_cells import split_list_cells
from hybridvec_nb.model.matching_input import read_candidates, read_queries

CODES = "010,Office rent\n020,Staff travel\n"
CODED = [["office rent", "", "010"], ["staff travel", "", "020"]]
ENTRIES = "jib,a small sail\nkeel,a long fin\n"
DEFINED = [["jib", "a small sail", ""], ["keel", "a long fin", ""]]
BARE = [["sea anchor", "", ""], ["keel", "", ""]]


@pytest.fixture
def write_file(tmp_path):
    def write_text(name, text):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write_text


def get_rows(glossary):
    return glossary[["word", "definition", "id"]].to_numpy().tolist()


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("g.csv", f"Code,Description\n{CODES}", CODED),
        ("g.csv", f"Chart of accounts,\n,\nAccount No,Account Description\n{CODES}", CODED),
        ("g.csv", f"product_id,product_name\n{CODES}", CODED),
        ("g.csv", f"Code,Expense\n{CODES}", CODED),
        ("g.csv", CODES, CODED),
        ("g.csv", f"Ledger,Description\n{CODES}", CODED),
        ("g.csv", "Part,Description\nAB-1,Jib\n", [["jib", "", "AB-1"]]),
        ("g.yml", "version: 1\nterms:\n  jib: a small sail\n  keel: a long fin\n", DEFINED),
        ("g.yml", "term: jib\ndefinition: a small sail\n", DEFINED[:1]),
        ("g.json", '{"term": ["sea anchor", "keel"]}', BARE),
        ("g.csv", "Code,Description,Active\n" + CODES.replace("\n", ",yes\n"), CODED),
        ("g.yaml", "010: Office rent\n020: Staff travel\n", CODED),
        ("g.json", '[{"code": 2.10, "title": "Jib"}]', [["jib", "", "2.10"]]),
        ("g.csv", "Code,Short Desc,Long Desc\n7,jib,a sail\n", [["jib", "a sail", "7"]]),
        ("g.tsv", "sea anchor\turn:x:1\n", [["sea anchor", "", "urn:x:1"]]),
        ("g.tsv", "<urn:x:1>\tsea anchor\n", [["sea anchor", "", "urn:x:1"]]),
        ("g.csv", f"Business Term,Business Definition\n{ENTRIES}", DEFINED),
        ("g.csv", f"term_en,definition_en\n{ENTRIES}", DEFINED),
        ("g.csv", f"term,definition\n# revised, see below\n{ENTRIES}", DEFINED),
        ("g.txt", ENTRIES, DEFINED),
        ("g.yml", "'jib': \"a small sail\"\nkeel: >\n  a long\n  fin  \n", DEFINED),
        ("g.yml", "glossary:\n- jib: a small sail\n- keel: a long fin\n", DEFINED),
        ("g.yml", "jib:\n  definition: a small sail\nkeel: {definition: a long fin}", DEFINED),
        (
            "g.yml",
            "terms:\n- {name: jib, def: a small sail}\n- {name: keel, def: a long fin}",
            DEFINED,
        ),
        ("g.yml", "no: a refusal\non: running\n", [["no", "a refusal", ""], ["on", "running", ""]]),
        ("g.md", "# Rig\n\n**jib:** a small\nsail\n**keel** - a [long](x.md) fin\n", DEFINED),
        ("g.md", "- `jib`: a small sail\n- keel: a *long* fin\n", DEFINED),
        ("g.md", "jib\n: a small sail\n\nkeel\n: a long fin\n", DEFINED),
        ("g.md", "Intro.\n\nTerm|Meaning\n-|-\n**jib**|a small sail\nkeel|a long fin\n", DEFINED),
        ("g.md", "- sea anchor\n- keel\n", BARE),
        ("g.yaml", "- sea anchor\n- keel\n", BARE),
        ("g.txt", "# parts\nSea Anchor\nKeel\n", BARE),
        ("g.csv", "Topics\nSea Anchor\nKeel\n", BARE),
        ("g.csv", "term,count\nsea anchor,3\nkeel,2\n", BARE),
        ("g.csv", "Sea Anchor\nKeel\n", BARE),
        ("g.csv", "blood test\nbiopsy\n", [["blood test", "", ""], ["biopsy", "", ""]]),
        ("g.csv", f"Konto,Bezeichnung\n{CODES}", CODED),
        ("g.csv", f"Value,Label\n{CODES}", CODED),
        ("g.csv", "count,term\n30,sea anchor\n20,keel\n", BARE),
        ("g.csv", "B12,a vitamin\n", [["b12", "a vitamin", ""]]),
        ("g.tsv", '?item\t?label\n<urn:x:1>\t"jib"@en\n', [["jib", "", "urn:x:1"]]),
        ("g.csv", "term,Obsolete\nsea anchor,false\njib,TRUE\nkeel,\n", BARE),
        ("g.csv", "term,definition\nsea anchor,#N/A\n#REF!,#REF!\nkeel,#NAME?\n", BARE),
        (
            "g.yml",
            "- group: Parts\n  terms:\n  - {term: jib, def: a small sail}\n"
            "  - {term: keel, def: a long fin}",
            DEFINED,
        ),
        ("g.yml", "- name: sea anchor\n  children:\n  - name: keel\n", BARE),
        ("g.md", "**jib**\n\na small sail\n\n**keel**\n\na long fin\n", DEFINED),
        ("g.md", "- **jib**\n  - a small sail\n- **keel**\n  - a long fin\n", DEFINED),
        ("g.md", "- **sea anchor**\n- keel\n", BARE),
        ("g.txt", "1,2-DCE\n2,4-D\n", [["1,2-dce", "", ""], ["2,4-d", "", ""]]),
        ("g.txt", "# of staff\n#tag\n", [["# of staff", "", ""], ["#tag", "", ""]]),
        ("g.csv", "term,definition\n# orders,a count\n", [["# orders", "a count", ""]]),
    ],
)
def test_dictionary_terms_and_against_read_a_file_alike(write_file, name, text, expected):
    path = write_file(name, text)
    assert get_rows(sources.read_glossary(path)) == expected
    assert get_rows(read_candidates(path)) == expected
    assert get_rows(sources.read_terms(path)) == [[term, "", key] for term, _, key in expected]


@pytest.mark.parametrize(
    "lines", [["butter, salted", "milk, whole"], ["hardware - laptop", "hardware - label printer"]]
)
def test_list_of_terms_keeps_punctuation_inside_a_line(write_file, lines):
    assert sources.read_terms(write_file("t.txt", "\n".join(lines)))["word"].tolist() == lines


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("g.csv", "Department\nBilling\nShipping\n", "may be a header"),
        ("g.csv", f"Data element,What it means\n{ENTRIES}", "may be a header"),
        ("g.csv", "ingredient\nbutter\nflour\n", "may be a header"),
        ("g.csv", "Cost centre\nHead office\nSales\n", "may be a header"),
        ("g.csv", "0\njib\nkeel\n", "may be a header"),
        ("g.csv", "Rigging\nBoom\nCleat\nJib\nMast\nStay\n", "may be a header"),
        ("g.txt", "Keywords:\njib\nkeel\n", "may be a header"),
        ("g.csv", f"metric,how it is calculated\n{ENTRIES}", "may be a header"),
        ("g.csv", "ord,betydelse\nfock,ett litet segel\nköl,en lång fena\n", "may be a header"),
        ("g.csv", "Kürzel;Langtext\nA01;Typhus\nA02;Ruhr\n", "may be a header"),
        ("g.txt", "Jib\nIt is a sail.\n\nKeel\nIt is a fin.\n", "lines below its terms"),
        ("g.txt", "<terms>\n<term>jib</term>\n</terms>", "is XML"),
        ("g.txt", "Rig\n\n.. glossary::\n\n   jib\n      a sail\n", "is reStructuredText"),
        ("g.yml", "- en: {term: jib}\n  fr: {term: foc}\n", "in en, fr"),
        ("g.md", "## Jib\n- Is: a sail\n- By: ops\n## Keel\n- Is: a fin\n- By: ops", "is Markdown"),
        ("g.md", "Issue|By\n-|-\none|ops\n\n**a**: b\n**c**: d\n**e**: f\n", "is Markdown"),
        ("g.csv", "E11.9,Type 2 diabetes\nI10,Hypertension\n", "ids, or terms"),
        ("g.csv", "Code,Part,Description\n7,jib,a sail\n", "which column"),
        ("g.csv", "Code,Description,Owner Name\n7,jib,Ann\n", "which column"),
        ("g.html", "<dl><dt>jib</dt><dd>a sail</dd></dl>", "is HTML"),
        ("g.txt", "<!DOCTYPE html>\n<p>jib</p>", "is HTML"),
        ("g.rst", ".. glossary::\n\n   jib\n      a sail\n", "is reStructuredText"),
        ("g.xml", "<terms>\n<term>jib</term>\n</terms>", "is XML"),
        ("g.toml", 'jib = "a sail"\n', r"unknown format \.toml"),
        ("g.xls", "\0", "Excel 97"),
        ("g.owl", '<Ontology xmlns="http://www.w3.org/2002/07/owl#"/>', "is OWL/XML"),
        ("g.owl", "Prefix(:=<urn:x:>)\nOntology(<urn:x>)", "functional syntax"),
        ("g.json", '{"graphs": [{"nodes": []}]}', "OBO Graphs"),
        ("g.md", "## Jib\n\nA sail.\n\n## Keel\n\nNote: a fin.\n", "is Markdown"),
        ("g.yml", "jib: a sail\nkeel: [a fin\n", "line 3.*not valid YAML"),
        ("g.yml", "sails:\n  jib: a sail\nhull:\n  keel: a fin\n", "level of nesting"),
        ("g.yml", "sea anchor\nkeel\n", "neither a list nor a mapping"),
        ("g.yml", "a: &a [*a]", "g.yml"),
        ("g.yml", "[" * 10**5, "g.yml"),
    ],
    ids=lambda value: value[:30],
)
def test_ambiguous_or_unsupported_file_is_refused(write_file, name, text, cause):
    for read in (sources.read_glossary, sources.read_terms, read_candidates):
        with pytest.raises(InputError, match=cause):
            read(write_file(name, text))


@pytest.mark.parametrize(
    "columns",
    ["term=Text,id=Name", "id=1, word=3", {"id": "name", "term": 3}, ["id=1", "term=text"]],
)
def test_columns_are_selected_by_role(write_file, columns):
    path = write_file("g.csv", "Name,Owner,Text\n010,Ann,Office rent\n020,Bo,Staff travel\n")
    assert get_rows(sources.read_glossary(path, columns)) == CODED
    with pytest.raises(InputError, match="'kind=2'.*term, definition"):
        sources.read_glossary(path, "term=1,kind=2")


def test_selecting_a_column_resolves_an_ambiguous_first_row(write_file):
    path = write_file("g.csv", "Department\nBilling\n")
    assert sources.read_terms(path, "Department")["word"].tolist() == ["billing"]
    assert sources.read_terms(path, "1")["word"].tolist() == ["department", "billing"]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["cheese, blue", "a; b"], [["cheese, blue"], ["a", "b"]]),
        (["a; b|c", "d|e"], [["a; b", "c"], ["d", "e"]]),
        (["DMF, N,N-dimethylformamide"], [["DMF", "N,N-dimethylformamide"]]),
        (["['a, b', \"c's\"]", "[]"], [["a, b", "c's"], []]),
        (["benzo[a,h]pyrene, 2,4 D"], [["benzo[a,h]pyrene", "2,4 D"]]),
        (["TNT,2,4,6-trinitrotoluene"], [["TNT", "2,4,6-trinitrotoluene"]]),
        (
            ["1,000 kg,tonne (metric, SI)", "101,102"],
            [["1,000 kg", "tonne (metric, SI)"], ["101", "102"]],
        ),
    ],
)
def test_list_column_has_one_separator(cells, expected):
    assert split_list_cells(cells) == expected


@pytest.mark.parametrize("repeated_term", ["jib", ""])
def test_rows_of_synonyms_merge_into_one_entry(repeated_term):
    synonyms = [f"name{number}" for number in range(3000)]
    terms = ["jib"] + [repeated_term] * (len(synonyms) - 1)
    glossary = sources.read_glossary(pd.DataFrame({"term": terms, "synonyms": synonyms}))
    assert glossary.to_numpy().tolist() == [["jib", "", synonyms, "", []]]


def test_numbered_synonym_columns_are_all_read(write_file):
    path = write_file("g.csv", "Term,Synonym 1,Synonym 2\njib,foresail,headsail\nkeel,,fin\n")
    assert sources.read_terms(path)["synonyms"].tolist() == [["foresail", "headsail"], ["fin"]]


def test_placeholder_is_no_synonym(write_file):
    path = write_file("g.csv", "term,synonyms\njib,N/A\nkeel,-\nsodium,Na\n")
    assert sources.read_terms(path)["synonyms"].tolist() == [[], [], ["na"]]


def test_written_table_reads_back(tmp_path):
    generator = random.Random(0)
    texts = [
        generator.choice("=+@x") + "".join(generator.choices('ab,;;="é', k=6)) for _ in range(40)
    ]
    write_table(pd.DataFrame({"term": texts, "text": texts}), tmp_path / "t.csv")
    assert get_rows(sources.read_glossary(tmp_path / "t.csv")) == [[t, t, ""] for t in texts]
    assert read_queries(tmp_path / "t.csv")[1].tolist() == texts


@pytest.mark.parametrize(
    ("text", "column", "expected"),
    [
        ("torn sail\nleak\n", None, ["torn sail", "leak"]),
        ("Subject\nleak\n", None, ["leak"]),
        ("Ticket text\nleak\n", None, ["leak"]),
        ("job_title\nbaker\n", None, ["baker"]),
        ("occupation\nbaker\n", None, ["baker"]),
        ("Baker\nData Analyst\n", None, ["Baker", "Data Analyst"]),
        ("t-a,torn sail\nt-b,leak\n", "2", ["torn sail", "leak"]),
        ("Leak\nRope\n", "1", ["Leak", "Rope"]),
        ("Anliegen\nleak\n", "anliegen", ["leak"]),
    ],
)
def test_first_query_is_not_lost_as_a_header(write_file, text, column, expected):
    assert read_queries(write_file("q.csv", text), column)[1].tolist() == expected


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("q.csv", "Anliegen\nleak\n", "may be a header.*--column"),
        ("q.csv", "billing issue\nleak\n", "may be a header"),
        ("q.csv", "equipment\ntravel\n", "may be a header"),
        ("q.csv", "customer id\nproduct name\n", "may be a header"),
        ("q.csv", "What is your job?\nbaker\n", "may be a header"),
        ("q.html", "<p>leak</p>", "is HTML"),
    ],
)
def test_ambiguous_or_unsupported_queries_are_refused(write_file, name, text, cause):
    with pytest.raises(InputError, match=cause):
        read_queries(write_file(name, text))
