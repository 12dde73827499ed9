"""From neighbours to a class: the vote, its chances, and the decision rule.

F is the features, C the classes and Q the queries.
"""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from knn_desktop.core.holdout import DEFAULT_FOLDS, MOST_ROWS_TESTED_WHOLE
from knn_desktop.core.learn.cache import TrainingSet, finding
from knn_desktop.core.learn.chances import TOO_FEW_FOR_CHANCES, ChanceCalibration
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
        answer = with_chances(model, settings, answer)
    if answer.tie and answer.prediction == winner:
        note = tie_note(classes, voters, answer.shares, winner, model.votes)
        answer = replace(answer, notes=(*answer.notes, note))
    return answer


def with_chances(model: FittedModel, settings: Settings, plain: Explanation) -> Explanation:
    """Add the chances to a `plain` vote, and let them decide where the settings say so."""
    classes = model.dataset.classes
    calibration = chance_calibration(model, plain.used)
    rule = rule_of(model, settings)
    chances = calibration.chances(plain.shares[None])
    label = int(decide(settings, np.array([plain.prediction]), chances, rule)[0])
    notes = plain.notes
    if not calibration.is_reliable and settings.wants_chances:
        notes += (TOO_FEW_FOR_CHANCES,)
    if label != plain.prediction and rule is None:
        notes += (
            f"“{classes[plain.prediction]}” leads the vote, but in the training rows a vote "
            f"like this one more often meant “{classes[label]}”.",
        )
    if rule and rule.flags(calibration.chances(np.eye(len(classes)))).all():
        notes += (FLAGS_EVERY_ROW,)
    plausible = calibration.plausible(chances, settings.coverage)[0]
    return replace(
        plain, prediction=label, chances=chances[0], plausible=plausible, rule=rule, notes=notes
    )


def classify_many(model: FittedModel, settings: Settings, queries: Queries) -> Predictions:
    """Answer many queries, each just as `classify_one` does."""
    answers = votes_for(model, queries)
    if not settings.wants_chances:
        return answers
    answers = _with_many_chances(model, queries, answers, settings.coverage)
    rule = rule_of(model, settings)
    labels = decide(settings, answers.labels, answers.probabilities, rule)
    return replace(answers, labels=labels, rule=rule)


def votes_for(model: FittedModel, queries: Queries) -> Predictions:
    """Count the bare votes, with no chances and no rule."""
    count = len(queries)
    answers = Predictions(
        **vars(Outcomes.unanswered(model, queries)),
        labels=np.full(count, UNANSWERED),
        shares=np.zeros((count, len(model.dataset.classes))),
        ties=np.zeros(count, dtype=np.bool_),
    )

    def record(positions: Ints, neighbours: Neighbours) -> None:
        left_out = queries.take(positions).excluded
        verdicts = vote(Voters.of(neighbours, model.data.training, left_out), model.votes)
        answers.labels[positions] = verdicts.labels
        answers.shares[positions] = verdicts.shares.T
        answers.ties[positions] = verdicts.ties
        answers.record(positions, neighbours)

    model.search(queries, model.k, record)
    return answers


def _with_many_chances(
    model: FittedModel, queries: Queries, votes: Predictions, coverage: float
) -> Predictions:
    chances = np.zeros_like(votes.shares)
    plausible = np.zeros(chances.shape, np.bool_)
    patterns, chosen = model.blank_patterns(queries, votes.unseen)
    for at, used in enumerate(patterns):
        calibration = chance_calibration(model, used)
        some = np.flatnonzero((chosen == at) & votes.answered)
        chances[some] = calibration.chances(votes.shares[some])
        plausible[some] = calibration.plausible(chances[some], coverage)
    return replace(votes, chances=chances, plausible=plausible)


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
    dataset = data.dataset
    parts = DEFAULT_FOLDS.parts(dataset, data.labelled, data.training.relation())
    found = [np.empty(0)]
    for part in range(parts.count):
        tested = parts.tested(part)
        queries = Queries.from_rows(dataset, tested[dataset.truth.values[tested] == positive])
        if len(queries):
            model = learner.fit(data.part(parts.training(part)))
            answers = _with_many_chances(model, queries, votes_for(model, queries), 0.9)
            found.append(answers.probabilities[:, positive])
    return np.concatenate(found)
