"""The classifier. F is the features, C the classes and Q the queries."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from knn_desktop.core.holdout import Folds
from knn_desktop.core.learn.chances import TOO_FEW_FOR_CHANCES, ChanceCalibration, calibrate_chances
from knn_desktop.core.learn.decisions import FLAGS_EVERY_ROW, Rule, rule_for
from knn_desktop.core.learn.leave_one_out import OwnRows
from knn_desktop.core.learn.lessons import Calibration
from knn_desktop.core.learn.samples import stratified_places
from knn_desktop.core.metric.levels import ValueTable
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.predict.explanation import nearest_rows, tie_note
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.core.predict.results import Explanation, Predictions
from knn_desktop.core.search.neighbours import TIE, Neighbours
from knn_desktop.core.settings import Categories, Distance
from knn_desktop.core.targets import ClassTarget
from knn_desktop.core.voting import UNANSWERED, Voters, vote
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.errors import InputError

_MOST_REFITTED_FOR_A_CUT_OFF = 20_000  # rows


class Classifier(Predictor):
    """Predicts a class by a vote of the nearest rows. Threads may share it.

    A query is F numbers with NaN for a blank, and an answer is an index into `dataset.classes`.

    >>> rows = Dataset.from_arrays([[0, 0], [0, 1], [5, 5], [6, 5]], ["a", "a", "b", "b"])
    >>> Classifier(rows, Settings(k=1)).predict([[1, 1], [4, float("nan")]]).labels.tolist()
    [0, 1]
    """

    def _check_target(self) -> None:
        if not isinstance(self.dataset.target, ClassTarget):
            raise InputError("A classifier needs a target of classes. Use a Regressor for numbers.")
        if np.count_nonzero(np.bincount(self.dataset.labels[self.dataset.trains])) < 2:
            raise InputError("Classifying needs at least two classes, and the rows have fewer.")

    def _calibrate(self, own: OwnRows, ks: Sequence[int]) -> Calibration:
        return calibrate_chances(own, ks)

    def explain(self, query: ArrayLike, *, leave_out: int | None = None) -> Explanation:
        """The answer for `query` (F,), as though the row `leave_out`, if any, had never trained."""
        k, classes = self.learned_k(), self.dataset.classes
        metric, values, used, found = self.find(query, k, leave_out)
        nearest = nearest_rows(metric, values, used, found, k, self.votes)
        if found is None or not len(nearest.rows):
            shares = np.zeros(len(classes))
            return Explanation(**vars(nearest), prediction=UNANSWERED, shares=shares, tie=False)
        row = self.left_out(leave_out)
        voters = Voters.of(found, self.training, None if row is None else np.array([row]))
        verdict = vote(voters, self.votes)
        winner, shares, tie = int(verdict.labels[0]), verdict.shares[:, 0], bool(verdict.ties[0])
        plain = Explanation(**vars(nearest), prediction=winner, shares=shares, tie=tie)
        explanation = plain
        if self.settings.wants_chances:
            calibration = self.calibration(used)
            explanation = self.with_chances(plain, calibration, self.rule())
        if tie and explanation.prediction == winner:
            note = tie_note(classes, voters, shares, winner, self.votes)
            explanation = replace(explanation, notes=(*explanation.notes, note))
        return explanation

    def with_chances(
        self, plain: Explanation, calibration: Calibration, rule: Rule | None = None
    ) -> Explanation:
        assert isinstance(calibration, ChanceCalibration)
        labels, chances = self.decide(
            np.array([plain.prediction]), plain.shares[None], calibration, rule
        )
        label, classes, notes = int(labels[0]), self.dataset.classes, plain.notes
        if not calibration.is_reliable and self.settings.wants_chances:
            notes += (TOO_FEW_FOR_CHANCES,)
        if label != plain.prediction and rule is None:
            notes += (
                f"“{classes[plain.prediction]}” leads the vote, but in the training rows a vote "
                f"like this one more often meant “{classes[label]}”.",
            )
        if rule and rule.flags(calibration.chances(np.eye(len(classes)))).all():
            notes += (FLAGS_EVERY_ROW,)
        plausible = calibration.plausible(chances, self.settings.coverage)[0]
        return replace(
            plain, prediction=label, chances=chances[0], plausible=plausible, rule=rule, notes=notes
        )

    def decide(
        self, winners: Ints, shares: Floats, calibration: Calibration, rule: Rule | None
    ) -> tuple[Ints, Floats]:
        """From the votes' `winners` (Q,) and `shares` (Q, C), to the answers and their chances."""
        assert isinstance(calibration, ChanceCalibration)
        chances = calibration.chances(shares) * (winners != UNANSWERED)[:, None]
        if self.settings.auto:
            is_likeliest = chances[np.arange(len(winners)), winners] * TIE >= chances.max(axis=1)
            winners = np.where(is_likeliest, winners, chances.argmax(axis=1))
        return (rule.labels(chances, winners) if rule else winners), chances

    def rule(self) -> Rule | None:
        """The decision rule of the settings, with its cut-off worked out."""
        held_out = partial(self._held_out_chances)
        return rule_for(self.settings, self.dataset.classes, held_out)

    def _held_out_chances(self, positive: int) -> Floats:
        """The chance of their own class that the `positive` rows get, by ten folds."""
        rows = self.training_rows
        if self.is_one_of_many or len(rows) > _MOST_REFITTED_FOR_A_CUT_OFF:
            calibration = self.calibration(None)
            assert isinstance(calibration, ChanceCalibration)
            return calibration.chances_of(positive)

        def measure() -> Floats:
            labels, count = self.dataset.labels[rows], Folds().count
            folds, found = stratified_places(labels, Folds().seed) % count, [np.empty(0)]
            plain = self.with_settings(replace(self.settings.with_rule(None), chances=True))
            for fold in np.unique(folds[labels == positive]).tolist():
                tested = Queries.from_rows(
                    self.dataset, rows[(folds == fold) & (labels == positive)]
                )
                found.append(
                    plain.trained_on(rows[folds != fold]).answer(tested).probabilities[:, positive]
                )
            return np.concatenate(found)

        return self.lessons.held_out_chances.get(self._catch_key, measure)

    def predict(self, queries: ArrayLike) -> Predictions:
        """Answers for `queries` (Q, F), each just as `explain` gives it."""
        return self.answer(Queries.from_table(self.dataset, queries))

    def answer(self, queries: Queries) -> Predictions:
        if not self.settings.wants_chances:
            return self.votes_for(queries)
        self.learned_k()
        answers = self.votes_for(queries)
        calibrations, chosen = self.calibrations(queries, answers.unseen)
        rule, chances = self.rule(), np.zeros_like(answers.shares)
        plausible = np.zeros(chances.shape, np.bool_)
        for at, calibration in enumerate(calibrations):
            assert isinstance(calibration, ChanceCalibration)
            some = np.flatnonzero((chosen == at) & answers.answered)
            answers.labels[some], chances[some] = self.decide(
                answers.labels[some], answers.shares[some], calibration, rule
            )
            plausible[some] = calibration.plausible(chances[some], self.settings.coverage)
        return replace(answers, chances=chances, plausible=plausible, rule=rule)

    def votes_for(self, queries: Queries) -> Predictions:
        """The bare votes, with no chances and no rule."""
        count = len(queries)
        answers = Predictions(
            **vars(self.no_outcomes(queries)),
            labels=np.full(count, UNANSWERED),
            shares=np.zeros((count, len(self.dataset.classes))),
            ties=np.zeros(count, dtype=np.bool_),
        )

        def record(positions: Ints, neighbours: Neighbours) -> None:
            verdicts = vote(self.voters(queries, positions, neighbours), self.votes)
            answers.labels[positions] = verdicts.labels
            answers.shares[positions] = verdicts.shares.T
            answers.ties[positions] = verdicts.ties
            answers.record(positions, neighbours)

        self.search(queries, self.learned_k(), record)
        return answers

    def voters(self, queries: Queries, positions: Ints, neighbours: Neighbours) -> Voters:
        left_out = None if queries.excluded is None else queries.excluded[positions]
        return Voters.of(neighbours, self.training, left_out)

    def nearest_of_other_class(
        self, query: ArrayLike, label: int, *, leave_out: int | None = None
    ) -> tuple[int, float] | None:
        """The row and distance of the nearest training row whose class is not `label`."""
        index, queries = self.searcher().index_for(query, self.left_out(leave_out))
        eligible = self.dataset.labels != label
        if leave_out is not None:
            eligible[leave_out] = False
        probe = index.metric.probe(queries.values(), queries.excluded)
        return index.nearest_among(probe, eligible)

    def value_table(self, feature: int) -> ValueTable | None:
        """None where the model does not compare this feature by value differences."""
        if self._metric_key.categories is not Categories.MVDM:
            return None
        levels = self.training.levels(self._metric_key.distance is Distance.PEBLS)
        return levels.value_table(feature)
