"""The textbook model, whose distance, k and votes are the user's. docs/method.md describes it."""

from dataclasses import dataclass

from knn_desktop.core.learn.cache import TrainingSet, finding
from knn_desktop.core.learn.chances import calibrate_chances
from knn_desktop.core.learn.held_out import Blanks, HeldOutSample
from knn_desktop.core.learn.model import Calibration, FittedModel
from knn_desktop.core.learn.ranges import calibrate_ranges
from knn_desktop.core.learn.searcher import searcher_for
from knn_desktop.core.settings import Settings


@dataclass(frozen=True)
class TextbookLearner:
    """It learns only the scales, and calibrates chances or ranges when they are asked for."""

    metric: Settings
    k: int
    votes: str

    def fit(self, data: TrainingSet) -> FittedModel:
        return FittedModel(self, data, searcher_for(data, self.metric), self.k, self.votes)

    def calibrate(self, data: TrainingSet, blanks: Blanks) -> Calibration:
        return _calibration(data, self, blanks)


@finding(96)
def _calibration(data: TrainingSet, learner: TextbookLearner, blanks: Blanks) -> Calibration:
    sample = HeldOutSample.of(data, learner.fit(data).index(), learner.votes, blanks)
    if data.dataset.classes:
        return calibrate_chances(sample, [learner.k])
    return calibrate_ranges(sample, [learner.k], gaps=None)
