"""From a sheet, as spreadsheets save it, to Solr's file."""

import random
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest

from hybridvec_nb import files, notes
from hybridvec_nb.errors import InputError
from hybridvec_nb.model.synonyms import write_solr

SHEET = pd.DataFrame(
    [
        ("gdp", "gross domestic product", "acronym", 1.0, 'He said "up, 2%"\nand left'),
        ("1,2-diol", "a=>b\\", "synonym", 0.9, "=cmd()"),
        ("# tag", "=sum(a1)", "synonym", 0.9, ""),
        ("-ve", "'tis", "spelling variant", 1.0, ""),
        ("null", "café", "synonym", 0.8, ""),
        ("mutable", "immutable", "opposite", 0.0, ""),
        ("gdp", "gnp", "related", 0.3, ""),
    ],
    columns=["term", "candidate", "kind", "score", "example"],
)
EXPECTED = r"""gdp, gross domestic product
1\,2-diol, a\=>b\\
\# tag, =sum(a1)
-ve, 'tis
null, café
"""
JARS = [
    jar
    for part in ("core", "analyzers-common")
    for jar in sorted(Path("/usr/share/java").glob(f"lucene-{part}-8*.jar"))[-1:]
]


needs_lucene = pytest.mark.skipif(
    len(JARS) < 2 or not shutil.which("javac"), reason="needs a JDK and Lucene 8"
)


def run_java(source_name, *arguments):
    options = ["-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8", "-XX:TieredStopAtLevel=1"]
    class_path = ":".join(map(str, JARS))
    source = Path(__file__).with_name(source_name)
    command = ["java", *options, "-cp", class_path, source, *arguments]
    return subprocess.check_output(command, encoding="utf-8").splitlines()


def converted(review, folder):
    heard = []
    with notes.kept(heard):
        write_solr(review, folder / "synonyms.txt", reviewed=True, keep_symbols=True)
    return (folder / "synonyms.txt").read_text("utf-8"), " ".join(heard)


def typed(text, folder):
    (folder / "review.csv").write_text(text, "utf-8")
    return converted(folder / "review.csv", folder)


def test_a_frame_and_our_own_sheet_give_the_same_file(tmp_path):
    files.write_table(SHEET, tmp_path / "review.csv")
    assert "'=sum(a1)" in (tmp_path / "review.csv").read_text("utf-8")
    for review in (SHEET, tmp_path / "review.csv"):
        text, said = converted(review, tmp_path)
        assert text == EXPECTED
        assert "kind opposite: 1" in said and "kind related: 1" in said


@pytest.mark.parametrize(
    "options",
    [
        {"encoding": "utf-8-sig", "lineterminator": "\r\n"},
        {"encoding": "cp1252", "sep": ";", "decimal": ","},
        {"encoding": "utf-16", "sep": "\t"},
    ],
)
def test_a_sheet_as_a_spreadsheet_saves_it(tmp_path, options):
    edited = SHEET.assign(kind=SHEET["kind"].str.title() + " ", remark="seen").iloc[:, ::-1]
    edited.rename(columns=str.title).to_csv(tmp_path / "review.csv", index=False, **options)
    assert converted(tmp_path / "review.csv", tmp_path)[0] == EXPECTED


def test_a_workbook(tmp_path):
    files.write_table(SHEET, tmp_path / "review.csv")
    opened = pd.read_csv(tmp_path / "review.csv", keep_default_na=False)
    opened.to_excel(tmp_path / "review.xlsx", index=False)
    assert converted(tmp_path / "review.xlsx", tmp_path)[0] == EXPECTED


def test_what_is_left_out_is_counted(tmp_path):
    rows = "a,b,synonym\nb,a,synonym\nc,,synonym\nd,+++,synonym\ne,f,\n,,\n"
    text, said = typed(f"term,candidate,kind\n{rows}", tmp_path)
    assert text == "a, b\n"
    assert all(part in said for part in ("no kind: 1", "one side: 2", "repeated pairs: 1"))


@pytest.mark.parametrize(
    ("marks", "kept"),
    [(["", "no", ""], "ac"), (["x", "", ""], "a"), (["TRUE", "FALSE", ""], "a"), ([""] * 3, "abc")],
)
def test_a_keep_column(tmp_path, marks, kept):
    rows = "".join(f"{term},z,synonym,{mark}\n" for term, mark in zip("abc", marks, strict=True))
    text, _ = typed(f"term,candidate,kind,Keep\n{rows}", tmp_path)
    assert text == "".join(f"{term}, z\n" for term in kept)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("term,candidate,kind\na,b,synonym\nc,d,synonim\n", "line 3.*Did you mean 'synonym'"),
        ("term,candidate,kind,keep\na,b,synonym,maybe\n", "line 2: keep can't be 'maybe'"),
        ("term,candidate,kind,keep\na,b,related,yes\n", "line 2.*Change its kind"),
        ("term,candidate,score\nmutable,immutable,0.8\n", "kind"),
    ],
)
def test_an_unclear_sheet_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        typed(text, tmp_path)
    assert not (tmp_path / "synonyms.txt").exists()


def test_a_file_of_the_users_is_kept(tmp_path):
    (path := tmp_path / "synonyms.txt").write_text("mine, own\n")
    with pytest.raises(InputError, match="in the way"):
        write_solr(SHEET, path)
    with pytest.raises(InputError, match="also an input"):
        write_solr(path, path, overwrite=True)
    assert path.read_text() == "mine, own\n"
    assert write_solr(SHEET, path, overwrite=True, reviewed=True, keep_symbols=True) == 5


def test_dataframe_gives_inferred_pairs_only_after_review(tmp_path, heard):
    path = tmp_path / "synonyms.txt"
    pairs = SHEET.iloc[[0, 4]]
    assert write_solr(pairs, path) == 1
    assert path.read_text() == "gdp, gross domestic product\n"
    assert "Left out 1 inferred pair" in heard[0]
    assert write_solr(pairs, path, reviewed=True) == 2
    assert write_solr(pairs.assign(keep=["no", "yes"]), path) == 1
    assert path.read_text("utf-8") == "null, café\n"
    assert write_solr(pairs.iloc[1:], path) == 0


def make_sheet(pairs):
    return pd.DataFrame(pairs, columns=["term", "candidate"]).assign(kind="synonym")


def test_pairs_that_standard_analyzer_corrupts_are_counted(tmp_path, heard):
    symbols = ["c++", "c#", ".net", "rh-", "-ve", "age > 18", "% change", "m²"]
    harmless = ["pre-tax", "r&d", "u.s.", "1,2-diol", "crohn's", "i/o", "Bank", "bank", "GDP"]
    names = [*symbols, "mW", "MW", *harmless]
    sheet = make_sheet([(name, f"word{number}") for number, name in enumerate(names)])
    assert write_solr(sheet, tmp_path / "s.txt") == len(harmless)
    assert all(part in heard[0] for part in ("drops: 8", "from another: 2", "--keep-symbols"))
    assert write_solr(sheet, tmp_path / "s.txt", keep_symbols=True) == len(names)


def read_documented_analyzer():
    """Return the query analyzer of docs/synonyms.md as `name key=value ...` for each component."""
    manual = (Path(__file__).parents[1] / "docs" / "synonyms.md").read_text("utf-8")
    field_type = ElementTree.fromstring(re.search(r"```xml\n(.*?)```", manual, re.DOTALL)[1])
    components = []
    for element in field_type.find("analyzer[@type='query']"):
        name = element.attrib.pop("name")
        components.append(" ".join([name, *(f"{k}={v}" for k, v in element.attrib.items())]))
    return components


@needs_lucene
def test_documented_analyzer_chain_finds_synonyms_and_nothing_else(tmp_path):
    pairs = [
        ("c++", "cpp"),
        ("GDP", "gross domestic product"),
        ("pre-tax", "before duty"),
        ("1,2-diol", "glycol"),
        ("mW", "milliwatt"),
        ("MW", "megawatt"),
        ("½", "half"),  # it has no token, which would make Lucene refuse the file
    ]
    write_solr(make_sheet(pairs), tmp_path / "synonyms.txt")
    documents = ["cpp", "vitamin C", "GDP fell", "gross domestic product", "domestic gross product"]
    documents += ["Pre-tax", "before duty", "glycol", "milliwatt", "megawatt"]
    expected = {
        "vitamin C": ["vitamin C"],
        "gdp": ["GDP fell", "gross domestic product"],
        "Gross Domestic Product": ["GDP fell", "gross domestic product"],
        "pre-tax": ["Pre-tax", "before duty"],
        "before duty": ["Pre-tax", "before duty"],
        "1,2-diol": ["glycol"],
        "mW": [],
    }
    (tmp_path / "documents.txt").write_text("\n".join(documents))
    (tmp_path / "queries.txt").write_text("\n".join(expected))
    lines = run_java("SynonymSearch.java", tmp_path, *read_documented_analyzer())
    assert lines == ["\t".join(hits) for hits in expected.values()]


@needs_lucene
def test_lucene_reads_each_pair_and_nothing_else(tmp_path):
    chance = random.Random(0)
    pieces = [*"\\,=>#\"'; \téß語-+", "=>", "\\,", "a", "b"]
    names = [
        "".join(chance.choices(pieces, k=4)) + f"w{n}" + chance.choice(pieces) for n in range(400)
    ]
    pairs = [*zip(names[::2], names[1::2], strict=True), ("bank", "lender"), ("bank", "shore")]
    write_solr(make_sheet(pairs), tmp_path / "s.txt", keep_symbols=True)
    lines = run_java("SynonymRules.java", tmp_path / "s.txt")
    rules = {(a, b) for a, b in (line.split("\t") for line in lines) if a != b}
    wanted = {tuple(" ".join(name.split()) for name in pair) for pair in pairs}
    assert rules == wanted | {(b, a) for a, b in wanted}
