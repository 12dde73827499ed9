"""The textbook model, whose distance, k and votes are the user's. docs/method.md describes it."""

from dataclasses import dataclass

from knn_desktop.core.learn.cache import TrainingSet, finding
from knn_desktop.core.learn.calibration.chances import calibrate_chances
from knn_desktop.core.learn.calibration.held_out import Blanks, HeldOutSample
from knn_desktop.core.learn.calibration.ranges import calibrate_ranges
from knn_desktop.core.learn.calibration.survey import VoteChoice
from knn_desktop.core.learn.model import Calibration, FittedModel
from knn_desktop.core.learn.searcher import searcher_for
from knn_desktop.core.settings import Settings
from knn_desktop.core.voting import VoteRule


@dataclass(frozen=True)
class TextbookLearner:
    """It learns only the scales, and calibrates chances or ranges when they are asked for."""

    metric: Settings
    k: int
    votes: str

    def fit(self, data: TrainingSet) -> FittedModel:
        votes = VoteRule(self.votes, data.dataset.row_weights)
        return FittedModel(self, data, searcher_for(data, self.metric), self.k, votes)

    def calibrate(self, data: TrainingSet, blanks: Blanks) -> Calibration:
        return _calibration(data, self, blanks)


@finding(96)
def _calibration(data: TrainingSet, learner: TextbookLearner, blanks: Blanks) -> Calibration:
    model = learner.fit(data)
    sample = HeldOutSample.of(data, model.index(), model.votes, blanks)
    calibrate = calibrate_chances if data.dataset.classes else calibrate_ranges
    return calibrate(sample, [VoteChoice(learner.k)], gaps=None)
