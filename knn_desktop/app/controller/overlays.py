"""The results for the plot's overlays, each computed only while it is showing."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.controller.results import Results, derive_from_model, key_for_any_k
from knn_desktop.app.controller.state import WindowState
from knn_desktop.app.runtime.jobs import Job
from knn_desktop.app.runtime.reactive import Request, Result
from knn_desktop.core.declarations import Stage
from knn_desktop.core.evaluate.cross_validation import compare_errors
from knn_desktop.core.plane.axes import AxisPair, rank_axes
from knn_desktop.core.plane.geometry import voronoi_applies, voronoi_edges
from knn_desktop.core.predict.linear import LinearClassifier
from knn_desktop.util.arrays import Floats


@dataclass(frozen=True, eq=False)
class Diagram:
    edges: Floats  # (n, 2 ends, x and y)


class Overlays:
    def __init__(self, state: WindowState, results: Results) -> None:
        self._state, self._results = state, results

    @cached_property
    def ranking(self) -> Result[list[AxisPair]]:
        def request(model: Model) -> Request[list[AxisPair]] | None:
            dataset = model.dataset
            return self._results.low_priority(
                model, dataset, lambda job: rank_axes(dataset, progress=job)
            )

        return derive_from_model(self._state, "ranking", "Ranking the axes", request)

    @property
    def voronoi_applies(self) -> bool:
        at = self._results.plane_context
        return at is not None and voronoi_applies(at.classifier, at.scene.plane, at.vector)

    @cached_property
    def voronoi(self) -> Result[Diagram]:
        def request() -> Request[Diagram] | None:
            at = self._results.plane_context
            if not (at and self._state.view.voronoi and self.voronoi_applies):
                return None

            def work(job: Job) -> Diagram:
                return Diagram(
                    voronoi_edges(
                        at.classifier, at.scene.plane, leave_out=at.leave_out, progress=job
                    )
                )

            return Request((at.scene, at.leave_out, at.classifier.settings.key(Stage.METRIC)), work)

        return self._state.derive("voronoi", "Finding the Voronoi cells", request)

    @cached_property
    def linear(self) -> Result[LinearClassifier]:
        """Fitted on the features that the query has once it is on the plot."""

        def request() -> Request[LinearClassifier] | None:
            at, view = self._results.plane_context, self._state.view
            if not (at and (view.boundary or view.compare)):
                return None
            only = ~np.isnan(at.vector)
            key = at.classifier, only.tobytes()
            return Request(
                key, lambda job: LinearClassifier(at.classifier, only=only, progress=job)
            )

        return self._state.derive("linear", "Fitting a linear classifier", request)

    @property
    def compared_ks(self) -> list[int]:
        model = self._state.model
        most = len(model.classifier.training_rows) if model else 1
        return [min(k, most) for k in self._state.view.compare_ks]

    @cached_property
    def errors(self) -> Result[list[tuple[float, float]]]:
        """Training and held-out error for each plot of Compare."""

        def request(model: Model) -> Request[list[tuple[float, float]]] | None:
            at, ks = self._results.plane_context, self.compared_ks
            if not (at and self._state.view.compare):
                return None
            only = ~np.isnan(at.vector)
            settings = key_for_any_k(replace(model.classifier.settings, rote=False))

            def work(job: Job) -> list[tuple[float, float]]:
                return compare_errors(
                    model.classifier.with_settings(settings), ks, only=only, progress=job
                )

            return Request((model.dataset, settings, ks, only.tobytes()), work)

        return derive_from_model(self._state, "errors", "Measuring the three models", request)
