import numpy as np
import pytest
import torch

from hybridvec_nb.errors import InputError
from hybridvec_nb.neural import layers, training
from hybridvec_nb.neural.sequences import END, SPECIALS, START, Sequences, length_buckets
from hybridvec_nb.settings.training import Training
from hybridvec_nb.study import PROFILES, load_study

X = torch.tensor(np.random.default_rng(0).standard_normal((120, 3)), dtype=torch.float32)
Y = X @ torch.tensor([1.0, -2.0, 0.5])
HELD = np.arange(120) >= 100


def regression(targets=Y, checkpoint=None, stop_at=2.0, **changes):
    with training.seeded(0):
        network = torch.nn.Sequential(torch.nn.Dropout(0.02), torch.nn.Linear(3, 1))
    seen = []

    def loss(rows, done):
        if network.training:
            if done > stop_at:
                raise KeyboardInterrupt
            seen.append(rows)
        predicted = network(training.tensor(X[rows]))[:, 0].float().cpu()
        return len(rows), {"loss": (predicted - targets[rows]).square().mean()}

    values = {"epochs": 8, "patience": 8, "batch_size": 10, "learning_rate": 0.1} | changes
    history = training.fit(network, loss, np.ones(120), HELD, Training(**values), 0, checkpoint)
    return network[1].weight.detach().cpu().numpy()[0], history, np.concatenate(seen)


@pytest.mark.parametrize("precision", ["auto", "float32"])
def test_the_loop_finds_known_weights_and_never_trains_on_held_out_rows(precision):
    weights, _, seen = regression(precision=precision)
    np.testing.assert_allclose(weights, [1, -2, 0.5], atol=0.1)
    np.testing.assert_array_equal(np.bincount(seen), [8] * 100)


def test_early_stopping_returns_the_best_epoch():
    opposed = torch.where(torch.tensor(HELD), -Y, Y)
    options = {"decay": False, "learning_rate": 0.02}
    weights, history, _ = regression(opposed, patience=2, **options)
    assert history["epoch"].max() == 3
    assert set(history.query("best")["epoch"]) == {1}
    np.testing.assert_array_equal(weights, regression(opposed, epochs=1, **options)[0])


@pytest.mark.parametrize(("seconds", "rows_left"), [(60, 400), (0, 360)])
def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path, monkeypatch, seconds, rows_left):
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", seconds)
    whole, history, _ = regression()
    with pytest.raises(KeyboardInterrupt):
        regression(checkpoint=tmp_path, stop_at=0.55)
    resumed, resumed_history, seen = regression(checkpoint=tmp_path)
    assert len(seen) == rows_left
    np.testing.assert_array_equal(resumed, whole)
    assert resumed_history.equals(history)


def test_divergence_names_the_remedy():
    with pytest.raises(InputError, match="learning_rate"):
        regression(Y * torch.inf)


@pytest.mark.parametrize("seed", range(5))
def test_buckets_hold_every_row_once_within_the_budget(seed):
    rng = np.random.default_rng(seed)
    lengths = rng.geometric(0.1, 3000)
    batches = length_buckets(lengths, tokens=200, size=50, rng=rng)
    assert sorted(np.concatenate(batches)) == list(range(3000))
    padded = [len(batch) * lengths[batch].max() for batch in batches]
    assert max(padded) <= 200 and max(map(len, batches)) <= 50
    assert sum(padded) < 1.03 * lengths.sum()


def test_teacher_forcing_shifts_the_text_and_predicts_no_padding():
    texts = Sequences([["a", "b"], ["b"]], [*SPECIALS, "a", "b"])
    ids = torch.tensor(texts.padded(np.arange(2)))
    inputs, real, targets = layers.teacher_forcing(ids, torch.tensor(texts.lengths))
    assert inputs[real].tolist() == [START, START, 3, 4, 4]
    assert targets.tolist() == [3, 4, 4, END, END]


def test_token_loss_agrees_with_torch():
    logits, targets = X[:, :3], torch.arange(120) % 3
    loss, accuracy = layers.token_loss(logits, targets)
    assert loss.item() == pytest.approx(torch.nn.functional.cross_entropy(logits, targets).item())
    assert accuracy == (logits.argmax(1) == targets).float().mean()


@pytest.mark.parametrize("profile", PROFILES)
def test_changing_one_field_of_a_model_keeps_its_others(profile):
    before = load_study(profile).definitions.vae
    after = load_study(profile, definitions={"vae": {"epochs": 77}}).definitions.vae
    assert after == before.model_copy(update={"epochs": 77})
    assert after.decoder == "variational"
