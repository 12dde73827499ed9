"""What has been learned from one set of training rows, kept apart from the large index."""

import hashlib
from dataclasses import dataclass

from knn_desktop.core.learn.chances import ChanceCalibration
from knn_desktop.core.learn.ranges import RangeCalibration
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.memo import Memo

Calibration = ChanceCalibration | RangeCalibration


@dataclass(frozen=True, eq=False)
class Learned:
    """All that a learned model found, which a project stores to answer without learning again."""

    weights: Floats  # (F,) before the user's own replace any
    calibration: Calibration  # for queries with no blanks; it holds k
    held_out: Floats | None  # the chances from which a cut-off to catch a share is set


class Lessons:
    """Predictors on the same rows share one, so a change of settings relearns only what it must."""

    def __init__(self) -> None:
        self.weights: Memo[Floats] = Memo()
        self.fold_weights: Memo[Floats] = Memo(8)  # by the fold that they were learned without
        self.calibrations: Memo[Calibration] = Memo(8)  # by settings
        self.blank_calibrations: Memo[Calibration] = Memo(96)  # by settings and blank features
        self.held_out_chances: Memo[Floats] = Memo(8)  # by settings and class
        self._parts: Memo[Lessons] = Memo(32)

    def of_part(self, rows: Ints, scale_rows: Ints | None) -> "Lessons":
        """The lessons of a fold that trains on these rows."""
        return self._parts.get((hashlib.sha1(rows.data).digest(), scale_rows is None), Lessons)
