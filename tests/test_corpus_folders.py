"""A corpus is a folder as people have it: markup, wrapped lines, boilerplate and stray files."""

import gc
import io
import random
import textwrap
import zipfile

import pandas as pd
import pytest

from hybridvec_nb import notes, outputs
from hybridvec_nb.errors import InputError
from hybridvec_nb.formats import documents_pdf
from hybridvec_nb.sources import corpus_repeats, parallel
from hybridvec_nb.sources.corpus import read_corpus

PARAGRAPHS = [
    "The pump was replaced on Monday after the tip-speed ratio of the rotor fell below the limit "
    "that the maker gives. Nobody on the night shift had noticed it, and the log says nothing.",
    "A second valve still leaks when the pressure in the main line rises above four bar, so the "
    "crew will drain the tank before they open it. The work should take two days.",
]
PAGE = ["Pumps", "The café pump uses crude oil.", "first item", "second item"]
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def word_file(paragraphs):
    """Word splits a paragraph into runs wherever it likes."""
    body = "".join(
        f"<w:p><w:r><w:t>{text[:2]}</w:t></w:r><w:r><w:t>{text[2:]}</w:t></w:r></w:p>"
        for text in paragraphs
    )
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    document = f'<w:document xmlns:w="{space}"><w:body>{body}</w:body></w:document>'
    return zipped({"word/document.xml": document})


def pdf_file(lines):
    text = "BT /F 12 Tf 14 TL 50 750 Td " + " ".join(f"({line}) '" for line in lines) + " ET"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources"
        "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
        f"<</Length {len(text)}>>\nstream\n{text}\nendstream",
    ]
    body = "".join(f"{number} 0 obj\n{item}\nendobj\n" for number, item in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode()


DOCUMENTS = {
    "a.html": """<!DOCTYPE html><html><head><style>p {color: red}</style><script>var x</script>
        </head><body><nav>Home</nav><h1>Pumps</h1><!-- draft --><p>The caf&eacute; <b>p</b>ump
        uses <a href="oil.html">crude<br>oil</a>.<ul><li>first item<li>second item</ul>""",
    "a.md": "---\nlayout: post\n---\n# Pumps\n\nThe café *pump*\nuses [crude `oil`](oil.html).\n\n"
    "```python\nimport os\n```\n\n- first item\n- second item\n\n![](a.png)",
    "a.rst": "Pumps\n=====\n\nThe café *pump*\nuses :term:`crude oil <oil>`.\n\n"
    ".. code-block:: python\n\n   import os\n\n.. include:: other.txt\n\n"
    ".. glossary::\n   :sorted:\n\n   - first item\n   - second item\n",
    "a.xml": "<?xml version='1.0' encoding='UTF-8'?><all>"
    + "".join(f"<item id='7'><![CDATA[{text}]]></item>" for text in PAGE)
    + "</all>",
    "a.docx": word_file(PAGE),
}


def saved(folder, files):
    for name, content in files.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def read(*arguments, **options):
    heard = []
    with notes.listening(heard.append):
        return list(read_corpus(*arguments, **options).passages()), " ".join(heard)


@pytest.mark.parametrize("name", DOCUMENTS)
def test_markup_is_lost_in_a_file_and_in_a_zip(tmp_path, name):
    saved(tmp_path, {name: DOCUMENTS[name], "other.txt": "not included"})
    saved(tmp_path, {"all.zip": zipped({f"docs/{name}": DOCUMENTS[name], "logo.png": PNG})})
    assert read(tmp_path / name)[0] == read(tmp_path / "all.zip")[0] == PAGE


def test_html_is_known_in_a_cell_and_without_its_extension(tmp_path):
    table = "text\n<p>Oil &amp; gas</p><p>rose</p>\nif a<b or c>d\n"
    passages, _ = read(saved(tmp_path, {"a.csv": table, "index": DOCUMENTS["a.html"]}))
    assert passages == ["Oil & gas rose", "if a<b or c>d", *PAGE]


def test_one_long_line_leaves_the_others_wrapped(tmp_path):
    text = textwrap.fill(PARAGRAPHS[0], 50) + "\n\n" + PARAGRAPHS[1]
    assert read(saved(tmp_path, {"a.txt": text}))[0] == PARAGRAPHS


def test_a_pdf_gives_paragraphs_and_is_converted_once(tmp_path, monkeypatch):
    lines = [line for text in PARAGRAPHS for line in textwrap.wrap(text, 70)]
    corpus = read_corpus(saved(tmp_path, {"a.pdf": pdf_file([*lines, "12"])}))
    monkeypatch.setattr(documents_pdf, "joined", None)
    assert list(corpus.passages()) == PARAGRAPHS


@pytest.mark.parametrize("width", [30, 50, 72, 100])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_hard_wrapped_paragraphs_are_joined(tmp_path, width, newline):
    text = "Log\n\n" + "\n\n".join(textwrap.fill(text, width) for text in PARAGRAPHS)
    passages, note = read(saved(tmp_path, {"a.txt": text.replace("\n", newline)}))
    assert passages == ["Log", *PARAGRAPHS] and "hard-wrapped lines joined" in note


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("end", ["", "."])
@pytest.mark.parametrize("lengths", [(10, 11), (8, 13), (3, 30), (50, 90)])
def test_a_text_on_each_line_stays_apart(tmp_path, seed, end, lengths):
    rng, words = random.Random(seed), PARAGRAPHS[0].lower().replace(".", "").split()
    lines = [" ".join(rng.choices(words, k=rng.randrange(*lengths))) + end for _ in range(40)]
    assert read(saved(tmp_path, {"a.txt": "\n".join(lines)}))[0] == lines


@pytest.mark.parametrize("seed", range(5))
def test_short_messages_stay_apart_though_few_end_in_a_stop(tmp_path, seed):
    rng, words = random.Random(seed), PARAGRAPHS[1].lower().split()
    lines = [" ".join(rng.choices(words, k=rng.randrange(5, 25))) for _ in range(200)]
    assert read(saved(tmp_path, {"a.txt": "\n".join(lines)}), keep_repeats=True)[0] == lines


def test_boilerplate_counts_once(tmp_path):
    stock, footer = "Ask your doctor about the risks first.", "All rights are reserved by Acme."
    files = {f"{n}.txt": f"Notes\n\nCase {n} is mild. {stock}\n\n{footer}" for n in range(9)}
    passages, note = read(saved(tmp_path, files))
    assert passages[:5] == ["Notes", f"Case 0 is mild. {stock}", footer, "Notes", "Case 1 is mild."]
    assert "repeated sentences: 8; repeated texts: 8" in note and "19 texts" in note
    assert read(tmp_path, keep_repeats=True)[0].count(footer) == 9


def test_stock_text_after_a_flattened_list_counts_once():
    texts = [f"Signs: sign {n} - Ask your doctor about each of them." for n in range(3)]
    assert read(pd.Series(texts))[0] == [texts[0], "Signs: sign 1 -", "Signs: sign 2 -"]


def test_a_sample_of_a_few_repeated_sentences_is_kept(tmp_path):
    lines = ["the cat sat on the mat", "the dog sat on the rug"] * 50
    passages, note = read(saved(tmp_path, {"a.txt": "\n".join(lines)}))
    assert passages == lines and "all kept" in note


def test_boilerplate_outlasts_the_bound_on_memory(monkeypatch):
    monkeypatch.setattr(corpus_repeats, "REMEMBERED", 10)
    monkeypatch.setattr(corpus_repeats, "BLOCK_CHARACTERS", 50)
    texts = [b"this is text %d\nsent from my phone\n" % n for n in range(100)]
    assert b"".join(corpus_repeats.Repeats().removed_from(texts)).count(b"\n") == 101


def test_stray_files_are_counted_in_a_folder_and_refused_by_name(tmp_path):
    strays = {
        "logo.png": PNG,
        "Thumbs.db": b"\xd0\xcf\x11\xe0\0\0",
        "program": b"\x7fELF\0\0",
        "glossary.csv": "term,definition\nkeel,The spine of a boat\n",
        "cut.docx": word_file(PAGE)[:50],
        "cut.zip": b"PK",
        "old.rtf": r"{\rtf1 words}",
    }
    saved(tmp_path, strays | {"a.txt": "oil rose", "empty.txt": "", "scan.pdf": pdf_file([])})
    with outputs.writing(tmp_path / "mine.txt") as path:
        path.write_text("oil 0.1 0.2")
    for given in (tmp_path, f"{tmp_path}/*"):
        passages, note = read(given)
        assert passages == ["oil rose"] and read_corpus(given).files == (tmp_path / "a.txt",)
        for count in ("wrote: 2", "not text: 3", "read as text: 4", "no text: 1", "scans: 1"):
            assert count in note
        assert "glossary.csv" in note
    for name in strays:
        with pytest.raises(InputError, match=name):
            read_corpus([tmp_path / "a.txt", tmp_path / name])


def test_a_zip_reads_each_member_by_its_kind(tmp_path):
    members = {"b.txt": "two", "a.csv": "id,text\n7,one\n", "__MACOSX/._b.txt": "x", ".git/x": "x"}
    members["c.zip"] = zipped({"../c.md": "**three**"})
    passages, note = read(saved(tmp_path, {"all.zip": zipped(members)}))
    assert passages == ["one", "two", "three"] and "1 table, 1 text file, 1 Markdown file" in note
    saved(tmp_path, {"one.zip": zipped({"a.csv": members["a.csv"]})})
    with pytest.raises(InputError, match="one.zip/a.csv.*story"):
        read_corpus(tmp_path / "one.zip", "story")


@pytest.mark.parametrize(
    ("name", "text", "encoding", "given"),
    [
        ("a.txt", "The bank’s café", "cp1252", None),
        ("a.txt", "The bank’s café", "utf-16", None),
        ("a.txt", "The bank", "utf-16-le", "utf-16-le"),
        ("a.md", "żółć", "cp1250", "cp1250"),
        ("a.html", "<meta charset='windows-1251'>нефть", "cp1251", None),
    ],
)
def test_encodings(tmp_path, name, text, encoding, given):
    passages, note = read(saved(tmp_path, {name: text.encode(encoding)}), encoding=given)
    assert passages == [text.rpartition(">")[2]] and encoding in note


def test_parses_among_plain_text_give_their_words(tmp_path):
    saved(tmp_path, {"a.conllu": "1\tCats\t_\t_\t_\t_\t0\troot\t_\t_\n", "logo.png": PNG})
    assert list(read_corpus(tmp_path).sentences()) == [[("Cats", "root", -1)]]
    corpus = read_corpus(saved(tmp_path, {"b.txt": "dogs\tbark"}))
    assert not corpus.is_parsed and list(corpus.passages()) == ["Cats", "dogs bark"]


def test_the_temporary_copy_goes_with_the_last_corpus_that_holds_it(tmp_path):
    corpus = read_corpus(saved(tmp_path, {"a.txt": "oil"})).every(2)
    gc.collect()
    copy = corpus.stored[0].path
    assert list(corpus) == [["oil"]]
    del corpus
    gc.collect()
    assert not copy.exists()


def test_parallel_files_count_the_pairs_they_skip(tmp_path):
    lines = "".join(f"żółć {n}\n" for n in range(20))
    saved(tmp_path, {"a": f"\n{lines}last".encode("cp1250"), "b": f"first\n{lines}\n"})
    heard = []
    with notes.listening(heard.append):
        pairs = parallel.read_parallel([tmp_path / "a", tmp_path / "b"], "cp1250")
    assert pairs["source"][0] == "żółć 0"
    assert "20 sentence pairs (cp1250; utf-8)" in heard[0] and "empty side: 2" in heard[0]


@pytest.mark.parametrize("gap", [" ", "\n", "\n \n", "  \u00a0"])
def test_a_stock_paragraph_counts_once_in_a_series_as_in_a_file(tmp_path, gap):
    stock = "The table below lists the signs. Ask your doctor about each of them."
    texts = pd.Series([f"Case {n} is mild.{gap}{stock}{gap}It lasts {n} days." for n in range(9)])
    texts.rename("text").to_csv(tmp_path / "a.csv")
    passages, note = read(texts)
    assert passages == read(texts.to_frame("body"))[0] == read(tmp_path / "a.csv")[0]
    assert stock in passages[0] and passages[1] == "Case 1 is mild. It lasts 1 days."
    assert "repeated sentences: 16" in note
    assert all(f"mild. {stock} It" in text for text in read(texts, keep_repeats=True)[0])


@pytest.mark.parametrize("seed", range(3))
def test_spaces_are_tidied_as_split_would(seed):
    rng = random.Random(seed)
    texts = ["".join(rng.choices("aé.  \t\u2003\u00a0", k=rng.randrange(9))) for _ in range(300)]
    expected = [" ".join(text.split()) for text in texts if text.strip()]
    assert read(pd.Series(texts), keep_repeats=True)[0] == expected
