"""`hybridvec thesaurus` and `hybridvec embed`."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_info

from hybridvec_nb import Graph, Vectors, cli, network, thesaurus
from hybridvec_nb.study import load_study
from hybridvec_nb.threads import thread_count

TEXT = "The café sells tea.\n\nThe shop sells tea.\n\nA dog eats meat.\n\nA cat eats meat.\n"
EDGES = "a\tb\t1\nb\tc\t2\nc\ta\t3\n"
BOTH = pytest.mark.parametrize(
    ("command", "text"), [("thesaurus", TEXT), ("embed", EDGES)], ids=["thesaurus", "embed"]
)


@pytest.fixture
def hybridvec(tmp_path, monkeypatch, capsys):
    """Runs a command in an empty folder. Gives its notes, or the message that it exits with."""
    monkeypatch.chdir(tmp_path)

    def call(command):
        monkeypatch.setattr(sys, "argv", ["hybridvec", *command.split()])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        said = capsys.readouterr().err
        return stop.value.code or said

    return call


@BOTH
@pytest.mark.parametrize("output", ["in.txt", "./in.txt --force", "link.txt --force"])
def test_an_input_is_never_replaced(hybridvec, command, text, output):
    Path("in.txt").write_text(text, "utf-8")
    Path("link.txt").symlink_to("in.txt")
    assert "is also an input" in hybridvec(f"{command} in.txt -o {output}")
    assert Path("in.txt").read_text("utf-8") == text


@BOTH
def test_only_our_own_file_is_replaced_without_force(hybridvec, command, text):
    Path("in.txt").touch()  # the refusal comes before the input is read
    Path("out.txt").write_text("mine")
    assert "--force" in hybridvec(f"{command} in.txt -o out.txt")
    assert Path("out.txt").read_text() == "mine"
    Path("in.txt").write_text(text, "utf-8")
    assert "Wrote" in hybridvec(f"{command} in.txt -o out.txt --force")
    assert "Wrote" in hybridvec(f"{command} in.txt -o out.txt")


@pytest.mark.parametrize("inputs", ["*.txt", "."])
def test_a_second_thesaurus_does_not_read_the_first(hybridvec, inputs):
    Path("in.txt").write_text(TEXT, "utf-8")
    hybridvec(f"thesaurus {inputs} -o dt.txt")
    first = Path("dt.txt").read_text("utf-8")
    assert "Wrote" in hybridvec(f"thesaurus {inputs} -o dt.txt")
    assert "café\tshop" in first and Path("dt.txt").read_text("utf-8") == first


def test_the_reading_options_reach_the_readers(hybridvec):
    Path("in.txt").write_text(TEXT.replace("café", "řeč"), "cp1250")
    hybridvec("thesaurus in.txt -o dt.tsv --encoding cp1250")
    assert "řeč\tshop" in Path("dt.tsv").read_text("utf-8")
    edges = pd.DataFrame({"id": [1, 2], "one": ["řeč", "slovo"], "other": ["slovo", "věta"]})
    edges.to_csv("e.csv", index=False, encoding="cp1250")
    with pd.ExcelWriter("e.xlsx") as book:
        edges.head(1).to_excel(book, sheet_name="old", index=False)
        edges.to_excel(book, sheet_name="new", index=False)
    for source in ("e.csv --encoding cp1250", "e.xlsx --sheet new"):
        assert "Wrote 3" in hybridvec(f"embed {source} --columns one,other -o v.hv")
        assert set(Vectors.load("v.hv")) == {"řeč", "slovo", "věta"}


def test_embed_counts_the_nodes_that_got_no_vector(hybridvec):
    Path("e.tsv").write_text(EDGES + "d\td\t1\ne\ta\t0\n")
    assert "no vector: 2 nodes, such as 'd'" in hybridvec("embed e.tsv -o v.txt")


@pytest.mark.parametrize(
    ("options", "file", "changes"),
    [
        ("--profile quick", None, {}),
        ("--study s.toml", "s.toml", {}),
        (
            "--profile quick --no-add-context --neighbours 3",
            None,
            {"add_context": False, "neighbours": 3},
        ),
    ],
)
def test_embed_reproduces_a_studys_vectors(hybridvec, options, file, changes):
    rng = np.random.default_rng(0)
    graph = Graph.from_edges(*rng.integers(60, size=(2, 3000)), rng.random(3000), directed=True)
    graph.save("dt.hv")
    Path("s.toml").write_text('profile = "full"\nseed = 7\nthreads = 3\n[network]\ndim = 8\n')
    hybridvec(f"embed dt.hv -o v.txt {options}")
    study = load_study(None if file else "quick", file, network=changes)
    d2v_n = network.embed(graph, "node2vec", study.network, threads=study.threads, seed=study.seed)
    found = Vectors.load("v.txt")
    assert found.words == d2v_n.words and found.matrix.tobytes() == d2v_n.matrix.tobytes()


@BOTH
def test_every_pool_keeps_to_the_threads(hybridvec, monkeypatch, command, text):
    package, name = (thesaurus, "build") if command == "thesaurus" else (network, "embed")
    method, seen = getattr(package, name), set()

    def watched(*args, **kwargs):
        pools = [pool["num_threads"] for pool in threadpool_info()]
        seen.update([kwargs["threads"], thread_count(), *pools])
        return method(*args, **kwargs)

    monkeypatch.setenv("HYBRIDVEC_THREADS", "5")
    monkeypatch.setattr(package, name, watched)
    Path("in.txt").write_text(text, "utf-8")
    hybridvec(f"{command} in.txt -o out.txt --threads 1")
    assert seen == {1}
