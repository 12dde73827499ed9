"""Searching for the best settings, and testing the winner on rows that had no say in the search."""

from dataclasses import dataclass, replace

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.scores.measuring import Measurement, measure_model
from knn_desktop.app.analysis.wording import AIMS, score_text
from knn_desktop.app.state.document import Plan, Winner
from knn_desktop.core.evaluate.aims import rare_class
from knn_desktop.core.evaluate.evaluations import Evaluation
from knn_desktop.core.evaluate.tuning import (
    Candidate,
    Chooser,
    KCurve,
    score_each_k,
    search_settings,
)
from knn_desktop.core.settings import Aim
from knn_desktop.util.errors import InputError


@dataclass(frozen=True, eq=False)
class WinnerScore:
    """This is a winner's true score, for which the search was repeated in every training part."""

    winner: Winner
    measured: Measurement
    score: float  # by the search's aim

    @property
    def text(self) -> str:
        aim = self.winner.chooser.aim
        score = score_text(aim, self.score)
        return f"at {score}" if aim is Aim.ACCURACY else f"with {AIMS[aim]} {score}"

    def caps(self, candidate: Candidate) -> bool:
        """Tell whether a candidate gets this score: it won, or only seemed to do better."""
        if candidate.settings == self.winner.settings:
            return True
        if self.winner.chooser.aim is Aim.BRIER:
            return candidate.score < self.score
        return candidate.score > self.score

    def score_of(self, candidate: Candidate) -> float:
        """Return the score to show for a candidate, which is never better than the winner's."""
        return self.score if self.caps(candidate) else candidate.score


def tune_k(model: Model, plan: Plan, aim: Aim | None, max_k: int | None = None) -> KCurve:
    return score_each_k(*model.test_for(plan.without_winner), aim, max_k)


def tune_all(
    model: Model, plan: Plan, aim: Aim | None, max_k: int | None = None
) -> list[Candidate]:
    return search_settings(*model.test_for(plan.without_winner), aim, max_k)


def curve_winner(model: Model, plan: Plan, curve: KCurve, max_k: int | None = None) -> Winner:
    """Return the best k as a winner. If a search chose the other settings, it is repeated too."""
    earlier = model.plan_in_effect(plan).winner
    everything = earlier is not None and earlier.chooser.everything
    settings = replace(model.predictor.settings, k=curve.best_k)
    return Winner(settings, Chooser(curve.aim, everything, max_k))


def score_winner(model: Model, plan: Plan, winner: Winner) -> WinnerScore:
    """Test a winner. A search judges the plain answers, so the score ignores a decision rule."""
    settings = winner.settings
    measured = measure_model(model.with_settings(settings), replace(plan, winner=winner))
    found = measured.evaluation
    ranked = rare_class(model.dataset)
    if isinstance(found, Evaluation):
        found = found.with_rule_of(settings.with_rule(None))
        if name := settings.positive or (ranked is not None and model.dataset.classes[ranked]):
            ranked = found.classes.index(name)
    return WinnerScore(winner, measured, found.score_by(winner.chooser.aim, ranked))


def score_or_reason(model: Model, plan: Plan, winner: Winner) -> tuple[WinnerScore | None, str]:
    """Test a winner, or say why the training parts allow no search of their own."""
    try:
        return score_winner(model, plan, winner), ""
    except InputError as error:
        return None, f"The winner could not be tested. {error}"
