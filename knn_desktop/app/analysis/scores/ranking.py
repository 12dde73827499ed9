"""How well a rare class is ranked, which is the score wherever classes are very unequal."""

from dataclasses import dataclass

import numpy as np

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.wording import score_text
from knn_desktop.core.evaluate.aims import rare_class
from knn_desktop.core.evaluate.evaluations import Evaluation
from knn_desktop.core.evaluate.scores import roc_curve
from knn_desktop.core.settings import Aim
from knn_desktop.util.arrays import Bools, Floats


@dataclass(frozen=True, eq=False)
class RareRanking:
    name: str
    is_rare: Bools  # (tested rows,)
    ranked_by: Floats  # (tested rows,)

    def area(self, among: Bools | slice = slice(None)) -> float:
        """Return the area under the ROC curve for some of the tested rows."""
        return roc_curve(self.is_rare[among], self.ranked_by[among]).area

    @property
    def text(self) -> str:
        return score_text(Aim.AUC, self.area())


def rare_ranking(model: Model, found: Evaluation) -> RareRanking | None:
    """Return the ranking of the rare class, or None if no class is rare."""
    if (rare := rare_class(model.dataset)) is None:
        return None
    name = model.dataset.classes[rare]
    label = found.classes.index(name)
    return RareRanking(name, np.asarray(found.truth == label), ranked_by(model, found)[:, label])


def ranked_by(model: Model, found: Evaluation) -> Floats:
    """Return what the model ranks rows by (n, C), although a test may have added chances."""
    return found.answers.probabilities if model.predictor.settings.wants_chances else found.shares
