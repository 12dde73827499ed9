"""These results feed the plot's overlays. Each is computed only while it is showing."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from knn_desktop.app.analysis.case.around import Around, place_rows, with_usual_distance
from knn_desktop.app.analysis.conditions import slice_caption
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.plot.map_scene import MapScene
from knn_desktop.app.analysis.plot.scene import FeatureScene, Scene
from knn_desktop.app.controller.results import QUICK_WAIT, Results, derive_from_model, wait_for
from knn_desktop.app.controller.state import WindowState
from knn_desktop.app.runtime.jobs import Priority, publish_draft
from knn_desktop.app.runtime.reactive import Request, Result
from knn_desktop.app.state.document import Query
from knn_desktop.app.state.tabs import PlotKind
from knn_desktop.app.state.view import ColourBy
from knn_desktop.core.dataset import FeatureKind
from knn_desktop.core.declarations import Stage
from knn_desktop.core.evaluate.aims import rare_class
from knn_desktop.core.evaluate.quick import compare_errors
from knn_desktop.core.plane.axes import AxisPair, rank_axes
from knn_desktop.core.plane.depths import slice_depths
from knn_desktop.core.plane.geometry import true_proportion, voronoi_applies, voronoi_edges
from knn_desktop.core.plane.linear_map import LinearMap
from knn_desktop.core.plane.row_map import NEIGHBOURS, among
from knn_desktop.core.predict.linear import LinearModel
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.sampling import sample

MOST_MARKED = 600  # voters that are marked on the plot
_MOST_SQUASHED = 12  # times; true proportions beyond that would leave only a line of points
_NEARER_SHARES, _OPACITIES = (0.03, 0.2, 0.6), (1, 0.5, 0.2)


@dataclass(frozen=True, eq=False)
class Fading:
    scene: FeatureScene
    opacities: Floats  # (rows,)


@dataclass(frozen=True)
class Proportion:
    """`ratio` units of y are as far as one of x. It is None where the axes cannot show that."""

    features: tuple[str | None, str | None]
    ratio: float | None


@dataclass(frozen=True, eq=False)
class Diagram:
    edges: Floats  # (n, 2 ends, x and y)


@dataclass(frozen=True, eq=False)
class _Latecomers:
    """These are rows that an answer needs before the map has placed them."""

    drawing: object
    points: dict[int, Floats]


class Overlays:
    def __init__(self, state: WindowState, results: Results) -> None:
        self._state = state
        self._results = results
        self._caption: tuple[object, str] = None, ""
        self._places: tuple[object, list[tuple[float, float]]] = None, []

    @property
    def slice_caption(self) -> str:
        """Return the plot's caption, which is empty unless unplotted features count in it."""
        model = self._state.model
        scene = self._results.feature_scene.value
        if not (model and scene and self._state.plot is PlotKind.FEATURES):
            return ""
        query = self._state.document.query
        if self._caption[0] != (key := (model.dataset, scene, query)):
            self._caption = key, slice_caption(model, scene, query)
        return self._caption[1]

    @property
    def can_show_regions(self) -> bool:
        model = self._state.model
        is_by_target = self._results.colour[0] is ColourBy.TARGET
        return (
            bool(model and model.target and is_by_target) and self._state.plot is PlotKind.FEATURES
        )

    @property
    def shows_regions(self) -> bool:
        """Return whether regions show. By default they do unless the plot is only a slice."""
        chosen = self._state.view.regions
        return self.can_show_regions and (not self.slice_caption if chosen is None else chosen)

    @cached_property
    def latecomers(self) -> Result[_Latecomers]:
        """Place the queries' rows and neighbours at once, where the map has still to reach them."""

        def request() -> Request[_Latecomers] | None:
            scene = self._results.map_scene.current
            answers = self._results.answers.value
            if not (scene and answers) or answers[0].model.dataset is not scene.dataset:
                return None
            own = np.array([one.query.row for one in answers if one.query.row is not None], np.intp)
            rows = np.concatenate([own, *(one.explanation.rows[:MOST_MARKED] for one in answers)])
            rows = rows[np.isnan(scene.xs[rows])]
            if not len(rows):
                return None

            def work() -> _Latecomers:
                points = zip(rows.tolist(), scene.points_for(rows), strict=True)
                return _Latecomers(scene.drawing, dict(points))

            return Request((scene, answers), work, wait=QUICK_WAIT, queues=True)

        return self._state.derive("Placing the neighbours", request, Priority.INTERACTIVE)

    def row_places(self, scene: Scene, rows: Ints) -> Floats:
        """Return where rows are drawn (n, 2), with NaN for one that has no place."""
        points = np.column_stack([scene.xs[rows], scene.ys[rows]])
        late = self.latecomers.value
        if late and isinstance(scene, MapScene) and late.drawing is scene.drawing:
            for at in np.flatnonzero(np.isnan(points[:MOST_MARKED, 0])):
                points[at] = late.points.get(int(rows[at]), np.nan)
        return points

    def query_places(self, scene: Scene) -> list[tuple[float, float]]:
        """Return where each query stands in the axes' units, with NaN where it is blank."""
        state = self._state
        model = state.model
        if model is None or model.dataset is not scene.dataset:
            return []
        queries = state.document.queries
        key = scene, queries, state.view.spots, self._results.answers.value, self.latecomers.value
        if self._places[0] != key:
            places = [self._place(model, scene, *numbered) for numbered in enumerate(queries)]
            self._places = key, places
        return self._places[1]

    def _place(self, model: Model, scene: Scene, index: int, query: Query) -> tuple[float, float]:
        own = None
        if query.row is not None and not query.changed:
            own = self.row_places(scene, np.array([query.row]))[0].tolist()
        if isinstance(scene, MapScene):
            x, y = own or self._place_on_map(scene, index, query)
            return x, y
        assert isinstance(scene, FeatureScene)
        x, y = scene.project(model.vector(query))
        if own:  # It stands on its own point, jitter and all.
            x = x if math.isnan(x) else own[0]
            y = y if math.isnan(y) else own[1]
        return x, y

    def _place_on_map(self, scene: MapScene, index: int, query: Query) -> tuple[float, float]:
        """Return the spot that was clicked for a query, or else a place among its neighbours."""
        if query.row is None:
            for spot in reversed(self._state.view.spots):
                if (spot.drawing, spot.index, spot.fields) == (scene.drawing, index, query.fields):
                    return spot.x, spot.y
        answers = self._results.answers.value or ()
        answer = answers[index] if index < len(answers) else None
        if not (answer and answer.voters and answer.model.dataset is scene.dataset):
            return math.nan, math.nan
        found = answer.explanation
        points = self.row_places(scene, found.rows[:NEIGHBOURS])
        x, y = among(points[None], found.distances[None, :NEIGHBOURS])[0].tolist()
        return x, y

    @cached_property
    def around(self) -> Result[Around | None]:
        def request(model: Model) -> Request[Around | None] | None:
            answer = self._results.answer
            if not (self._state.plot is PlotKind.AROUND and answer and answer.model is model):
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
        if not (
            around and model and self._state.document.query and self._state.plot is PlotKind.AROUND
        ):
            return None
        return around if around.answer.model.dataset is model.dataset else None

    @cached_property
    def fading(self) -> Result[Fading]:
        """Work out each row's opacity, which falls with its distance from the plot's slice."""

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
            scene = self._results.feature_scene.current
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
        scene = self._results.feature_scene.value
        if not (found and scene and _is_two_numbers(scene)) or self._state.shows_map:
            return None
        return found if found.features == (scene.x.feature, scene.y.feature) else None

    @property
    def is_out_of_scale(self) -> bool:
        return (proportion := self.proportion) is not None and proportion.ratio is None

    @cached_property
    def ranking(self) -> Result[list[AxisPair]]:
        def request(model: Model) -> Request[list[AxisPair]] | None:
            dataset = model.dataset
            if dataset.target is None or self._state.plot is not PlotKind.FEATURES:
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


def _is_two_numbers(scene: FeatureScene) -> bool:
    kinds = [feature.kind for feature in scene.dataset.features]
    return kinds == [FeatureKind.NUMBER] * 2 and scene.x.feature != scene.y.feature


def _with_last_usual_distance(around: Around, previous: Around | None) -> Around:
    """Carry over the last usual distance, so that its ring does not blink during a drag."""
    if previous is None or previous.answer.predictor is not around.answer.predictor:
        return around
    same = np.array_equal(previous.answer.explanation.used, around.answer.explanation.used)
    return replace(around, usual_distance=previous.usual_distance) if same else around
