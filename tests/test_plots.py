import html

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from sklearn.manifold import trustworthiness

from hybridvec_nb import plots
from hybridvec_nb.core.graph import Graph
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.errors import InputError
from hybridvec_nb.plots.drawing import Drawing
from hybridvec_nb.plots.explorer import Explorer, side_by_side


def clusters(size=20, groups=4, seed=0):
    random = np.random.default_rng(seed)
    centres = np.repeat(random.normal(size=(groups, 16)), size, axis=0)
    words = [f"w{row}" for row in range(size * groups)]
    return Vectors(words, centres + 0.25 * random.normal(size=centres.shape))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("k", [1, 10])
def test_trustworthiness_agrees_with_scikit_learn(seed, k):
    vectors = clusters(size=70, seed=seed)  # more than one block of rows
    points = vectors.matrix[:, :2]
    expected = trustworthiness(vectors.matrix, points, n_neighbors=k, metric="cosine")
    assert plots.faithfulness(vectors, points, k)["trust"].mean() == pytest.approx(
        expected, abs=1e-4
    )


def test_a_perfect_map_keeps_every_neighbour_and_a_random_one_few():
    points = np.random.default_rng(0).normal(size=(300, 2))
    circle = Vectors(map(str, range(300)), points).unit()
    assert plots.faithfulness(circle, circle.matrix)["kept"].mean() > 0.99
    shuffled = plots.faithfulness(circle, circle.matrix[::-1]).mean()
    assert shuffled["kept"] < 0.1
    assert shuffled["trust"] == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("method", ["tsne", "umap"])
def test_maps_keep_planted_clusters_and_repeat_with_their_seed(method):
    vectors = clusters()
    frame = plots.project(vectors, method, seed=1)
    points = frame[["x", "y"]].to_numpy()
    nearest = np.linalg.norm(points[:, None] - points, axis=2).argsort(axis=1)[:, 1:6]
    assert (nearest // 20 == np.arange(80)[:, None] // 20).mean() > 0.95
    assert frame["word"].tolist() == vectors.words
    assert frame.equals(plots.project(vectors, method, seed=1))
    assert np.isfinite(plots.project(vectors.head(5), method).drop(columns="word")).all(axis=None)


def test_impossible_maps_are_refused():
    with pytest.raises(InputError, match="'tsne' or 'umap'"):
        plots.project(clusters(), "pca")
    with pytest.raises(InputError, match="not 3"):
        plots.project(clusters().head(3))
    with pytest.raises(InputError, match="not 50,001"):
        plots.project(Vectors(map(str, range(50_001)), np.ones((50_001, 2))))


def test_nearest_rows_are_the_vectors_own_neighbours():
    vectors = clusters()
    found = [vectors.words[row] for row in plots.nearest(vectors, 5)[7]]
    assert found == vectors.neighbours("w7", 5)["word"].tolist()


def test_a_map_states_its_faithfulness_and_colours_by_word():
    frame = pd.DataFrame({"word": list("abc"), "x": [0, 1, 2], "y": 0, "kept": 0.25, "trust": 0.9})
    figure = plots.word_map(frame, {"a": "noun", "c": "noun"})
    assert (
        "25% of nearest neighbours kept, trustworthiness 0.90" in figure.layout.annotations[0].text
    )
    assert {t.name: t.hovertext for t in figure.data} == {"noun": ("a", "c"), "other": ("b",)}


@pytest.mark.parametrize("text", ["<b>x</b>", "$x$", "%{x}", "&lt;", "a\"b'c"])
def test_plain_text_has_no_markup_and_reads_back(text):
    escaped = plots.plain(text)
    assert not any(mark in escaped for mark in ("<", "$", "%{"))
    assert html.unescape(escaped) == text


def test_a_neighbourhood_labels_each_edge_and_keeps_senses_together():
    spokes = {"shore": 40, "lender": 30, "coast": 20, "insurer": 10, "faint": 1}
    graph = Graph.from_edges(
        ["bank"] * 5 + ["shore", "lender"], [*spokes, "coast", "insurer"], [*spokes.values(), 9, 9]
    )
    figure = plots.neighbourhood(graph, "bank", k=4)
    ring = list(figure.data[-1].text)
    weights = [float(note.text) for note in figure.layout.annotations[:-1]]
    assert weights == [spokes[word] for word in ring]
    assert set(ring[:2]) in ({"shore", "coast"}, {"lender", "insurer"})
    assert len(figure.data) == 4 + 2 + 1  # spokes, ties, nodes


def test_a_word_without_edges_stands_alone():
    figure = plots.neighbourhood(Graph(["alone"], np.zeros((1, 1))), "alone")
    assert [note.text for note in figure.layout.annotations] == ["<b>alone</b>"]


def test_scores_put_each_dot_on_its_row_with_its_interval():
    results = pd.DataFrame(
        [("a", "one", 0.5, 0.4, 0.7), ("b", "one", 0.6, 0.5, 0.7), ("b", "two", 0.2, 0.1, 0.3)],
        columns=["vectors", "benchmark", "score", "low", "high"],
    )
    first, second = plots.scores(results).data
    assert (first.x, first.y, second.x, second.y) == ((0.5, 0.6), (0, 1), (0.2,), (1,))
    assert first.error_x.array == pytest.approx((0.2, 0.1))
    assert first.error_x.arrayminus == pytest.approx((0.1, 0.1))


@pytest.fixture
def explorer():
    vectors = clusters()
    vectors = Vectors(["<i>odd</i>", *vectors.words[1:]], vectors.matrix)
    mapped = vectors.head(60)
    frame = pd.DataFrame({"word": mapped.words, "x": mapped.matrix[:, 0], "y": mapped.matrix[:, 1]})
    return Explorer(
        {"whole": vectors, "part": vectors.head(10)},
        frame,
        thesaurus=Graph.from_edges(["w1", "w1"], ["w2", "<i>odd</i>"], [3, 2]),
        dictionary=pd.DataFrame({"word": ["w1", "w2"], "definition": ["<u>first</u>", "second"]}),
        k=19,
    )


def test_the_explorer_follows_the_typed_word(explorer):
    explorer.search.value = " W1 "
    assert "&lt;i&gt;odd" in explorer.neighbours.value and "<i>" not in explorer.neighbours.value
    assert (
        "&lt;u&gt;first" in explorer.definitions.value
        and "second" not in explorer.definitions.value
    )
    assert set(explorer.graph.data[-1].text) == {"w2", "&lt;i&gt;odd&lt;/i&gt;"}
    assert explorer.marks["pin"] == {"row": 1, "text": "w1"}


def test_the_explorer_says_what_it_lacks(explorer):
    explorer.search.value = "w70"
    assert "(no vector)" in explorer.neighbours.value
    assert "not on the map" in explorer.place.value
    assert explorer.graph.data == ()
    explorer.search.value = "w70x"
    assert "Did you mean w70" in explorer.neighbours.value


def test_views_stand_side_by_side():
    vectors = clusters()
    table = side_by_side({"all": vectors, "few": vectors.head(3)}, "w0", k=4)
    assert table["all"].tolist() == vectors.neighbours("w0", 4)["word"].tolist()
    assert sorted(table["few"]) == ["", "", "w1", "w2"]


def test_an_obscenity_is_never_a_label_or_a_suggestion():
    words = ["Bullshit", "retards", "class", "retardant", "assess"]
    frame = pd.DataFrame({"word": words, "x": range(5), "y": range(5)})
    figure = plots.word_map(frame)
    assert [note.text for note in figure.layout.annotations[1:]] == words[2:]
    assert figure.layout.meta["never_labelled"] == words[:2]  # for the report's zoom
    explorer = Explorer({"v": Vectors(words, np.eye(5))}, frame, word="retardz")
    assert "Did you mean retardant?" in explorer.neighbours.value


def test_the_explorer_finds_a_word_by_its_key_in_every_source():
    words = ["New_York", "boston"]
    explorer = Explorer(
        {"v": Vectors(words, np.eye(2))},
        pd.DataFrame({"word": words, "x": [0, 1], "y": [0, 1]}),
        thesaurus=Graph.from_edges(["New York"], ["Boston"]),
        dictionary=pd.DataFrame({"word": ["NEW YORK"], "definition": ["a city"]}),
        word="new york",
    )
    assert "boston" in explorer.neighbours.value and "a city" in explorer.definitions.value
    assert explorer.graph.data[-1].text == ("Boston",)


class Encoding:
    """A model, as far as the explorer can tell."""

    vectors = clusters()
    own_words = vectors.words[20:40]

    def encode(self, texts):
        if texts == ["unloadable"]:
            raise InputError("Restore the encoder.")
        return np.array([self.vectors.embed(text.split()).sum(axis=0) for text in texts])


def test_the_explorer_maps_a_models_own_words_and_encodes_a_phrase():
    explorer = Explorer(Encoding())
    assert (explorer.search.value, explorer.marks["pin"]["row"]) == ("w20", 0)
    explorer.search.value = "w21 w21"
    assert "<td>w21</td>" in explorer.neighbours.value
    assert explorer.marks["pin"] == {"row": 1, "text": "near w21 w21"}
    explorer.search.value = "nothing known"
    assert "No view has" in explorer.neighbours.value and explorer.marks["pin"] is None
    explorer.search.value = "unloadable"
    assert "Restore the encoder." in explorer.neighbours.value
    assert Explorer(clusters(size=3)).search.value == "w0"
    with pytest.raises(InputError, match="needs a model"):
        Explorer("mine.hv")


def test_the_explorers_script_stays_in_its_widget_only_while_a_page_wants_it():
    drawing = Drawing(go.Figure())
    whole = drawing.script.outputs
    drawing.wanted.value = ""
    assert len(str(drawing.script.get_state())) < 5000 < len(str(whole))
    drawing.wanted.value = "yes"
    assert drawing.script.outputs == whole
