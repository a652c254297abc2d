"""Documents give the text that their reader would see, and count what they leave out."""

import bz2
import gzip
import io
import random
import zipfile
import zlib
from collections import Counter

import pandas as pd
import pytest

from hybridvec_nb.errors import InputError
from hybridvec_nb.formats import limits
from hybridvec_nb.formats.documents_html import HIDDEN_TEXT, read_html
from hybridvec_nb.formats.documents_markdown import read_markdown
from hybridvec_nb.formats.documents_pdf import read_pdf
from hybridvec_nb.formats.documents_word import read_word
from hybridvec_nb.formats.documents_xml import read_xml
from hybridvec_nb.sources.corpus import read_corpus

WORD_NAMESPACE = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def extract_paragraphs(reader, content):
    skipped_counts = Counter()
    source = io.BytesIO(content) if isinstance(content, bytes) else content
    paragraphs = [" ".join(paragraph.split()) for paragraph in reader(source, skipped_counts)]
    return list(filter(None, paragraphs)), +skipped_counts


def create_zip(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def create_docx(body, **parts):
    parts["document"] = f"<w:body>{body}</w:body>"
    return create_zip(
        {
            f"word/{name}.xml": f"<w:{name} {WORD_NAMESPACE}>{xml}</w:{name}>"
            for name, xml in parts.items()
        }
    )


def create_run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def create_pdf(*pages):
    objects = {1: b"<</Type/Catalog/Pages 2 0 R>>"}
    kids = " ".join(f"{3 + 2 * index} 0 R" for index in range(len(pages)))
    objects[2] = f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>".encode()
    for index, lines in enumerate(pages):
        shown_lines = " ".join(f"({line}) '" for line in lines)
        stream = zlib.compress(f"BT /F 12 Tf 14 TL 50 750 Td {shown_lines} ET".encode())
        objects[3 + 2 * index] = (
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents %d 0 R/Resources"
            b"<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>" % (4 + 2 * index)
        )
        dictionary = b"<</Length %d/Filter/FlateDecode>>" % len(stream)
        objects[4 + 2 * index] = dictionary + b"\nstream\n" + stream + b"\nendstream"
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % item for item in objects.items())
    return b"%PDF-1.4\n" + body + b"trailer\n<</Root 1 0 R>>\n%%EOF"


@pytest.mark.parametrize(
    "markup",
    [
        "<p hidden>secret</p>",
        "<div style='DISPLAY : none !important'><p>secret</p></div>",
        "<style>.x, #y {display: none}</style><p id=y>secret</p>",
        "<style>@media screen {div > .x {visibility: hidden}}</style><div><b class=x>secret</div>",
        "<span style='opacity: 0.0'>secret</span>",
        "<span style='font-size: 0px'>secret</span>",
        "<span style='font: 0/0 a'>secret</span>",
        "<span style='color: #FFF'>secret</span>",
        "<font color=white>secret</font>",
        "<div style='background: navy'><b style='color: navy'>secret</b></div>",
        "<p style='color: rgba(0, 0, 0, 0)'>secret</p>",
        "<p style='position: absolute; left: -9999px'>secret</p>",
        "<p style='text-indent: -9999px'>secret</p>",
        "<p style='max-height: 0; overflow: hidden'>secret</p>",
        "<p style='position: absolute; clip: rect(1px, 1px, 1px, 1px)'>secret</p>",
        "<style>.x {clip-path: inset(100%)}</style><p class=x>secret</p>",
        "<p style='transform: scale(0)'>secret</p>",
        "<p style='margin-left: -9999px'>secret</p>",
        "<p style='font-size: 1px'>secret</p>",
        "<p aria-hidden=true>secret</p>",
        "<p class='note d-none'>secret</p>",
        "<dialog>secret</dialog>",
        "<del>secret</del>",
    ],
)
@pytest.mark.parametrize("reader", [read_html, read_markdown])
def test_hidden_html_is_skipped_and_counted(reader, markup):
    result = extract_paragraphs(reader, f"<p>before</p>{markup}<p>after</p>")
    assert result == (["before", "after"], {HIDDEN_TEXT: 1})


@pytest.mark.parametrize(
    "markup",
    [
        "<style>p {display: none} p.x {display: block}</style><p class=x>shown</p>",
        "<style>@media print {p {display: none}}</style><p>shown</p>",
        "<style media=print>p {display: none}</style><p>shown</p>",
        "<div style='visibility: hidden'><p style='visibility: visible'>shown</p></div>",
        "<div style='font-size: 0'> <p style='font: 12px serif'>shown</p></div>",
        "<div style='background: url(a.png) no-repeat'><p style='color: white'>shown</p></div>",
        "<table><tr><td bgcolor=black><font color=white>shown</table>",
        "<link rel=stylesheet href=dark.css><p style='color: white'>shown</p>",
        "<p style='opacity: 0.5; font-size: 0.9em'>shown</p>",
        "<p style='clip: rect(0, 100px, 10px, 0); transform: scale(0.9)'>shown</p>",
        "<p style='margin-left: -9999px; padding-left: 9999px'>shown</p>",
        "<p>shown</p><video>Your browser cannot play this.</video>",
        "<p class='hidden md:block'>shown</p>",
        "<body style='opacity: 0'>shown",
        "<details><p>shown</p></details>",
        "<title/><script src='a.js'/><p>shown</p>",
        "<script>write('<script>')</script><p>sh<!-- x -->own</p>",
    ],
)
def test_visible_html_is_kept(markup):
    assert extract_paragraphs(read_html, markup) == (["shown"], {})


@pytest.mark.parametrize("tag", ["div", "blockquote", "ul", "section"])
def test_unclosed_elements_lose_no_paragraph(tag):
    markup = "".join(f"<{tag}>entry <b>{n}</b> ends<p hidden><i>x</i></p>" for n in range(2100))
    assert extract_paragraphs(read_html, markup)[0] == [f"entry {n} ends" for n in range(2100)]


def test_unclosed_processing_instruction_in_markdown_is_text():
    paragraphs, _ = extract_paragraphs(read_markdown, "<?php starts it.\n\nThe *end*.")
    assert paragraphs == ["<?php starts it.", "The end."]


def test_draft_comment_in_xml_is_skipped_and_counted():
    markup = "<topic><p>Save it<draft-comment>secret</draft-comment> now.</p></topic>"
    assert extract_paragraphs(read_xml, markup) == (["Save it now."], {HIDDEN_TEXT: 1})


@pytest.mark.parametrize(("first_row", "expected"), [("Oil rose", 2), ("Review text", 1)])
def test_short_first_text_of_a_table_is_not_lost_as_a_header(tmp_path, first_row, expected):
    (tmp_path / "t.csv").write_text(f"{first_row}\nGas fell\n")
    assert len(list(read_corpus(tmp_path / "t.csv"))) == expected


def test_inline_elements_do_not_split_sentences():
    markup = "<p>A <label>bilge</label> <x-y>pump</x-y>.</p><button>Yes</button><button>No</button>"
    assert extract_paragraphs(read_html, markup)[0] == ["A bilge pump.", "Yes", "No"]


@pytest.mark.parametrize("tag", ["<style>", "<script>", "<pre>", "<textarea>", "<dialog>", "<!--"])
@pytest.mark.parametrize("sentence", ["Use a {} tag.", "{} is a tag."])
def test_literal_tag_in_markdown_keeps_remaining_prose(tag, sentence):
    text = f"{sentence.format(tag)}\n\nMiddle.\n\n<style>p {{margin: 0}}</style>\n\nEnd."
    assert extract_paragraphs(read_markdown, text)[0] == [sentence.format(tag), "Middle.", "End."]


@pytest.mark.parametrize(
    ("text", "expected", "code_block_count"),
    [
        ("One.\n\n```html\n<style>\n```\n\nTwo.\n\n~~~\ncode\n~~~", ["One.", "Two."], 2),
        ("One.\n\n```\n\nTwo.", ["One.", "Two."], 0),
        ("```{note}\nOne.\n```\n\n```{r}\ncode\n```", ["One."], 1),
        (":::warning\nOne.\n:::\n\nTwo.", ["One.", "Two."], 0),
        (
            '!!! tip "One"\n\n    Two.\n\n=== "Three"\n\n    Four.',
            ["One", "Two.", "Three", "Four."],
            0,
        ),
        ("One[^a].\n\n[^a]: Two.\n\n[^b]: Three.", ["One.", "Two.", "Three."], 0),
        ("A <pre> tag.\n\nEnd it with `</pre>`.", ["A <pre> tag.", "End it with </pre>."], 0),
    ],
)
def test_markdown_blocks(text, expected, code_block_count):
    paragraphs, skipped_counts = extract_paragraphs(read_markdown, text)
    assert paragraphs == expected
    assert skipped_counts["code blocks"] == code_block_count


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            '<!DOCTYPE article SYSTEM "jats.dtd"><article><title><italic>E. coli</italic> '
            "<sc>dna</sc></title><p>The &beta;-form of H<sub>2</sub>O<xref ref-type='bibr'>12"
            "</xref> is<fn><p>A note.</p></fn> <ext-link>rare</ext-link>.</p></article>",
            ["E. coli dna", "The β-form of H2O is rare.", "A note."],
        ),
        (
            "<TEI xmlns='urn:tei'><p>A <del>red</del><add>blue</add><lb/>keel.</p></TEI>",
            ["A blue keel."],
        ),
        (
            "<row><code>A1</code><time>noon</time><style>plain</style></row>",
            ["A1", "noon", "plain"],
        ),
        (
            "<item>&lt;p&gt;One&lt;/p&gt;<![CDATA[<p>Two &amp; three</p>]]></item>",
            ["One", "Two & three"],
        ),
        ("<!DOCTYPE a [<!ENTITY boat 'sloop'>]><a>A &boat;.</a>", ["A sloop."]),
        ("<doc>R & D</doc><doc>Two</doc>", ["R & D", "Two"]),
    ],
)
def test_xml_gives_whole_sentences(text, expected):
    assert extract_paragraphs(read_xml, text)[0] == expected


def test_xml_does_not_read_external_entities(tmp_path):
    (tmp_path / "secret.txt").write_text("salary")
    uri = (tmp_path / "secret.txt").as_uri()
    paragraphs, _ = extract_paragraphs(
        read_xml, f"<!DOCTYPE a [<!ENTITY e SYSTEM '{uri}'>]><a>x &e;</a>"
    )
    assert paragraphs and "salary" not in " ".join(paragraphs)


@pytest.mark.parametrize("seed", range(3))
def test_random_inline_markup_preserves_sentence(seed):
    rng = random.Random(seed)
    words = [f"word{index}" for index in range(40)]
    fragments = list(words)
    while len(fragments) > 5:
        start = rng.randrange(1, len(fragments) - 2)
        tag = rng.choice(["italic", "term", "b", "persName", "select"])
        fragments[start : start + 2] = [f"<{tag}>{' '.join(fragments[start : start + 2])}</{tag}>"]
    assert extract_paragraphs(read_xml, f"<p>{' '.join(fragments)}</p>")[0] == [" ".join(words)]


WORD_STYLES = """
    <w:style w:styleId="Base"><w:rPr><w:vanish/></w:rPr></w:style>
    <w:style w:styleId="Secret"><w:basedOn w:val="Base"/></w:style>
    <w:style w:styleId="Loop"><w:basedOn w:val="Loop"/></w:style>
"""


@pytest.mark.parametrize(
    "content",
    [
        create_run("secret", "<w:vanish/>"),
        create_run("secret", '<w:rStyle w:val="Secret"/>'),
        '<w:pPr><w:pStyle w:val="Secret"/></w:pPr>' + create_run("secret"),
        create_run("secret", '<w:color w:val="ffffff"/>'),
        create_run("secret", '<w:sz w:val="2"/>'),
        "<w:del><w:r><w:delText>secret</w:delText></w:r></w:del>",
        f"<w:moveFrom>{create_run('secret')}</w:moveFrom>",
    ],
)
def test_hidden_word_text_is_skipped_and_counted(content):
    body = f"<w:p>{content}</w:p><w:p>{create_run('shown')}</w:p>"
    result = extract_paragraphs(read_word, create_docx(body, styles=WORD_STYLES))
    assert result == (["shown"], {HIDDEN_TEXT: 1})


@pytest.mark.parametrize(
    "content",
    [
        create_run("shown", '<w:rStyle w:val="Secret"/><w:vanish w:val="0"/>'),
        create_run("shown", "<w:rPrChange><w:rPr><w:vanish/></w:rPr></w:rPrChange>"),
        create_run("shown", '<w:rStyle w:val="Loop"/>'),
        "<w:pPr><w:rPr><w:vanish/></w:rPr></w:pPr>" + create_run("shown"),
        '<w:pPr><w:shd w:fill="000080"/></w:pPr>'
        + create_run("shown", '<w:color w:val="FFFFFF"/>'),
        f"<w:ins>{create_run('sh')}</w:ins><w:moveTo>{create_run('own')}</w:moveTo>",
        "<w:r><w:instrText>PAGEREF x</w:instrText></w:r>" + create_run("shown"),
    ],
)
def test_visible_word_text_is_kept(content):
    docx = create_docx(f"<w:p>{content}</w:p>", styles=WORD_STYLES)
    assert extract_paragraphs(read_word, docx) == (["shown"], {})


def test_word_tables_notes_and_deleted_paragraph_marks():
    def create_row(text, properties=""):
        cell = f"<w:tc><w:p>{create_run(text)}</w:p></w:tc>"
        return f"<w:tr><w:trPr>{properties}</w:trPr>{cell}</w:tr>"

    body = f"""
        <w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{create_run("The ")}</w:p>
        <w:p><w:r><w:sym w:font="Symbol" w:char="F062"/><w:noBreakHyphen/><w:t>form</w:t></w:r>
        <w:r><w:footnoteReference w:id="1"/></w:r>
        <w:r><w:rPr><w:vanish/></w:rPr><w:footnoteReference w:id="2"/></w:r></w:p>
        <w:tbl>{create_row("kept")}{create_row("secret", "<w:del/>")}</w:tbl>
    """
    footnotes = "".join(
        f'<w:footnote w:id="{number}"><w:p>{create_run(text)}</w:p></w:footnote>'
        for number, text in enumerate(["separator", "note", "secret"])
    )
    paragraphs, _ = extract_paragraphs(read_word, create_docx(body, footnotes=footnotes))
    assert paragraphs == ["The β-form", "kept", "note"]


@pytest.mark.parametrize(
    ("left", "right", "other_page", "expected"),
    [
        ("corro", "sion", "", "corrosion"),
        ("self", "draining", "", "self-draining"),
        ("self", "ish", "", "selfish"),
        ("load", "bearing", "", "load-bearing"),
        ("Navier", "Stokes", "", "Navier-Stokes"),
        ("state-of", "the-art", "", "state-of-the-art"),
        ("anti", "fouling", "It is anti-fouling.", "anti-fouling"),
        ("water", "line", "The water is in line.", "water-line"),
        ("water", "line", "The water is in line with the waterline.", "waterline"),
    ],
)
def test_pdf_hyphen_at_end_of_line(left, right, other_page, expected):
    pdf = create_pdf([f"We wrote about a {left}-", f"{right} thing today."], [other_page])
    assert extract_paragraphs(read_pdf, pdf)[0][0] == f"We wrote about a {expected} thing today."


def test_pdf_pages_without_text_are_counted(tmp_path, heard):
    (tmp_path / "a.pdf").write_bytes(create_pdf([], ["Oil rose."], ["3"]))
    assert list(read_corpus(tmp_path / "a.pdf").passages()) == ["Oil rose."]
    assert "pages with no text (scans need OCR): 2" in heard[0]


LARGE_TEXT = "keel " * 2**18
LARGE_FILES = {
    "a.html": lambda: LARGE_TEXT.encode(),
    "a.html.gz": lambda: gzip.compress(LARGE_TEXT.encode()),
    "a.md.bz2": lambda: bz2.compress(LARGE_TEXT.encode(), 1),
    "a.docx": lambda: create_docx(f"<w:p>{create_run(LARGE_TEXT)}</w:p>"),
    "a.docx.gz": lambda: gzip.compress(LARGE_FILES["a.docx"]()),
    "a.pdf": lambda: create_pdf([LARGE_TEXT]),
    "docx.zip": lambda: create_zip({"a.docx": LARGE_FILES["a.docx"]()}),
    "pages.zip": lambda: create_zip({f"{n}.html": LARGE_TEXT[: 2**19] for n in range(3)}),
}


@pytest.mark.parametrize("name", LARGE_FILES)
def test_limit_applies_to_unpacked_size(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "MAX_BYTES", 2**20)
    (tmp_path / name).write_bytes(LARGE_FILES[name]())
    with pytest.raises(InputError, match=f"{name}.*limit of 1 MB"):
        read_corpus(tmp_path / name)


def test_large_zip_with_ordinary_compression_ratio_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 1000)
    lines = [f"entry {random.Random(seed).random()}" for seed in range(200)]
    (tmp_path / "a.zip").write_bytes(create_zip({"a.txt": "\n".join(lines)}))
    assert list(read_corpus(tmp_path / "a.zip").passages()) == lines


def test_text_heading_is_preferred_to_document():
    table = pd.DataFrame({"Document": ["a.pdf"], "Full Text": ["Oil rose"]})
    assert list(read_corpus(table).passages()) == ["Oil rose"]


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("Document", "Annual report 2020.PDF"),
        ("document", "The annual report"),
        ("content", "https://example.org/a"),
        ("sentence", "17"),
        ("body", "Parliament"),
    ],
)
def test_column_of_labels_is_refused_unless_selected(tmp_path, heading, cell):
    story = "Oil rose sharply on Monday after the news of the strike came in."
    pd.DataFrame({heading: [cell], "story": [story]}).to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(InputError, match=f"'{heading}'.*story.*--column"):
        read_corpus(tmp_path / "a.csv")
    assert list(read_corpus(tmp_path / "a.csv", heading).passages()) == [cell]


def test_hidden_html_in_cell_is_skipped_and_counted(heard):
    cells = pd.Series(["<p>Oil rose</p><div style='display:none'>secret</div>"])
    assert list(read_corpus(cells).passages()) == ["Oil rose"]
    assert f"{HIDDEN_TEXT}: 1" in heard[0]
