"""The tables and verdicts, in a planted world where the truth is known."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from experiments import claims, fusions
from experiments import thesaurus_paper as paper
from hybridvec_nb import Graph, Vectors, evaluation
from hybridvec_nb.errors import InputError
from hybridvec_nb.evaluation import Benchmark
from hybridvec_nb.evaluation.bootstrap import Estimate
from hybridvec_nb.fusion.combine import concat, pca, shuffled
from hybridvec_nb.fusion.retrofit import retrofit
from hybridvec_nb.settings.evaluation import Settings
from hybridvec_nb.study import load_study
from hybridvec_nb.workbook.scaffold import as_toml

THEIRS, OURS = paper.FORMS[True], paper.FORMS[False]
WORDS = np.array([f"w{number}" for number in range(300)])
SETTINGS = Settings(resamples=100, dim=12)


@pytest.fixture(scope="module")
def world():
    """Meaning has two halves. GloVe sees one, Lin's walks the other, and the rest see noise."""
    random = np.random.default_rng(0)
    meaning = Vectors(WORDS, random.normal(size=(300, 12))).unit()
    embedded = [paper.variant(*v) for v in product(paper.EMBEDDINGS, paper.THESAURI, paper.FORMS)]
    names = ["word2vec", "wn2v", *embedded]
    vectors = {name: Vectors(WORDS, random.normal(size=(300, 6))) for name in names}
    vectors["glove"] = vectors["glove-clean"] = Vectors(WORDS, meaning.matrix[:, :6])
    vectors["d2v-n-plain"] = Vectors(WORDS[:250], meaning.matrix[:250, 6:])
    vectors["d2v-n"] = Vectors(WORDS[:250], 30 * meaning.matrix[:250, 6:])  # would drown GloVe
    graph = Graph.from_edges(WORDS[:-1], WORDS[1:])
    benchmarks = {}
    for name in evaluation.NINE_SETS[:-1]:
        first, second = random.choice(WORDS, (2, 200))
        rating = (meaning[first] * meaning[second]).sum(axis=1)
        rated = pd.DataFrame({"word1": first, "word2": second, "rating": rating})
        benchmarks[name] = Benchmark(name, "pairs", rated)
    return vectors | dict.fromkeys(["thesaurus-lin", "thesaurus-corpus"], graph), benchmarks


@pytest.fixture(scope="module")
def measured(world):
    return paper.measure_tables(*world, SETTINGS)


def test_every_cell_is_filled_or_names_the_file_to_supply(measured):
    for key, layout in paper.TABLES.items():
        table = paper.table(measured, key).set_index(["thesaurus", "benchmark"])
        cells = table.filter(regex="^[A-Z]: ")
        assert cells.shape[1] == len(layout.columns)
        assert cells.notna().all(axis=None)
    second = paper.table(measured, "table-2").set_index(["thesaurus", "benchmark"])
    assert second.loc[("lin", "ws353"), "A: glove"] == "needs ws353"
    assert second.loc[("corpus", "rg65"), "C paper"] == 0.879
    assert paper.table(measured, "table-7").loc[0, "A: glove"] == "needs toefl with nouns marked"


@pytest.mark.parametrize("raw", [False, True])
@pytest.mark.parametrize("column", [paper.FUSION, paper.RETROFIT])
def test_a_cell_is_the_score_of_the_whole_fusion(world, measured, column, raw):
    inputs, benchmarks = world
    fusion = paper.variant(column, "lin", raw)
    compared = {"whole": fusions.make(fusion, inputs, SETTINGS), "d2v-n": inputs["d2v-n"]}
    direct = evaluation.evaluate(compared, [benchmarks["rg65"]], "shared").iloc[0]
    cell = measured["lin"]["table-6"]["rg65"][fusion.name]
    assert (cell.estimate.value, cell.items) == pytest.approx((direct["score"], direct["items"]))
    assert cell.items < 200


def test_the_papers_recipe_takes_plain_embeddings_and_retrofits_unit_vectors(world):
    inputs = world[0]
    name = paper.variant(paper.SHUFFLED, "corpus", raw=True).name
    assert name == "pca-raw(glove,shuffled-d2v-n-corpus-plain)"
    made = fusions.make(paper.variant(paper.RETROFIT), inputs, SETTINGS)
    expected = retrofit(inputs["glove"].unit(), inputs["thesaurus-lin"])
    assert made.matrix == pytest.approx(expected.matrix)


def test_verdicts_follow_the_planted_truth(measured):
    verdicts = claims.judge(measured, claims.PAPER_CLAIMS + claims.CONTROL_CLAIMS)
    found = verdicts.set_index(["claim", "thesaurus", "recipe"])["verdict"]
    assert found["PCA with the thesaurus improves GloVe", "lin", THEIRS] == claims.HOLDS
    assert found["PCA with the thesaurus improves GloVe", "corpus", THEIRS] == claims.FAILS
    assert found["LINE scores near zero", "lin", THEIRS] == claims.HOLDS
    assert found["GloVe beats word2vec", "lin", OURS] == claims.HOLDS
    assert found["The fusion finds more synonyms", "lin", THEIRS] == claims.NO_DATA
    summary = claims.summary(measured, "mine.txt")
    # Eight sets are there, and men-n is one of them.
    assert all(f"under {recipe} (higher on 7 of 7" in summary for recipe in (THEIRS, OURS))
    assert "mine.txt" in summary and "GloVe" not in summary


def test_the_papers_recipe_cannot_judge_vectors_that_lost_their_lengths(measured):
    before, after = (claims.judge(measured, rescaled=names) for names in ([], ["word2vec"]))
    changed = after[after["evidence"] != before["evidence"]]
    assert set(changed["table"]) == {"table-3", "table-4"}
    assert set(changed["recipe"] + changed["verdict"]) == {THEIRS + claims.UNDECIDED}


def test_evidence_is_what_its_table_shows(measured):
    lines = claims.side_by_side(claims.judge(measured)).set_index("claim")
    table = paper.table(measured, "table-6", raw=True).set_index(["thesaurus", "benchmark"])
    mean = table.loc["lin", "mean, without men-n"]
    line = lines.loc["Retrofitting gains little or nothing"]
    assert line[THEIRS] == f"holds: {mean['B − A']}"
    assert mean["B − A"].startswith("−")  # a chain of unrelated words can only hurt
    assert line["holds if"] == "retrofit-raw(glove,thesaurus) minus glove is below 0.01"
    held_out = table.loc["lin"].loc[list(paper.HELD_OUT[:-1]), "A: glove"]
    assert mean["A: glove"] == pytest.approx(held_out.mean())
    for claim in claims.PAPER_CLAIMS + claims.CONTROL_CLAIMS:
        place = paper.TABLES[claim.table].columns.index
        assert claim.baseline is None or place(claim.baseline) < place(claim.column)


def test_the_overview_averages_the_paper_over_the_same_sets(measured):
    glove = paper.overview(measured, ["table-2"]).iloc[0]
    printed = [0.799, 0.427, 0.791, 0.799, 0.637, 0.707, 0.8]  # without men-n and the absent ws353
    assert glove["as printed"] == pytest.approx(np.mean(printed))


def test_the_gain_peaks_where_the_planted_halves_are_equally_long(world):
    inputs, benchmarks = world
    curve = paper.by_length(inputs["glove"], inputs["d2v-n"], benchmarks)
    assert curve.loc[curve["gain"].idxmax(), "ratio"] == pytest.approx(1)
    assert curve.loc[curve["own"], "ratio"].item() == pytest.approx(30, rel=0.1)


def test_an_interval_across_the_margin_decides_nothing():
    difference = Estimate(0.01, np.linspace(-0.01, 0.03, 100))
    verdicts = [claims.verdict(difference, margin) for margin in (-0.03, 0, 0.05)]
    assert verdicts == [claims.HOLDS, claims.UNDECIDED, claims.FAILS]
    assert [claims.verdict(difference, m, below=True) for m in (-0.03, 0, 0.05)] == verdicts[::-1]


def test_a_study_file_may_give_fusions_by_name_or_by_their_parts(world, tmp_path):
    inputs, file = world[0], tmp_path / "study.toml"
    glove, thesaurus, wordnet = inputs["glove"], inputs["d2v-n"], inputs["wn2v"]
    expected = {
        "pca(glove,wn2v,d2v-n)": pca(glove, wordnet, thesaurus, dim=12),
        "concat-raw(glove,wn2v)": concat(glove, wordnet, raw=True),
        "pca(glove,shuffled-d2v-n)": pca(glove, shuffled(thesaurus), dim=12),
        "retrofit(glove,thesaurus-lin)": retrofit(glove, inputs["thesaurus-lin"]),
    }
    file.write_text(f"[evaluation]\npublished = {list(expected)}")
    published = load_study(file=file).evaluation.published
    for fusion, (name, vectors) in zip(published, expected.items(), strict=True):
        assert fusion.name == name
        assert fusions.make(fusion, inputs, SETTINGS).matrix == pytest.approx(vectors.matrix)
    file.write_text(f"[evaluation]\npublished = {as_toml(published)}")
    assert load_study(file=file).evaluation.published == published


@pytest.mark.parametrize(
    ("fusion", "message"),
    [
        ("pca glove", "write a fusion as"),
        ("pac(glove)", "'concat', 'pca'"),
        ("retrofit(glove)", "vectors, then a graph"),
        ({"method": "pca", "sources": ["glove"], "shuffled": ["wn2v"]}, "some of the sources"),
        ({"method": "pca", "sources": ["glove"], "rav": True}, "rav is not a setting"),
        ("pca(glove,thesaurus-lin)", "thesaurus-lin is not a set of vectors"),
        ("retrofit(glove,wn2v)", "wn2v is not a graph"),
    ],
)
def test_a_fusion_that_cannot_be_made_says_why(world, fusion, message):
    with pytest.raises(InputError, match=message):
        settings = Settings.of(None, published=[fusion])
        fusions.make(settings.published[0], world[0], settings)
