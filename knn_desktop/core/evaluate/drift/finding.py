"""Finding the features in which new rows differ from the table by more than luck, and by enough."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from knn_desktop.core.dataset import Dataset, Feature, FeatureKind
from knn_desktop.core.evaluate.drift.contents import likeness_signs, likenesses
from knn_desktop.core.evaluate.drift.levels import level_signs
from knn_desktop.core.evaluate.drift.numbers import number_signs
from knn_desktop.core.evaluate.drift.shares import one_share
from knn_desktop.core.evaluate.drift.signs import BlankShare, Sign
from knn_desktop.util.arrays import Floats
from knn_desktop.util.progress import checkpoint
from knn_desktop.util.sampling import sample

FALSE_ALARMS = 0.001
"""At most this share of random parts of a table should seem to have shifted, in any feature."""

_FOR_BLANKS = 0.2  # of a feature's part in that risk
_MOST_NUMBERS = 10_000  # of each side; far fewer would show any shift that matters


@dataclass(frozen=True, eq=False)
class FeatureDrift:
    """`old` and `new` are the values compared. Those of texts and pictures are likenesses."""

    feature: int
    signs: tuple[Sign, ...]
    old: Floats
    new: Floats


def find_drift(
    dataset: Dataset, later: Mapping[int, Feature], dates: Collection[int] = ()
) -> list[FeatureDrift]:
    """Compare the rows that pass the filters with some `later` features, given by their places.

    A later feature's levels are the dataset's, followed by any new ones.
    """
    rows = dataset.shown_rows()
    risk = FALSE_ALARMS / max(1, len(later))
    found = []
    for at, feature in later.items():
        checkpoint()
        old = dataset.features[at].values[rows]
        drift = _compare(at, old, feature, risk, has_zero=at not in dates)
        if drift.signs:
            found.append(drift)
    return found


def _compare(at: int, old: Floats, later: Feature, risk: float, *, has_zero: bool) -> FeatureDrift:
    new = later.values
    contents = later.contents
    blanks = one_share(np.isnan(old), np.isnan(new))
    old = old[contents.holds(old) if contents else ~np.isnan(old)]
    new = new[contents.holds(new) if contents else ~np.isnan(new)]
    value_risk = risk * (1 - _FOR_BLANKS)
    signs: list[Sign]
    if len(old) < 2 or not len(new):
        signs = []
    elif contents:
        old, new = likenesses(contents, old, new)
        signs = likeness_signs(old, new, value_risk)
    elif later.kind is FeatureKind.NUMBER:
        old, new = (values[sample(np.arange(len(values)), _MOST_NUMBERS)] for values in (old, new))
        signs = number_signs(old, new, value_risk, has_zero=has_zero)
    else:
        signs = level_signs(old, new, later.levels, value_risk)
    if blanks.shifted(risk * _FOR_BLANKS)[0]:
        signs.append(BlankShare(float(blanks.before[0]), float(blanks.after[0])))
    return FeatureDrift(at, tuple(signs), old, new)
