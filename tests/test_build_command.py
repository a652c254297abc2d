"""`hybridvec build` and what it leaves on disk."""

import json

import pytest
from planted import GLOSSARY, pretrained, texts

import hybridvec_nb as hv

BUILD = "build --vectors start.vec --threads 1"


@pytest.fixture(autouse=True)
def material(tmp_path):
    pretrained().save(tmp_path / "start.vec")
    (tmp_path / "notes.txt").write_text("\n\n".join(texts()))
    GLOSSARY.to_csv(tmp_path / "g.tsv", sep="\t", index=False)
    (tmp_path / "study.toml").write_text('[domain]\nlanguage = "xx"\nencoder = ""')


def test_build_then_ask_then_score(hybridvec, tmp_path):
    (tmp_path / "list.txt").write_text("oil3 oil4\n")
    said = hybridvec(f"{BUILD} -o mine.hv --corpus notes.txt --dictionary g.tsv --terms list.txt")
    assert "words and terms have vectors" in said
    model = hv.load(tmp_path / "mine.hv")
    assert model.vectors.provenance["settings"]["profile"] == "full"
    assert "oil3 oil4" in model.vectors
    assert "\n'=sum(a1)," in (tmp_path / "mine-evidence" / "gained.csv").read_text()

    assert hybridvec("neighbours mine.hv farm5 -k 1").startswith("farm")
    (tmp_path / "rated.csv").write_text("oil1,oil2 oil5,9\noil1,farm1 farm2,1\nbank1,bank2,8\n")
    records = json.loads(hybridvec("evaluate mine.hv --pairs rated.csv --json"))
    assert max(record["coverage"] for record in records) == 1


def test_no_input_and_no_strangers_file_is_replaced(hybridvec, tmp_path):
    before = (tmp_path / "g.tsv").read_bytes()
    for force in ("", "--force"):
        assert "input" in hybridvec(f"{BUILD} --dictionary g.tsv -o g.tsv {force}")
    assert (tmp_path / "g.tsv").read_bytes() == before

    (folder := tmp_path / "mine-evidence").mkdir()
    (folder / "notes.csv").write_text("mine")
    (folder / "gained.csv").write_text("mine too")
    assert "--force" in hybridvec(f"{BUILD} --dictionary g.tsv -o mine.hv")
    assert not (tmp_path / "mine.hv").exists()
    (folder / "gained.csv").rename(folder / "kept.csv")
    hybridvec(f"{BUILD} --dictionary g.tsv -o mine.hv")
    assert [(folder / name).read_text() for name in ("notes.csv", "kept.csv")] == [
        "mine",
        "mine too",
    ]


def test_a_second_build_does_not_read_its_own_output(hybridvec, tmp_path):
    tables = []
    for _ in range(2):
        assert "Error" not in hybridvec(f"{BUILD} -o mine.txt --corpus *.txt")
        tables.append((tmp_path / "mine.txt").read_bytes())
    assert tables[0] == tables[1]
