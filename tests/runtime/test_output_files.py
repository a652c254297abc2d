import csv
import io
import os
import stat

import numpy as np
import pandas as pd
import pytest

from hybridvec_nb import Vectors, files
from hybridvec_nb.errors import InputError


def get_mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("name", ["v.hv", "v.txt", "v.npz"])
def test_writing_through_a_symlink_keeps_the_link_and_the_mode(tmp_path, name):
    target = tmp_path / "store" / name
    link = tmp_path / name
    link.symlink_to(f"store/{name}")
    Vectors(["a"], [[1]]).save(link)
    target.chmod(0o640)
    Vectors(["b"], [[2]]).save(link)
    assert link.is_symlink()
    assert Vectors.load(target).words == ["b"]
    assert get_mode(target) == 0o640


@pytest.mark.parametrize("mode", [0o600, 0o400, 0o664])
def test_temporary_file_is_private_until_it_replaces_the_original(tmp_path, mode):
    path = tmp_path / "out.txt"
    path.touch()
    path.chmod(mode)
    with files.atomic_path(path) as temporary:
        temporary.write_text("secret")
        assert get_mode(temporary) == 0o600
    assert (path.read_text(), get_mode(path)) == ("secret", mode)


def test_new_file_gets_the_default_mode(tmp_path):
    (tmp_path / "reference.txt").touch()
    files.write_text("text", tmp_path / "new.txt")
    assert get_mode(tmp_path / "new.txt") == get_mode(tmp_path / "reference.txt")


def test_special_file_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "out.txt").symlink_to("pipe")
    with pytest.raises(InputError, match="not a regular file"):
        files.write_text("text", tmp_path / "out.txt")
    assert (tmp_path / "pipe").is_fifo()


def test_csv_starts_with_a_byte_order_mark_and_keeps_ordinary_text(tmp_path):
    frame = pd.DataFrame({"café": ["a; b", "x=1", "a-b; -5", "two\nlines"], "gain": -1.5})
    files.write_table(frame, tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_bytes().startswith(b"\xef\xbb\xbfcaf\xc3\xa9,")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "t.csv"), frame)


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_no_csv_cell_is_a_formula_under_any_delimiter(delimiter):
    random = np.random.default_rng(0)
    alphabet = list("=+-@;,\t\r\n\"' x1")
    cells = ["x;=1+1", *("".join(random.choice(alphabet, 5)) for _ in range(2999))]
    frame = pd.DataFrame(np.reshape(cells, (-1, 3)), columns=["=a", "b;@c", "d"])
    text = files.as_csv(frame).removeprefix("\ufeff")
    assert "x;'=1+1" in text
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
    assert [cell for row in rows for cell in row if cell.startswith(tuple("=+-@"))] == []
