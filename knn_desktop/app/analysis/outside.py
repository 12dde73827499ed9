"""Queries that lie outside the range of the training rows, where no neighbour can vouch."""

import numpy as np

from knn_desktop.app.analysis.model import Model
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.util.arrays import Bools, Floats
from knn_desktop.util.parallel import CHUNK, spans

_ROUNDING = 1e-9  # of a range's width; a click on principal components leaves such noise
_MOST_NAMED = 2


def lie_outside(predictor: Predictor, queries: Floats) -> Bools:
    """Tell which of the `queries` (Q, F) have a value outside the training range."""
    outside = np.zeros(len(queries), np.bool_)
    for span in spans(len(queries), max(1, CHUNK // queries.shape[1])):
        outside[span] = _excess(predictor, queries[span]).any(axis=0)
    return outside


def outside_note(model: Model, predictor: Predictor, query: Floats) -> str:
    """Name the values of a `query` (F,) that lie farthest outside the training range, if any do."""
    excess = _excess(predictor, query[None])[:, 0]
    features = np.argsort(-excess, kind="stable")[: np.count_nonzero(excess)].tolist()
    if not features:
        return ""
    sentences = [_sentence(model, predictor, at, query[at]) for at in features[:_MOST_NAMED]]
    if others := len(features[_MOST_NAMED:]):
        sentences.append(f"So {'is' if others == 1 else 'are'} {others:,} more.")
    if model.target:
        sentences.append("This answer is a guess.")
    return " ".join(sentences)


def _excess(predictor: Predictor, queries: Floats) -> Floats:
    """Return how far outside each feature that counts lies: (F, Q)."""
    excess = predictor.training.excess(queries.T)
    return np.where(predictor.model.metric().usable[:, None] & (excess > _ROUNDING), excess, 0)


def _sentence(model: Model, predictor: Predictor, feature: int, value: float) -> str:
    training = predictor.training
    known = training.statistics()
    place = training.numbers.searchsorted(feature)
    highest = known.high[place].item()
    verb = "ends" if value > highest else "starts"
    end = highest if value > highest else known.low[place].item()
    return (
        f"“{model.dataset.features[feature].name}” is {model.brief(feature, value)}, outside the "
        f"training range, which {verb} at {model.brief(feature, end)}."
    )
