"""A metric fitted to the training rows. It turns queries into probes and measures distances."""

from copy import copy
from functools import cached_property
from typing import Self

import numpy as np

from knn_desktop.core.dataset import FeatureKind
from knn_desktop.core.metric.content_part import ContentPart
from knn_desktop.core.metric.distances import formula_for
from knn_desktop.core.metric.probe import Probe
from knn_desktop.core.metric.ranks import Ranks
from knn_desktop.core.metric.scaling import Scales, scales_for
from knn_desktop.core.metric.training import Training
from knn_desktop.core.settings import Distance, Scaling, Settings
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.parallel import CHUNK, spans
from knn_desktop.util.progress import checkpoint


class FittedMetric:
    """`settings` are those in effect; k and the votes play no part.

    Under rank scaling, `training` and `dataset` hold the scaled numbers, which the search reads.
    Queries and `source` are always in the file's units.
    """

    def __init__(
        self, training: Training, settings: Settings, exemplar_weights: Floats | None = None
    ) -> None:
        self.source = training
        self.ranks: Ranks | None = None
        if settings.scaling is Scaling.RANK:
            self.ranks, training = training.ranked()
        self.training = training
        self.dataset = training.dataset
        self.settings = settings
        self.formula = formula_for(settings)
        self.exemplar_weights = exemplar_weights  # (dataset rows,)
        self.binned = settings.distance is Distance.PEBLS
        self.numbers = training.numbers[:0] if self.binned else training.numbers  # (A,)

        features, weights = self.dataset.features, dict(settings.weights)
        self.weights = np.array([weights.get(feature.name, 1.0) for feature in features])  # (F,)
        steps = [
            max(1, len(feature.levels) - 1) if feature.kind is FeatureKind.ORDINAL else 0
            for feature in (features[index] for index in training.numbers)
        ]
        self._ordinal_steps = np.array(steps, dtype=np.float64)[:, None]
        self._scaled_on = training.scale_statistics()
        self.levels = training.levels(self.binned)
        self.parts = training.parts(self.binned, settings.categories, self.formula.power)  # (B,)
        self.scales = self._scales(None)
        # The values that a probe holds for each query, by which blocks of queries are sized.
        self.width = len(features) + len(self.levels.owner) + len(self.dataset.classes)

    @np.errstate(all="ignore")
    def probe(self, queries: Floats, left_out: Ints | None = None) -> Probe:
        """`queries` (F, Q), each as seen by a model that never met its row in `left_out` (Q,).

        PEBLS's bins and exemplar weights cannot forget a row; the searcher refits for those.
        Ranks and profiles keep what they learned from it.
        """
        if self.ranks is not None:
            queries = self.ranks.queries(queries)
        levels, count = self.levels, queries.shape[1]
        scales = self.scales if left_out is None else self._scales(left_out)
        cells, seen = levels.locate(queries[levels.features], left_out)
        values = queries[self.numbers]
        steps = self._ordinal_steps[: len(values)]
        known = np.isfinite(values) & ((steps == 0) | (values < steps + 1))

        used = np.zeros(queries.shape, dtype=np.bool_)
        used[self.numbers] = known & np.isfinite(scales.spread[: len(values)])
        used[levels.features] = seen
        used &= self.weights[:, None] > 0
        stretches = self.formula.stretches(self.weights[:, None] * used)
        numbers = np.flatnonzero(used[self.numbers].any(axis=1))
        categories = np.flatnonzero(used[levels.features].any(axis=1))

        def per_query(learned: Floats) -> Floats:
            return np.broadcast_to(learned[numbers], (len(numbers), count))

        tables = np.zeros((len(levels.owner), count))
        for index in categories.tolist():
            span = levels.span(index)
            differences = self.parts[index].differences(cells[index] - span.start, left_out)
            tables[span] = differences * stretches[levels.features[index]]
        return Probe(
            numbers=numbers,
            categories=categories,
            used=used,
            values=np.where(known[numbers], values[numbers], per_query(scales.fill)),
            units=per_query(scales.spread) / stretches[self.numbers[numbers]],
            anchors=per_query(scales.anchor),
            shifts=per_query(scales.shift),
            fills=per_query(scales.fill),
            cells=cells[categories],
            stretches=stretches[levels.features[categories]],
            tables=tables,
        )

    def among(self, rows: Ints) -> Self:
        """Return the same distance for a search of other `rows`, which are all independent."""
        other = copy(self)
        other.training = Training(self.dataset, rows)
        other.parts = [
            part.among(self.levels.cells_of(index, rows)) if isinstance(part, ContentPart) else part
            for index, part in enumerate(self.parts)
        ]
        return other

    @cached_property
    def usable(self) -> Bools:
        """The features that count in the distance when a query has them: (F,)."""
        usable = self.weights > 0
        usable[self.numbers] &= np.isfinite(self.scales.spread[: len(self.numbers), 0])
        return usable

    def units(self, numbers: Ints) -> Floats:
        """What a difference in each of `numbers` is divided by, with no row left out: (A, 1)."""
        weights = self.weights[self.numbers[numbers], None]
        return self.scales.spread[numbers] / self.formula.stretches(weights)

    def features_in(self, probe: Probe) -> Ints:
        """The dataset's features in the order of the probe's: numbers, then categories."""
        return np.concatenate([self.numbers[probe.numbers], self.levels.features[probe.categories]])

    def compare(self, probe: Probe, rows: Ints) -> tuple[Floats, Floats]:
        """What a metric needs of `rows` (Q, K): numbers (A, Q, K) and differences (B, Q, K)."""
        features = self.numbers[probe.numbers]
        if len(rows) > rows.shape[1]:  # numpy is quickest with the longer axis innermost.
            numbers = self.dataset.gather(features, rows.T.copy()).swapaxes(1, 2)
        else:
            numbers = self.dataset.gather(features, rows)
        if (blank := np.isnan(numbers)).any():
            np.copyto(numbers, probe.fills[..., None], where=blank)
        cells = self.levels.stored[probe.categories[:, None, None], rows]
        return numbers, probe.tables[cells, np.arange(len(probe))[:, None]]

    def distances(self, probe: Probe, rows: Ints) -> Floats:
        """From each query to its own `rows` (Q, K)."""
        distances = np.empty(rows.shape)
        features = len(probe.numbers) + len(probe.categories)
        pairs = CHUNK // max(1, features)
        if features > 100:  # Each column costs a call, so a wide table takes more rows at once.
            pairs *= 8
        for queries in spans(len(rows), pairs // rows.shape[1]):
            part = probe.take(queries)
            for columns in spans(rows.shape[1], pairs):
                checkpoint()
                compared = self.compare(part, rows[queries, columns])
                distances[queries, columns] = self.formula.distances(part, *compared)
        if self.exemplar_weights is not None:
            distances *= self.exemplar_weights[rows]
        return distances

    def _scales(self, left_out: Ints | None) -> Scales:
        statistics = self.training.statistics(left_out)
        scaled_on = self._scaled_on or statistics
        return scales_for(self.settings.scaling, statistics, scaled_on, self._ordinal_steps)
