import networkx as nx
import numpy as np
import pandas as pd
import pytest

from hybridvec_nb import Graph, sources
from hybridvec_nb.errors import InputError


def edges(graph):
    return {(a, b): weight for a, b, weight in graph.to_frame().itertuples(index=False)}


def test_repeats_keep_the_largest_weight_and_loops_and_zeros_go():
    graph = Graph.from_edges("abaac", "babad", [1, 2, 5, 9, 0])
    assert edges(graph) == {("a", "b"): 5, ("b", "a"): 5}
    assert graph.without_isolated().words == ["a", "b"]


@pytest.mark.parametrize("weight", [-1, np.nan, np.inf])
def test_a_bad_weight_names_its_edge(weight):
    with pytest.raises(InputError, match="from 'b' to 'c'"):
        Graph.from_edges("ab", "bc", [1, weight])


def test_top_neighbours_match_a_plain_sort():
    dense = np.random.default_rng(0).integers(0, 6, (30, 30)) * (1 - np.eye(30))
    top = Graph(map(str, range(30)), dense).top_neighbours(4).adjacency
    for row in range(30):
        expected = sorted(range(30), key=lambda column: (-dense[row, column], column))[:4]
        assert set(top[row].indices) == set(expected)


def test_networkx_round_trip():
    original = nx.les_miserables_graph()
    assert nx.utils.edges_equal(
        sources.read_edges(original).to_networkx().edges(data="weight"),
        original.edges(data="weight"),
    )


@pytest.mark.parametrize("name", ["dt.tsv", "dt.tsv.gz", "dt.hv"])
def test_a_saved_graph_reads_back(tmp_path, name):
    graph = Graph.from_edges(['"', "null", "new york", "#", '"'], "abcde", [1, 2.5, 3, 4, 5])
    graph.save(tmp_path / name)
    assert edges(sources.read_edges(tmp_path / name)) == edges(graph)


def test_jobimtext_parts_with_tags_self_pairs_and_a_fourth_column(tmp_path):
    (tmp_path / "part-00000").write_text("cat#NN\tcat#NN\t99\tx\ncat#NN\tdog#NN\t7\tx, y\n")
    (tmp_path / "part-00001").write_text("cat#VB\tdog#VB\t3\tx\ndog#NN\twolf#NN\t2\tz\n")
    (tmp_path / "_SUCCESS").touch()
    assert edges(sources.read_edges(tmp_path)) == {("cat", "dog"): 7, ("dog", "wolf"): 2}


def test_lin_format(tmp_path):
    file = tmp_path / "simN.lsp"
    file.write_text('(cat (desc 1.5) (sims\n"big cat"\t0.5\nDog\t0.25\n))\n')
    assert edges(sources.read_edges(file)) == {("cat", "big cat"): 0.5, ("cat", "dog"): 0.25}


@pytest.mark.parametrize(
    "text",
    [
        "1 2\n2 3\n",
        "# Nodes: 3 Edges: 2\n# FromNodeId\tToNodeId\n1\t2\n2\t3\n",
        "Source,Target\n1,2\n2,3\n",
        "left_id,right_id\n1,2\n2,3\n",
        "% sym unweighted\n1 2\n2 3\n",
        "1 2 {}\n2 3 {}\n",
        "%%MatrixMarket matrix coordinate pattern general\n3 3 2\n1 2\n2 3\n",
        "# a comment\n1 2\n\n2   3",
    ],
)
def test_unweighted_edge_lists(tmp_path, text):
    (tmp_path / "edges.txt").write_text(text)
    assert edges(sources.read_edges(tmp_path / "edges.txt")) == {("1", "2"): 1, ("2", "3"): 1}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a\tb\t1\nb\tc\t-2\n", "line 2: the edge from 'b' to 'c'"),
        ("a\tb\tn/a\nb\tc\t2\nc\td\t2\n", "line 1: 'n/a' is not a number"),
        ("a\tb\t\nb\tc\t2\nc\td\t2\n", "line 1: the edge from 'a' to 'b'"),
        ("source,weight\na,1\nb,2\n", "which column is which"),
        ("a\ta\t1\n", "no edge"),
        ("7 8 9 10\n8 9 10\n9 7 8\n", "which column is which"),
        ("owl hen cod eel\nhen cod eel\n", "line 1: 'cod' is not a number"),
        ("from,to,cost\na,b,9\nb,c,1\n", "'cost' may not be a strength"),
        ("from;to;n\na;b;31\nb;c;2.500\n", "line 3.*decimals or thousands"),
    ],
)
def test_bad_edge_files(tmp_path, text, cause):
    (tmp_path / "edges.tsv").write_text(text)
    with pytest.raises(InputError, match=cause):
        sources.read_edges(tmp_path / "edges.tsv")


@pytest.mark.parametrize("write", [nx.write_edgelist, nx.write_weighted_edgelist])
def test_what_networkx_writes(tmp_path, write):
    original = nx.les_miserables_graph()
    write(original, tmp_path / "g.edgelist")
    expected = {(a, b): weight for a, b, weight in original.edges(data="weight")}
    assert edges(sources.read_edges(tmp_path / "g.edgelist")) == expected


def test_columns_pick_the_weight_or_leave_it_out():
    frame = pd.DataFrame({"year": [1999], "x": ["a"], "y": ["b"], "distance": [4]})
    assert edges(sources.read_edges(frame, ["y", "x", "distance"])) == {("b", "a"): 4}
    assert edges(sources.read_edges(frame, [2, 3])) == {("a", "b"): 1}


def test_what_is_left_out_is_counted(tmp_path, heard):
    (tmp_path / "e.txt").write_text("a b 1\na a 2\nb c 0\n# a remark\na b 3\n")
    sources.read_edges(tmp_path / "e.txt")
    assert "1 edge between 3 nodes" in heard[0]
    assert "comments: 1; self-pairs: 1; edges of weight 0: 1; repeated edges: 1" in heard[0]


def test_integer_nodes_can_be_looked_up():
    graph = sources.read_edges(nx.path_graph(3))
    assert 1 in graph and 3 not in graph
    assert graph.neighbours(np.int64(1))["word"].tolist() == ["0", "2"]


def test_saving_spares_a_strangers_file(tmp_path):
    (tmp_path / "e.tsv").write_text("mine")
    graph = Graph.from_edges("a", "b")
    with pytest.raises(InputError, match="in the way"):
        graph.save(tmp_path / "e.tsv")
    graph.save(tmp_path / "e.tsv", overwrite=True)
    graph.save(tmp_path / "e.tsv")
    assert (tmp_path / "e.tsv").read_text() == "a\tb\t1\nb\ta\t1\n"
