"""The score that always shows, with its baseline, and whether the learned model would do better."""

from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.scores.ranking import rare_ranking
from knn_desktop.app.analysis.scores.tested import describe_test, tested_on
from knn_desktop.app.analysis.scores.warnings import Advice, score_warnings
from knn_desktop.app.analysis.wording import percent
from knn_desktop.app.state.document import Plan
from knn_desktop.core.evaluate.aims import default_aim, rare_class
from knn_desktop.core.evaluate.evaluations import AnyEvaluation, Interval, NumberEvaluation
from knn_desktop.core.settings import Settings
from knn_desktop.util.errors import InputError
from knn_desktop.util.text import listed

_FEWEST_TO_TEST = 10  # rows
_FEWEST_FOR_AN_OFFER = 100  # rows
_LEAST_GAIN = 0.01


@dataclass(frozen=True)
class Headline:
    title: str
    baseline: str
    tested_on: str  # in a few words; empty where there is no score
    method: str
    warnings: tuple[Advice, ...]
    is_provisional: bool = False


def headline_of(model: Model, plan: Plan, found: AnyEvaluation) -> Headline:
    """Where classes are very unequal, it goes by how well the rare class is ranked."""
    if (known := len(model.predictor.training_rows)) < _FEWEST_TO_TEST:
        lack = f"A score takes {_FEWEST_TO_TEST} rows with a known answer, and there are {known}."
        return Headline("Too few rows to test", lack, "", "", ())
    rows = tested_on(model, plan, found)
    method = f"Tested on {describe_test(model, plan, found, plainly=True)}."
    if isinstance(found, NumberEvaluation):
        title = f"Off by {model.amount.error(found.scores.mae)} on average"
        baseline = f"Guessing the average misses by {model.amount.error(found.mean_mae)}."
        method += " The score is the mean absolute error."
        return Headline(title, baseline, rows, method, score_warnings(model, found))
    found = found.with_rule_of(model.predictor.settings)
    title = f"Right {_rate(found.scores.accuracy)} of the time"
    baseline = f"Always “{found.classes[found.majority]}” gets {_rate(found.majority_accuracy)}."
    if rule := found.rule:
        title = (
            f"Catches {percent(found.scores.recall[rule.positive], 0)} of "
            f"“{found.classes[rule.positive]}”"
        )
        baseline = (
            f"It flags {percent(float(np.mean(found.predicted == rule.positive)), 0)} of all rows."
        )
        method += " Each fold picks its own cut-off, so this can differ a little from the aim."
    elif ranking := rare_ranking(model, found):
        title = f"Spots the “{ranking.name}” in a pair {_rate(ranking.area())} of the time"
        baseline = "Guessing gets 50%."
        method += (
            f" A pair is one “{ranking.name}” and one other row. The score is the area under the "
            "ROC curve (AUC), which suits a rare class."
        )
    else:
        method += f" The accuracy is {percent(found.scores.accuracy)}."
    if (model.predictor.fixed_k or 0) >= 0.9 * len(model.predictor.training_rows):
        baseline = "At this k all rows vote, so the largest class always wins."
    return Headline(
        title, baseline, rows, method, score_warnings(model, found) if model.has_chances else ()
    )


def _rate(share: float) -> str:
    """Write a whole percentage, with a decimal only near 100%, where the few misses count."""
    return percent(share, 1 if 0.95 <= share < 1 else 0)


def provisional_headline(model: Model, plan: Plan, found: AnyEvaluation) -> Headline:
    """Return the headline of the first folds, which are too few to warn by."""
    headline = headline_of(model, plan, found)
    method = f"{headline.method} The score is provisional until the other folds are tested."
    return replace(headline, method=method, warnings=(), is_provisional=True)


def leaves_room(model: Model, found: AnyEvaluation) -> bool:
    """Return whether a model errs often enough for the learned one to be worth a long test."""
    if isinstance(found, NumberEvaluation) or rare_class(model.dataset) is not None:
        return True
    return 1 - found.scores.accuracy >= 2 * _LEAST_GAIN


def learned_score(model: Model, plan: Plan) -> AnyEvaluation | None:
    """Test the learned model, unless there are too few rows to show that any model is better."""
    if len(model.predictor.training_rows) < _FEWEST_FOR_AN_OFFER:
        return None
    learned = model.with_settings(Settings(auto=True, weights=model.predictor.settings.weights))
    try:
        return learned.score(plan)
    except InputError:  # It cannot learn afresh for each of very many rows.
        return None


def learned_offer(model: Model, ours: AnyEvaluation, theirs: AnyEvaluation) -> str:
    """Say by how much the learned model's score beats ours, but only if it clearly does."""
    aim = default_aim(model.dataset)
    gain = Interval.of_gain(theirs, ours, aim, rare_class(model.dataset))
    if not (gain.low > 0 and gain.amount >= _LEAST_GAIN):
        return ""
    if isinstance(theirs, NumberEvaluation) and isinstance(ours, NumberEvaluation):
        less = 1 - theirs.scores.mae / ours.scores.mae
        return f"Learned misses by {percent(less, 0)} less." if less >= _LEAST_GAIN else ""
    return f"Learned is {100 * gain.amount:.1f} points better."


def describe_learned(model: Model) -> str:
    """Say what the learned model chose. It must have learned."""
    predictor = model.predictor
    weights = predictor.model.weights
    names = [model.dataset.features[at].name for at in np.argsort(-weights, kind="stable")[:2]]
    rows = (
        f"the {predictor.k:,} nearest rows, the nearer counting more"
        if predictor.k > 1
        else "the nearest row"
    )
    adjusts = " and adjusts for how they differ" if predictor.model.adjustment() else ""
    heaviest = f" It weighs {listed(names)} most." if len(weights) > 2 else ""
    return f"It asks {rows}{',' if adjusts else ''}{adjusts}.{heaviest}"
