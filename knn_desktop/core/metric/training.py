"""The training rows, and what can be learned from them whatever the settings."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from knn_desktop.core.contents.items import Contents, Space
from knn_desktop.core.contents.term_scores import TermScores, fit_scores
from knn_desktop.core.dataset import Dataset, FeatureKind
from knn_desktop.core.metric.codings import BinCoding, CategoryCoding, Coding, OrdinalCoding
from knn_desktop.core.metric.content_part import ContentPart
from knn_desktop.core.metric.levels import Levels
from knn_desktop.core.metric.parts import DummyCoding, FeaturePart, Matching, ValueDifferences
from knn_desktop.core.metric.profiles import fit_profile
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.metric.ranks import Ranks
from knn_desktop.core.metric.scaling import NumberSummary, Statistics
from knn_desktop.core.relations import Relation
from knn_desktop.core.settings import Categories
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.memo import Memo
from knn_desktop.util.parallel import CHUNK, spans
from knn_desktop.util.progress import checkpoint


class Training:
    """Learns on first need. Predictors that differ only in their settings share one."""

    def __init__(
        self,
        dataset: Dataset,
        rows: Ints,
        scale_rows: Ints | None = None,
        relation: Callable[[], Relation] = Relation,
    ) -> None:
        """`relation` says which rows belong together. It is asked only when that matters."""
        self.dataset = dataset
        self.rows = rows  # ascending
        self.scale_rows = scale_rows
        self.relation = relation
        self.numbers = dataset.features_of(FeatureKind.NUMBER, FeatureKind.ORDINAL)  # (A,)
        self._summaries: Memo[NumberSummary] = Memo(2)
        self._levels: Memo[Levels] = Memo(2)
        self._ranked: Memo[tuple[Ranks, Training]] = Memo()
        self._parts: Memo[list[FeaturePart]] = Memo(2)
        self._spaces: Memo[Space] = Memo(len(dataset.features))
        self._term_scores: Memo[TermScores] = Memo(len(dataset.features))

    @cached_property
    def class_sizes(self) -> Ints:
        """The training rows of each class: (C,)."""
        return np.bincount(self.dataset.labels[self.rows], minlength=len(self.dataset.classes))

    @cached_property
    def target_limits(self) -> tuple[float, float]:
        """The lowest and the highest value of a number target."""
        known = self.dataset.numbers[self.rows]
        return float(known.min()), float(known.max())

    def __contains__(self, row: int) -> bool:
        position = np.searchsorted(self.rows, row)
        return bool(position < len(self.rows) and self.rows[position] == row)

    def without(self, row: int | None) -> Ints:
        """Return the training rows, less a row and all that belong with it."""
        if row is None:
            return self.rows
        groups = self.relation().groups
        return np.asarray(
            self.rows[self.rows != row if groups is None else groups[self.rows] != groups[row]]
        )

    def excess(self, values: Floats) -> Floats:
        """Return how far `values` (F, Q) lie outside the training range, in that range's widths."""
        found = self.statistics()
        numbers = values[self.numbers]
        beyond = np.maximum(found.low - numbers, numbers - found.high)
        widths = np.where(found.high > found.low, found.high - found.low, np.inf)
        excess = np.zeros(values.shape)
        excess[self.numbers] = np.fmax(beyond / widths, 0)
        excess[self.dataset.features_of(FeatureKind.ORDINAL)] = 0  # A new level counts as blank.
        return excess

    def keeps_its_bins(self, left_out: Ints) -> Bools:
        """Whether every other row stays in its PEBLS bins when each of `left_out` (Q,) goes."""
        before, after = self.statistics(), self.statistics(left_out)
        same_fill = (before.median == after.median) | (before.count == len(self.rows))
        same = (before.low == after.low) & (before.high == after.high) & same_fill
        return np.asarray((same | (before.count == 0)).all(axis=0))

    def statistics(self, left_out: Ints | None = None) -> Statistics:
        """Summarise the numbers and ordinals, less each query's row in `left_out` (Q,)."""
        without = None if left_out is None else self.dataset.gather(self.numbers, left_out)
        return self._summary("training", self.rows).statistics(without)

    def scale_statistics(self) -> Statistics | None:
        """Summarise the rows that set the scales, or return None if the training rows do."""
        if self.scale_rows is None:
            return None
        return self._summary("scale", self.scale_rows).statistics()

    def levels(self, binned: bool) -> Levels:
        """The categories' levels; if `binned`, those of the numbers and ordinals too."""
        return self._levels.get(
            binned, lambda: Levels(self.dataset, self._codings(binned), self.rows)
        )

    def ranked(self) -> "tuple[Ranks, Training]":
        """The curves of rank scaling, and the same training rows on that scale."""

        def build() -> tuple[Ranks, Training]:
            self.statistics()  # which checks the magnitudes
            rows = self.rows if self.scale_rows is None else self.scale_rows
            ranks = Ranks(self.dataset, self.numbers, rows)
            ranked = Training(ranks.dataset, self.rows, relation=self.relation)
            ranked._spaces = self._spaces
            ranked._term_scores = self._term_scores
            return ranks, ranked

        return self._ranked.get(None, build)

    def parts(self, binned: bool, rule: str, power: float) -> list[FeaturePart]:
        """Return the part that each of the `levels` gives of the distance, under a `rule`."""
        levels = self.levels(binned)
        target = self.dataset.target

        def fit(index: int) -> FeaturePart:
            checkpoint()
            if index in levels.contents:
                feature = int(levels.features[index])
                is_learned = rule is Categories.PROFILE and target is not None
                scores = self.term_scores(feature) if is_learned else None
                return ContentPart(self.space(feature), levels.totals[levels.span(index)], scores)
            if rule is Categories.PROFILE and target is not None:
                return fit_profile(levels, index, target, self.rows, self.relation())
            if rule is Categories.MVDM:
                return ValueDifferences(levels, index, self.dataset.labels)
            if rule is Categories.DUMMY:
                return DummyCoding(levels, index, power)
            return Matching(levels.codings[index].size)

        key = binned, rule, power
        return self._parts.get(key, lambda: [fit(index) for index in range(len(levels.features))])

    def space(self, feature: int) -> Space:
        """Return the vectors of a feature's texts or pictures."""
        contents, cells = self._contents(feature)
        return self._spaces.get(
            feature, lambda: contents.space(np.bincount(cells, minlength=contents.size + 1)[:-1])
        )

    def term_scores(self, feature: int) -> TermScores:
        """Return what a feature's texts or pictures say about the target."""

        def fit() -> TermScores:
            contents, cells = self._contents(feature)
            target = self.dataset.target
            assert target is not None
            groups = self.relation().groups_of(self.rows)
            return fit_scores(contents, self.space(feature), target, self.rows, cells, groups)

        return self._term_scores.get(feature, fit)

    def _contents(self, feature: int) -> tuple[Contents[Any], Ints]:
        """Return a feature's texts or pictures, and the cell of each training row."""
        described = self.dataset.features[feature]
        assert described.contents is not None
        cells = np.fmin(described.values[self.rows], described.contents.size)
        return described.contents, cells.astype(np.intp)

    def unseen(self, queries: Queries, binned: bool) -> Bools:
        """Where queries hold a level that counts as blank, as no training row has it: (Q, F)."""
        features, levels = self.dataset.features, self.levels(binned)
        known = np.array([len(feature.levels) for feature in features])[:, None]
        has_levels = self.dataset.features_of(FeatureKind.CATEGORY, FeatureKind.ORDINAL)
        unseen = np.zeros((len(queries), len(features)), dtype=np.bool_)
        for span in spans(len(queries), CHUNK // len(features)) if len(has_levels) else []:
            checkpoint()
            block = queries.take(span)
            values = block.values()
            usable = values < known
            usable[levels.features] = levels.locate(values[levels.features], block.excluded)[1]
            unseen[span, has_levels] = (~usable & ~np.isnan(values))[has_levels].T
        return unseen

    def _summary(self, name: str, rows: Ints) -> NumberSummary:
        return self._summaries.get(
            name, lambda: NumberSummary.learn(self.dataset, self.numbers, rows)
        )

    def _codings(self, binned: bool) -> dict[int, Coding]:
        features = self.dataset.features
        codings: dict[int, Coding] = {
            index: CategoryCoding(features[index])
            for index in self.dataset.features_of(FeatureKind.CATEGORY).tolist()
        }
        if binned:
            found = self.statistics()
            figures = np.hstack([found.low, found.high, found.median]).tolist()
            for index, (low, high, median) in zip(self.numbers.tolist(), figures, strict=True):
                if features[index].kind is FeatureKind.ORDINAL:
                    codings[index] = OrdinalCoding(features[index], median)
                else:
                    codings[index] = BinCoding(low, high, median)
        return codings
