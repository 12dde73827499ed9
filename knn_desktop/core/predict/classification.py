"""From neighbours to a class: the vote, its chances, and the decision rule.

F is the features, C the classes and Q the queries.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from knn_desktop.core.holdout import DEFAULT_FOLDS, MOST_ROWS_TESTED_WHOLE
from knn_desktop.core.learn.cache import TrainingSet, finding
from knn_desktop.core.learn.calibration.adjustment import Shifts
from knn_desktop.core.learn.calibration.chances import TOO_FEW_FOR_CHANCES, ChanceCalibration
from knn_desktop.core.learn.decisions import FLAGS_EVERY_ROW, Rule, rule_for
from knn_desktop.core.learn.model import FittedModel, Learner
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.predict.explanation import nearest_rows, tie_note
from knn_desktop.core.predict.results import Explanation, Outcomes, Predictions
from knn_desktop.core.search.neighbours import TIE, Neighbours
from knn_desktop.core.settings import Settings
from knn_desktop.core.voting import UNANSWERED, Voters, vote
from knn_desktop.util.arrays import Bools, Floats, Ints


def classify_one(
    model: FittedModel, settings: Settings, query: ArrayLike, leave_out: int | None
) -> Explanation:
    """Answer one query (F,), as though the row `leave_out`, if any, had never trained."""
    classes = model.dataset.classes
    found = model.find(query, model.k, leave_out)
    nearest = nearest_rows(found, model.k, model.votes)
    if found.neighbours is None or not len(nearest.rows):
        shares = np.zeros(len(classes))
        return Explanation(**vars(nearest), prediction=UNANSWERED, shares=shares, tie=False)
    row = model.left_out(leave_out)
    left_out = None if row is None else np.array([row])
    voters = Voters.of(found.neighbours, model.data.training, left_out)
    verdict = vote(voters, model.votes)
    winner = int(verdict.labels[0])
    answer = Explanation(
        **vars(nearest), prediction=winner, shares=verdict.shares[:, 0], tie=bool(verdict.ties[0])
    )
    if settings.wants_chances:
        answer = with_chances(model, settings, found.query, answer)
    if answer.tie and answer.prediction == winner:
        note = tie_note(classes, voters, answer.shares, winner, model.votes)
        answer = replace(answer, notes=(*answer.notes, note))
    return answer


def with_chances(
    model: FittedModel, settings: Settings, query: Floats, plain: Explanation
) -> Explanation:
    """Add the chances to a `plain` vote, and let them decide where the settings say so."""
    classes = model.dataset.classes
    calibration = chance_calibration(model, plain.used)
    rule = rule_of(model, settings)
    shifts = np.zeros((len(query), len(classes)))
    if calibration.adjustment:
        parts = plain.weights[None] / plain.weights.sum()
        by_feature = Shifts(
            model.metric(), calibration.adjustment, query[:, None], plain.rows[None]
        ).by_feature(parts)
        for feature, shift in by_feature.items():
            shifts[feature] = shift[0]
        adjusted = calibration.adjusted_shares(plain.shares[None], shifts.sum(axis=0))[0]
        plain = replace(plain, shifts=shifts, adjusted_shares=adjusted)
    chances = calibration.chances(plain.shares[None], shifts.sum(axis=0))
    label = int(decide(settings, np.array([plain.prediction]), chances, rule)[0])
    notes = plain.notes
    if not calibration.is_reliable and settings.wants_chances:
        notes += (TOO_FEW_FOR_CHANCES,)
    if label != plain.prediction and rule is None:
        notes += (_overturned(classes, plain, label),)
    if rule and rule.flags(calibration.chances(np.eye(len(classes)))).all():
        notes += (FLAGS_EVERY_ROW,)
    plausible = calibration.plausible(chances, settings.coverage)[0]
    return replace(
        plain, prediction=label, chances=chances[0], plausible=plausible, rule=rule, notes=notes
    )


def _overturned(classes: Sequence[str], vote: Explanation, label: int) -> str:
    """Say why the answer is not the class that leads the vote."""
    lead = f"“{classes[vote.prediction]}” leads the vote, but"
    adjusted = vote.adjusted_shares
    if adjusted is not None and adjusted[label] > adjusted[vote.prediction]:
        return f"{lead} “{classes[label]}” wins once it is adjusted for how the neighbours differ."
    return f"{lead} in the training rows a vote like this one more often meant “{classes[label]}”."


def classify_many(model: FittedModel, settings: Settings, queries: Queries) -> Predictions:
    """Answer many queries, each just as `classify_one` does."""
    if not settings.wants_chances:
        return votes_for(model, queries)
    answers = votes_for(model, queries, settings.coverage)
    rule = rule_of(model, settings)
    labels = decide(settings, answers.labels, answers.probabilities, rule)
    return replace(answers, labels=labels, rule=rule)


def votes_for(model: FittedModel, queries: Queries, coverage: float | None = None) -> Predictions:
    """Count the votes. With a `coverage`, add the chances, which do not yet decide."""
    shape = len(queries), len(model.dataset.classes)
    chances = np.zeros(shape)
    plausible = np.zeros(shape, np.bool_)
    answers = Predictions(
        **vars(Outcomes.unanswered(model, queries)),
        labels=np.full(len(queries), UNANSWERED),
        shares=np.zeros(shape),
        ties=np.zeros(len(queries), dtype=np.bool_),
    )

    def answer(some: Ints, calibration: ChanceCalibration | None) -> None:
        def record(positions: Ints, neighbours: Neighbours) -> None:
            places = some[positions]
            asked = queries.take(places)
            verdicts = vote(Voters.of(neighbours, model.data.training, asked.excluded), model.votes)
            answers.labels[places] = verdicts.labels
            answers.shares[places] = verdicts.shares.T
            answers.ties[places] = verdicts.ties
            answers.record(places, neighbours)
            if calibration:
                shifts = model.shifts(calibration.adjustment, asked.values(), neighbours)
                chances[places] = calibration.chances(verdicts.shares.T, shifts)

        model.search(queries.take(some), model.k, record)

    if coverage is None:
        answer(np.arange(len(queries)), None)
        return answers
    patterns, chosen = model.blank_patterns(queries, answers.unseen)
    for at, used in enumerate(patterns):
        some = np.flatnonzero(chosen == at)
        calibration = chance_calibration(model, used)
        answer(some, calibration)
        plausible[some] = calibration.plausible(chances[some], coverage)
    answered = answers.answered[:, None]
    return replace(answers, chances=chances * answered, plausible=plausible & answered)


def chance_calibration(model: FittedModel, used: Bools | None = None) -> ChanceCalibration:
    """Return the calibration for queries with the `used` (F,) features, or with all."""
    calibration = model.calibration(used)
    assert isinstance(calibration, ChanceCalibration)
    return calibration


def decide(settings: Settings, winners: Ints, chances: Floats, rule: Rule | None) -> Ints:
    """Return the answers (Q,), given the votes' `winners` (Q,) and the `chances` (Q, C)."""
    if settings.auto:
        is_likeliest = chances[np.arange(len(winners)), winners] * TIE >= chances.max(axis=1)
        winners = np.where(is_likeliest, winners, chances.argmax(axis=1))
    return rule.labels(chances, winners) if rule else winners


def rule_of(model: FittedModel, settings: Settings) -> Rule | None:
    """Return the decision rule of the settings, with its cut-off worked out."""
    held_out = partial(held_out_chances, model.data, model.learner)
    return rule_for(settings, model.dataset.classes, held_out)


@finding(8)
def held_out_chances(data: TrainingSet, learner: Learner, positive: int) -> Floats:
    """Return the chance of their own class that the `positive` rows get, by ten folds."""
    if len(data.rows) > MOST_ROWS_TESTED_WHOLE:
        return chance_calibration(learner.fit(data)).chances_of(positive)
    dataset = data.dataset.for_calibration
    rows = data.rows if dataset.learns_as_version_2 else data.labelled
    parts = DEFAULT_FOLDS.parts(dataset, rows, data.training.relation())
    found = [np.empty(0)]
    for part in range(parts.count):
        tested = parts.tested(part)
        queries = Queries.from_rows(dataset, tested[dataset.truth.values[tested] == positive])
        if len(queries):
            model = learner.fit(data.part(parts.training(part)))
            answers = votes_for(model, queries, Settings.coverage)
            found.append(answers.probabilities[:, positive])
    return np.concatenate(found)
