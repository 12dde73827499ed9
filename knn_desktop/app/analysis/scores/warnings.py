"""Warnings on scores that mislead, each with a way forward."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.scores.ranking import rare_ranking
from knn_desktop.app.analysis.wording import percent, score_text
from knn_desktop.app.state.document import Plan
from knn_desktop.app.state.tabs import EvaluationPage, Tab
from knn_desktop.core.evaluate.evaluations import (
    AnyEvaluation,
    Evaluation,
    Interval,
    NumberEvaluation,
)
from knn_desktop.core.evaluate.leaks import giveaway_features, leaking_together, parts_and_wholes
from knn_desktop.core.evaluate.uncertainty import mean_margin
from knn_desktop.core.learn.copies import unexplained_copies
from knn_desktop.core.settings import Aim
from knn_desktop.data.table.table import Table
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.text import counted, listed


@dataclass(frozen=True)
class Change:
    """A button's text, and what it does."""

    label: str
    settings: Mapping[str, object] = field(default_factory=dict)
    ignore: tuple[str, ...] = ()  # columns
    plan: Mapping[str, object] = field(default_factory=dict)
    view: Mapping[str, object] = field(default_factory=dict)


TRY_LEARNED = Change("Try the learned model", settings={"auto": True, "k": None})
_NO_BETTER = "no-better-than-baseline"


@dataclass(frozen=True)
class Advice:
    topic: str  # the id that JSON gives
    text: str
    changes: tuple[Change, ...]
    flags: str = ""  # the way forward on the command line
    brief: str = ""  # what stands under the score in the window

    @property
    def for_terminal(self) -> str:
        return f"{self.text} {self.flags}".strip()


def data_warnings(model: Model, plan: Plan) -> tuple[Advice, ...]:
    """Return the warnings that need no evaluation."""
    return tuple(filter(None, [leak(model), _parted_copies(model, plan)])) if model.target else ()


def _parted_copies(model: Model, plan: Plan) -> Advice | None:
    """Warn of copies only where the user has overruled the default, which keeps them together."""
    if not plan.independent_rows or plan.test or not (copies := unexplained_copies(model.dataset)):
        return None
    text = (
        f"{counted(copies, 'row')} are copies of others. Taken as independent, they answer for "
        "each other, which flatters every score."
    )
    together = Change("Hold them out together", plan={"independent_rows": False})
    return Advice("copies", text, (together,), "Leave out --independent-rows.")


def leak(model: Model) -> Advice | None:
    if len(model.positions) == 1:
        return None
    alone = giveaway_features(model.dataset)
    exact = alone or leaking_together(model.dataset)
    if not (names := exact or parts_and_wholes(model.dataset)):
        return None
    columns = tuple(dict.fromkeys(model.column(model.positions[name]).name for name in names))
    one, thing = len(names) == 1, "number" if model.estimates else "class"
    if exact:
        verb = "alone gives" if one else "each give" if alone else "together give"
    else:
        verb = "alone nearly gives" if one else "each nearly give"
    text = (
        f"{listed((f'“{name}”' for name in names), most=3)} {verb} the {thing} away. "
        f"If {'it is' if one else 'they are'} not known before the {thing} is, the "
        f"{'score' if model.estimates else 'accuracy'} is false."
    )
    leave_out = f"Leave {'it' if one else 'them'} out"
    return Advice("leak", text, (Change(leave_out, ignore=columns),), f"{leave_out} with --ignore.")


def score_warnings(model: Model, found: AnyEvaluation) -> tuple[Advice, ...]:
    """Judge the figure that the headline shows, by tests that keep each group of rows whole."""
    learned = () if model.predictor.settings.auto else (TRY_LEARNED,)
    flags = "Try --auto, or other features." if learned else "Try other features."
    no_better = partial(Advice, _NO_BETTER, flags=flags)
    if isinstance(found, NumberEvaluation):
        gains = np.square(found.truth - found.means) - np.square(found.truth - found.estimates)
        if _is_above_zero(gains, found.groups):
            return ()
        text = "These estimates are not shown to beat always giving the mean."
        return (no_better(text, learned, brief=_verdict(is_ahead=gains.mean() > 0)),)
    warnings = []
    scores = found.scores
    missed = np.flatnonzero((scores.support >= 10) & (scores.confusion[:, :-1].sum(axis=0) == 0))
    wanted = [found.classes[at] for at in missed.tolist()]
    shown = {"tab": Tab.EVALUATION, "evaluation_page": EvaluationPage.DECIDE}
    decide = tuple(
        Change(f"Set a cut-off for “{name}”", view=shown | {"positive": name})
        for name in wanted[:1]
    )
    if found.rule is None and (ranking := rare_ranking(model, found)):
        area = Interval.of(found, ranking.area)
        if not area.low > 0.5:
            text = (
                f"“{ranking.name}” is not shown to be ranked better than by luck: the area under "
                f"the ROC curve is {score_text(Aim.AUC, area.amount)}, and its 95% interval does "
                "not lie above 0.5."
            )
            warnings.append(no_better(text, learned, brief="This may be luck."))
    elif not _beats_majority(found):
        text = (
            f"These answers are not shown to beat always giving “{found.classes[found.majority]}”, "
            f"which is right {percent(found.majority_accuracy)} of the time."
        )
        is_ahead = bool(found.rule) or scores.accuracy > found.majority_accuracy
        warnings.append(no_better(text, decide or learned, brief=_verdict(is_ahead=is_ahead)))
    if len(missed):
        rows = counted(int(scores.support[missed].sum()), "row")
        names = listed((f"“{name}”" for name in wanted), most=5)
        text = f"{names} {'is' if len(missed) == 1 else 'are'} never the answer: 0 of {rows} found."
        rule = "To find it, use --positive with --catch or --threshold."
        warnings.append(
            Advice("never-predicted", text, decide, rule, "One class is never the answer.")
        )
    return tuple(warnings)


def _verdict(*, is_ahead: bool) -> str:
    """Compare the model with the baseline, whose score the window gives just before."""
    return "It is not clearly better." if is_ahead else "The model is no better."


def _beats_majority(found: Evaluation) -> bool:
    """Test it one-sidedly at 5%. A rule need only beat flagging rows by luck."""
    from scipy.special import bdtrc

    if rule := found.rule:
        is_positive = found.truth == rule.positive
        flagged = found.predicted == rule.positive
        gains = (is_positive - is_positive.mean()) * (flagged - flagged.mean())
        outcomes = is_positive[flagged]
        luck = is_positive.mean()
    else:
        right = found.predicted == found.truth
        by_majority = found.truth == found.majority
        gains = right.astype(np.float64) - by_majority
        outcomes = right[right != by_majority]
        luck = 0.5
    # The exact test, which is McNemar's, suits few rows but takes them to be independent.
    hits = int(outcomes.sum())
    beats = hits > 0 and bool(bdtrc(hits - 1, len(outcomes), luck) < 0.05)
    return beats and (found.groups is None or _is_above_zero(gains, found.groups))


def _is_above_zero(gains: Floats, groups: Ints | None) -> bool:
    return bool(gains.mean() > mean_margin(gains, groups, level=0.95))


def seen_in_training(table: Table, seen: Ints) -> Advice:
    text = (
        f"{int((seen >= 0).sum()):,} of {counted(len(seen), 'row')} in {table.name} are training "
        "rows, so each is answered without its own vote."
    )
    return Advice("seen-in-training", text, ())
