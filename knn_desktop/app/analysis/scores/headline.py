"""The score that always shows, with its baseline, and whether the learned model would do better."""

from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.scores.measuring import window_aim
from knn_desktop.app.analysis.scores.warnings import Advice, score_warnings
from knn_desktop.app.analysis.wording import percent, score_text
from knn_desktop.core.evaluate.aims import rare_class
from knn_desktop.core.evaluate.evaluations import AnyEvaluation, Gain, NumberEvaluation
from knn_desktop.core.evaluate.quick import QuickScore, quick_score
from knn_desktop.core.predict.choice import predictor_of
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.core.predict.regressor import Regressor
from knn_desktop.core.settings import Aim, Settings
from knn_desktop.util.sampling import sample
from knn_desktop.util.text import listed

_FEWEST_FOR_AN_OFFER = 100  # rows
_MOST_ROWS, _MOST_CELLS = 10_000, 300_000
_LEAST_GAIN = 0.01


@dataclass(frozen=True)
class Headline:
    title: str
    baseline: str
    method: str
    warnings: tuple[Advice, ...]


def headline_of(model: Model, score: QuickScore) -> Headline:
    """Where classes are very unequal, it goes by how well the rare class is ranked."""
    found, tested = score.evaluation, len(score.evaluation.rows)
    method = f"Measured on held-out rows, by {score.folds} folds"
    method += f" and a sample of {tested:,} rows." if tested < score.total else "."
    if isinstance(found, NumberEvaluation):
        title = f"Off by {model.amount(found.scores.mae)} on average"
        baseline = f"The mean is off by {model.amount(found.mean_mae)}."
        return Headline(title, baseline, method, score_warnings(model, found))
    found = found.with_rule_of(model.predictor.settings)
    title = f"Accuracy {percent(found.scores.accuracy)}"
    baseline = f"Always “{found.classes[found.majority]}” gets {percent(found.majority_accuracy)}."
    if rule := found.rule:
        title = (
            f"Catches {percent(found.scores.recall[rule.positive], 0)} of "
            f"“{found.classes[rule.positive]}”"
        )
        baseline = (
            f"On new rows; it flags {percent(float(np.mean(found.predicted == rule.positive)), 0)}."
        )
        method += " Each fold picks its own cut-off, so this can differ a little from the aim."
    elif (rare := rare_class(model.dataset)) is not None:
        title = (
            f"Ranks “{found.classes[rare]}”: {score_text(Aim.AUC, found.score_by(Aim.AUC, rare))}"
        )
        baseline = "Luck gets 0.5; the best is 1."
        method = f"The area under the ROC curve. {method}"
    if (model.predictor.fixed_k or 0) >= score.total * (1 - 1 / score.folds):
        baseline = "At this k all rows vote, so the largest class always wins."
    return Headline(
        title, baseline, method, score_warnings(model, found) if model.has_chances else ()
    )


@dataclass(frozen=True, eq=False)
class LearnedScore:
    """The learned model, measured on the table or on a sample of a large one."""

    predictor: Predictor
    evaluation: AnyEvaluation


def learned_score(model: Model) -> LearnedScore | None:
    """None where there are too few rows to show that any model is better."""
    rows, dataset = model.predictor.training_rows, model.dataset
    if len(rows) < _FEWEST_FOR_AN_OFFER:
        return None
    settings = Settings(auto=True, weights=model.predictor.settings.weights)
    some = sample(rows, max(500, min(_MOST_ROWS, _MOST_CELLS // len(dataset.features))))
    learned = (
        model.predictor.with_settings(settings)
        if some is rows
        else predictor_of(dataset.take(some), settings)
    )
    return LearnedScore(learned, quick_score(learned).evaluation)


def learned_offer(model: Model, learned: LearnedScore) -> str:
    """By how much the learned model is better on the same rows; empty unless it clearly is."""
    k = min(model.predictor.k, len(learned.predictor.training_rows))
    settings = replace(model.predictor.settings.with_rule(None), k=k, chances=False)
    current, aim = learned.predictor.with_settings(settings), window_aim(model)
    theirs, ours = (
        learned.evaluation,
        quick_score(current, like=learned.predictor).evaluation,
    )
    gain = Gain.of(theirs, ours, aim, rare_class(model.dataset))
    if not (gain.low > 0 and gain.amount >= _LEAST_GAIN):
        return ""
    if isinstance(theirs, NumberEvaluation) and isinstance(ours, NumberEvaluation):
        less = 1 - theirs.scores.mae / ours.scores.mae
        return f"Learned is off by {percent(less, 0)} less." if less >= _LEAST_GAIN else ""
    if aim is Aim.AUC:
        return f"Learned ranks {gain.amount:.2f} better."
    return f"Learned is {100 * gain.amount:.1f} points better."


def describe_learned(model: Model) -> str:
    """What the learned model chose. It must have learned."""
    predictor, weights = model.predictor, model.predictor.known_weights
    assert weights is not None
    names = [model.dataset.features[at].name for at in np.argsort(-weights, kind="stable")[:2]]
    rows = (
        f"the {predictor.k:,} nearest rows, the nearer counting more"
        if predictor.k > 1
        else "the nearest row"
    )
    adjusts = (
        " and adjusts their values"
        if isinstance(predictor, Regressor) and predictor.rates().any()
        else ""
    )
    heaviest = f" It weighs {listed(names)} most." if len(weights) > 2 else ""
    return f"It asks {rows}{',' if adjusts else ''}{adjusts}.{heaviest}"
