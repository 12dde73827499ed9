"""These results feed the plot's overlays. Each is computed only while it is showing."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from knn_desktop.app.analysis.case.around import Around, place_rows, with_usual_distance
from knn_desktop.app.analysis.conditions import slice_caption
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.scene import Scene
from knn_desktop.app.controller.results import QUICK_WAIT, Results, derive_from_model, wait_for
from knn_desktop.app.controller.state import WindowState
from knn_desktop.app.runtime.jobs import Priority, publish_draft
from knn_desktop.app.runtime.reactive import Request, Result
from knn_desktop.core.dataset import FeatureKind
from knn_desktop.core.declarations import Stage
from knn_desktop.core.evaluate.aims import rare_class
from knn_desktop.core.evaluate.quick import compare_errors
from knn_desktop.core.plane.axes import AxisPair, rank_axes
from knn_desktop.core.plane.depths import slice_depths
from knn_desktop.core.plane.geometry import true_proportion, voronoi_applies, voronoi_edges
from knn_desktop.core.plane.linear_map import LinearMap
from knn_desktop.core.predict.linear import LinearModel
from knn_desktop.util.arrays import Floats
from knn_desktop.util.sampling import sample

_MOST_SQUASHED = 12  # times; true proportions beyond that would leave only a line of points
_NEARER_SHARES, _OPACITIES = (0.03, 0.2, 0.6), (1, 0.5, 0.2)


@dataclass(frozen=True, eq=False)
class Fading:
    scene: Scene
    opacities: Floats  # (rows,)


@dataclass(frozen=True)
class Proportion:
    """`ratio` units of y are as far as one of x. It is None where the axes cannot show that."""

    features: tuple[str | None, str | None]
    ratio: float | None


@dataclass(frozen=True, eq=False)
class Diagram:
    edges: Floats  # (n, 2 ends, x and y)


class Overlays:
    def __init__(self, state: WindowState, results: Results) -> None:
        self._state = state
        self._results = results
        self._caption: tuple[object, str] = None, ""

    @property
    def slice_caption(self) -> str:
        """Return the map's caption, which is empty unless unplotted features count in it."""
        model = self._state.model
        scene = self._results.scene.value
        if not (model and scene):
            return ""
        query = self._state.document.query
        if self._caption[0] != (key := (model.dataset, scene, query)):
            self._caption = key, slice_caption(model, scene, query)
        return self._caption[1]

    @property
    def shows_around(self) -> bool:
        """Return whether that pane shows. By default it does if the query has unplotted values."""
        state = self._state
        if state.model is None or state.view.compare:
            return False
        if state.view.around is not None:
            return state.view.around
        query = state.document.query
        has_values = query is not None and (query.row is not None or bool(query.fields))
        return has_values and bool(self.slice_caption)

    @property
    def shows_scatter(self) -> bool:
        return self._state.view.scatter or not self.shows_around

    def toggle_around(self) -> None:
        self._state.show(around=not self.shows_around, scatter=True, compare=False)

    def toggle_scatter(self) -> None:
        if self.shows_scatter:
            around = self._state.view.around if self.shows_around else True
            self._state.show(scatter=False, around=around, compare=False)
        else:
            self._state.show(scatter=True)

    @cached_property
    def around(self) -> Result[Around | None]:
        def request(model: Model) -> Request[Around | None] | None:
            answer = self._results.answer
            if not (self.shows_around and answer and answer.model is model):
                return None
            previous = result.value

            def work() -> Around | None:
                if (around := place_rows(answer, previous)) is None:
                    return None
                if not model.is_small:
                    publish_draft(_with_last_usual_distance(around, previous))
                return with_usual_distance(around)

            return Request(answer, work, wait=wait_for(model), queues=not model.is_small)

        result = derive_from_model(self._state, "Placing the nearest rows", request)
        return result

    @property
    def around_shown(self) -> Around | None:
        """Return the latest picture, unless it is of another table or its query is gone."""
        around = self.around.value
        model = self._state.model
        if not (around and model and self._state.document.query and self.shows_around):
            return None
        return around if around.answer.model.dataset is model.dataset else None

    @cached_property
    def fading(self) -> Result[Fading]:
        """Work out each row's opacity, which falls with its distance from the map's slice."""

        def request(model: Model) -> Request[Fading] | None:
            at = self._results.plane_context
            if not (at and self.slice_caption):
                return None

            def work() -> Fading:
                depths = slice_depths(at.predictor, at.scene.plane, at.vector)
                some = np.sort(depths[sample(np.arange(len(depths)), 2000)])
                nearer = np.searchsorted(some, depths) / len(some)
                return Fading(at.scene, np.interp(nearer, _NEARER_SHARES, _OPACITIES))

            key = at.scene, at.off_plane, at.predictor.settings.key(Stage.METRIC)
            return self._results.low_priority(model, key, work, QUICK_WAIT)

        return derive_from_model(self._state, "Fading the far rows", request)

    def fading_of(self, scene: Scene) -> Fading | None:
        fading = self.fading.value
        return fading if fading and fading.scene is scene and self.slice_caption else None

    @cached_property
    def _proportion(self) -> Result[Proportion]:
        def request(model: Model) -> Request[Proportion] | None:
            scene = self._results.scene.current
            if not (scene and _is_two_numbers(scene)):
                return None

            def work() -> Proportion:
                model.predictor.model.metric()
                ratio = true_proportion(model.predictor, scene.plane)
                x, y = scene.x, scene.y
                squash = (ratio or 0) * (x.high - x.low) / (y.high - y.low)
                is_readable = 1 / _MOST_SQUASHED <= squash <= _MOST_SQUASHED
                return Proportion((x.feature, y.feature), ratio if is_readable else None)

            key = scene, model.predictor.settings.key(Stage.METRIC)
            return Request(key, work, wait=wait_for(model))

        return derive_from_model(self._state, "Scaling the axes", request)

    @property
    def proportion(self) -> Proportion | None:
        """Return the axes' true proportion, which only a table of two numbers has."""
        found = self._proportion.value
        scene = self._results.scene.value
        if not (found and scene and _is_two_numbers(scene)):
            return None
        return found if found.features == (scene.x.feature, scene.y.feature) else None

    @property
    def is_out_of_scale(self) -> bool:
        return (proportion := self.proportion) is not None and proportion.ratio is None

    @cached_property
    def ranking(self) -> Result[list[AxisPair]]:
        def request(model: Model) -> Request[list[AxisPair]] | None:
            if (dataset := model.dataset).target is None:
                return None

            def work() -> list[AxisPair]:
                return rank_axes(dataset, balanced=rare_class(dataset) is not None)

            return self._results.low_priority(model, dataset, work)

        return derive_from_model(self._state, "Ranking the axes", request, Priority.SCORING)

    @property
    def voronoi_applies(self) -> bool:
        at = self._results.plane_context
        return at is not None and voronoi_applies(at.predictor, at.scene.plane, at.vector)

    @cached_property
    def voronoi(self) -> Result[Diagram]:
        def request() -> Request[Diagram] | None:
            at = self._results.plane_context
            if not (at and self._state.view.voronoi and self.voronoi_applies):
                return None

            def work() -> Diagram:
                return Diagram(voronoi_edges(at.predictor, at.scene.plane, leave_out=at.leave_out))

            return Request((at.scene, at.leave_out, at.predictor.settings.key(Stage.METRIC)), work)

        return self._state.derive("Finding the Voronoi cells", request)

    @cached_property
    def linear(self) -> Result[LinearMap]:
        """Fit the linear classifier on the features that the query has once it is plotted."""

        def request() -> Request[LinearMap] | None:
            at = self._results.plane_context
            view = self._state.view
            if not (at and at.predictor.dataset.classes and (view.boundary or view.compare)):
                return None
            only = ~np.isnan(at.vector)
            key = at.predictor, only.tobytes()
            return Request(key, lambda: LinearMap(LinearModel(at.predictor, only=only)))

        return self._state.derive("Fitting a linear classifier", request)

    @property
    def compared_ks(self) -> list[int]:
        model = self._state.model
        most = len(model.predictor.training_rows) if model else 1
        return [min(k, most) for k in self._state.view.compare_ks]

    @cached_property
    def errors(self) -> Result[list[tuple[float, float]]]:
        """Measure training and held-out error for each plot of Compare, unless it is a slice."""

        def request(model: Model) -> Request[list[tuple[float, float]]] | None:
            at = self._results.plane_context
            ks = self.compared_ks
            is_comparing = model.dataset.classes and self._state.view.compare
            if not (at and is_comparing) or self.slice_caption:
                return None
            only = ~np.isnan(at.vector)
            settings = replace(model.predictor.settings, k=None, rote=False)

            def work() -> list[tuple[float, float]]:
                return compare_errors(model.classifier.with_settings(settings), ks, only=only)

            return Request((model.dataset, settings, ks, only.tobytes()), work)

        return derive_from_model(self._state, "Measuring the three models", request)


def _is_two_numbers(scene: Scene) -> bool:
    kinds = [feature.kind for feature in scene.dataset.features]
    return kinds == [FeatureKind.NUMBER] * 2 and scene.x.feature != scene.y.feature


def _with_last_usual_distance(around: Around, previous: Around | None) -> Around:
    """Carry over the last usual distance, so that its ring does not blink during a drag."""
    if previous is None or previous.answer.predictor is not around.answer.predictor:
        return around
    same = np.array_equal(previous.answer.explanation.used, around.answer.explanation.used)
    return replace(around, usual_distance=previous.usual_distance) if same else around
