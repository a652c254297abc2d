import gzip
import json
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

from hybridvec_nb import Vectors, sources, store
from hybridvec_nb.errors import InputError
from hybridvec_nb.formats import vector_text
from hybridvec_nb.formats.vector_writers import check_vector_output


def assert_same(loaded, expected):
    assert loaded.words == expected.words
    np.testing.assert_array_equal(loaded.matrix, expected.matrix)


@pytest.mark.parametrize(
    "name", ["v.txt", "v.vec", "v.bin", "v.hv", "v.npz", "v.txt.gz", "v.bin.gz", "v.txt.zip"]
)
def test_round_trip_is_exact(tmp_path, awkward_vectors, name):
    awkward_vectors.save(tmp_path / name)
    assert_same(Vectors.load(tmp_path / name), awkward_vectors)
    assert_same(Vectors.load(tmp_path / name, limit=3), awkward_vectors.head(3))


@pytest.mark.parametrize("name", ["v.txt", "v.bin"])
def test_gensim_reads_ours_and_we_read_gensims(tmp_path, awkward_vectors, name):
    gensim, binary = pytest.importorskip("gensim"), name.endswith(".bin")
    awkward_vectors.save(tmp_path / name)
    keyed = gensim.models.KeyedVectors.load_word2vec_format(tmp_path / name, binary=binary)
    assert_same(sources.vectors(keyed), awkward_vectors)
    keyed.save_word2vec_format(str(tmp_path / name), binary=binary)
    assert_same(Vectors.load(tmp_path / name), awkward_vectors)


def test_spacy_loads_the_export(tmp_path, awkward_vectors):
    import spacy

    awkward_vectors.save(tmp_path / "out.spacy")
    nlp = spacy.load(tmp_path / "out.spacy")
    np.testing.assert_array_equal(nlp("café")[0].vector, awkward_vectors["café"])
    awkward_vectors.words[5] = "=sum(a1)"  # a key with no differing case twin reads as lower case
    assert_same(sources.vectors(nlp), awkward_vectors)
    assert_same(sources.vectors(tmp_path / "out.spacy"), awkward_vectors)


def test_torch_loads_the_export(tmp_path, awkward_vectors):
    import torch

    awkward_vectors.save(tmp_path / "out.npz")
    arrays = np.load(tmp_path / "out.npz")
    layer = torch.nn.Embedding.from_pretrained(torch.from_numpy(arrays["matrix"]))
    row = arrays["words"].tolist().index("café")
    np.testing.assert_array_equal(layer(torch.tensor(row)), awkward_vectors["café"])


def test_tensorboard_loads_the_export(tmp_path, awkward_vectors):
    from tensorboard.plugins.projector import projector_plugin

    awkward_vectors.save(tmp_path / "out.tsv")
    read = projector_plugin._read_tensor_tsv_file(str(tmp_path / "out.tsv"))
    np.testing.assert_array_equal(read, awkward_vectors.matrix)
    labels = (tmp_path / "out.metadata.tsv").read_text().splitlines()
    assert labels[:-1] == awkward_vectors.words[:-1]


def test_phrases_become_underscores_and_none_is_lost(tmp_path):
    Vectors(["new york", "a b", "a_b"], np.eye(3)).save(tmp_path / "v.txt")
    loaded = Vectors.load(tmp_path / "v.txt")
    assert loaded.words == ["new_york", "a\u00a0b", "a_b"]
    assert loaded["new york"].tolist() == [1, 0, 0]


def test_provenance_goes_beside_a_text_file(tmp_path):
    Vectors(["a"], [[1]], {"seed": 3}).save(tmp_path / "v.txt")
    assert json.loads((tmp_path / "v.txt.provenance.json").read_text())["seed"] == 3


@pytest.mark.parametrize(
    "text",
    [
        "cat 1 2\n. . . 3 4\nroute 66 5 6\n",
        "3 2\r\ncat 1 2 \r\n. . . 3 4 \r\nroute 66 5 6 \r\n",
        "\ufeffcat\t1\t2\n\n. . .\t3.0\t+4\nroute 66\t5e0\t60E-1",
        "3 2\rcat 1 2\r. . . 3 4\rroute 66 5 6\r",
        "cat 1 2\ncat 9 9\n. . . 3 4\nroute 66 5 6\n",
    ],
)
def test_text_as_people_have_it(tmp_path, text):
    (tmp_path / "v.txt").write_bytes(text.encode())
    expected = Vectors(["cat", ". . .", "route 66"], [[1, 2], [3, 4], [5, 6]])
    assert_same(Vectors.load(tmp_path / "v.txt"), expected)


def test_many_blocks_agree_with_python_floats(tmp_path, monkeypatch):
    monkeypatch.setattr(vector_text, "_BLOCK_BYTES", 5000)
    matrix = np.random.default_rng(2).normal(size=(3000, 12)) * 10.0 ** np.arange(-6, 6)
    lines = [f"w{i} {' '.join(map(repr, row))}" for i, row in enumerate(matrix.tolist())]
    (tmp_path / "v.txt").write_text("\n".join(lines))
    np.testing.assert_array_equal(Vectors.load(tmp_path / "v.txt").matrix, matrix.astype("f"))
    (tmp_path / "v.txt").write_text("\n".join([*lines, "last 1 2"]))
    with pytest.raises(InputError, match="line 3001"):
        Vectors.load(tmp_path / "v.txt")


def test_the_parser_stays_in_bounds_on_random_bytes(tmp_path):
    program = """
import numpy as np
from hybridvec_nb.formats import vector_text as t
rng = np.random.default_rng(0)
for _ in range(300):
    text = np.append(rng.choice(list(b"a1. -e+\\t\\n\\r9"), 60), 10).astype(np.uint8)
    n = int((text == 10).sum())
    spans = np.empty((n, 3), np.int64)
    t._parse_plain_lines(text, np.empty((n, 2), "f"), spans, np.empty(n, bool))
    assert spans[-1, 2] == len(text) - 1
"""
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    assert subprocess.run([sys.executable, "-c", program], env=checked).returncode == 0


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("v.txt", b"", "empty"),
        ("v.txt", b"3 2\na 1 2\nb 3 4\n", "promises 3 words"),
        ("v.txt", b"a 1 2\nb 3 4\nc 5\n", "line 3: 'c 5' has 1 numbers where 2"),
        ("v.txt", b"a 0.1 0.2\nb 0.3 0.4 0.5\nc 0.6 0.7\n", "line 2: 'b' has more than 2"),
        ("v.txt", b"a 1 2\nb 3 4\nc nan 4\n", "line 3"),
        ("v.txt", b"90000000000 300\n", "Read fewer words"),
        ("v.txt.gz", gzip.compress(b"a 1 2\n" * 99)[:-9], "cut short"),
        ("v.bin", b"2 2\na 12345678\nb 123", "ends after 1 of 2"),
        ("v.kv", pickle.dumps([]), "pickle"),
        ("v.hv", b"a 1 2\n", "not a HybridVec file"),
    ],
)
def test_bad_files_get_a_message_that_names_them(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause) as error:
        Vectors.load(tmp_path / name)
    assert name in str(error.value)


def test_pickled_arrays_are_never_opened(tmp_path):
    np.savez(tmp_path / "v.npz", words=np.array(["a"], dtype=object), matrix=np.ones((1, 1)))
    with pytest.raises(InputError, match="plain arrays"):
        Vectors.load(tmp_path / "v.npz")


@pytest.mark.parametrize("name", ["v.txt", "v.hv", "v.npz", "v.txt.gz"])
def test_a_failed_write_keeps_the_old_file(tmp_path, name):
    resource = pytest.importorskip("resource")
    vectors = Vectors(map(str, range(500)), np.random.default_rng(0).normal(size=(500, 50)))
    vectors.save(tmp_path / name)
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limits[1]))  # as on a full disk
    try:
        with pytest.raises(InputError, match="free some space"):
            vectors.save(tmp_path / name)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_bad_and_repeated_keys_are_counted(tmp_path, heard):
    (tmp_path / "v.txt").write_bytes(b"a 1 2\n\xb3\xb9ka 3 4\na 5 6\n")
    assert Vectors.load(tmp_path / "v.txt").words == ["a", "\ufffd\ufffdka"]
    assert "repeats of a key: 1" in heard[0] and "1 key with bytes" in heard[1]
    assert sources.vectors(tmp_path / "v.txt", encoding="cp1250").words == ["a", "łąka"]


def test_a_pruned_or_floret_pipeline_is_refused_with_true_advice():
    import spacy

    nlp = spacy.blank("xx")
    for word, vector in {"cat": [1, 0], "sea": [0, 1], "dog": [1, 0.1]}.items():
        nlp.vocab.set_vector(word, np.array(vector, "f"))
    nlp.vocab.prune_vectors(2)
    with pytest.raises(InputError, match="3 words on 2 vectors.*`lg`"):
        sources.vectors(nlp)
    nlp.vocab.vectors = spacy.vectors.Vectors(data=np.ones((4, 2), "f"), mode="floret")
    with pytest.raises(InputError, match="floret.*fastText"):
        sources.vectors(nlp)


@pytest.mark.parametrize("mine", ["v.tsv", "v.metadata.tsv"])
def test_saving_spares_a_strangers_file(tmp_path, awkward_vectors, mine):
    (tmp_path / mine).write_text("mine")
    with pytest.raises(InputError, match="in the way"):
        awkward_vectors.save(tmp_path / "v.tsv")
    with pytest.raises(InputError, match="also an input"):
        check_vector_output(tmp_path / "v.tsv", [tmp_path / mine], overwrite=True)
    assert (tmp_path / mine).read_text() == "mine"
    awkward_vectors.save(tmp_path / "v.tsv", overwrite=True)
    awkward_vectors.save(tmp_path / "v.tsv")


def test_a_models_file_gives_its_table(tmp_path, awkward_vectors):
    store.save({"vectors": awkward_vectors, "other": 1}, tmp_path / "model.hv")
    assert_same(Vectors.load(tmp_path / "model.hv"), awkward_vectors)


def test_importing_vectors_is_light():
    program = """
import sys, hybridvec_nb.core.vectors
assert not {"pandas", "scipy", "pydantic", "numba", "pyarrow"} & sys.modules.keys()
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
