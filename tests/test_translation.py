import gzip
import itertools

import numpy as np
import pandas as pd
import pytest
import sacrebleu
import torch

from experiments import translators
from hybridvec_nb import translation
from hybridvec_nb.cache import cached
from hybridvec_nb.core.text import spaced
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.errors import InputError
from hybridvec_nb.neural import training
from hybridvec_nb.neural.sequences import END, SPECIALS, START
from hybridvec_nb.settings.translation import Translator
from hybridvec_nb.sources import parallel
from hybridvec_nb.translation.network import Network

NUMBERS = {"one": "eins", "two": "zwei", "three": "drei", "four": "vier", "five": "fünf"}


def corpus():
    """Numbers, to be translated in reverse order. No sentence is in two splits."""
    rng = np.random.default_rng(0)
    texts = {tuple(rng.choice(list(NUMBERS), rng.integers(2, 6))): 0 for _ in range(1200)}
    rows = [(" ".join(text), " ".join(NUMBERS[word] for word in text[::-1])) for text in texts]
    splits = ["train"] * (len(rows) - 80) + ["valid"] * 40 + ["test"] * 40
    return pd.DataFrame(rows, columns=["source", "target"]).assign(split=splits)


def settings(**changes):
    small = {"dim": 16, "hidden": 32, "batch_size": 32, "learning_rate": 0.01, "epochs": 1}
    return Translator(**small | changes)


SHAPES = pytest.mark.parametrize(
    "shape", [{}, {"layers": 2, "bidirectional": False, "input_feeding": True}]
)


@pytest.fixture(scope="module")
def model():
    return translation.train(corpus(), settings(epochs=10))


@pytest.mark.parametrize("beam", [1, 4])
def test_it_translates_sentences_that_it_never_saw(model, beam):
    test = corpus().query("split == 'test'")
    found = translation.translate(model, test["source"].tolist(), beam)
    assert (test["target"] == found).mean() > 0.85


def test_a_translation_does_not_depend_on_its_batch(model):
    sentences = ["one two", "", "five four three two one", "three three one"]
    together = translation.translate(model, sentences)
    assert together == [translation.translate(model, [text])[0] for text in sentences]
    assert together[1] == ""


def untrained(shape, seed=0, words=8):
    rows = np.random.default_rng(seed).standard_normal((words, 32), np.float32)
    with training.seeded(seed):
        return Network(rows / 6, rows, settings(**shape)).eval()


@SHAPES
def test_padding_is_neither_attended_to_nor_predicted(shape):
    network, ids, lengths = untrained(shape), torch.tensor([[3], [4], [5]]), torch.tensor([3])
    padded = torch.nn.functional.pad(ids, (0, 0, 0, 4))
    alone = network.losses(ids, lengths, ids, lengths)["loss"]
    torch.testing.assert_close(network.losses(padded, lengths, padded, lengths)["loss"], alone)


@SHAPES
@pytest.mark.parametrize("seed", range(3))
@torch.no_grad()
def test_a_wide_beam_finds_what_trying_every_sentence_finds(shape, seed):
    network = untrained(shape, seed, words=4)
    source, length, limit = torch.tensor([[3]]), torch.tensor([1]), 7

    def mean_log_probability(words):
        inputs = torch.tensor([START, *words])[:, None]
        outputs, _, _ = network.decode(inputs, *network.encode(source, length))
        steps = network.logits(outputs[:, 0]).log_softmax(-1)[range(len(inputs)), [*words, END]]
        return steps[:limit].sum().item() / len(steps)  # at the limit, the end mark is free

    every = [text for size in range(limit + 1) for text in itertools.product([0, 3], repeat=size)]
    found = [word for word, _ in network.search(source, length, beam=len(every))[0]]
    assert mean_log_probability(found) == pytest.approx(max(map(mean_log_probability, every)), 1e-4)


def test_the_papers_translator_trains():
    shape = {"layers": 2, "bidirectional": False, "input_feeding": True}
    history = translation.train(corpus(), settings(epochs=2, **shape)).history
    first, second = history.query("split == 'held-out'")["perplexity"]
    assert second < first < 6


def test_pretrained_rows_start_the_source_embeddings():
    vectors = Vectors(["two", "absent"], [[3, 4, 0], [1, 1, 1]])
    model = translation.train(corpus(), settings(freeze=True), vectors)
    row = model.weights["source.weight"][model.source_words.index("two")]
    np.testing.assert_allclose(row, [0.6, 0.8, 0])
    assert sorted(model.source_words[len(SPECIALS) :]) == sorted(NUMBERS)
    with pytest.raises(InputError, match="none of the source words"):
        translation.train(corpus(), settings(), vectors.subset(["absent"]))


def test_the_control_has_equal_width_and_the_same_rows_out_of_place():
    joined = Vectors(map(str, range(50)), np.arange(200).reshape(50, 4))
    control = translators.shuffled_beyond(joined, 2)
    assert control.dim == joined.dim
    np.testing.assert_array_equal(control.matrix[:, :2], joined.matrix[:, :2])
    np.testing.assert_array_equal(np.sort(control.matrix, axis=0), joined.matrix)
    assert (control.matrix[:, 2] != joined.matrix[:, 2]).mean() > 0.9


def test_scores_agree_with_sacrebleu_and_a_real_gap_is_significant():
    references = corpus()["target"].tolist()[:100]
    weak = [text.replace("drei", "vier") for text in references]
    table = translators.score({"exact": references, "weak": weak}, references, baseline="weak")
    assert table.loc["weak", "BLEU"] == pytest.approx(
        sacrebleu.corpus_bleu(weak, [references]).score
    )
    assert table.loc["weak", "chrF"] == pytest.approx(
        sacrebleu.corpus_chrf(weak, [references]).score
    )
    assert table.loc["exact", "BLEU p"] < 0.01 and np.isnan(table.loc["weak", "BLEU p"])


def test_results_report_the_best_epoch_of_each_trial(empty_data_folder):
    found = cached(translators.trial, corpus(), settings(epochs=2))
    references = corpus().query("split == 'test'")["target"].tolist()
    table = translators.results(
        {("a", 0): found, ("b", 0): found, ("a", 1): found}, references, "a"
    )
    assert table[["embeddings", "seed"]].to_numpy().tolist() == [["a", 0], ["b", 0], ["a", 1]]
    assert (
        table["valid perplexity"][0]
        == found["history"].query("split == 'held-out'").perplexity.min()
    )


@pytest.mark.parametrize(
    ("gains", "ending"),
    [
        ([1.0, 1.1, 0.9], "+0.75 to +1.25 over 3 seeds): a gain"),  # 4.303 * 0.1 / sqrt(3)
        ([-1.0, -1.1, -0.9], "a loss"),
        ([2, -1, 1], "no clear difference"),
        ([5], "too few for a verdict"),
    ],
)
def test_the_verdict_follows_the_interval_over_seeds(gains, ending):
    rows = [(name, s, 30 + g * (name == "b")) for s, g in enumerate(gains) for name in "ab"]
    table = pd.DataFrame(rows, columns=["embeddings", "seed", "BLEU"])
    assert translators.verdict(table, "b", "a").endswith(ending)


def test_exported_vectors_load_into_a_torch_embedding(tmp_path):
    vectors = Vectors(["dog", "new york"], [[1, 2], [3, 4.5]])
    vectors.save(tmp_path / "source.txt")
    # As OpenNMT-py reads it: a header, then a word and its numbers between single spaces.
    header, *lines = (tmp_path / "source.txt").read_text().splitlines()
    table = {word: list(map(float, rest)) for word, *rest in (line.split(" ") for line in lines)}
    assert header == "2 2" and list(table) == ["dog", "new_york"]
    embedding = torch.nn.Embedding.from_pretrained(torch.tensor(list(table.values())))
    assert embedding(torch.tensor(1)).tolist() == [3, 4.5]


def write(folder, english, german, save=str.encode, suffix=""):
    files = [folder / f"train.en{suffix}", folder / f"train.de{suffix}"]
    for file, lines in zip(files, (english, german), strict=True):
        file.write_bytes(save("\n".join(lines) + "\n"))
    return files


ENGLISH = [f"Dog number {number % 20}." for number in range(40)]
GERMAN = [f"Der größere Hund Nummer {number % 20}." for number in range(40)]


@pytest.mark.parametrize(
    ("save", "suffix"),
    [
        (lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"), ""),
        (lambda text: text.encode("utf-16"), ""),
        (lambda text: (text + "\n\n").encode("cp1252"), ""),
        (lambda text: gzip.compress(text.encode()), ".gz"),
    ],
)
def test_parallel_files_read_the_same_however_they_were_saved(tmp_path, save, suffix):
    expected = parallel.read_parallel(write(tmp_path, ENGLISH, GERMAN))
    assert expected["target"][3] == "der größere hund nummer 3 ."
    assert parallel.read_parallel(write(tmp_path, ENGLISH, GERMAN, save, suffix)).equals(expected)


def test_drawn_splits_share_no_sentence(tmp_path):
    pairs = parallel.read_parallel(write(tmp_path, ENGLISH, GERMAN))
    assert pairs["split"].value_counts().to_dict() == {"train": 32, "valid": 4, "test": 4}
    assert (pairs.groupby("source")["split"].nunique() == 1).all()


def test_blank_lines_and_unicode_separators_keep_the_files_aligned(tmp_path):
    english, german = ["", "a\u2028b", *ENGLISH, "last"], ["leer", "c", *GERMAN, ""]
    pairs = parallel.read_parallel(write(tmp_path, english, german))
    assert pairs[["source", "target"]].iloc[0].tolist() == ["a b", "c"] and len(pairs) == 41


@pytest.mark.parametrize(
    ("english", "german", "message"),
    [
        (ENGLISH, GERMAN[1:], r"train\.en has 40 lines and .*train\.de has 39"),
        (ENGLISH[:3], GERMAN[:3], "too few"),
        (["a", ""], ["", "b"], "no sentence pair"),
    ],
)
def test_unusable_parallel_files_are_refused(tmp_path, english, german, message):
    with pytest.raises(InputError, match=message):
        parallel.read_parallel(write(tmp_path, english, german))


def test_raw_and_moses_text_give_the_same_tokens():
    expected = 'the man \'s t-shirt costs 1,250.50 , " ok " ?'
    assert spaced('The man’s T-shirt costs 1,250.50, "ok"?') == expected
    assert spaced("the man &apos;s t-shirt costs 1,250.50 , &quot; ok &quot; ?") == expected


def test_comtrans_is_read_from_english_to_german(tmp_path):
    blocks = [f"{de}\r\n{en}\r\n0-0\r\n" for en, de in zip(ENGLISH, GERMAN, strict=True)]
    (tmp_path / "de-en.txt").write_bytes("".join(blocks).encode("latin-1"))
    pairs = parallel.read_comtrans(tmp_path / "de-en.txt")
    assert pairs.equals(parallel.read_parallel(write(tmp_path, ENGLISH, GERMAN)))
