"""An LSTM encoder-decoder with Luong's general attention, the model that OpenNMT starts with."""

import numpy as np
import torch
from torch import Tensor, nn

from hybridvec_nb.neural import layers
from hybridvec_nb.neural.sequences import END, START
from hybridvec_nb.settings.translation import Translator

Memory = tuple[Tensor, Tensor, Tensor]  # states and keys [batch, time, hidden]; padding mask
State = tuple[Tensor, Tensor, Tensor]  # the LSTM's two, and the last attention output


class Network(nn.Module):
    def __init__(self, source: np.ndarray, target: np.ndarray, settings: Translator) -> None:
        super().__init__()
        self.settings, hidden = settings, settings.hidden
        directions = 2 if settings.bidirectional else 1
        self.source = layers.Embedding(source, settings.freeze)
        self.target = layers.Embedding(target)  # also the weights of the softmax
        self.drop = layers.SequenceDropout(settings.dropout)
        fed = 2 * hidden if settings.input_feeding else hidden
        self.decoder = layers.LSTM(fed, hidden, settings.layers)
        self.bridge = nn.Linear(hidden, hidden)
        self.key = nn.Linear(hidden, hidden, bias=False)
        self.combine = nn.Linear(2 * hidden, hidden, bias=False)
        self.norm = nn.LayerNorm(hidden)
        self.bias = nn.Parameter(torch.zeros(len(target)))
        # Last, so that sources of any width start the other layers from the same draws.
        self.encoders = nn.ModuleDict(
            {
                name: layers.LSTM(self.source.dim, hidden // directions, settings.layers)
                for name in ("rightward", "leftward")[:directions]
            }
        )

    def encode(self, ids: Tensor, lengths: Tensor) -> tuple[Memory, State]:
        real = layers.real_steps(lengths, len(ids))
        states = self._read("rightward", ids)
        if self.settings.bidirectional:
            # Each sentence is reversed within its own length, so its padding still comes last.
            steps = torch.arange(len(ids), device=ids.device)[:, None]
            mirror = (lengths - 1 - steps) % len(ids), torch.arange(len(lengths), device=ids.device)
            leftward = self._read("leftward", ids[mirror])
            states = torch.cat([states, leftward[mirror]], -1)
        summary = (states * real[..., None]).sum(0) / lengths[:, None]
        cell = self.bridge(summary).expand(self.settings.layers, -1, -1)
        states = self.norm(states).transpose(0, 1)
        memory = (
            states,
            self.key(states) * (layers.LSTM_GAIN / self.settings.hidden**0.5),
            ~real.T[:, None],
        )
        return memory, (cell.tanh(), cell, torch.zeros_like(cell[:1]))

    def _read(self, direction: str, ids: Tensor) -> Tensor:
        # The same length at any width, or wider embeddings would act as a higher learning rate.
        embedded = self.drop(self.source(ids) * (self.settings.dim / self.source.dim) ** 0.5)
        encoder = self.encoders[direction]
        assert isinstance(encoder, layers.LSTM)
        return encoder.run(embedded)[0]

    def decode(self, ids: Tensor, memory: Memory, state: State) -> tuple[Tensor, Tensor, State]:
        """Outputs [time, batch, hidden], attention [batch, time, source], and the next state."""
        embedded = self.drop(self.target(ids))
        if not self.settings.input_feeding:
            return self._attend(embedded, memory, state)
        outputs = []
        for step in embedded.split(1):
            output, attention, state = self._attend(torch.cat([step, state[2]], -1), memory, state)
            outputs.append((output, attention))
        return torch.cat([o for o, _ in outputs]), torch.cat([a for _, a in outputs], 1), state

    def _attend(self, inputs: Tensor, memory: Memory, state: State) -> tuple[Tensor, Tensor, State]:
        states, keys, padding = memory
        queries, (hidden, cell) = self.decoder.run(inputs, state[:2])
        scores = queries.transpose(0, 1) @ keys.transpose(1, 2)
        attention = scores.masked_fill(padding, -torch.inf).softmax(-1)
        context = (attention @ states).transpose(0, 1)
        output = self.combine(torch.cat([context, queries], -1)).tanh()
        return output, attention, (hidden, cell, output[-1:])

    def logits(self, outputs: Tensor) -> Tensor:
        return nn.functional.linear(outputs, self.target.weight, self.bias)

    def losses(
        self, source: Tensor, source_lengths: Tensor, target: Tensor, target_lengths: Tensor
    ) -> dict[str, Tensor]:
        inputs, real, expected = layers.teacher_forcing(target, target_lengths)
        outputs, _, _ = self.decode(inputs, *self.encode(source, source_lengths))
        loss, accuracy = layers.token_loss(self.logits(self.drop(outputs)[real]), expected)
        return {"loss": loss, "accuracy": accuracy}

    def search(self, source: Tensor, lengths: Tensor, beam: int) -> list[list[tuple[int, int]]]:
        """Beam search, by mean log-probability. Returns (word, source position attended)."""
        count, place = len(lengths), source.device
        owner = torch.arange(count, device=place).repeat_interleave(beam)
        (states, keys, padding), state = self.encode(source, lengths)
        memory, limits = (states[owner], keys[owner], padding[owner]), 2 * lengths[owner] + 5
        totals = torch.full((count, beam), -torch.inf, device=place)
        totals[:, 0] = 0
        sizes = torch.zeros_like(owner)
        paths = torch.full((1, len(owner), 2), START, device=place)
        parents = owner
        while not (ended := paths[-1, :, 0] == END).all():
            state = (state[0][:, parents], state[1][:, parents], state[2][:, parents])
            output, attention, state = self.decode(paths[-1:, :, 0], memory, state)
            scores = self.logits(output[0]).log_softmax(-1)
            scores[:, START] = -torch.inf
            scores[ended | (len(paths) > limits)] = -torch.inf
            scores[ended | (len(paths) > limits), END] = 0
            width = scores.shape[1]
            totals, best = (totals.view(-1, 1) + scores).view(count, -1).topk(beam)
            parents, words = owner * beam + best.flatten() // width, best.flatten() % width
            words[totals.flatten().isinf()] = END  # a beam wider than the choices left
            step = torch.stack([words, attention[parents, 0].argmax(-1)], -1)
            paths = torch.cat([paths[:, parents], step[None]])
            sizes = (sizes + ~ended)[parents]
        winners = (totals / sizes.view(count, beam)).argmax(1) + owner[::beam] * beam
        chosen = paths[1:, winners].transpose(0, 1).tolist()
        return [[(word, at) for word, at in path if word != END] for path in chosen]
