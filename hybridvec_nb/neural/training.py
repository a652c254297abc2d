"""The one training loop: length buckets, early stopping, and checkpoints that resume."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from hybridvec_nb import store
from hybridvec_nb.errors import InputError
from hybridvec_nb.neural.device import has_bfloat16, select_device
from hybridvec_nb.neural.sequences import length_buckets
from hybridvec_nb.progress import progress
from hybridvec_nb.settings.training import Training

# Given a batch's rows and the share of training that is done: the number of tokens, and named
# means over them, of which "loss" is minimised.
Loss = Callable[[np.ndarray, float], tuple[int, dict[str, Tensor]]]
WARM_UP, COOL_DOWN = 0.04, 0.6  # shares of training
CHECKPOINT_SECONDS = 60  # within an epoch


def tensor(array: np.ndarray) -> Tensor:
    return torch.as_tensor(array, device=select_device())


@contextmanager
def seeded(*keys: int) -> Iterator[None]:
    """Seed torch for a block, and leave the caller's random state as it was."""
    with torch.random.fork_rng():
        torch.manual_seed(int(np.random.SeedSequence(keys).generate_state(1)[0]))
        yield


def arrays(tensors: Iterable[tuple[str, Tensor]]) -> dict[str, np.ndarray]:
    return {name: value.detach().cpu().numpy().copy() for name, value in tensors}


def _tensors(values: dict[str, np.ndarray]) -> dict[str, Tensor]:
    return {name: torch.tensor(value) for name, value in values.items()}


def restore(network: nn.Module, weights: dict[str, np.ndarray]) -> None:
    network.load_state_dict(network.state_dict() | _tensors(weights))


def weights_of(network: nn.Module) -> dict[str, np.ndarray]:
    return arrays(network.state_dict().items())


def revived[Module: nn.Module](
    make: Callable[[], Module], weights: dict[str, np.ndarray]
) -> Module:
    """A network with these weights, ready for use. The caller's random state is left alone."""
    with seeded(0):
        network = make()
    restore(network, weights)
    return network.to(select_device()).eval()


def rate_factor(done: float) -> float:
    return min(done / WARM_UP, 1.0, (1 - done) / COOL_DOWN)


def _add(sums: dict[str, float], tokens: int, measures: dict[str, Tensor]) -> None:
    for name, value in ({name: v.item() for name, v in measures.items()} | {"": 1}).items():
        sums[name] = sums.get(name, 0) + tokens * value


def _means(sums: dict[str, float]) -> dict[str, float]:
    return {name: value / sums[""] for name, value in sums.items() if name}


def fit(
    network: nn.Module,
    loss: Loss,
    lengths: np.ndarray,
    held_out: np.ndarray,
    settings: Training,
    seed: int = 0,
    checkpoint: Path | None = None,
    name: str = "Training",
) -> pd.DataFrame:
    """Train on the rows that are not `held_out`, and leave `network` at its best epoch.

    Returns the measures of each epoch on both splits. Every step is seeded afresh, so a run that
    resumes from the `checkpoint` folder ends with the same weights as one that never stopped.
    """
    network.to(select_device())
    trainable = {key: value for key, value in network.named_parameters() if value.requires_grad}
    optimiser = torch.optim.Adam(trainable.values(), betas=(0.9, 0.98), fused=True)
    reduced = settings.precision == "auto" and has_bfloat16()

    def batches(split: np.ndarray, rng: np.random.Generator | None = None) -> list[np.ndarray]:
        rows = np.flatnonzero(split)
        buckets = length_buckets(lengths[rows], settings.batch_tokens, settings.batch_size, rng)
        return [rows[bucket] for bucket in buckets]

    def measure(rows: np.ndarray, done: float) -> tuple[int, dict[str, Tensor]]:
        with torch.autocast(select_device().type, torch.bfloat16, enabled=reduced):
            return loss(rows, done)

    def save() -> None:
        if file:
            kept = optimiser.state_dict()["state"]
            moments = {str(number): arrays(kept[number].items()) for number in kept}
            store.save(state | {"weights": arrays(trainable.items()), "optimiser": moments}, file)

    def train(epoch: int) -> None:
        shuffled = batches(~held_out, np.random.default_rng([seed, epoch]))
        title, saved_at = f"{name}, epoch {epoch + 1} of {settings.epochs}", time.monotonic()
        for step in progress(range(state["steps"], len(shuffled)), desc=title, unit="batch"):
            done = (epoch + (step + 0.5) / len(shuffled)) / settings.epochs
            factor = rate_factor(done) if settings.decay else 1
            optimiser.param_groups[0]["lr"] = settings.learning_rate * factor
            with seeded(seed, epoch, step):
                tokens, measures = measure(shuffled[step], done)
            optimiser.zero_grad()
            measures["loss"].backward()
            norm = nn.utils.clip_grad_norm_(trainable.values(), settings.clip)
            if not norm.isfinite():
                raise InputError(f"{title}: training diverged. Lower `learning_rate`.")
            optimiser.step()
            _add(state["sums"], tokens, measures)
            state["steps"] = step + 1
            if time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
                save()
                saved_at = time.monotonic()

    state: dict[str, Any] = {"history": [], "epochs": 0, "steps": 0, "sums": {}}
    state |= {"best_epoch": 0, "best_loss": np.inf}
    file = checkpoint and checkpoint / "training.hv"
    if file and file.exists():
        state = store.load(file)
        restore(network, state["weights"])
        moments = {number: _tensors(values) for number, values in state["optimiser"].items()}
        moments_by_number = {int(number): values for number, values in moments.items()}
        optimiser.load_state_dict(optimiser.state_dict() | {"state": moments_by_number})

    for epoch in range(state["epochs"], settings.epochs):
        if epoch - state["best_epoch"] >= settings.patience:
            break
        network.train()
        train(epoch)
        network.eval()
        sums: dict[str, float] = {}
        with seeded(seed, epoch), torch.no_grad():
            for rows in batches(held_out):
                _add(sums, *measure(rows, 1.0))
        checked = _means(sums)
        for split, measures in (("training", _means(state["sums"])), ("held-out", checked)):
            state["history"].append({"epoch": epoch + 1, "split": split} | measures)
        state |= {"epochs": epoch + 1, "steps": 0, "sums": {}}
        if epoch == 0 or checked["loss"] < state["best_loss"]:
            state |= {"best_epoch": epoch + 1, "best_loss": checked["loss"]}
            state["best"] = arrays(trainable.items())
        if epoch + 1 < settings.epochs:
            save()

    restore(network, state["best"])
    network.eval()
    history = pd.DataFrame(state["history"])
    return history.assign(best=history["epoch"] == state["best_epoch"])
