"""The results behind the plot's extras, each worked out only while it is showing."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from knn_desktop.app.jobs import Job
from knn_desktop.app.live import Request, Result
from knn_desktop.app.model import Model
from knn_desktop.app.results import Results, derive_from_model
from knn_desktop.app.store import Store
from knn_desktop.core.axes import AxisPair, rank_axes
from knn_desktop.core.dataset import Floats
from knn_desktop.core.evaluation import compare_errors
from knn_desktop.core.geometry import voronoi_applies, voronoi_edges
from knn_desktop.core.linear import LinearClassifier


@dataclass(frozen=True, eq=False)
class Diagram:
    edges: Floats  # (n, 2 ends, x and y)


class Overlays:
    def __init__(self, store: Store, results: Results) -> None:
        self._store, self._results = store, results

    @cached_property
    def ranking(self) -> Result[list[AxisPair]]:
        def request(model: Model) -> Request[list[AxisPair]] | None:
            dataset = model.dataset
            return self._results.lesser(
                model, dataset, lambda job: rank_axes(dataset, progress=job)
            )

        return derive_from_model(self._store, "ranking", "Ranking the axes", request)

    @property
    def voronoi_applies(self) -> bool:
        at = self._results.standpoint
        return at is not None and voronoi_applies(at.classifier, at.scene.plane, at.vector)

    @cached_property
    def voronoi(self) -> Result[Diagram]:
        def request() -> Request[Diagram] | None:
            at = self._results.standpoint
            if not (at and self._store.view.voronoi and self.voronoi_applies):
                return None

            def work(job: Job) -> Diagram:
                return Diagram(
                    voronoi_edges(
                        at.classifier, at.scene.plane, leave_out=at.leave_out, progress=job
                    )
                )

            return Request((at.scene, at.leave_out, replace(at.classifier.settings, k=None)), work)

        return self._store.derive("voronoi", "Finding the Voronoi cells", request)

    @cached_property
    def linear(self) -> Result[LinearClassifier]:
        """Fitted on the features that the query has once it is on the plot."""

        def request() -> Request[LinearClassifier] | None:
            at, view = self._results.standpoint, self._store.view
            if not (at and (view.boundary or view.compare)):
                return None
            only = ~np.isnan(at.vector)
            key = at.classifier, only.tobytes()
            return Request(
                key, lambda job: LinearClassifier(at.classifier, only=only, progress=job)
            )

        return self._store.derive("linear", "Fitting a linear classifier", request)

    @property
    def compared_ks(self) -> list[int]:
        model = self._store.model
        most = len(model.classifier.training_rows) if model else 1
        return [min(k, most) for k in self._store.view.compare_ks]

    @cached_property
    def errors(self) -> Result[list[tuple[float, float]]]:
        """Training and held-out error for each plot of Compare."""

        def request(model: Model) -> Request[list[tuple[float, float]]] | None:
            at, ks = self._results.standpoint, self.compared_ks
            if not (at and self._store.view.compare):
                return None
            only, settings = (
                ~np.isnan(at.vector),
                replace(model.classifier.settings, k=None, rote=False),
            )

            def work(job: Job) -> list[tuple[float, float]]:
                return compare_errors(
                    model.classifier.with_settings(settings), ks, only=only, progress=job
                )

            return Request((model.dataset, settings, ks, only.tobytes()), work)

        return derive_from_model(self._store, "errors", "Measuring the three models", request)
