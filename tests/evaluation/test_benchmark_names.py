import pytest

import hybridvec_nb as hv
from hybridvec_nb import evaluation

VECTORS = hv.Vectors(["a", "b", "c", "d"], [[1, 0], [1, 0.2], [1, 1], [0, 1]])


@pytest.mark.parametrize(
    ("paths", "expected_names"),
    [
        (["rated.dev.csv", "rated.test.csv"], ["rated.dev", "rated.test"]),
        (["x/rated.csv", "y/rated.csv"], ["rated (x/rated.csv)", "rated (y/rated.csv)"]),
        (["rated.csv", "rated.txt"], ["rated (rated.csv)", "rated (rated.txt)"]),
    ],
)
def test_similarly_named_files_are_scored_apart(tmp_path, paths, expected_names):
    test_sets = []
    for name, ratings in zip(paths, ("321", "123"), strict=True):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        rows = zip("bcd", ratings, strict=True)
        path.write_text("".join(f"a,{word},{rating}\n" for word, rating in rows))
        test_sets.append(evaluation.read_benchmark(path))
    scores = hv.evaluate({"vectors": VECTORS}, test_sets)
    assert scores["benchmark"].tolist() == expected_names
    assert scores["score"].tolist() == pytest.approx([1, -1])
