"""Applying `text.fold` to a whole vocabulary, in which few words change."""

from collections.abc import Sequence

import numpy as np

from hybridvec_nb.core.text import fold


def find_changed_folds(words: Sequence[str]) -> dict[int, str]:
    """Return `fold(word)` by index, for each word that differs from its fold."""
    codes = np.frombuffer(f" {' '.join(words)} ".encode("ascii", "replace"), np.uint8)
    is_space = codes == ord(" ")
    may_change = (codes >= ord("A")) & (codes <= ord("Z"))
    may_change |= (codes < ord(" ")) | (codes == ord("_"))
    may_change |= codes == ord("?")  # it stands for every character outside ASCII
    may_change[1:-1] |= is_space[1:-1] & (is_space[:-2] | is_space[2:])
    # Each word owns its characters and the space after it.
    ends = np.cumsum(np.fromiter(map(len, words), np.int64, len(words)) + 1)
    indices = np.unique(np.searchsorted(ends, np.flatnonzero(may_change)))
    folds = {index: fold(words[index]) for index in indices.tolist()}
    return {index: key for index, key in folds.items() if key != words[index]}
