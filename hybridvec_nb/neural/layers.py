"""The pieces that the definition models and the translator are both made of.

Tensors are time-major and padded at the end, where a forward LSTM reads the padding only after
the words. That needs no packing, which would rule out oneDNN's fused kernels.
"""

import numpy as np
import torch
from torch import Tensor, nn

from hybridvec_nb.core.linalg import unit_rows
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.neural.sequences import END, START

LSTM_GAIN = 4.0  # brings the small outputs of an LSTM near the unit variance of the embeddings


def initial_embeddings(
    vocabulary: list[str], dim: int, pretrained: Vectors | None, seed: int
) -> np.ndarray:
    """Unit rows: a word's pretrained direction, or a random one where it has none."""
    shape = (len(vocabulary), dim if pretrained is None else pretrained.dim)
    matrix = np.random.default_rng(seed).standard_normal(shape, np.float32)
    if pretrained is not None:
        rows = pretrained.rows(vocabulary)
        matrix[rows >= 0] = pretrained.matrix[rows[rows >= 0]]
    return unit_rows(matrix)


class Embedding(nn.Module):
    """Rows of length about 1, looked up at a scale that gives each coordinate unit variance."""

    def __init__(self, matrix: np.ndarray, freeze: bool = False) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.tensor(matrix), requires_grad=not freeze)
        self.dim = matrix.shape[1]

    def forward(self, ids: Tensor) -> Tensor:
        return nn.functional.embedding(ids, self.weight) * self.dim**0.5


class SequenceDropout(nn.Dropout):
    """One mask for all the steps of a sequence (Gal and Ghahramani 2016)."""

    def forward(self, steps: Tensor) -> Tensor:
        if not self.training or self.p == 0:
            return steps
        return steps * super().forward(steps.new_ones(steps.shape[-2:]))


class LSTM(nn.LSTM):
    def __init__(self, inputs: int, hidden: int, layers: int = 1) -> None:
        super().__init__(inputs, hidden, layers)
        for name, parameter in self.named_parameters():
            if name.startswith("bias"):
                nn.init.zeros_(parameter)
            if name.startswith("weight_ih") and name != "weight_ih_l0":
                parameter.data *= LSTM_GAIN
            if name.startswith("bias_hh"):  # start by remembering: open the forget gate
                nn.init.ones_(parameter[hidden : 2 * hidden])

    def run(
        self, steps: Tensor, state: tuple[Tensor, Tensor] | None = None
    ) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        # oneDNN picks its kernel by the input's type, and wants the state in the same one.
        if torch.is_autocast_enabled(steps.device.type):
            steps = steps.bfloat16()
        if state is not None:
            state = (state[0].to(steps.dtype).contiguous(), state[1].to(steps.dtype).contiguous())
        return self(steps, state)


def real_steps(lengths: Tensor, steps: int) -> Tensor:
    """[time, batch], false on padding."""
    return torch.arange(steps, device=lengths.device)[:, None] < lengths


def teacher_forcing(ids: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """A decoder's inputs, the mask of its real steps, and the word to predict at each of those."""
    inputs = nn.functional.pad(ids, (0, 0, 1, 0), value=START)
    targets = nn.functional.pad(ids, (0, 0, 0, 1)).scatter(0, lengths[None], END)
    real = real_steps(lengths + 1, len(inputs))
    return inputs, real, targets[real]


def token_loss(logits: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    """Mean negative log-likelihood and accuracy. `cross_entropy` would copy all to float32."""
    log_probabilities = logits.log_softmax(-1)
    chosen = log_probabilities.gather(1, targets[:, None])[:, 0]
    correct = chosen == log_probabilities.detach().amax(-1)
    return -chosen.float().mean(), correct.float().mean()


def unigram_bias(ids: np.ndarray, size: int) -> Tensor:
    """Log word frequencies, so that training need not spend its first steps on learning them."""
    counts = np.bincount(ids, minlength=size)[:size] + 1.0
    return torch.tensor(np.log(counts / counts.mean()), dtype=torch.float32)
