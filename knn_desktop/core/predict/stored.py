"""What a learned model found, which a project stores so that it need not learn again."""

from dataclasses import dataclass

from knn_desktop.core.learn.cache import if_ready
from knn_desktop.core.learn.learned import MetricLearner, feature_weights, main_calibration
from knn_desktop.core.learn.model import Calibration
from knn_desktop.core.predict.classification import held_out_chances
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.util.arrays import Floats


@dataclass(frozen=True, eq=False)
class Learned:
    weights: Floats  # (F,) before the user's own replace any
    calibration: Calibration  # for queries with no blanks; it holds k
    held_out: Floats | None  # the chances from which a cut-off to catch a share is set


def learned_by(predictor: Predictor) -> Learned | None:
    """Return what a learned model has found, or None if it is not one or has still to learn."""
    data = predictor.data
    learner = predictor.learner
    if not isinstance(learner, MetricLearner):
        return None
    positive = _positive(predictor)
    held_out = (
        None if positive is None else if_ready(lambda: held_out_chances(data, learner, positive))
    )
    return if_ready(
        lambda: Learned(feature_weights(data), main_calibration(data, learner), held_out)
    )


def restore(predictor: Predictor, learned: Learned) -> None:
    """Give a predictor what was learned from the same rows under the same settings."""
    feature_weights.restore(learned.weights, predictor.data)
    main_calibration.restore(learned.calibration, predictor.data, predictor.learner)
    if learned.held_out is not None:
        held_out_chances.restore(
            learned.held_out, predictor.data, predictor.learner, _positive(predictor)
        )


def _positive(predictor: Predictor) -> int | None:
    name = predictor.settings.positive
    return None if name is None else predictor.dataset.classes.index(name)
