"""How much of their space a set of vectors uses: the test of whether they clump."""

import numpy as np

from hybridvec_nb.core.linalg import principal_axes, unit_rows
from hybridvec_nb.core.vectors import Vectors


def geometry(vectors: Vectors) -> dict[str, float]:
    """Four measures of the directions. Clumping lowers the first two and raises the others.

    - isotropy (Mu and Viswanath 2018): the least over the greatest of sum(exp(c . v)), for c
      along the principal axes; 1 when no direction is preferred.
    - effective rank (Roy and Vetterli 2007): exp of the entropy of the centred singular values.
    - mean cosine of two different words, and of a word with its nearest neighbour.
    """
    unit = unit_rows(vectors.matrix.astype(np.float64))
    projections = unit @ principal_axes(unit.T @ unit, vectors.dim)
    partition = np.concatenate([np.exp(projections).sum(0), np.exp(-projections).sum(0)])
    spectrum = np.linalg.svd(unit - unit.mean(0), compute_uv=False)
    shares = spectrum[spectrum > 0] / spectrum.sum()
    count = len(unit)
    probes = np.arange(0, count, max(1, count // 1000))
    cosines = unit[probes] @ unit.T
    cosines[np.arange(len(probes)), probes] = -1
    return {
        "isotropy": float(partition.min() / partition.max()),
        "effective rank": float(np.exp(-(shares * np.log(shares)).sum())),
        "mean cosine": float((np.square(unit.sum(0)).sum() - count) / (count * (count - 1))),
        "nearest cosine": float(cosines.max(1).mean()),
    }
