"""Concatenation, PCA and truncated SVD of any number of sets of vectors.

The default cleans and weights each source's block, and keeps every word of every source.
`raw=True` is the thesaurus paper's form: the blocks as they are, on the words that all share.
See docs/combination.md.
"""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.errors import InputError
from hybridvec_nb.fusion.clean import FIT_WORDS, WHITENING
from hybridvec_nb.fusion.joining import Block, Join, cleaned_block, common_words

WEIGHT = 0.6  # of each source after the first


def _join(sources: Sequence[Vectors], weights: Sequence[float] | None, raw: bool) -> Join:
    if not sources:
        raise InputError("There is nothing to combine. Give at least one set of vectors.")
    default = [1.0] + [1.0 if raw else WEIGHT] * (len(sources) - 1)
    scales = np.array(default if weights is None else weights, float)
    if len(scales) != len(sources) or not (np.isfinite(scales) & (scales > 0)).all():
        raise InputError(
            f"The weights are {weights}. Give {len(sources)} positive numbers, one for each source."
        )
    if len(sources) > 1 and (shared := len(common_words(sources))) < 2:
        samples = " and ".join(str(source.words[:3]) for source in sources)
        raise InputError(
            f"The sources share {shared} words, so they can't be combined. Their keys look like "
            f"{samples}. Strip any prefix or tag, or use sources in one language."
        )
    blocks = [
        Block(source, scale) if raw else cleaned_block(source, scale, WHITENING, FIT_WORDS)
        for source, scale in zip(sources, scales.tolist(), strict=True)
    ]
    return Join(blocks, FIT_WORDS, fill=not raw)


def _vocabulary(sources: Sequence[Vectors], raw: bool, words: Iterable[str] | None) -> list[str]:
    if words is None:
        return common_words(sources) if raw else list(dict.fromkeys(chain(*sources)))
    enough = all if raw else any
    return [word for word in dict.fromkeys(words) if enough(word in source for source in sources)]


def _reduced(
    sources: Sequence[Vectors],
    dim: int,
    weights: Sequence[float] | None,
    raw: bool,
    words: Iterable[str] | None,
    centred: bool,
) -> Vectors:
    if dim < 1:
        raise InputError(f"dim is {dim}: give 1 or more.")
    join, kept = _join(sources, weights, raw), _vocabulary(sources, raw, words)
    fitted = common_words(sources)
    if not raw:
        too_few = len(fitted) < 4 * join.width
        fitted = (_vocabulary(sources, raw, None) if too_few else fitted)[:FIT_WORDS]
    axes, centre = join.axes(fitted, dim, centred)
    matrix = join.project(kept, axes)[0]
    return Vectors(kept, np.subtract(matrix, centre, out=matrix))


def concat(
    *sources: Vectors,
    weights: Sequence[float] | None = None,
    raw: bool = False,
    words: Iterable[str] | None = None,
) -> Vectors:
    """The sources side by side. A block that a word lacks is predicted from those that it has.

    `weights` has one number for each source; by default 1 for the first and WEIGHT for the rest.
    `words` asks for those rows alone, with the values that they have in the whole result.
    """
    join, kept = _join(sources, weights, raw), _vocabulary(sources, raw, words)
    return Vectors(kept, join.project(kept, np.eye(join.width))[0])


def pca(
    *sources: Vectors,
    dim: int = 300,
    weights: Sequence[float] | None = None,
    raw: bool = False,
    words: Iterable[str] | None = None,
) -> Vectors:
    """`concat`, centred and projected on at most `dim` principal axes."""
    return _reduced(sources, dim, weights, raw, words, centred=True)


def svd(
    *sources: Vectors,
    dim: int = 300,
    weights: Sequence[float] | None = None,
    raw: bool = False,
    words: Iterable[str] | None = None,
) -> Vectors:
    """Truncated SVD of `concat`: as `pca`, without the centring."""
    return _reduced(sources, dim, weights, raw, words, centred=False)


def shuffled(vectors: Vectors, seed: int = 0) -> Vectors:
    """A control: the same words and the same rows, matched at random."""
    order = np.random.default_rng(seed).permutation(len(vectors))
    return Vectors(vectors.words, vectors.matrix[order])
