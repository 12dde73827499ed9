"""The example is the row that the window answers on opening, to show what it does."""

import numpy as np

from knn_desktop.app.analysis.model import Model
from knn_desktop.core.dataset import FeatureKind
from knn_desktop.core.settings import Settings
from knn_desktop.util.arrays import Ints
from knn_desktop.util.sampling import sample

_SEARCHED_CELLS = 100_000
_FEWEST_SEARCHED = 100  # rows
_TRIED = 16  # rows
_NEIGHBOURS = 10


def example_row(model: Model) -> int:
    """Return a row that is ordinary, is complete, is no copy, and agrees with its neighbours.

    The textbook model judges that on a sample, so the example waits for no learning.
    """
    dataset = model.dataset
    count = max(_FEWEST_SEARCHED, _SEARCHED_CELLS // len(dataset.features))
    rows = sample(model.predictor.training_rows, count)
    settings = Settings(k=min(_NEIGHBOURS + 1, len(rows)))
    predictor = model.predictor.with_settings(settings).trained_on(rows)

    def flaws(row: int) -> tuple[int, bool, float]:
        record = dataset.record(row)
        found = predictor.explain(record)
        is_other = found.rows != row
        distances = found.distances[is_other]
        if dataset.target is None:
            gaps = distances
        else:
            gaps = dataset.target.values[found.rows[is_other]] - dataset.target.values[row]
        misfit = np.count_nonzero(gaps) if dataset.classes else np.abs(gaps).sum()
        return int(np.isnan(record).sum()), bool((distances == 0).any()), float(misfit)

    candidates = _ordinary_rows(model, _telling_rows(model, rows), rows)
    return min(map(int, sample(candidates, _TRIED)), key=flaws)


def _ordinary_rows(model: Model, candidates: Ints, rows: Ints) -> Ints:
    """Return the half of the candidates whose most extreme number, among `rows`, is least so."""
    extremes = np.zeros(len(candidates))
    for feature in model.dataset.features:
        values = feature.values[rows]
        known = values[~np.isnan(values)]
        if feature.kind is FeatureKind.NUMBER and len(known) and (spread := known.std()):
            deviations = np.abs(feature.values[candidates] - np.median(known)) / spread
            extremes = np.fmax(extremes, deviations)
    return candidates[extremes <= np.median(extremes)]


def _telling_rows(model: Model, rows: Ints) -> Ints:
    """Return the rows of a middling number, or of any class but the commonest."""
    if model.dataset.target is None:
        return rows
    values = model.dataset.target.values[rows]
    if model.estimates:
        low, high = np.percentile(values, [25, 75])
        telling = rows[(low <= values) & (values <= high)]
    else:
        telling = rows[values != np.bincount(values).argmax()]
    return telling if len(telling) else rows
