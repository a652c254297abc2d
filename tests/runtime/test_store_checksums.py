import json

import numpy as np
import pytest
import xxhash

from hybridvec_nb import Vectors, store
from hybridvec_nb.errors import InputError


def test_every_flipped_bit_raises_input_error(tmp_path):
    path = tmp_path / "v.hv"
    Vectors(["cat", "dog"], [[1, 2], [3, 0.1]], {"seed": 7}).save(path)
    content = path.read_bytes()
    with open(path, "r+b", buffering=0) as file:
        for offset, byte in enumerate(content):
            for bit in range(8):
                file.seek(offset)
                file.write(bytes([byte ^ 1 << bit]))
                with pytest.raises(InputError):
                    store.load(path)
            file.seek(offset)
            file.write(bytes([byte]))
    assert store.load(path).words == ["cat", "dog"]


def test_flipped_bit_in_a_large_array_is_detected(tmp_path):
    path = tmp_path / "array.hv"
    store.save(np.zeros(2**20, np.uint8), path)
    content = bytearray(path.read_bytes())
    content[-100] ^= 1
    path.write_bytes(content)
    with pytest.raises(InputError, match="checksum"):
        store.load(path)


def test_layout_follows_the_manual(tmp_path):
    store.save(np.array([1, 2], "<u2"), tmp_path / "array.hv")
    content = (tmp_path / "array.hv").read_bytes()
    magic, header, rest = content.split(b"\n", 2)
    assert (magic, json.loads(header)["version"]) == (b"HYBRIDVEC", 2)
    assert rest[:-16] == b"\1\0\2\0".ljust(64, b"\0")
    assert rest[-16:] == xxhash.xxh3_128_digest(content[:-16])


def test_newer_format_version_is_refused(tmp_path):
    (tmp_path / "v.hv").write_bytes(b'HYBRIDVEC\n{"version": 3}\n')
    with pytest.raises(InputError, match="newer HybridVec"):
        store.load(tmp_path / "v.hv")


@pytest.mark.parametrize("dtype", ["int32", "int64", "float32", "float64"])
@pytest.mark.parametrize("length", [0, 1, 1000])
def test_delta_coding_is_lossless(tmp_path, dtype, length):
    array = np.random.default_rng(0).normal(scale=1e6, size=length).astype(dtype)
    store.save(store.DeltaCoded(array), tmp_path / "array.hv")
    np.testing.assert_array_equal(store.load(tmp_path / "array.hv"), array, strict=True)
    assert store.digest(store.DeltaCoded(array)) == store.digest(array)
