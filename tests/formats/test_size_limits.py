import io
import zipfile

import pandas as pd
import pytest

from hybridvec_nb import sources
from hybridvec_nb.errors import InputError
from hybridvec_nb.files import write_text
from hybridvec_nb.formats import limits, sheets
from hybridvec_nb.formats.limits import check_unpacked_size
from hybridvec_nb.model.matching_input import read_queries


def test_unpacked_size_is_the_sum_of_all_members(tmp_path):
    path = tmp_path / "report.docx"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.xml", b"a" * 2**20)
        archive.writestr("b.xml", b"b" * 2**21)
    file = io.BytesIO(path.read_bytes())
    check_unpacked_size(file, max_bytes=3 * 2**20)
    assert file.tell() == 0
    with pytest.raises(InputError, match="report.docx unpacks to 3 MB.*limit of 2 MB"):
        check_unpacked_size(path, max_bytes=2**21)


def test_file_that_is_no_zip_container_is_refused():
    with pytest.raises(InputError, match="report.docx is not a readable zip"):
        check_unpacked_size(io.BytesIO(b"text"), "report.docx")


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz", ".zip"])
@pytest.mark.parametrize("read", [sources.read_glossary, read_queries])
def test_limit_applies_to_the_decompressed_file(tmp_path, monkeypatch, suffix, read):
    path = tmp_path / f"g.csv{suffix}"
    write_text("term,text\n" + "jib,a sail\n" * 1000, path)
    monkeypatch.setattr(limits, "MAX_BYTES", 5000)
    with pytest.raises(InputError, match="limit"):
        read(path)


def test_limit_applies_to_the_unpacked_workbook(tmp_path, monkeypatch):
    pd.DataFrame({"term": ["jib" * 9000]}).to_excel(tmp_path / "g.xlsx")
    monkeypatch.setattr(limits, "MAX_BYTES", 20_000)
    with pytest.raises(InputError, match="g.xlsx unpacks to"):
        sources.read_glossary(tmp_path / "g.xlsx")


@pytest.mark.parametrize(("length", "limit"), [(10_001, "10,000"), (5_000_000, "4,194,304")])
def test_overlong_term_is_refused(tmp_path, length, limit):
    (tmp_path / "g.csv").write_text(f"term,definition\n{'x' * length},a sail\n")
    with pytest.raises(InputError, match=f"g.csv.*limit of {limit}"):
        sources.read_glossary(tmp_path / "g.csv")


def test_quoted_cell_cannot_outgrow_the_line_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "_BLOCK_CHARACTERS", 50)
    monkeypatch.setattr(limits, "MAX_LINE_CHARACTERS", 100)
    (tmp_path / "g.csv").write_text('term,definition\njib,"' + "a sail\n" * 50 + '"\n')
    with pytest.raises(InputError, match="quoted cell.*limit of 100 "):
        sources.read_glossary(tmp_path / "g.csv")
