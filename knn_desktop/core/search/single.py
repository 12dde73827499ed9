"""Searches for one query. They look at every row, and list duplicate rows one by one."""

from dataclasses import dataclass

import numpy as np

from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.metric.probe import Probe
from knn_desktop.core.search.exclusion import Exclusion
from knn_desktop.core.search.neighbours import Neighbours
from knn_desktop.core.search.options import SearchOptions
from knn_desktop.core.search.packed_rows import PackedRows
from knn_desktop.core.search.quantised import Decide, QuantisedSearch, Result, should_quantise
from knn_desktop.core.search.ranking import Candidates, rank
from knn_desktop.core.search.scan import Scan
from knn_desktop.util.arrays import Bools, Ints
from knn_desktop.util.parallel import in_parallel


@dataclass(frozen=True)
class SingleSearch:
    metric: FittedMetric
    packed: PackedRows
    probe: Probe  # of one query
    options: SearchOptions

    def neighbours(self, excluded: Ints | None, k: int) -> Neighbours:
        exclusion = Exclusion.of(self.metric.training, excluded)
        has_groups = exclusion and exclusion.groups is not None
        barred = exclusion.bars(self.packed.rows) if exclusion and has_groups else None

        def decide(candidates: Candidates) -> tuple[Neighbours, float]:
            found = rank(self.metric, self.packed, self.probe, candidates, exclusion, k)
            return found, found.reach[0]

        return self._search(k + (excluded is not None), decide, barred)

    def nearest_among(self, eligible: Bools) -> tuple[int, float] | None:
        """Return the row and distance of the nearest training row among the `eligible` (rows,)."""
        allowed = eligible[self.packed.rows]
        if not (allowed.any() and self.probe.used.any()):
            return None

        def decide(candidates: Candidates) -> tuple[tuple[int, float], float]:
            rows = self.packed.rows[candidates.entries[allowed[candidates.entries]]]
            distances = self.metric.distances(self.probe, rows[None])[0]
            least = float(distances.min())
            return (int(rows[distances == least].min()), least), least

        return self._search(1, decide, ~allowed)

    @np.errstate(all="ignore")
    def _search(self, k: int, decide: Decide[Result], barred: Bools | None) -> Result:
        metric, packed, probe, options = self.metric, self.packed, self.probe, self.options
        if should_quantise(metric, packed, probe, options):
            found = QuantisedSearch(metric, packed, probe, options).search(k, decide, barred)
            if found is not None:
                return found

        def search(scan: Scan) -> Result:
            (candidates,) = scan.candidates(probe)
            return decide(candidates)[0]

        scan = Scan(metric, packed, k, options, barred)
        return in_parallel(search, [scan])[0]
