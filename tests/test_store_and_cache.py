import json
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from hybridvec_nb import Vectors, cache, store
from hybridvec_nb.core.linalg import unit_rows
from hybridvec_nb.errors import InputError
from hybridvec_nb.formats.vector_readers import read_vectors


def test_nested_values_round_trip(tmp_path):
    frame = pd.DataFrame({"word": ["nan", "b"], "score": [0.5, np.nan]}, index=[3, 7])
    plain = [None, 1.5, ("a", 2), {3: b"x"}, ["w\0"] * 20, [f"é{i}" for i in range(20)]]
    store.save([plain, frame, sparse.eye(3, format="csr"), np.empty((0, 4))], tmp_path / "x.hv")
    loaded = store.load(tmp_path / "x.hv")
    assert loaded[0] == plain
    pd.testing.assert_frame_equal(loaded[1], frame)
    assert loaded[2].toarray().tolist() == np.eye(3).tolist()
    assert loaded[3].shape == (0, 4)
    assert store.digest(loaded[1]) == store.digest(frame)


def version_1_file(path, value, data=b"", version=1):
    """Written from docs/formats.md, not by the code under test."""
    header = json.dumps({"version": version, "bytes": len(data), "value": value})
    path.write_bytes(b"HYBRIDVEC\n" + header.encode().ljust(501) + b"\n" + data)
    return path


def test_format_version_1_opens(tmp_path):
    value = {
        "type": "vectors",
        "words": ["cat", "dog"],
        "matrix": {"type": "array", "dtype": "<f4", "shape": [2, 1], "at": 0},
        "provenance": {"type": "dict", "keys": ["seed"], "values": [7]},
    }
    loaded = Vectors.load(version_1_file(tmp_path / "v.hv", value, b"\0\0\x80\x3f\0\0\0\x40"))
    assert (loaded.words, loaded.matrix.tolist()) == (["cat", "dog"], [[1], [2]])
    assert loaded.provenance == {"seed": 7}


def test_a_newer_format_is_refused(tmp_path):
    with pytest.raises(InputError, match="newer HybridVec"):
        store.load(version_1_file(tmp_path / "v.hv", None, version=store.FORMAT_VERSION + 1))


@pytest.mark.parametrize("name", ["builtins:print", "hybridvec_nb.files:remove"])
def test_a_file_cannot_name_a_function_to_call(tmp_path, name):
    value = {"type": "record", "name": name, "fields": {"type": "dict", "keys": [], "values": []}}
    with pytest.raises(InputError, match="not one of HybridVec's records"):
        store.load(version_1_file(tmp_path / "v.hv", value))


def test_changing_a_loaded_array_leaves_the_file(tmp_path):
    store.save(np.ones(3), tmp_path / "x.hv")
    store.load(tmp_path / "x.hv")[:] = 0
    assert store.load(tmp_path / "x.hv").tolist() == [1, 1, 1]


@pytest.fixture
def counted(empty_data_folder):
    def slow_unit_rows(matrix):
        slow_unit_rows.calls += 1
        time.sleep(0.05)
        return unit_rows(matrix)

    slow_unit_rows.calls, slow_unit_rows.__wrapped__ = 0, unit_rows
    return slow_unit_rows


def test_the_key_is_the_content(counted):
    for matrix in ([[3.0, 4.0]], [[3.0, 4.0]], [[0.0, 2.0]]):
        result = cache.cached(counted, np.array(matrix))
    assert (counted.calls, result.tolist()) == (2, [[0, 1]])


def test_callers_at_once_compute_once(counted):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: cache.cached(counted, np.array([[3.0, 4]])), range(4)))
    assert counted.calls == 1
    assert all(result.tolist() == [[0.6, 0.8]] for result in results)


def test_a_damaged_entry_is_computed_again(counted, empty_data_folder):
    cache.cached(counted, np.array([[3.0, 4.0]]))
    (entry,) = empty_data_folder.rglob("*.hv")
    entry.write_bytes(entry.read_bytes()[:-9])
    assert cache.cached(counted, np.array([[3.0, 4.0]])).tolist() == [[0.6, 0.8]]
    assert counted.calls == 2


def test_an_edited_input_file_is_read_again(tmp_path, empty_data_folder):
    for value in (1, 2):
        (tmp_path / "v.txt").write_text(f"cat {value} 0\n")
        assert cache.cached(read_vectors, tmp_path / "v.txt")[1][0, 0] == value


def test_a_frame_of_texts_is_known_by_its_content_however_it_was_cut():
    def frame(*texts, name="text"):
        return pd.DataFrame({name: pd.Series(texts, dtype="str")})

    whole = frame("ab", "c", None, "é")
    sliced = frame("x", "ab", "c", None, "é", "y")[1:5].reset_index(drop=True)
    joined = pd.concat([frame("ab"), frame("c", None, "é")], ignore_index=True)
    assert store.digest(whole) == store.digest(sliced) == store.digest(joined)
    others = [frame("a", "bc", None, "é"), frame("ab", "c", "", "é"), whole[::-1], frame()]
    others += [whole.set_axis(list("wxyz")), whole.add_prefix("_"), whole.assign(n=1), frame("")]
    assert len({store.digest(other) for other in [whole, *others]}) == 9
