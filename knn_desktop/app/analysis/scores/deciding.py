"""Choosing a cut-off: what each one would flag, in numbers and in a sentence."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from knn_desktop.app.analysis.scores.measuring import ClassMeasurement
from knn_desktop.app.analysis.wording import percent
from knn_desktop.core.evaluate.cut_offs import CutOffs
from knn_desktop.core.evaluate.scores import Reliability
from knn_desktop.core.learn.decisions import FLAGS_EVERY_ROW, Rule, cut_off_to_catch
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.errors import InputError
from knn_desktop.util.text import counted

AIMS_HELP = "Type “catch 75%”, “500 rows”, “cut-off 30%” or “cost 5” (a miss costs 5 false alarms)."
_AIM = re.compile(
    r"(?P<before>[^\d.]*)(?P<number>\d[\d,]*\.?\d*|\.\d+) ?(?P<percent>%)?(?P<after>.*)"
)
_COST = re.compile("cost|miss")
_CUT_OFF = re.compile("cut|thresh|chance")
_COUNT = re.compile("row|top|flag")


def _parts_of(aim: str) -> tuple[str, float, bool]:
    """Return a typed aim's words, its number, and whether that is a percentage."""
    if not (parts := _AIM.fullmatch(aim.strip().lower())):
        raise InputError(AIMS_HELP)
    number = float(parts["number"].replace(",", ""))
    return parts["before"] + parts["after"], number, bool(parts["percent"])


def rows_asked(aim: str, total: int) -> int | None:
    """Return how many of `total` rows a typed aim asks for, or None if it is no such count."""
    words, number, is_percent = _parts_of(aim)
    is_bare_count = not words.strip() and not is_percent and number >= 1
    if _COST.search(words) or _CUT_OFF.search(words) or not (is_bare_count or _COUNT.search(words)):
        return None
    rows = round(number / 100 * total if is_percent else number)
    if not 1 <= rows <= total:
        raise InputError(f"From 1 to {total:,} rows can be flagged.")
    return rows


@dataclass(frozen=True, eq=False)
class Decision:
    """A decision rests on the held-out chances of one class."""

    measured: ClassMeasurement
    positive: str
    chances: Floats  # (tested rows,)
    is_positive: Bools
    cut_offs: CutOffs
    reliability: Reliability

    @classmethod
    def of(cls, measured: ClassMeasurement, positive: str) -> Self:
        found = measured.evaluation
        label = found.classes.index(positive)
        chances = found.answers.probabilities[:, label]
        is_positive = np.asarray(found.truth == label)
        cut_offs = CutOffs.of(chances, is_positive)
        reliability = Reliability.of(chances, is_positive)
        return cls(measured, positive, chances, is_positive, cut_offs, reliability)

    @cached_property
    def rows(self) -> int:
        """Return how many rows the counts are of. A sample or a later half stands for the table."""
        measured = self.measured
        found = measured.evaluation
        is_part = len(found.rows) < found.testable or found.relation.times is not None
        if is_part and measured.plan.test is None:
            return int(measured.dataset.tested.sum())
        return found.testable

    @cached_property
    def _flagged_rows(self) -> Ints:
        """Return how many of `rows` each point flags."""
        return np.rint(self.cut_offs.flagged_shares * self.rows).astype(np.intp)

    def cut_off(self, rule: Rule | None) -> float | None:
        """Return the cut-off of the model's own rule, if that rule finds this class."""
        classes = self.measured.model.dataset.classes
        is_for_it = rule and classes[rule.positive : rule.positive + 1] == (self.positive,)
        return rule.cut_off if rule and is_for_it else None

    def sentence(self, point: int) -> str:
        cuts = self.cut_offs
        name = self.positive
        rows = counted(self.rows, "row")
        if point < 0:
            return f"Flags none of the {rows}: no chance of {name} is that high."
        if cuts.flagged[point] == cuts.total:
            return FLAGS_EVERY_ROW
        about = "" if self.rows == cuts.total else "about "
        return (
            f"Flags {about}{self._flagged_rows[point]:,} of {rows} and catches "
            f"{percent(cuts.recalls[point], 0)} of {name}; "
            f"{percent(cuts.precisions[point], 0)} of those flagged are {name}."
        )

    def point_within(self, rows: int) -> int:
        """Return the last point that flags at most so many rows, or -1 if more tie for first."""
        return int(self._flagged_rows.searchsorted(rows, "right")) - 1

    def top_sentence(self, rows: int) -> str:
        """Say what an aim of so many rows flags. A cut-off cannot part a tie, but a list can."""
        point = self.point_within(rows)
        if point < 0:
            return (
                f"The {self._flagged_rows[0]:,} likeliest rows tie, so no cut-off flags just "
                f"{rows:,}. The list takes the first of them."
            )
        if self._flagged_rows[point] == rows:
            return self.sentence(point)
        return f"{self.sentence(point)} The next rows tie, and fill the list up to {rows:,}."

    def rule_from(self, text: str) -> dict[str, float]:
        """Return the setting that a typed aim stands for, which is empty if no cut-off meets it."""
        if (rows := rows_asked(text, self.rows)) is not None:
            point = self.point_within(rows)
            return {"threshold": self.cut_offs.cut_off_for(point)} if point >= 0 else {}
        words, number, is_percent = _parts_of(text)
        share = number / 100 if is_percent or number > 1 else number
        if _COST.search(words):
            if not number > 0:
                raise InputError("A miss must cost more than 0.")
            return {"miss_cost": number}
        if _CUT_OFF.search(words):
            if share > 1:
                raise InputError("A cut-off is a chance, so it lies between 0% and 100%.")
            return {"threshold": share}
        if not 0.001 <= share <= 1:
            raise InputError(f"Between 0.1% and 100% of “{self.positive}” can be caught.")
        cut_off_to_catch(self.chances[self.is_positive], share, self.positive)
        return {"catch": share}
