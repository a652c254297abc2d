"""Exact t-SNE (van der Maaten and Hinton 2008) in NumPy, for a small number of points.

Up to `MAX_POINTS`, it is faster than scikit-learn's approximation, and saves importing it.
"""

import numpy as np

MAX_POINTS = 1000
_ITERATIONS = 250
_EARLY_ITERATIONS = 50
_EARLY_EXAGGERATION = 12
_LATE_EXAGGERATION = 1.25  # keeps more of each word's 10 nearest neighbours than 1 does
_BISECTION_STEPS = 20
_BLOCK_ROWS = 100  # a block of the kernel matrix stays in the processor's cache


def compute_affinities(unit_vectors: np.ndarray, perplexity: float) -> np.ndarray:
    """The joint probabilities P, of shape (n, n), over each row's 3 * `perplexity` neighbours."""
    point_count = len(unit_vectors)
    neighbour_count = min(point_count - 1, int(3 * perplexity + 1))
    distances = 2 - 2 * unit_vectors @ unit_vectors.T
    np.fill_diagonal(distances, np.inf)
    neighbours = np.argpartition(distances, neighbour_count - 1)[:, :neighbour_count]
    distances = np.take_along_axis(distances, neighbours, axis=1).astype(np.float64)
    distances -= distances.min(axis=1, keepdims=True)
    # Bisect each row's log precision until its entropy is log(perplexity).
    log_precision = np.zeros((point_count, 1))
    for step in range(_BISECTION_STEPS):
        energies = distances * np.exp(log_precision)
        weights = np.exp(-energies)
        totals = weights.sum(axis=1, keepdims=True)
        entropy = np.log(totals) + (weights * energies).sum(axis=1, keepdims=True) / totals
        log_precision += np.sign(entropy - np.log(perplexity)) * 8 / 2**step
    conditional = np.zeros((point_count, point_count), np.float32)
    np.put_along_axis(conditional, neighbours, weights / totals, axis=1)
    return (conditional + conditional.T) / (2 * point_count)


def compute_gradient(points: np.ndarray, affinities: np.ndarray, exaggeration: float) -> np.ndarray:
    """The gradient of KL(P || Q) for `points` of shape (n, 2), with P times `exaggeration`."""
    ones = np.ones((len(points), 1), points.dtype)
    squares = (points**2).sum(axis=1, keepdims=True)
    # The product of these two is 1 + the squared distance.
    left = np.hstack([-2 * points, squares + 1, ones])
    right = np.hstack([points, ones, squares]).T.copy()
    # A weighted sum of these rows also holds the sum of the weights.
    extended = np.hstack([points, ones])
    attraction, repulsion = np.empty_like(extended), np.empty_like(extended)
    kernel_sum = 0.0
    for start in range(0, len(points), _BLOCK_ROWS):
        block = slice(start, start + _BLOCK_ROWS)
        kernel = left[block] @ right
        np.divide(1, kernel, out=kernel)
        np.fill_diagonal(kernel[:, block], 0)
        kernel_sum += float((kernel @ ones).sum())
        attraction[block] = (kernel * affinities[block]) @ extended
        repulsion[block] = np.square(kernel, out=kernel) @ extended
    forces = exaggeration * attraction - repulsion / kernel_sum
    return 4 * (forces[:, 2:] * points - forces[:, :2])


def _initialise_points(unit_vectors: np.ndarray, seed: int) -> np.ndarray:
    """The first two principal components, scaled to be small, with jitter to separate ties."""
    centred = unit_vectors - unit_vectors.mean(axis=0)
    components = np.linalg.eigh(centred.T @ centred).eigenvectors[:, ::-1][:, :2]
    points = centred @ components
    points /= points[:, 0].std() or 1
    jitter = np.random.default_rng(seed).normal(scale=0.01, size=(len(points), 2))
    return (1e-4 * (points + jitter)).astype(np.float32)


def fit_tsne(unit_vectors: np.ndarray, perplexity: float, seed: int) -> np.ndarray:
    """Embed `unit_vectors` of shape (n, dim) in the plane. Returns shape (n, 2)."""
    affinities = compute_affinities(unit_vectors, perplexity)
    points = _initialise_points(unit_vectors, seed)
    velocity, gains = np.zeros_like(points), np.ones_like(points)
    for iteration in range(_ITERATIONS):
        exaggeration = _EARLY_EXAGGERATION if iteration < _EARLY_ITERATIONS else _LATE_EXAGGERATION
        # scikit-learn's automatic rate, which here also rises when the exaggeration falls.
        learning_rate = len(points) / exaggeration / 4
        gradient = compute_gradient(points, affinities, exaggeration)
        gains = np.where(velocity * gradient < 0, gains + 0.2, np.maximum(0.8 * gains, 0.01))
        velocity = 0.8 * velocity - learning_rate * gains * gradient
        points += velocity
    return points
