"""One LSTM encoder, and the three ways of rebuilding a definition from its code."""

import numpy as np
import torch
from torch import Tensor, nn

from hybridvec_nb.neural import layers
from hybridvec_nb.neural.sequences import END, START, UNKNOWN
from hybridvec_nb.settings.definitions import Autoencoder


class Network(nn.Module):
    def __init__(self, embeddings: np.ndarray, frozen: bool, settings: Autoencoder) -> None:
        super().__init__()
        self.settings = settings
        self.outputs = min(settings.output_words, len(embeddings))
        self.embed = layers.Embedding(embeddings, frozen)
        self.drop = layers.SequenceDropout(settings.dropout)
        self.encoder = layers.LSTM(self.embed.dim, settings.hidden, settings.layers)
        self.bias = nn.Parameter(torch.zeros(self.outputs))

    def encode(self, ids: Tensor, pooling: Tensor) -> Tensor:
        """[time, batch] -> [batch, hidden]. Padding has no weight in `pooling`."""
        outputs, _ = self.encoder.run(self.drop(self.embed(ids)))
        return (outputs * pooling[..., None]).sum(0) * layers.LSTM_GAIN

    def predictable(self, ids: Tensor) -> Tensor:
        return ids.masked_fill(ids >= self.outputs, UNKNOWN)

    def bag_loss(self, logits: Tensor, ids: Tensor) -> Tensor:
        """Mean NLL of the words in the softmax. Padding and unknown words are not predicted."""
        targets = self.predictable(ids).T
        chosen = logits.log_softmax(-1).gather(1, targets).float()
        known = targets != UNKNOWN
        return -(chosen * known).sum() / known.sum().clamp(min=1)

    def losses(
        self, ids: Tensor, lengths: Tensor, pooling: Tensor, headwords: Tensor, done: float
    ) -> dict[str, Tensor]:
        raise NotImplementedError


class BagAutoencoder(Network):
    """The paper's LSTM baseline and CPAE."""

    def __init__(self, embeddings: np.ndarray, frozen: bool, settings: Autoencoder) -> None:
        super().__init__(embeddings, frozen, settings)
        self.project = nn.Linear(settings.hidden, self.embed.dim)
        if not settings.tied:
            self.output = nn.Parameter(torch.tensor(embeddings[: self.outputs]))

    def encode(self, ids: Tensor, pooling: Tensor) -> Tensor:
        return self.project(super().encode(ids, pooling))

    def losses(
        self, ids: Tensor, lengths: Tensor, pooling: Tensor, headwords: Tensor, done: float
    ) -> dict[str, Tensor]:
        code = self.encode(ids, pooling)
        output = self.embed.weight[: self.outputs] if self.settings.tied else self.output
        nll = self.bag_loss(nn.functional.linear(code, output, self.bias), ids)
        known = headwords != UNKNOWN  # the others have no embedding to be consistent with
        errors = (code.float() - self.embed(headwords)).square().mean(-1)
        distance = (errors * known).mean()
        return {"loss": nll + self.settings.penalty * distance, "nll": nll, "distance": distance}


class SequenceAutoencoder(Network):
    """An LSTM decoder that sees only the code and, by teacher forcing, the words so far."""

    def __init__(self, embeddings: np.ndarray, frozen: bool, settings: Autoencoder) -> None:
        super().__init__(embeddings, frozen, settings)
        width = settings.latent if settings.decoder == "variational" else settings.hidden
        self.previous = nn.Embedding(self.outputs, settings.hidden)
        self.condition = nn.Linear(width, settings.hidden)
        self.decoder = layers.LSTM(settings.hidden, settings.hidden, settings.layers)
        self.output = nn.Linear(settings.hidden, self.outputs, bias=False)
        if settings.bag_weight:
            self.bag = nn.Linear(width, self.outputs, bias=False)

    def _logits(self, states: Tensor) -> Tensor:
        return nn.functional.linear(states, self.output.weight, self.bias)

    def reconstruction(self, code: Tensor, ids: Tensor, lengths: Tensor) -> dict[str, Tensor]:
        inputs, real, targets = layers.teacher_forcing(self.predictable(ids), lengths)
        if self.training:
            hidden = torch.rand(inputs.shape, device=ids.device) < self.settings.word_dropout
            inputs = inputs.masked_fill(hidden & (inputs != START), UNKNOWN)
        states, _ = self.decoder.run(self.previous(inputs) + self.condition(code))
        nll, accuracy = layers.token_loss(self._logits(states[real]), targets)
        loss = nll
        if self.settings.bag_weight:
            loss = nll + self.settings.bag_weight * self.bag_loss(self.bag(code) + self.bias, ids)
        return {"loss": loss, "nll": nll, "accuracy": accuracy}

    def losses(
        self, ids: Tensor, lengths: Tensor, pooling: Tensor, headwords: Tensor, done: float
    ) -> dict[str, Tensor]:
        return self.reconstruction(self.encode(ids, pooling), ids, lengths)

    def generate(self, code: Tensor) -> list[list[int]]:
        """The likeliest known word at each step. Greedy search loops, so no word pair may recur."""
        words, state = torch.full((1, len(code)), START, device=code.device), None
        for _ in range(self.settings.max_tokens):
            last = words[-1:]
            states, state = self.decoder.run(self.previous(last) + self.condition(code), state)
            followers = torch.where(words[:-1] == last, words[1:], UNKNOWN)
            logits = self._logits(states[0]).scatter(1, torch.cat([followers, last]).T, -torch.inf)
            words = torch.cat([words, logits[None, :, END:].argmax(-1) + END])
        return [text[: [*text, END].index(END)] for text in words[1:].T.tolist()]


class VariationalAutoencoder(SequenceAutoencoder):
    """Bowman et al. 2016. The code of a definition is the mean of its posterior."""

    def __init__(self, embeddings: np.ndarray, frozen: bool, settings: Autoencoder) -> None:
        super().__init__(embeddings, frozen, settings)
        self.posterior = nn.Linear(settings.hidden, 2 * settings.latent)

    def mean_and_log_variance(self, ids: Tensor, pooling: Tensor) -> tuple[Tensor, ...]:
        return self.posterior(super().encode(ids, pooling)).float().chunk(2, -1)

    def encode(self, ids: Tensor, pooling: Tensor) -> Tensor:
        return self.mean_and_log_variance(ids, pooling)[0]

    def losses(
        self, ids: Tensor, lengths: Tensor, pooling: Tensor, headwords: Tensor, done: float
    ) -> dict[str, Tensor]:
        mean, log_variance = self.mean_and_log_variance(ids, pooling)
        sample = mean + torch.randn_like(mean) * (log_variance / 2).exp()
        measures = self.reconstruction(sample, ids, lengths)
        unit_kl = (mean.square() + log_variance.exp() - 1 - log_variance).mean(0) / 2
        charged = unit_kl.clamp(min=self.settings.free_bits).sum() / (lengths + 1.0).mean()
        weight = min(1.0, done / self.settings.annealing)
        return measures | {"loss": measures["loss"] + weight * charged, "kl": unit_kl.sum()}


NETWORKS: dict[str, type[Network]] = {
    "bag": BagAutoencoder,
    "sequence": SequenceAutoencoder,
    "variational": VariationalAutoencoder,
}
