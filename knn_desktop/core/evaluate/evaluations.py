"""The held-out answers for a table's rows, and the scores that follow from them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from knn_desktop.core.evaluate.scores import (
    NumberScores,
    Reliability,
    Scores,
    area_under_roc,
    r_squared,
    score,
)
from knn_desktop.core.evaluate.uncertainty import blocks_of, paired
from knn_desktop.core.learn.calibration.chances import brier_scores
from knn_desktop.core.learn.decisions import Rule
from knn_desktop.core.predict.results import Estimates, Outcomes, Predictions
from knn_desktop.core.relations import HeldOutBy, Relation
from knn_desktop.core.settings import Aim, Settings
from knn_desktop.util.arrays import Bools, Floats, Ints

RuleMaker = Callable[[Settings], Rule | None]


@dataclass(frozen=True, eq=False)
class _Tested:
    rows: Ints  # (n,) ascending
    testable: int  # more than n, where the rows are a sample
    relation: Relation  # by which they were held out
    notes: tuple[str, ...]
    answers: Outcomes

    @cached_property
    def groups(self) -> Ints | None:
        """The groups (n,) of the tested rows, which every interval keeps whole."""
        groups = self.relation.groups
        if groups is None or self.relation.times is not None:
            return self.relation.groups_of(self.rows)
        nearest = np.where(self.answers.answered, self.answers.nearest_rows, self.rows)
        return paired(groups[self.rows], groups[nearest])

    @property
    def held_out_by(self) -> HeldOutBy:
        return self.relation.kind

    @property
    def held_out_column(self) -> str | None:
        return self.relation.column


@dataclass(frozen=True, eq=False)
class Evaluation(_Tested):
    classes: tuple[str, ...]
    truth: Ints  # (n,)
    answers: Predictions  # with no rule
    predicted: Ints  # (n,) under the rule, if there is one
    majority: int  # the commonest class among the rows that train
    linear_accuracy: float | None  # None without baselines, or with very many features
    parts: tuple[tuple[Ints, RuleMaker], ...]  # positions, and how their training part sets a rule
    rule: Rule | None = None  # with the mean of the parts' cut-offs

    def with_rule_of(self, settings: Settings) -> Self:
        """The same answers under the rule of `settings`. Each part picks its own cut-off."""
        predicted = self.answers.labels.copy()
        rules = []
        for positions, rule_for in self.parts:
            if rule := rule_for(settings):
                predicted[positions] = rule.labels(
                    self.answers.probabilities[positions], predicted[positions]
                )
                rules.append(rule)
        mean = float(f"{np.mean([rule.cut_off for rule in rules] or 0):.12g}")
        return replace(
            self, predicted=predicted, rule=replace(rules[0], cut_off=mean) if rules else None
        )

    @property
    def shares(self) -> Floats:
        return self.answers.shares

    @property
    def chances(self) -> Floats | None:
        return self.answers.chances

    @property
    def threshold(self) -> float | None:
        return self.rule.cut_off if self.rule else None

    @cached_property
    def scores(self) -> Scores:
        return score(self.truth, self.predicted, len(self.classes), self.groups)

    @property
    def majority_accuracy(self) -> float:
        return float(np.mean(self.truth == self.majority))

    @property
    def brier(self) -> float:
        return float(brier_scores(self.truth, self.answers.probabilities).mean())

    @property
    def calibration_error(self) -> float:
        probabilities = self.answers.probabilities
        return Reliability.of(
            probabilities.max(axis=1), probabilities.argmax(axis=1) == self.truth
        ).error

    @property
    def coverage(self) -> float:
        """How often the true class was among the plausible ones; NaN without chances."""
        plausible = self.answers.plausible
        if plausible is None:
            return math.nan
        return float(plausible[np.arange(len(self.truth)), self.truth].mean())

    def score_by(
        self, aim: Aim, positive: int | None = None, among: Bools | slice = slice(None)
    ) -> float:
        """The score of some of the tested rows. For a Brier score, lower is better."""
        truth = self.truth[among]
        probabilities = self.answers.probabilities[among]
        if aim is Aim.AUC:
            return area_under_roc(truth, probabilities, positive)
        if aim is Aim.BRIER:
            return float(brier_scores(truth, probabilities).mean())
        scores = score(truth, self.predicted[among], len(self.classes))
        return scores.balanced_accuracy if aim is Aim.BALANCED else scores.accuracy


@dataclass(frozen=True, eq=False)
class NumberEvaluation(_Tested):
    truth: Floats  # (n,)
    answers: Estimates
    means: Floats  # (n,) of the rows that trained for each
    linear_r2: float | None  # None without baselines, or with very many features

    @cached_property
    def estimates(self) -> Floats:
        return np.where(self.answers.answered, self.answers.estimates, self.means)

    @property
    def mean_mae(self) -> float:
        return float(np.abs(self.truth - self.means).mean())

    @cached_property
    def scores(self) -> NumberScores:
        found = self.answers
        errors = self.truth - self.estimates
        ranged = ~np.isnan(found.low)
        within = (found.low <= self.truth) & (self.truth <= found.high)
        return NumberScores(
            total=len(errors),
            answered=int(found.answered.sum()),
            r2=r_squared(self.truth, self.estimates),
            mae=float(np.abs(errors).mean()),
            rmse=float(np.sqrt(np.square(errors).mean())),
            coverage=float(within[ranged].mean()) if ranged.any() else math.nan,
        )

    def score_by(
        self, aim: Aim, positive: int | None = None, among: Bools | slice = slice(None)
    ) -> float:
        return r_squared(self.truth[among], self.estimates[among])


AnyEvaluation = Evaluation | NumberEvaluation


@dataclass(frozen=True)
class Interval:
    """A score, or a difference of scores, with its 95% interval."""

    amount: float
    low: float
    high: float

    @classmethod
    def of(cls, found: AnyEvaluation, measure: Callable[[Bools | slice], float]) -> Self:
        """Take a jackknife of `measure` over up to 30 blocks of rows, which keep groups whole."""
        from scipy.special import stdtrit

        blocks = blocks_of(len(found.rows), found.groups)
        count = int(blocks.max()) + 1
        amount = measure(slice(None))
        if count < 2:
            return cls(amount, math.nan, math.nan)
        others = [measure(blocks != block) for block in range(count)]
        margin = float(stdtrit(count - 1, 0.975) * np.std(others) * math.sqrt(count - 1))
        return cls(amount, amount - margin, amount + margin)

    @classmethod
    def of_gain(
        cls, first: AnyEvaluation, second: AnyEvaluation, aim: Aim, positive: int | None
    ) -> Self:
        """Return by how much one model's score exceeds another's on the same rows."""

        def gain(among: Bools | slice) -> float:
            return first.score_by(aim, positive, among) - second.score_by(aim, positive, among)

        return cls.of(first, gain)
