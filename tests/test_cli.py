import json
import subprocess
import sys

import numpy as np
import pytest

from hybridvec_nb import Vectors, workbook
from hybridvec_nb.study import load_study
from hybridvec_nb.workbook.results import NOTEBOOKS


def test_help_imports_nothing_heavy():
    program = "import sys, hybridvec_nb.cli; print({'numpy', 'pandas', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


def test_a_command_that_loaded_torchs_compiler_ends_in_silence():
    pytest.importorskip("triton")
    program = "import triton; from hybridvec_nb.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", program, "--help"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_counts_to_thesaurus_to_vectors_to_scores(hybridvec, tmp_path):
    groups = {"pet": ["cat", "dog", "null"], "road": ["car", "bus", "van"]}
    rows = [f"{w}\t{g}{i}\t5\n" for g, words in groups.items() for w in words for i in range(4)]
    (tmp_path / "counts.tsv").write_text("".join(rows))
    hybridvec("thesaurus counts.tsv --counts --min-count 1 --min-overlap 1 -o dt.tsv")
    expected = {f"{a}\t{b}\t4" for ws in groups.values() for a in ws for b in ws if a != b}
    assert set((tmp_path / "dt.tsv").read_text().splitlines()) == expected

    hybridvec("embed dt.tsv -o v.txt --dim 16 --q 0.5 --seed 1")
    assert (tmp_path / "v.txt").read_text().startswith("6 16\n")
    assert json.loads((tmp_path / "v.txt.provenance.json").read_text())["seed"] == 1

    (tmp_path / "mine.csv").write_text("cat,dog,9\ncar,bus,9\ncat,bus,1\nnull,van,1\ncat,zzz,1\n")
    (record,) = json.loads(hybridvec("evaluate v.txt --pairs mine.csv --json"))
    assert (record["vectors"], record["benchmark"], record["protocol"]) == ("v.txt", "mine", "all")
    assert (record["items"], record["coverage"]) == (5, 0.8)
    assert record["score"] > 0.8


def test_export_writes_what_a_run_published(hybridvec, tmp_path):
    run = workbook.Run("05", load_study("quick"), tmp_path / "reports" / "quick")
    run.publish("hybrid", Vectors(["ice cream"], np.ones((1, 2))))
    hybridvec("export hybrid -o out.txt --profile quick")
    assert (tmp_path / "out.txt").read_text() == "1 2\nice_cream 1 1\n"
    assert "Run notebook 03_network_embedding" in hybridvec("export d2v-n -o x.txt")


def test_init_replaces_nothing(hybridvec, tmp_path):
    hybridvec("init study")
    names = sorted(file.stem for file in (tmp_path / "study" / "notebooks").glob("*.ipynb"))
    assert (tmp_path / "study" / "notebooks" / "experiments" / "__init__.py").exists()
    assert names == [name for name, _, _ in NOTEBOOKS.values()]
    (tmp_path / "study" / "study.toml").write_text("seed = 5\n")
    assert "Wrote 0 files" in hybridvec("init study")
    assert (tmp_path / "study" / "study.toml").read_text() == "seed = 5\n"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("embed absent.tsv -o v.txt", "absent.tsv does not exist"),
        ("embed empty.txt -o v.docx", "the extension picks the format"),
        ("thesaurus empty.txt -o dt.tsv", "empty.txt"),
        ("build --corpus empty.txt -o v.txt", "empty.txt"),
        ("evaluate glvoe --benchmark ws353", "neither a file nor one of glove"),
        ("run --profile ful", "Did you mean 'full'"),
        ("run --only 12", "no notebook 12"),
    ],
)
def test_bad_input_gives_one_message_and_no_output(hybridvec, tmp_path, command, cause):
    (tmp_path / "empty.txt").touch()
    message = hybridvec(command)
    assert message.startswith("Error: ") and cause in message
    assert [file.name for file in tmp_path.iterdir()] == ["empty.txt"]
