"""Measures of how well answers match the true classes."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from knn_desktop.core.evaluate.uncertainty import share_interval
from knn_desktop.core.voting import UNANSWERED
from knn_desktop.util.arrays import Bools, Floats, Ints

_ROUNDING = 1e-14  # relative to a number's size


@dataclass(frozen=True, eq=False)
class Scores:
    """A row with no answer counts as wrong. A measure that is undefined is NaN."""

    confusion: Ints  # (C, C + 1) true class by answer; the last column is "no answer"
    total: int
    correct: int
    answered: int
    accuracy: float
    interval: tuple[float, float]  # Wilson's, at 95%
    balanced_accuracy: float  # the mean recall of the classes that were tested
    kappa: float
    precision: Floats  # (C,)
    recall: Floats  # (C,)
    f1: Floats  # (C,)
    support: Ints  # (C,)


@dataclass(frozen=True, eq=False)
class Roc:
    false_positive_rates: Floats  # (points,)
    true_positive_rates: Floats  # (points,)
    area: float


@np.errstate(invalid="ignore", divide="ignore")
def score(truth: Ints, predicted: Ints, class_count: int, groups: Ints | None = None) -> Scores:
    columns = np.where(predicted == UNANSWERED, class_count, predicted)
    cells = np.bincount(
        truth * (class_count + 1) + columns, minlength=class_count * (class_count + 1)
    )
    confusion = cells.reshape(class_count, class_count + 1)
    hits = confusion.diagonal()
    support = confusion.sum(axis=1)
    answers = confusion.sum(axis=0)[:-1]
    total = support.sum()
    accuracy = hits.sum() / total
    by_chance = (support / total) @ (answers / total)
    recall = hits / support
    return Scores(
        confusion=confusion,
        total=int(total),
        correct=int(hits.sum()),
        answered=int(answers.sum()),
        accuracy=float(accuracy),
        interval=share_interval(truth == predicted, groups),
        balanced_accuracy=float(np.nansum(recall) / np.count_nonzero(support)),
        kappa=float((accuracy - by_chance) / (1 - by_chance)),
        precision=hits / answers,
        recall=recall,
        f1=2 * hits / (support + answers),
        support=support,
    )


@np.errstate(invalid="ignore")
def roc_curve(is_positive: Bools, shares: Floats) -> Roc:
    """From the positive class's `shares` (n,) of each vote, with a point per distinct share."""
    _, steps = np.unique(-np.round(shares, 12), return_inverse=True)
    true = np.concatenate([[0], np.bincount(steps, is_positive).cumsum()])
    false = np.concatenate([[0], np.bincount(steps, ~is_positive).cumsum()])
    true_rates, false_rates = true / true[-1], false / false[-1]
    return Roc(false_rates, true_rates, float(np.trapezoid(true_rates, false_rates)))


def area_under_roc(
    truth: Ints, probabilities: Floats, positive: int | None = None, *, by_size: bool = False
) -> float:
    """For one class, or the mean over the classes that were tested. `probabilities` is (n, C)."""
    sizes = np.bincount(truth, minlength=probabilities.shape[1])
    tested = np.flatnonzero(sizes).tolist()
    labels = [positive] if positive is not None else tested[1:] if len(tested) == 2 else tested
    areas = [roc_curve(truth == label, probabilities[:, label]).area for label in labels]
    return float(np.average(areas, weights=sizes[labels] if by_size and labels[1:] else None))


@dataclass(frozen=True)
class Reliability:
    """Rows in ten bins by a stated chance, with how often it came true. Empty bins are left out."""

    bins: Ints  # (B,) from 0 to 9
    counts: Ints  # (B,)
    stated: Floats  # (B,)
    observed: Floats  # (B,)

    @classmethod
    def of(cls, chances: Floats, came_true: Bools) -> Self:
        each = chance_bins(chances)
        bins = np.unique(each)
        counts = np.bincount(each)[bins]
        stated, observed = (np.bincount(each, one)[bins] / counts for one in (chances, came_true))
        return cls(bins, counts, stated, observed)

    @property
    def error(self) -> float:
        return float(self.counts @ np.abs(self.stated - self.observed) / self.counts.sum())


def chance_bins(chances: Floats) -> Ints:
    return np.minimum(chances * 10, 9).astype(np.intp)


@dataclass(frozen=True)
class NumberScores:
    """A row with no answer counts as estimated by the training rows' mean."""

    total: int
    answered: int
    r2: float
    mae: float
    rmse: float
    coverage: float  # of the ranges; NaN without any


def r_squared(truth: Floats, estimates: Floats) -> float:
    """Return R², which is NaN for a `truth` that is constant, or varies only by rounding."""
    if not len(truth) or np.ptp(truth) <= _ROUNDING * np.abs(truth).max():
        return math.nan
    spread = float(np.square(truth - truth.mean()).sum())
    return 1 - float(np.square(truth - estimates).sum()) / spread if spread else math.nan
