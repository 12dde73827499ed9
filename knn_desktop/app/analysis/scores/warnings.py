"""Warnings on scores that mislead, each with a way forward."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.wording import percent
from knn_desktop.app.state.document import Plan
from knn_desktop.app.state.tabs import EvaluationPage, Tab
from knn_desktop.core.evaluate.aims import rare_class
from knn_desktop.core.evaluate.evaluations import AnyEvaluation, Evaluation, NumberEvaluation
from knn_desktop.core.evaluate.leaks import giveaway_features, leaking_together
from knn_desktop.core.predict.choice import predictor_of
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.core.settings import Aim
from knn_desktop.data.table.table import Table
from knn_desktop.data.table.to_dataset import dataset_of
from knn_desktop.util.arrays import Ints
from knn_desktop.util.text import counted, listed


@dataclass(frozen=True)
class Change:
    """A button's text, and what it does."""

    label: str
    settings: Mapping[str, object] = field(default_factory=dict)
    ignore: tuple[str, ...] = ()  # columns
    plan: Mapping[str, object] = field(default_factory=dict)
    view: Mapping[str, object] = field(default_factory=dict)
    drops_copies: bool = False
    restores_labels: bool = False


@dataclass(frozen=True)
class Advice:
    topic: str  # the id that JSON gives
    text: str
    changes: tuple[Change, ...]
    flags: str = ""  # the way forward on the command line

    @property
    def for_terminal(self) -> str:
        return f"{self.text} {self.flags}".strip()


def data_warnings(model: Model, plan: Plan) -> tuple[Advice, ...]:
    """Those that need no evaluation."""
    return tuple(filter(None, [leak(model)])) if model.target else ()


def leak(model: Model) -> Advice | None:
    alone = giveaway_features(model.dataset)
    if len(model.positions) == 1 or not (names := alone or leaking_together(model.dataset)):
        return None
    columns = tuple(dict.fromkeys(model.column(model.positions[name]).name for name in names))
    one, thing = len(names) == 1, "number" if model.estimates else "class"
    verb = "alone gives" if one else "each give" if alone else "together give"
    text = (
        f"{listed((f'“{name}”' for name in names), most=3)} {verb} the {thing} away. "
        f"If {'it is' if one else 'they are'} not known before the {thing} is, the "
        f"{'score' if model.estimates else 'accuracy'} is false."
    )
    leave_out = f"Leave {'it' if one else 'them'} out"
    return Advice("leak", text, (Change(leave_out, ignore=columns),), f"{leave_out} with --ignore.")


def score_warnings(model: Model, found: AnyEvaluation) -> tuple[Advice, ...]:
    learned = (
        ()
        if model.predictor.settings.auto
        else (Change("Try the learned model", settings={"auto": True, "k": None}),)
    )
    flags = "Try --auto, or other features." if learned else "Try other features."
    if isinstance(found, NumberEvaluation):
        gains = np.square(found.truth - found.means) - np.square(found.truth - found.estimates)
        if gains.mean() > 1.645 * gains.std() / math.sqrt(len(gains)):
            return ()
        text = "These estimates are not shown to beat always giving the mean."
        return (Advice("no-better-than-baseline", text, learned, flags),)
    warnings, scores = [], found.scores
    missed = np.flatnonzero((scores.support >= 10) & (scores.confusion[:, :-1].sum(axis=0) == 0))
    rare = rare_class(model.dataset)
    wanted = [found.classes[at] for at in (missed.tolist() or ([] if rare is None else [rare]))]
    shown = {"tab": Tab.EVALUATION, "evaluation_page": EvaluationPage.DECIDE}
    decide = tuple(
        Change(f"Set a cut-off for “{name}”", view=shown | {"positive": name})
        for name in wanted[:1]
    )
    rule = "To find it, use --positive with --catch or --threshold."
    if not _beats_majority(found):
        text = (
            f"These answers are not shown to beat always giving “{found.classes[found.majority]}”, "
            f"which is right {percent(found.majority_accuracy)} of the time."
        )
        warnings.append(Advice("no-better-than-baseline", text, decide or learned, flags))
    if len(missed):
        rows = counted(int(scores.support[missed].sum()), "row")
        names = listed((f"“{name}”" for name in wanted), most=5)
        text = f"{names} {'is' if len(missed) == 1 else 'are'} never the answer: 0 of {rows} found."
        warnings.append(Advice("never-predicted", text, decide, rule))
    return tuple(warnings)


def _beats_majority(found: Evaluation) -> bool:
    """By McNemar's one-sided test at 5%. A rule need only beat flagging rows by luck."""
    from scipy.special import bdtrc

    if rule := found.rule:
        is_positive, flagged = found.truth == rule.positive, found.predicted == rule.positive
        hits, trials, luck = int(is_positive[flagged].sum()), int(flagged.sum()), is_positive.mean()
    else:
        right, by_majority = found.predicted == found.truth, found.truth == found.majority
        hits, trials, luck = (
            int((right & ~by_majority).sum()),
            int((right != by_majority).sum()),
            0.5,
        )
    return hits > 0 and bool(bdtrc(hits - 1, trials, luck) < 0.05)


def relabelling(model: Model, measure: Callable[[Predictor], AnyEvaluation]) -> Advice | None:
    """`measure` evaluates the model again, on the labels as they were."""
    before = {
        row: name for row, name in model.relabelled.items() if model.label(row) not in (name, None)
    }
    if not before or (target := model.table.target) is None:
        return None
    restored = model.table.with_columns([target.with_texts(before)])
    found = measure(predictor_of(dataset_of(restored, model.excluded), model.predictor.settings))
    text = (
        f"{counted(len(before), 'row')} took the class that the model suggested, which flatters "
        "it. "
        f"On the original labels it is right {percent(found.score_by(Aim.ACCURACY))} of the time."
    )
    return Advice("relabelled", text, (Change("Restore the labels", restores_labels=True),))


def seen_in_training(table: Table, seen: Ints, held_out: bool) -> Advice:
    count = (
        f"{int((seen >= 0).sum()):,} of {counted(len(seen), 'row')} in {table.name} are training "
        "rows"
    )
    if held_out:
        return Advice("seen-in-training", f"{count}, so each is answered without its own vote.", ())
    text = f"{count}. Each is its own neighbour, so their answers look too good."
    return Advice(
        "seen-in-training", text, (), "For held-out answers, use knn rank or knn evaluate."
    )
