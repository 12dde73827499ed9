"""Which columns of a second file have shifted, and how far the model leans on each."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from knn_desktop.app.analysis.drift.bars import PairedBars, bars_for
from knn_desktop.app.analysis.drift.phrases import phrase_for
from knn_desktop.app.analysis.model import Model
from knn_desktop.core.dataset import Feature, FeatureKind
from knn_desktop.core.evaluate.drift.finding import FeatureDrift, find_drift
from knn_desktop.core.settings import Scaling, in_effect
from knn_desktop.data.options import ColumnKind
from knn_desktop.data.parse.labels import plain_label
from knn_desktop.data.second_file.matching import Match
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.sampling import sample
from knn_desktop.util.text import counted, listed

# These are multiples of the average column's weight.
_HEAVY = 1.5
_SLIGHT = 0.25

_FEWEST_TO_REASSURE = 30  # rows; in fewer, only a gross shift would show
_MOST_SUMMARISED = 6  # columns


@dataclass(frozen=True, eq=False)
class ShiftedColumn:
    name: str
    how: str
    weight: float  # as a multiple of the average column's
    bars: PairedBars

    @property
    def is_leaned_on(self) -> bool:
        return self.weight >= _SLIGHT

    @property
    def text(self) -> str:
        if self.is_leaned_on:
            use = "leans on it heavily" if self.weight >= _HEAVY else "leans on it"
        else:
            use = "hardly uses it" if self.weight else "does not use it"
        return f"{self.name}: {self.how}. The model {use}."


@dataclass(frozen=True, eq=False)
class Drift:
    """A drift holds the columns of a second file that have shifted, the weightiest first."""

    table_name: str
    file_name: str
    rows: int  # of the second file
    columns: tuple[ShiftedColumn, ...]

    @property
    def matters(self) -> bool:
        return any(column.is_leaned_on for column in self.columns)

    @property
    def summary(self) -> str:
        if not self.columns:
            return "No column has shifted." if self.rows >= _FEWEST_TO_REASSURE else ""
        count = len(self.columns)
        names = listed((column.name for column in self.columns), count, _MOST_SUMMARISED)
        return f"{counted(count, 'column')} {'has' if count == 1 else 'have'} shifted: {names}."

    def records(self) -> list[dict[str, object]]:
        return [
            {"name": column.name, "text": column.text, "leaned_on": column.is_leaned_on}
            for column in self.columns
        ]


def drift_of(model: Model, match: Match) -> Drift:
    """Compare a second file with the table, in every feature that the file has."""
    rows = np.delete(np.arange(match.table.rows), list(match.table.not_data))
    given = [at for at in model.positions.values() if model.column(at).name in match.columns]
    later = {at: _later_feature(model, match, at, rows) for at in given}
    dates = {at for at in given if model.column(at).kind is ColumnKind.DATE}
    by_column: defaultdict[str, list[FeatureDrift]] = defaultdict(list)
    for found in find_drift(model.dataset, later, dates):
        by_column[model.column(found.feature).name].append(found)
    weights = _column_weights(model) if by_column else {}
    columns = []
    for name, (first, *others) in by_column.items():
        column = model.column(first.feature)
        feature = later[first.feature]
        how = phrase_for(first, column, feature.levels)
        if column.kind is ColumnKind.LETTERS:
            place = model.column_features[name].index(first.feature) + 1
            how = f"at letter {place}, {how}"
            how += f"; {counted(len(others), 'other letter')} shifted too" if others else ""
        bars = bars_for(first, column, feature.levels)
        columns.append(ShiftedColumn(name, how, weights[name], bars))
    columns.sort(key=lambda column: -column.weight)
    return Drift(model.table.name, match.table.name, len(rows), tuple(columns))


def _later_feature(model: Model, match: Match, at: int, rows: Ints) -> Feature:
    """Return a feature in the second file's `rows`, with a level for each value that is new."""
    feature = match.features[at]
    values = match.values[rows, at]
    if feature.kind is FeatureKind.NUMBER or feature.contents:
        return replace(feature, values=values)
    own = model.column(at)
    column = match.table.column(match.columns[own.name])
    place = model.column_features[own.name].index(at)
    known = len(feature.levels)
    added: dict[str, int] = {}
    for position in np.flatnonzero(values == known).tolist():
        text = column.text(int(rows[position]))
        if own.kind is ColumnKind.LETTERS:
            name = text[place]
        else:
            name = column.codebook.label_of(text) or plain_label(text)
        values[position] = added.setdefault(name, known + len(added))
    return replace(feature, values=values, levels=(*feature.levels, *added))


def _column_weights(model: Model) -> dict[str, float]:
    """Return each column's weight in the distance, as a multiple of the average."""
    weights = model.predictor.model.weights
    if in_effect(model.predictor.settings).scaling is Scaling.NONE:
        weights = weights * _unscaled_sizes(model)
    sums = {name: float(weights[at].sum()) for name, at in model.column_features.items()}
    average = sum(sums.values()) / len(sums) or 1
    return {name: weight / average for name, weight in sums.items()}


def _unscaled_sizes(model: Model) -> Floats:
    """Return each feature's usual difference, since an unscaled number counts by its spread."""
    rows = sample(model.predictor.training_rows, 2_000)
    sizes = np.ones(len(model.positions))
    for at in model.dataset.features_of(FeatureKind.NUMBER):
        values = model.dataset.features[at].values[rows]
        known = values[~np.isnan(values)]
        sizes[at] = known.std() if len(known) else 0
    return sizes
