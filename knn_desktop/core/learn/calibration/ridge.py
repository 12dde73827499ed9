"""Ridge regression that also says how it does on rows that it was not fitted on."""

from collections.abc import Iterator, Sequence

import numpy as np

from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.progress import checkpoint

_FOLDS = 5


def ridge_path(
    gaps: Floats,
    errors: Floats,
    curvatures: Floats,
    penalties: Sequence[float],
    groups: Ints | None,
) -> Iterator[tuple[Floats, Floats]]:
    """Yield, for each penalty a, the rates (G'HG + aI)^-1 G'e and each row's held-out fit (n,).

    G is the `gaps` (n, G), e the `errors` (n,) and H the `curvatures` (n,). A row is fitted without
    itself or, where it has one of the `groups` (n,), without a fifth of them that holds its own.
    """
    checkpoint()
    if groups is not None:
        yield from _by_groups(gaps, errors, curvatures, penalties, groups)
        return
    variances, axes = np.linalg.eigh(_gram(gaps, curvatures))
    turned = gaps @ axes
    moments = errors @ turned
    squares = np.square(turned)
    for penalty in penalties:
        inverse = 1 / (np.maximum(variances, 0) + penalty)
        leverages = squares @ inverse
        fitted = turned @ (moments * inverse)
        yield (
            axes @ (moments * inverse),
            (fitted - leverages * errors) / (1 - leverages * curvatures),
        )


def _by_groups(
    gaps: Floats, errors: Floats, curvatures: Floats, penalties: Sequence[float], groups: Ints
) -> Iterator[tuple[Floats, Floats]]:
    folds = np.unique(groups, return_inverse=True)[1] % _FOLDS
    members = [folds == fold for fold in range(_FOLDS)]
    grams = np.array([_gram(gaps[some], curvatures[some]) for some in members])
    moments = np.array([errors[some] @ gaps[some] for some in members])
    for penalty in penalties:
        checkpoint()
        gram = grams.sum(axis=0) + penalty * np.eye(gaps.shape[1])
        moment = moments.sum(axis=0)
        without_each = np.linalg.solve(gram - grams, (moment - moments)[..., None])[..., 0]
        yield np.linalg.solve(gram, moment), np.einsum("ij,ij->i", gaps, without_each[folds])


def _gram(gaps: Floats, curvatures: Floats) -> Floats:
    scaled = gaps * np.sqrt(curvatures)[:, None]
    return scaled.T @ scaled
