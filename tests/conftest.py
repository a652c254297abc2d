import shutil
import sys
from string import ascii_lowercase, digits

import numpy as np
import pytest

from hybridvec_nb import Vectors, cli, notes


@pytest.fixture
def empty_data_folder(tmp_path, monkeypatch):
    folder = tmp_path / "data"
    monkeypatch.setenv("HYBRIDVEC_DATA", str(folder))
    monkeypatch.delenv("HYBRIDVEC_MIRROR", raising=False)
    return folder


@pytest.fixture
def awkward_vectors():
    words = ["null", "nan", '"', "café", "<script>", "=SUM(A1)", "Paris", "paris", "no\u00a0break"]
    rng = np.random.default_rng(0)
    return Vectors(words, rng.normal(size=(9, 5)) * 10.0 ** rng.integers(-8, 8, (9, 5)))


@pytest.fixture
def heard():
    """The notes that a test's calls give."""
    said = []
    with notes.listening(said.append):
        yield said


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome", "chrome")
    executable = next(filter(None, map(shutil.which, names)), None)
    if not executable:
        pytest.skip("needs Chromium or Chrome on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """A real BERT with random weights, in a folder."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ":", ",", "##x"]
    pieces += [*(f"t{t}" for t in range(40)), *(f"##w{n}" for n in range(40))]
    pieces += [prefix + letter for prefix in ("", "##") for letter in ascii_lowercase + digits]
    pieces = list(dict.fromkeys(pieces))
    folder = tmp_path_factory.mktemp("encoder")
    (folder / "vocab.txt").write_text("\n".join(pieces))
    BertTokenizer(str(folder / "vocab.txt")).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(pieces), num_hidden_layers=1, **sizes)).save_pretrained(
        folder
    )
    return str(folder)


@pytest.fixture
def hybridvec(tmp_path, monkeypatch, capsys):
    """Runs a command in an empty folder. Gives its output, or the message that it exits with."""
    monkeypatch.chdir(tmp_path)
    for name in ("HYBRIDVEC_OUT", "HYBRIDVEC_PROFILE"):
        monkeypatch.delenv(name, raising=False)

    def call(command):
        monkeypatch.setattr(sys, "argv", ["hybridvec", *command.split()])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        output = capsys.readouterr().out
        return stop.value.code or output

    return call
