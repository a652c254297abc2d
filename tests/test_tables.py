import json
import random
import zipfile

import openpyxl
import pandas as pd
import pytest

from hybridvec_nb import sources
from hybridvec_nb.errors import InputError
from hybridvec_nb.files import write_table
from hybridvec_nb.formats import limits, sheets
from hybridvec_nb.formats.columns import Role
from hybridvec_nb.formats.decoding import decode
from hybridvec_nb.formats.tables import Table
from hybridvec_nb.sources.corpus import read_corpus

SENSES = [
    ["yield", "A return, in per cent"],
    ["yield", "The size of a harvest"],
    ["null", "Void in a café's contract"],
]
TSV = "".join(f"{word}\t{definition}\n" for word, definition in SENSES)
CSV = pd.DataFrame(SENSES, columns=["term", "definition"]).to_csv(index=False)
PAIRS = {"a": Role("word1"), "b": Role("word2"), "rating": Role("score", number=True)}


def senses(source, **options):
    return sources.read_glossary(source, **options)[["word", "definition"]].values.tolist()


def workbook(path, **tables):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in tables.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("g.csv", CSV.encode()),
        ("g.CSV", CSV.replace("\n", "\r\n").encode("utf-8-sig")),
        ("g.csv", CSV.encode("cp1252")),
        ("g.txt", TSV.encode("utf-16")),
        ("g.csv", f"Finance terms,\n,\n{CSV}\n,\n".replace("term,", " TERM ,").encode()),
        ("g.csv", ("Fachwort;Sinn\n" + TSV.replace("\t", ";")).encode()),
        ("g.tsv", TSV.replace("yield\tThe", "\tThe").replace("null", "Null.").encode()),
        ("g.csv", pd.DataFrame(SENSES, columns=["Word", "Gloss"]).iloc[:, ::-1].to_csv().encode()),
        (
            "g.json",
            json.dumps({"yield": [d for _, d in SENSES[:2]], "null": SENSES[2][1]}).encode(),
        ),
        ("g.json", ("{" + ",".join(f'"{w}":"{d}"' for w, d in SENSES) + "}").encode()),
        ("g.json", json.dumps({"terms": [{"term": w, "senses": [d]} for w, d in SENSES]}).encode()),
        ("g.txt", TSV.replace("\t", ": ").encode()),
        ("g.txt", TSV.replace("\t", " – ").encode()),
        ("g.csv", CSV.replace("\n", "\r").encode()),
        ("g.csv", f"sep=,\n{CSV}# the second part\n{CSV}".encode()),
        (
            "g.md",
            (
                "| Term | Meaning |\n|:--|---|\n" + "".join(f"| {w} | {d} |\n" for w, d in SENSES)
            ).encode(),
        ),
        ("g.json", pd.DataFrame(SENSES, columns=["term", "definition"]).to_json().encode()),
        (
            "g.json",
            json.dumps(dict(zip(["term", "def"], zip(*SENSES, strict=True), strict=True))).encode(),
        ),
        (
            "g.json",
            json.dumps(
                {w + str(n): [{"term": w, "def": d}] for n, (w, d) in enumerate(SENSES)}
            ).encode(),
        ),
        ("g.parquet", pd.DataFrame(SENSES, columns=["Term", "Gloss"]).to_parquet()),
        ("g.parquet", pd.DataFrame({"term": w, "x": [{"def": d}]} for w, d in SENSES).to_parquet()),
        ("g.jsonl", "\n".join(json.dumps({"word": w, "gloss": d}) for w, d in SENSES).encode()),
    ],
)
def test_a_glossary_reads_the_same_however_it_was_saved(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert senses(tmp_path / name) == SENSES


def test_excel_with_a_cover_sheet_and_a_merged_term(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet()
    for row in [["Glossary"], [], ["Term", "Meaning"], *SENSES]:
        sheet.append(row)
    sheet.merge_cells("A4:A5")
    book.save(tmp_path / "g.xlsx")
    assert senses(tmp_path / "g.xlsx") == SENSES


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("term,definition\n", "no rows"),
        ("Ord;Forklaring\nkatt;et lite rovdyr\nhund;en god venn\n", "may be a header"),
        ("a small pet that purrs,cat\na big pet that barks,dog\n", "before its terms"),
        ("id,tag,note\n1,cat,a pet\n2,dog,a pet\n", "Add a header row that names"),
        ("term,definition\ncat,a pet\ndog,a pet, loyal\n", "line 3.*more cells"),
        ('term,definition\ncat,"a\npet"\ndog,a,b\n', "line 4.*more cells"),
        ("entry,tag,description\n1,cat,a pet\n2,dog,a hound\n", "'entry', 'tag', .*`columns=`"),
        ('term,definition\ncat,"a pet\ndog,a hound\n', "line 2.*quoted cell"),
    ],
)
def test_a_bad_glossary_names_the_place(tmp_path, text, cause):
    (tmp_path / "g.csv").write_text(text)
    with pytest.raises(InputError, match=f"g.csv.*{cause}"):
        sources.read_glossary(tmp_path / "g.csv")


@pytest.mark.parametrize(
    "text", ["a;b;1,5\nc;d;1.200,25\n", 'a,b,1.5\nc,d,"1,200.25"\n', "a\tb\t1,5\nc\td\t1 200,25\n"]
)
def test_numbers_in_other_spellings(tmp_path, text):
    (tmp_path / "p.csv").write_text(text)
    table = Table(tmp_path / "p.csv", PAIRS).frame()
    assert table["rating"].tolist() == [1.5, 1200.25]


def test_an_ambiguous_comma_is_not_guessed(tmp_path):
    (tmp_path / "p.csv").write_text("a;b;2\nc;d;1,234\n")
    with pytest.raises(InputError, match="line 2.*decimals or thousands"):
        Table(tmp_path / "p.csv", PAIRS).frame()


def test_blocks_keep_rows_and_line_numbers(tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "_BLOCK_CHARACTERS", 50)
    rows = [f'w{i},"x, {i}",{i}' if i > 20 else f"w{i},x,{i}" for i in range(1, 60)]
    (tmp_path / "p.csv").write_text("\n".join(rows))
    table = Table(tmp_path / "p.csv", PAIRS).frame()
    assert table["rating"].tolist() == table.index.tolist() == list(range(1, 60))


def test_formulas_stay_text_in_a_written_table(tmp_path):
    write_table(pd.DataFrame({"=word": ["=SUM(A1)", "@x"], "gain": [-1.5, 2]}), tmp_path / "t.csv")
    written = (tmp_path / "t.csv").read_text("utf-8-sig")
    assert written == "'=word,gain\n'=SUM(A1),-1.5\n'@x,2.0\n"


def test_valid_utf8_is_always_utf8_and_a_wrong_encoding_is_an_error():
    assert (
        decode("α-helix".encode(), "cp1250") == decode("α-helix".encode()) == ("α-helix", "utf-8")
    )
    assert decode("łąka".encode("cp1250"), "windows-1250") == ("łąka", "cp1250")
    for data, encoding in [
        (b"caf\xe9", "utf-8"),
        (b"a", "latin-99"),
        (b"a", "hex"),
        (b"\x81a", None),
    ]:
        with pytest.raises(InputError, match="encoding"):
            decode(data, encoding)


@pytest.mark.parametrize(("encoding", "said"), [("cp1251", "cp1251"), ("utf-16-le", "utf-16-le")])
def test_the_note_names_the_encoding(tmp_path, heard, encoding, said):
    (tmp_path / "g.csv").write_text("term;definition\nкиль;балка\n", encoding)
    assert senses(tmp_path / "g.csv", encoding=encoding) == [["киль", "балка"]]
    assert said in heard[0]


def test_a_first_row_is_kept_unless_it_is_a_header(tmp_path):
    (tmp_path / "g.csv").write_text(
        "EEG,electroencephalogram\nword,a unit of a language\nkey,a tool\n"
    )
    assert [word for word, _ in senses(tmp_path / "g.csv")] == ["EEG", "word", "key"]


def test_headings_are_not_found_inside_a_sentence(tmp_path):
    (tmp_path / "g.txt").write_text("1. synonym: a word with the same meaning\n2. pun: a joke\n")
    assert [word for word, _ in senses(tmp_path / "g.txt")] == ["synonym", "pun"]


def test_the_first_mark_in_a_line_is_the_separator(tmp_path):
    (tmp_path / "g.csv").write_text("bow,the front; the stem\nstern,the back; the rear\n")
    assert senses(tmp_path / "g.csv")[0] == ["bow", "the front; the stem"]


@pytest.mark.parametrize("columns", [["Thing", "what it is"], [3, 2], "3,2", ["thing", 2]])
def test_columns_are_picked_by_heading_or_number(tmp_path, columns):
    (tmp_path / "g.csv").write_text("No,What it is,Thing\n1,a pet,cat\n2,a hound,dog\n")
    assert senses(tmp_path / "g.csv", columns=columns) == [["cat", "a pet"], ["dog", "a hound"]]
    with pytest.raises(InputError, match="'No', 'What it is', 'Thing'"):
        senses(tmp_path / "g.csv", columns=["Thing", "Meaning"])


def test_every_sheet_is_read_or_counted(tmp_path, heard):
    first, notes = [["Term", "Meaning"], SENSES[0]], [["Version", "two"]]
    book = workbook(tmp_path / "g.xlsx", One=first, Two=SENSES[1:], Notes=notes)
    assert senses(book) == SENSES
    assert "rows of sheet 'Notes': 1" in heard[0]
    assert senses(book, sheet="two") == senses(book, sheet=2) == SENSES[1:]
    with pytest.raises(InputError, match="no sheet 'Six'.*'One'.*'Two'"):
        senses(book, sheet="Six")


def test_json_has_a_size_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 20)
    (tmp_path / "c.json").write_text(json.dumps([{"text": "a long enough text"}] * 3))
    with pytest.raises(InputError, match="limit"):
        read_corpus(tmp_path / "c.json")


@pytest.mark.parametrize(
    ("name", "text", "column"),
    [
        ("c.csv", 'id,text\n1,"# one, two"\n2,three\n', None),
        ("c.csv", 'Customer comment\n"# one, two"\nthree\n', None),
        ("c.csv", "Customer comment\n# one, two\nthree\n", "customer comment"),
        ("c.csv", '2024,remark\n5,"# one, two"\n6,three\n7,\n', "remark"),
        (
            "c.jsonl",
            '{"text": "# one, two"}\n{"text": NaN}\n\n{"TEXT": "three", "x": "\\ud83d"}',
            None,
        ),
        ("c.jsonl", '"# one, two"\n"three"\n', None),
    ],
)
def test_a_column_of_texts_from_a_file_or_a_zip(tmp_path, name, text, column):
    with zipfile.ZipFile(tmp_path / "c.zip", "w") as archive:
        archive.writestr(name, text)
    assert list(read_corpus(tmp_path / "c.zip", column).passages()) == ["# one, two", "three"]
    (tmp_path / name).write_text(text)
    assert list(read_corpus(tmp_path / name, column).passages()) == ["# one, two", "three"]


@pytest.mark.parametrize("separator", ",;\t|")
def test_whatever_pandas_writes_reads_back(tmp_path, separator):
    rng = random.Random(0)
    for _ in range(15):
        cells = [
            f"x{''.join(rng.choices('ab ,;|:é#' + chr(34) + chr(10), k=6))}y" for _ in range(16)
        ]
        frame = pd.DataFrame({"word1": cells[:8], "word2": cells[8:], "score": range(8)})
        frame.to_csv(tmp_path / "p.csv", sep=separator, index=False)
        assert Table(tmp_path / "p.csv", PAIRS).frame().values.tolist() == frame.values.tolist()


@pytest.mark.parametrize(
    "text",
    [
        "1,sea,ocean,9\n2,car,cab,7\n",
        "Nr,Wort A,Wort B,Mittel\n1,sea,ocean,9\n2,car,cab,7\n",
        "word2,other,score\nsea,ocean,9\ncar,cab,7\n",
    ],
)
def test_the_order_of_columns_is_not_trusted_against_numbered_rows_or_a_heading(tmp_path, text):
    (tmp_path / "p.csv").write_text(text)
    with pytest.raises(InputError, match="which column is which"):
        Table(tmp_path / "p.csv", PAIRS | {"pos": Role(optional=True)}).frame()


def test_a_weight_under_any_heading_is_read_from_parquet_as_from_csv(tmp_path):
    frame = pd.DataFrame({"source": ["a", "b"], "target": ["b", "c"], "pull": [2, 3]}, [7, 4])
    frame.to_parquet(tmp_path / "e.parquet")
    frame.to_csv(tmp_path / "e.csv")
    for name in ("e.parquet", "e.csv"):
        assert sources.read_edges(tmp_path / name).to_frame()["weight"].tolist() == [2, 3]


def test_json_lines_keep_their_fields_and_numbers_across_blocks(tmp_path, monkeypatch, heard):
    monkeypatch.setattr(sheets, "_BLOCK_CHARACTERS", 40)
    lines = ['{"id": 1, "body": "one"}', "", '{"Body": "two", "meta": {"body": "no"}}', '{"id": 3}']
    (tmp_path / "c.jsonl").write_text("\n".join([*lines, '{"meta": {"body": "four"}}']))
    assert list(read_corpus(tmp_path / "c.jsonl").passages()) == ["one", "two", "four"]
    assert "rows with no text: 1" in heard[0]
    (tmp_path / "c.jsonl").write_text("\n".join([*lines, "{"]))
    with pytest.raises(InputError, match="line 5"):
        read_corpus(tmp_path / "c.jsonl")


@pytest.mark.parametrize(
    ("name", "content"), [("g.json", b"[" * 10**5), ("g.xlsx", b"term"), ("g.parquet", b"PAR1")]
)
def test_a_damaged_table_gives_a_message(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=name):
        sources.read_glossary(tmp_path / name)


def test_a_list_of_terms_that_is_not_utf8_is_warned_of(tmp_path, heard):
    (tmp_path / "t.txt").write_text("café\n", "cp1252")
    assert sources.read_terms(tmp_path / "t.txt")["word"].tolist() == ["café"]
    assert "not UTF-8" in heard[0] and "(cp1252)" in heard[1]
