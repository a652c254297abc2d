"""The field's views, joined with the general vectors in one table."""

from dataclasses import dataclass

import numpy as np

from hybridvec_nb.core.folding import find_changed_folds
from hybridvec_nb.core.linalg import principal_axes, ridge, row_batches, unit_rows, upright
from hybridvec_nb.core.parallel_batches import map_row_batches
from hybridvec_nb.core.text import fold
from hybridvec_nb.core.vectors import Vectors
from hybridvec_nb.field.footing import Footing
from hybridvec_nb.field.views import Views
from hybridvec_nb.settings.domain import Settings

GENERAL_WEIGHT = 4.0
_FITTED_WORDS = 30_000


@dataclass(frozen=True)
class Table:
    vectors: Vectors
    carried: np.ndarray  # the linear map from the general space that comes nearest to it


def _project_general_words(
    general: Vectors,
    footing: Footing,
    general_axes: np.ndarray,
    predicted_axes: np.ndarray,
    output: np.ndarray,
) -> None:
    """Fill `output` with each general word's unit vector, with its domain views predicted."""
    whitener = footing.cleaner.whitener  # folded into the axes, which saves a product for each row
    general_axes, predicted_axes = whitener @ general_axes, whitener @ predicted_axes

    def project(batch: slice) -> None:
        rows = general.slice_rows(batch)
        centred = footing.cleaner.centre(rows)
        projected = centred @ general_axes
        weights = np.sqrt(footing.shares_of(rows) / GENERAL_WEIGHT)
        in_domain = np.flatnonzero(weights)
        projected[in_domain] += weights[in_domain, None] * (centred[in_domain] @ predicted_axes)
        output[batch] = unit_rows(projected)

    map_row_batches(project, len(general), "Joining")


def _find_shared_rows(general: Vectors, placed: Vectors) -> np.ndarray:
    """The rows of `general` whose words `placed` has in any case, without a look-up of each."""
    keys = set(map(fold, placed.words))
    rows = general.rows(keys, fold=False)
    variant_rows = [row for row, key in find_changed_folds(general.words).items() if key in keys]
    return np.union1d(rows[rows >= 0], np.array(variant_rows, int))


def join(general: Vectors, footing: Footing, views: Views, settings: Settings) -> Table:
    """PCA of the views side by side, where a word's share says how much the field's views count.

    So an everyday word keeps its general meaning. A general word outside the footing gets the
    field's views as its general vector predicts them.
    """
    weights = {
        "encoder": settings.encoder_weight,
        "corpus": settings.corpus_weight,
        "thesaurus": settings.thesaurus_weight,
    }
    own, reach = views["general"], np.sqrt(footing.shares / GENERAL_WEIGHT)[:, None]
    scaled = [(views[name], weight**0.5) for name, weight in weights.items() if name in views]

    def beside(rows: slice) -> np.ndarray:
        return np.hstack([own[rows, :0], *(view[rows] * scale for view, scale in scaled)])

    fitted = slice(_FITTED_WORDS)
    everyday = footing.cleaner(general.slice_rows(slice(max(0, _FITTED_WORDS // 3 - len(own)))))
    sample = np.hstack([own[fitted], reach[fitted] * beside(fitted)])
    moments = (sample.T @ sample).astype(np.float64)
    # Without the everyday words, a small field would lose axes.
    moments[: general.dim, : general.dim] += everyday.T @ everyday
    axes = upright(principal_axes(moments, settings.dim)).astype(np.float32)
    general_axes, field_axes = np.split(axes, [general.dim])
    added = np.vstack([beside(rows) @ field_axes for rows in row_batches(len(own))])
    predicted = ridge(own[fitted], added[fitted])
    placed = Vectors(
        footing.vectors.words, unit_rows(own @ general_axes + reach * added), check=False
    )

    # An acronym that keeps its capitals is a key of its own. Other twins in case share a vector.
    new = [w for w in placed.words if w not in (general if w == w.lower() else general.index)]
    new = [word for word in new if placed[word].any()]
    matrix = np.empty((len(general) + len(new), placed.dim), np.float16)  # as it is saved
    _project_general_words(general, footing, general_axes, predicted, matrix[: len(general)])
    rows = _find_shared_rows(general, placed)
    domain_rows = placed.embed(general.words[row] for row in rows.tolist())
    is_placed = domain_rows.any(axis=1)
    matrix[rows[is_placed]] = domain_rows[is_placed]
    matrix[len(general) :] = placed[new]
    carried = ridge(general.slice_rows(fitted), matrix[: len(general)][fitted].astype(np.float32))
    ranks = None
    if general.explicit_ranks is not None:
        ranks = np.append(general.ranks, general.ranks.max() + 1 + np.arange(len(new)))
    return Table(Vectors(general.words + new, matrix, check=False, ranks=ranks), carried)
