"""Queries that lie outside the range of the training rows, where no neighbour can vouch."""

from dataclasses import dataclass

import numpy as np

from knn_desktop.app.analysis.model import Model
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.util.arrays import Bools, Floats
from knn_desktop.util.parallel import CHUNK, spans

# Both are parts of a range's width.
_ROUNDING = 1e-9  # Arithmetic on a value leaves such noise.
_TRIFLE = 0.05
_MOST_NAMED = 2


@dataclass(frozen=True)
class Outside:
    """This names a query's values that lie outside the training range. It may be empty."""

    note: str = ""
    brief: str = ""  # one sentence, on the value that matters most
    makes_a_guess: bool = False


def lie_outside(predictor: Predictor, queries: Floats, *, far: bool = False) -> Bools:
    """Tell which of the `queries` (Q, F) have a value outside the training range.

    With `far`, it must be outside by more than a trifle, in a feature that counts.
    """
    outside = np.zeros(len(queries), np.bool_)
    for span in spans(len(queries), max(1, CHUNK // queries.shape[1])):
        excess = predictor.training.excess(queries[span].T)
        outside[span] = (_is_far(predictor, excess) if far else excess > _ROUNDING).any(axis=0)
    return outside


def outside_of(model: Model, predictor: Predictor, query: Floats) -> Outside:
    """Name the values of a `query` (F,) that lie farthest outside the training range, if any do."""
    excess = predictor.training.excess(query[:, None])
    is_far = _is_far(predictor, excess)[:, 0]
    order = np.lexsort((-excess[:, 0], ~is_far))
    features = order[: np.count_nonzero(excess > _ROUNDING)].tolist()
    if not features:
        return Outside()
    sentences = [_sentence(model, predictor, at, query[at]) for at in features[:_MOST_NAMED]]
    if others := len(features[_MOST_NAMED:]):
        sentences.append(f"So {'is' if others == 1 else 'are'} {others:,} more.")
    makes_a_guess = bool(model.target and is_far.any())
    if makes_a_guess:
        sentences.append("This answer is a guess.")
    return Outside(" ".join(sentences), sentences[0], makes_a_guess)


def _is_far(predictor: Predictor, excess: Floats) -> Bools:
    return np.asarray(predictor.model.metric().usable[:, None] & (excess > _TRIFLE))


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
