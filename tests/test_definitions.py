"""The definition models, and each fault of the paper's own code that they must not repeat."""

import itertools

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch

from experiments import clumping, hybridvec_paper
from hybridvec_nb import definitions, store
from hybridvec_nb.core.linalg import unit_rows
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.definitions.examples import make_examples
from hybridvec_nb.errors import InputError
from hybridvec_nb.neural import training
from hybridvec_nb.neural.sequences import UNKNOWN
from hybridvec_nb.settings.definitions import Autoencoder

PARTS = [
    ["small", "large", "young", "old"],
    ["red", "green", "blue", "grey"],
    ["bird", "fish", "tree", "stone", "boat"],
    ["", "of the north", "of the south"],
]
MEANINGS = list(itertools.product(*PARTS))
DICTIONARY = pd.DataFrame(
    [(f"w{number}", " ".join(parts).strip()) for number, parts in enumerate(MEANINGS)],
    columns=["word", "definition"],
)


def entries(*rows):
    return pd.DataFrame(rows, columns=["word", "definition"])


def pretrained():
    """Each headword is the sum of the words that define it."""
    words = sorted({word for text in DICTIONARY["definition"] for word in text.split()})
    basic = Vectors(words, np.random.default_rng(0).standard_normal((len(words), 16)))
    sums = [basic[text.split()].sum(0) for text in DICTIONARY["definition"]]
    return Vectors([*words, *DICTIONARY["word"]], np.vstack([basic.matrix, sums]))


def settings(**changes):
    small = {"hidden": 32, "dim": 16, "latent": 8, "batch_size": 32, "learning_rate": 0.02}
    return Autoencoder(**small | {"epochs": 1, "held_out": 0.1, "patience": 99} | changes)


@pytest.fixture(scope="module")
def models():
    sentence = {"epochs": 25, "learning_rate": 0.01, "bag_weight": 1}
    kinds = {
        "lstm": settings(epochs=8),
        "cpae": settings(epochs=8, senses="joined", pooling="last", tied=False),
        "seq2seq": settings(decoder="sequence", layers=2, pooling="last", **sentence),
        "vae": settings(decoder="variational", word_dropout=0.2, free_bits=3, **sentence),
    }
    return {name: definitions.train(DICTIONARY, kind, pretrained()) for name, kind in kinds.items()}


ALL = pytest.mark.parametrize("name", ["lstm", "cpae", "seq2seq", "vae"])


def batch(model, texts, padding=0):
    glosses = definitions.read_glosses(entries(*enumerate(texts)))
    examples = make_examples(glosses, model.vocabulary, model.settings)
    rows, more = np.arange(len(texts)), ((0, padding), (0, 0))
    ids = np.pad(examples.tokens.padded(rows), more)
    pooling = np.pad(examples.tokens.padded(rows, examples.pooling), more)
    return [training.tensor(array) for array in (ids, examples.tokens.lengths, pooling)]


@ALL
def test_a_vector_is_the_same_alone_and_in_a_padded_batch(models, name):
    texts = ["red bird", "old grey boat of the north of the south of the north"]
    alone = definitions.encode(models[name], texts[:1])
    np.testing.assert_allclose(definitions.encode(models[name], texts)[:1], alone, atol=1e-5)


@ALL
def test_padding_is_not_predicted(models, name):
    losses = []
    for padding in (0, 7):
        with training.seeded(0):
            inputs = batch(models[name], ["red bird", "old grey boat"], padding)
            headwords = training.tensor(np.array([5, 6]))
            losses.append(models[name].network.losses(*inputs, headwords, 1.0)["loss"].item())
    assert losses[0] == pytest.approx(losses[1], rel=1e-5)


def test_punctuation_makes_no_word_unknown(models):
    plain, marked = definitions.encode(models["lstm"], ["small red bird", '(Small), "red"; bird.'])
    np.testing.assert_array_equal(plain, marked)


def test_a_headword_with_no_embedding_is_masked_from_the_penalty(models):
    model = models["lstm"]
    inputs = batch(model, ["red bird"])
    masked = model.network.losses(*inputs, training.tensor(np.array([UNKNOWN])), 1.0)
    assert masked["distance"] == 0 and masked["loss"] == masked["nll"]


def test_learnt_embeddings_of_held_out_words_do_not_stop_training():
    defined = DICTIONARY.assign(definition=DICTIONARY["definition"] + " " + DICTIONARY["word"])
    trained, held = definitions.train(defined, settings()).history["distance"]
    assert trained > 0 and held == 0


def test_the_loss_is_the_papers_equation(models):
    model, text = models["lstm"], "old red bird"
    code, table = definitions.encode(model, [text])[0], model.weights["embed.weight"]
    logits = table @ code + model.weights["bias"]
    rows = [model.vocabulary.index(word) for word in text.split()]
    nll = np.log(np.exp(logits).sum()) - logits[rows].mean()
    headword = model.vocabulary.index("w3")
    distance = np.square(code - table[headword] * np.sqrt(16)).mean()
    found = model.network.losses(*batch(model, [text]), training.tensor(np.array([headword])), 1.0)
    assert found["loss"].item() == pytest.approx(nll + model.settings.penalty * distance, rel=1e-4)


def test_a_word_with_no_readable_gloss_gets_no_vector(models):
    words = entries(("a", "red fish"), ("b", ""), ("c", None), ("d", "?!"), ("e", "qqq zzz"))
    assert definitions.word_vectors(models["cpae"], words).words == ["a"]
    assert definitions.definition_mean(words, pretrained()).words == ["a"]


def test_the_final_state_is_read_before_the_padding(models):
    model = models["seq2seq"]
    ids, _, pooling = batch(model, ["red bird"], padding=5)
    _, (final, _) = model.network.encoder(model.network.embed(ids[:2]))
    code = model.network.encode(ids, pooling)
    torch.testing.assert_close(code / code.norm(), final[-1] / final[-1].norm())


def test_the_decoder_sees_the_encoder_only_through_the_code(models):
    network = models["seq2seq"].network
    ids, lengths, pooling = batch(models["seq2seq"], ["old red bird"])
    loss = network.reconstruction(network.encode(ids, pooling).detach(), ids, lengths)["loss"]
    gradients = torch.autograd.grad(loss, list(network.encoder.parameters()), allow_unused=True)
    assert all(gradient is None for gradient in gradients)


@pytest.mark.parametrize("name", ["seq2seq", "vae"])
def test_held_out_definitions_are_rebuilt_from_their_codes(models, name):
    model = models[name]
    texts = DICTIONARY.set_index("word").loc[model.held_out, "definition"].tolist()
    rebuilt = definitions.decode(model, definitions.encode(model, texts))
    assert np.mean([a == b for a, b in zip(texts, rebuilt, strict=True)]) > 0.3  # chance: 0.004
    path = definitions.interpolate(model, texts[0], texts[-1], steps=4)
    assert [path[0], path[-1]] == [rebuilt[0], rebuilt[-1]]


def test_the_vae_has_not_collapsed_and_its_kl_agrees_with_torch(models):
    model = models["vae"]
    assert definitions.active_units(model, DICTIONARY["definition"].tolist()) >= 4
    ids, lengths, pooling = batch(model, ["old red bird"])
    mean, log_variance = model.network.mean_and_log_variance(ids, pooling)
    normal = torch.distributions.Normal
    kl = torch.distributions.kl_divergence(normal(mean, (log_variance / 2).exp()), normal(0, 1))
    found = model.network.losses(ids, lengths, pooling, None, 1.0)["kl"].item()
    assert found == pytest.approx(kl.sum().item(), rel=1e-4) and found > 2


def test_the_random_baseline_learns_from_the_dictionary_alone():
    model = definitions.train(DICTIONARY, settings(epochs=6, penalty=1))
    assert not set(model.vocabulary) & set(DICTIONARY["word"])
    assert (model.history["distance"] == 0).all()  # no headword has a target of any kind
    unit = definitions.word_vectors(model, DICTIONARY).unit().matrix
    parts = np.array(MEANINGS)
    overlap = (parts[:, None] == parts[None]).sum(-1)
    assert np.corrcoef((unit @ unit.T).ravel(), overlap.ravel())[0, 1] > 0.6


@pytest.mark.parametrize("name", ["lstm", "cpae"])
def test_held_out_words_land_near_their_pretrained_vectors(models, name):
    words = models[name].held_out
    found = definitions.word_vectors(models[name], DICTIONARY, centre=False)[words]
    assert (unit_rows(found) * unit_rows(pretrained()[words])).sum(1).mean() > 0.85


@pytest.mark.parametrize("freeze", [True, False])
def test_pretrained_embeddings_move_only_when_asked(freeze):
    model = definitions.train(DICTIONARY, settings(freeze=freeze), pretrained())
    row = model.weights["embed.weight"][model.vocabulary.index("bird")]
    assert np.allclose(row, unit_rows(pretrained()["bird"])) == freeze


def test_a_word_is_the_weighted_mean_of_its_senses(models):
    bank = entries(("bank", "red bird"), ("bank", "old boat")).assign(count=[8, 0])
    senses = definitions.sense_vectors(models["lstm"], bank)
    assert senses.words == ["bank#1", "bank#2"]
    word = definitions.word_vectors(models["lstm"], bank)["bank"]
    np.testing.assert_allclose(word, [0.75, 0.25] @ senses.matrix, atol=1e-5)


def test_joining_cuts_the_rarest_sense_and_reads_the_commonest_last():
    bank = entries(("bank", "a b c"), ("bank", "d e")).assign(count=[0, 8])
    chosen = settings(senses="joined", max_tokens=3)
    examples = make_examples(definitions.read_glosses(bank), list("?abcde"), chosen)
    assert examples.tokens.ids.tolist() == [1, 4, 5]
    np.testing.assert_allclose(examples.pooling, [0.25, 0.375, 0.375])


@pytest.mark.parametrize("seed", range(10))
def test_no_gloss_crosses_the_held_out_split(seed):
    rng = np.random.default_rng(seed)
    words, glosses = rng.integers(400, size=(2, 380))
    spelt = [f"gloss {g}" if rng.random() < 0.5 else f"Gloss, {g}." for g in glosses]
    read = definitions.read_glosses(entries(*zip(map(str, words), spelt, strict=True)))
    held = dict(zip(read.words, definitions.hold_out(read, 0.2, seed), strict=True))
    links = nx.Graph(zip(map(str, words), glosses, strict=True))
    for group in nx.connected_components(links):
        assert len({held[node] for node in group if node in held}) == 1
    assert 0 < np.mean(list(held.values())) <= 0.21


def test_the_same_seed_gives_the_same_model_and_it_survives_saving(tmp_path):
    first, again, other = (
        definitions.train(DICTIONARY, settings(dropout=0.2), None, seed) for seed in (1, 1, 2)
    )
    store.save(again, tmp_path / "model.hv")
    matrices = [
        definitions.word_vectors(model, DICTIONARY).matrix
        for model in (first, store.load(tmp_path / "model.hv"), other)
    ]
    np.testing.assert_array_equal(matrices[0], matrices[1])
    assert not np.allclose(matrices[0], matrices[2])


@pytest.mark.parametrize(
    ("dictionary", "message"),
    [
        (pd.DataFrame({"word": ["a"]}), "no column 'definition'"),
        (entries(("a", "...")), "holds a word"),
        (entries(("a", "red bird"), ("b", "red bird")), "none can be held out"),
        (entries(("a", "roter vogel"), ("b", "altes boot")), "has a pretrained vector"),
    ],
)
def test_an_unusable_dictionary_is_refused(dictionary, message):
    with pytest.raises(InputError, match=message):
        definitions.train(dictionary, settings(), pretrained())


def test_definition_mean_by_hand():
    vectors = Vectors(["the", "cat"], np.eye(2))
    words = entries(("a", "the cat"), ("b", "the, the"))
    np.testing.assert_allclose(definitions.definition_mean(words, vectors)["a"], [0.5, 0.5])
    # "the" is 3/4 of the tokens and weighs 1/4; "cat" is 1/4 of them and weighs 1/2.
    weighted = definitions.definition_mean(words, vectors, smoothing=0.25)
    np.testing.assert_allclose(weighted["a"], [1 / 3, 2 / 3], rtol=1e-6)


def test_frequent_first_follows_the_pretrained_order():
    words, vectors = entries(("z", "x"), ("b", "x"), ("a", "x")), Vectors(["a", "b"], np.eye(2))
    assert definitions.frequent_first(words, vectors)["word"].tolist() == ["a", "b", "z"]
    assert definitions.frequent_first(words, vectors, keep=1)["word"].tolist() == ["a"]


def test_geometry_tells_an_even_spread_from_a_clump():
    axes = np.vstack([np.eye(4), -np.eye(4)])
    even = definitions.geometry(Vectors(list("abcdefgh"), axes))
    assert list(even.values()) == pytest.approx([1, 4, -1 / 7, 0])
    clump = definitions.geometry(Vectors(list("abcdefgh"), axes + 5))
    assert clump["isotropy"] < 0.2 and clump["mean cosine"] > 0.9


def test_the_clumping_experiment_by_hand(models):
    vectors = Vectors(list("abc"), [[3, 0], [-3, 0], [0, 1]])
    np.testing.assert_allclose(clumping.leading_axes(vectors, 1).matrix, [[3, 0], [-3, 0], [0, 0]])
    centred, raw = (definitions.word_vectors(models["lstm"], DICTIONARY, c) for c in (True, False))
    restored = clumping.uncentred(models["lstm"], centred)
    np.testing.assert_allclose(restored.matrix, raw.matrix, atol=1e-5)
    names = ["isotropy", "effective rank", "mean cosine", "nearest cosine"]
    assert clumping.signs(pd.Series([0, 0, 2, 0], names), pd.Series(1, names)) == 3


def test_a_tie_with_the_paper_is_no_win():
    ours = pd.DataFrame({"esslli-1a": [27 / 44], "men": [0.5]}, index=["lstm-random"])
    assert hybridvec_paper.columns_won(ours)["lstm-random"] == 1
