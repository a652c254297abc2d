"""The texts that an encoder reads, and how its outputs add up to words."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from hybridvec_nb.definitions.dictionary import Glosses
from hybridvec_nb.neural.sequences import Sequences
from hybridvec_nb.settings.definitions import Autoencoder


@dataclass(frozen=True)
class Examples:
    tokens: Sequences
    pooling: np.ndarray  # for each token, the weight of the encoder's output there
    words: sparse.csr_matrix  # [word, text]: a word's vector is this mixture of the texts' codes


def _joined(glosses: Glosses, limit: int) -> tuple[list[list[str]], list[float]]:
    """Each word's senses as one text. The commonest is read last, and is the last to be cut."""
    texts, weights = [], []
    bounds, columns = glosses.senses.indptr.tolist(), glosses.senses.indices.tolist()
    shares = glosses.senses.data.tolist()
    for start, stop in zip(bounds, bounds[1:], strict=False):
        text: list[str] = []
        weight: list[float] = []
        for sense in sorted(range(start, stop), key=lambda sense: -shares[sense]):
            if tokens := glosses.texts[columns[sense]][: limit - len(text)]:
                text = tokens + text
                weight = [shares[sense] / len(tokens)] * len(tokens) + weight
        texts.append(text)
        weights += weight
    return texts, weights


def make_examples(glosses: Glosses, vocabulary: list[str], settings: Autoencoder) -> Examples:
    if settings.senses == "joined":
        texts, shares = _joined(glosses, settings.max_tokens)
        words = sparse.identity(len(texts), np.float32, "csr")
    else:
        texts, words = [text[: settings.max_tokens] for text in glosses.texts], glosses.senses
        shares = [1.0] * sum(map(len, texts))
    tokens, weights = Sequences(texts, vocabulary), np.array(shares)
    ends = np.cumsum(tokens.lengths)
    if settings.pooling == "last":
        weights[:] = 0
        weights[ends - 1] = 1
    weights /= np.repeat(np.add.reduceat(weights, ends - tokens.lengths), tokens.lengths)
    return Examples(tokens, weights.astype(np.float32), words)
