"""A decision rule: answer the positive class from a cut-off on its chance upwards."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from knn_desktop.core.search.neighbours import TIE
from knn_desktop.core.settings import Settings
from knn_desktop.core.voting import UNANSWERED
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.errors import InputError
from knn_desktop.util.text import listed

FLAGS_EVERY_ROW = "This cut-off flags every row. Aim lower, or use a larger k or the learned model."


@dataclass(frozen=True)
class Rule:
    positive: int
    cut_off: float

    def flags(self, chances: Floats) -> Bools:
        """From `chances` (Q, C). A query with no answer, whose chances are all 0, has no flag."""
        return np.asarray((chances[:, self.positive] * TIE >= self.cut_off) & chances.any(axis=1))

    def margins(self, chances: Floats) -> Floats:
        """How far each chance is from the cut-off, from 0 there to 1 at either end."""
        gaps = chances[:, self.positive] - self.cut_off
        return np.abs(gaps) / np.maximum(np.where(gaps < 0, self.cut_off, 1 - self.cut_off), 1e-9)

    def labels(self, chances: Floats, plain: Ints) -> Ints:
        """The answers (Q,), given the `plain` ones that there would be with no rule."""
        others = np.where(np.arange(chances.shape[1]) == self.positive, -1, chances).argmax(axis=1)
        unflagged = np.where(plain == UNANSWERED, plain, others)
        return np.where(self.flags(chances), self.positive, unflagged)


def rule_for(
    settings: Settings, classes: Sequence[str], held_out: Callable[[int], Floats]
) -> Rule | None:
    """`held_out` gives the chances that a class's own rows get of it. Only `catch` needs it."""
    if settings.positive is None or not settings.has_rule:
        return None
    positive = label_named(classes, settings.positive)
    if settings.catch is not None:
        return Rule(
            positive, cut_off_to_catch(held_out(positive), settings.catch, settings.positive)
        )
    if settings.miss_cost is not None:
        return Rule(positive, 1 / (1 + settings.miss_cost))
    return Rule(positive, settings.threshold or 0.0)


def label_named(classes: Sequence[str], name: str) -> int:
    if name not in classes:
        known = listed(f"“{one}”" for one in classes)
        raise InputError(f"“{name}” is not a class. The classes are {known}.")
    return classes.index(name)


def cut_off_to_catch(chances: Floats, share: float, name: str) -> float:
    """The highest cut-off that flags `share` of the positive rows, from their held-out `chances`.

    NaN is a row that got no answer.
    """
    if not len(chances):
        raise InputError(f"No training row is “{name}”, so no cut-off can be set to catch it.")
    ordered = -np.sort(-chances)
    cut_off = float(ordered[max(1, math.ceil(share * len(chances) - 1e-9)) - 1])
    if not cut_off > 0:
        most = np.mean(chances > 0)
        raise InputError(
            f"No cut-off catches {100 * share:g}% of “{name}” short of flagging every row. Only "
            f"{most:.0%} of its rows get any chance of it when they are held out."
        )
    return cut_off
