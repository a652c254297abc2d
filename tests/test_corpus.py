"""Corpora in the forms that people have them."""

import bz2
import gzip
import json

import pandas as pd
import pytest

from hybridvec_nb import store
from hybridvec_nb.errors import InputError, Unavailable
from hybridvec_nb.formats import documents_plain
from hybridvec_nb.sources import corpora, fetch
from hybridvec_nb.sources.corpus import Corpus, read_corpus

TEXTS = ['Oil rose, "sharply".', "null", "Gold fell; it's 3.5% down"]
TOKENS = [["oil", "rose", "sharply"], ["null"], ["gold", "fell", "it", "'s", "3.5", "down"]]


def write(path, frame):
    lines = "\n".join(frame["text"].fillna(""))
    records = "".join(json.dumps(row) + "\n" for row in json.loads(frame.to_json(orient="records")))
    {
        "a.txt": lambda: path.write_text(lines),
        "windows.txt": lambda: path.write_text(lines, "utf-8-sig", newline="\r\n"),
        "a.txt.gz": lambda: path.write_bytes(gzip.compress(lines.encode())),
        "a.bz2": lambda: path.write_bytes(bz2.compress(lines.encode())),
        "a.csv": lambda: frame.to_csv(path, index=False),
        "semicolons.csv.gz": lambda: frame.to_csv(path, sep=";"),
        "a.tsv": lambda: frame.to_csv(path, sep="\t", index=False),
        "a.xlsx": lambda: frame.to_excel(path, index=False),
        "a.jsonl": lambda: path.write_text(records),
        "a.parquet": lambda: frame.to_parquet(path),
    }[path.name]()
    return path


FRAME = pd.DataFrame({"id": range(4), "text": [TEXTS[0], None, *TEXTS[1:]], "tag": "x"})
TABLES = ["a.csv", "semicolons.csv.gz", "a.tsv", "a.xlsx", "a.jsonl", "a.parquet"]


@pytest.mark.parametrize("name", ["a.txt", "windows.txt", "a.txt.gz", "a.bz2", *TABLES])
def test_every_format_reads_the_same_and_reads_twice(tmp_path, name):
    corpus = read_corpus(write(tmp_path / name, FRAME))
    assert list(corpus) == list(corpus) == TOKENS


@pytest.mark.parametrize("name", TABLES)
def test_a_column_is_chosen_by_name(tmp_path, name):
    path = write(tmp_path / name, FRAME)
    assert list(read_corpus(path, "Tag")) == [["x"]] * 4
    with pytest.raises(InputError, match=f"{name}.*story"):
        read_corpus(path, "story")


def test_a_dataframe_with_phrases():
    corpus = read_corpus(FRAME, "text", phrases=["gold fell"])
    assert list(corpus)[2][0] == "gold fell"
    assert corpus.word_counts().to_dict() == dict.fromkeys(sum(corpus, []), 1)
    assert list(read_corpus(FRAME["text"]).every(2)) == TOKENS[::2]


def test_folders_and_globs_read_each_visible_file_once(tmp_path):
    folder = tmp_path / "news [1]"
    (folder / "sub").mkdir(parents=True)
    (folder / "a.txt").write_text("one")
    (folder / "sub" / "b.txt").write_text("two")
    (folder / ".DS_Store").write_bytes(b"\0\xff")
    assert list(read_corpus([folder, folder / "a.txt"])) == [["one"], ["two"]]
    assert list(read_corpus(f"{tmp_path}/**/b.*")) == [["two"]]


def test_an_endless_line_streams_without_cutting_a_word(tmp_path, monkeypatch):
    monkeypatch.setattr(documents_plain, "MAX_LINE_CHARACTERS", 50)
    words = [f"word{i}" for i in range(200)]
    (tmp_path / "text8").write_text(" ".join(words))
    corpus = read_corpus(tmp_path / "text8")
    assert sum(corpus, []) == words
    assert max(map(len, corpus.passages())) < 100


def test_the_cache_key_follows_the_content(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("one two")
    before = store.digest(read_corpus(path))
    path.write_text("one too")
    assert store.digest(read_corpus(path)) != before
    assert store.digest(Corpus(texts=("a",))) != store.digest(Corpus(texts=("b",)))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("empty.txt", b"", "holds no words"),
        ("marks.txt", b"... \n --\n", "holds no words"),
        ("odd.txt", b"caf\x81 noir", "UTF-8"),
        ("wide.txt", "cat".encode("utf-16-le"), "UTF-8"),
        ("cut.txt.gz", gzip.compress(b"cat dog\n" * 99)[:-12], "cut short"),
        ("a.pdf", b"%PDF-1.4", "plain text"),
        ("a.jsonl", b'{"text": "a"}\n{"text": \n', "line 2"),
        ("a.jsonl", b'{"text": {"a": 1}, "id": 2}\n', "column"),
        ("a.parquet", b"PAR1", "Parquet"),
        ("a.conllu", b"1 cats cat\n", "line 1"),
        ("a.conllu", b"1\tcats\t_\t_\t_\t_\t7\tnsubj\t_\t_\n", "token 7"),
    ],
)
def test_bad_input_names_the_file(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        list(read_corpus(tmp_path / name))


def test_missing_input(tmp_path):
    with pytest.raises(InputError, match="matches no file"):
        read_corpus(tmp_path / "*.txt")
    with pytest.raises(InputError, match="holds no files"):
        read_corpus(tmp_path)


def test_reuters_and_europarl():
    try:
        fetch.path("reuters")
    except Unavailable as error:
        pytest.skip(str(error))
    stories = corpora.reuters()
    assert stories["split"].value_counts().to_dict() == {"training": 7769, "test": 3019}
    assert stories["topics"].explode().nunique() == 90
    assert not stories["text"].str.contains("&lt;").any()
    assert "wiederaufnahme" in next(iter(corpora.europarl("German")))
    with pytest.raises(InputError, match="german"):
        corpora.europarl("klingon")


def test_terminal_colour_codes_are_removed():
    assert list(read_corpus(pd.Series(["\x1b[1;32mOil\x1b[0m rose"]))) == [["oil", "rose"]]
