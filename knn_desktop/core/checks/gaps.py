"""Each column puts a gap from 0 to 1 between two rows, and their distance is the mean gap."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from knn_desktop.core.checks.blanks import are_sparse
from knn_desktop.core.checks.pieces import Pieces
from knn_desktop.core.contents.pictures import Descriptions
from knn_desktop.core.dataset import Feature, FeatureKind
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.parallel import CHUNK, spans
from knn_desktop.util.progress import checkpoint

_BLANK_GAP = 0.5
_LEAST_GAP = 1e-6  # Only equal values are at 0.
_UNRELATED = 0.6  # Texts with this share of unshared pieces are as far apart as any.
_MOST_SEARCHED_LEVELS = 64
_FARTHEST = 1e4  # spreads; the search reads a number as no farther out


class ColumnGaps(ABC):
    weight = 1.0

    def __init__(self, values: Floats) -> None:
        self.values = values  # (n,) NaN is blank

    @abstractmethod
    def between(self, first: Floats, second: Floats) -> Floats:
        """Return the gaps between values that differ, and are not blank."""

    def searched(self) -> Feature | None:
        """Return the column as the exact search takes it, or None if that cannot help."""
        return None


class NumberGaps(ColumnGaps):
    """A standard deviation is a full gap. A few wild values do not widen it."""

    def __init__(self, values: Floats) -> None:
        super().__init__(values)
        known = values[~np.isnan(values)]
        low, self._median, high = np.quantile(known, [0.01, 0.5, 0.99], method="nearest")
        self._spread = float(known.clip(low, high).std() if high > low else known.std()) or 1.0

    def between(self, first: Floats, second: Floats) -> Floats:
        return np.abs(first - second) / self._spread

    def searched(self) -> Feature:
        scaled = np.nan_to_num((self.values - self._median) / self._spread)
        return Feature("", FeatureKind.NUMBER, scaled.clip(-_FARTHEST, _FARTHEST))


class SpellingGaps(ColumnGaps):
    """The gap grows with the square of the unshared pieces, so that a slip costs little."""

    def __init__(self, values: Floats, levels: Sequence[str]) -> None:
        super().__init__(values)
        self.pieces = Pieces(levels)

    def between(self, first: Floats, second: Floats) -> Floats:
        unshared = self.pieces.unshared(first.astype(np.intp), second.astype(np.intp))
        return np.square(unshared / _UNRELATED)


class NameGaps(SpellingGaps):
    """A name or a text says more about who a row is than any other column does."""

    weight = 2.0


class CategoryGaps(SpellingGaps):
    """Only a rare level can be a slip for another. Austria and Australia are simply different."""

    def __init__(self, values: Floats, levels: Sequence[str]) -> None:
        super().__init__(values, levels)
        self._levels = tuple(levels)
        self._sizes = np.bincount(values[~np.isnan(values)].astype(np.intp))

    def between(self, first: Floats, second: Floats) -> Floats:
        sizes = self._sizes[first.astype(np.intp)], self._sizes[second.astype(np.intp)]
        may_slip = np.minimum(*sizes) <= np.maximum(2, np.maximum(*sizes) / 10)
        gaps = np.ones(len(first))
        gaps[may_slip] = super().between(first[may_slip], second[may_slip])
        return gaps

    def searched(self) -> Feature | None:
        """The rarest levels, and blanks, are searched as one level."""
        common = np.argsort(-self._sizes, kind="stable")[:_MOST_SEARCHED_LEVELS]
        places = np.full(len(self._sizes) + 1, float(len(common)))
        places[common] = np.arange(len(common))
        values = places[np.fmax(self.values, -1).astype(np.intp)]
        return Feature("", FeatureKind.CATEGORY, values, tuple(map(str, range(len(common) + 1))))


class PictureGaps(ColumnGaps):
    def __init__(self, values: Floats, levels: tuple[str, ...], pictures: Descriptions) -> None:
        self._feature = Feature("", FeatureKind.CATEGORY, values, levels, pictures)
        super().__init__(self._feature.identities)
        self._vectors = np.array([pictures.item(level) for level in range(pictures.size)])

    def between(self, first: Floats, second: Floats) -> Floats:
        gaps = np.empty(len(first))
        for span in spans(len(first), CHUNK // self._vectors.shape[1]):
            one, other = (self._vectors[side[span].astype(np.intp)] for side in (first, second))
            gaps[span] = np.linalg.norm(one - other, axis=1)
        return gaps

    def searched(self) -> Feature:
        return self._feature


def pair_distances(columns: Sequence[ColumnGaps], first: Ints, second: Ints) -> Floats:
    """Return the distance of each pair of rows. Two blanks agree, unless a row is sparse."""
    filled = np.zeros(len(columns[0].values))
    for column in columns:
        filled += column.weight * ~np.isnan(column.values)
    is_sparse = are_sparse(filled)
    has_sparse = is_sparse[first] | is_sparse[second]
    total = np.zeros(len(first))
    for column in columns:
        checkpoint()
        one, other = column.values[first], column.values[second]
        blanks = np.isnan(one).astype(np.int8) + np.isnan(other)
        gaps = _BLANK_GAP * ((blanks == 1) | ((blanks == 2) & has_sparse))
        differ = np.flatnonzero((blanks == 0) & (one != other))
        gaps[differ] = column.between(one[differ], other[differ]).clip(_LEAST_GAP, 1)
        total += column.weight * gaps
    return total / sum(column.weight for column in columns)
