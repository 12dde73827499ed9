"""These results follow every click: the scene, the answers and their reasons.

Each is worked out only once something has asked for it, and again only when its key changes.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TypeVar

import numpy as np

from knn_desktop.app.analysis.case.answer import Answer
from knn_desktop.app.analysis.case.answering import answer, with_chances
from knn_desktop.app.analysis.case.context import Context, context_of
from knn_desktop.app.analysis.case.what_if import Suggestion, suggestions_for
from knn_desktop.app.analysis.case.why import Why, why_of
from knn_desktop.app.analysis.labelling.labels import lacks_true_label
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.plot.colourings import (
    ColourChoice,
    HeldOutAnswers,
    can_colour,
    colouring_for,
    held_out_answers,
)
from knn_desktop.app.analysis.plot.map_scene import MapScene, map_scene
from knn_desktop.app.analysis.plot.scene import (
    FeatureScene,
    feature_scene,
    first_axes,
    sketch_scene,
)
from knn_desktop.app.analysis.scores.measuring import positive_class
from knn_desktop.app.controller.plot.maps import Maps
from knn_desktop.app.controller.state import WindowState
from knn_desktop.app.runtime.jobs import Priority, publish_draft
from knn_desktop.app.runtime.reactive import Request, Result
from knn_desktop.app.state.tabs import AnswerPage, PlotKind, Tab
from knn_desktop.app.state.view import ColourBy
from knn_desktop.core.declarations import Stage
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.core.settings import Settings
from knn_desktop.util.arrays import Floats

T = TypeVar("T")

QUICK_WAIT = 0.025  # seconds for which the window waits for a result that should be quick
_MOST_CELLS_UNASKED = 2_000_000  # In a larger table, reasons wait until their page is shown.
_NEW_MODEL_DELAY = 0.01  # seconds
_LOW_PRIORITY_DELAY = 0.3  # seconds; long enough that these jobs do not start during a drag


def wait_for(model: Model) -> float:
    """Return the seconds to wait for a result that is quick only on a small table."""
    return QUICK_WAIT if model.is_small else 0


def key_for_any_k(settings: Settings) -> Settings:
    """Return the cache key for work that depends on the vote, but chooses k itself."""
    return replace(settings.key(Stage.VOTE), k=None)


def derive_from_model(
    state: WindowState,
    label: str,
    request: Callable[[Model], Request[T] | None],
    priority: Priority = Priority.BACKGROUND,
) -> Result[T]:
    """Derive a result that waits for the model to learn, so that Cancel stops all learning."""
    return state.derive(
        label,
        lambda: request(state.model) if state.model and state.model.is_learned else None,
        priority,
    )


@dataclass(frozen=True)
class PlaneContext:
    """The answers across the plot depend on this: the model and the query's unplotted values."""

    scene: FeatureScene
    predictor: Predictor
    leave_out: int | None
    off_plane: bytes
    vector: Floats = field(compare=False)


class Results:
    def __init__(self, state: WindowState) -> None:
        self._state = state
        self._last_plane_context: tuple[object, PlaneContext] | None = None
        state.derive("Learning the model", self._learning_request)
        self.maps = Maps(state)

    def _learning_request(self) -> Request[int] | None:
        if (model := self._state.model) is None or model.is_learned:
            return None

        def learn() -> int:
            model.predictor.model.index()
            return model.predictor.k

        return Request(model, learn, wait=wait_for(model))

    @property
    def scene(self) -> Result[MapScene] | Result[FeatureScene]:
        """Return the rows as the plot shows them: on the map, or by two features."""
        return self.map_scene if self._state.shows_map else self.feature_scene

    @cached_property
    def map_scene(self) -> Result[MapScene]:
        def request() -> Request[MapScene] | None:
            model = self._state.model
            layout = self.maps.layout
            if not (model and layout and self._state.shows_map):
                return None
            if len(layout.dataset) != len(model.dataset):
                return None
            colour = self._colour_choice(model)
            return Request(
                (model.dataset, layout, colour),
                lambda: map_scene(model, layout, colouring_for(model, colour)),
                wait=wait_for(model),
            )

        return self._state.derive("Placing the rows", request)

    @cached_property
    def feature_scene(self) -> Result[FeatureScene]:
        state = self._state

        def request() -> Request[FeatureScene] | None:
            model = state.model
            if state.shows_sketch:
                key = state.document.table, model and model.dataset
                return Request(key, partial(sketch_scene, state.document, model), wait=QUICK_WAIT)
            if model is None or state.plot is not PlotKind.FEATURES:
                return None
            axes = self.axes
            colour = self._colour_choice(model)
            return Request(
                (model.dataset, axes, colour),
                lambda: feature_scene(
                    model, axes or first_axes(model), colouring_for(model, colour)
                ),
                wait=wait_for(model),
            )

        def keep_first_axes() -> None:
            # Once picked, the axes do not change while the user works on the columns.
            scene = result.current
            if scene and scene.x.feature and scene.y.feature and self.axes is None:
                state.show(axes=(scene.x.feature, scene.y.feature), zoom=None)

        result = state.derive("Placing the rows", request)
        state.watch(lambda: result.current, keep_first_axes)
        return result

    @property
    def colour(self) -> tuple[ColourBy, str | None]:
        """Return what the rows are coloured by. The target stands in for what cannot apply."""
        state = self._state
        model = state.model
        by = state.view.colour
        if model and not (state.view.compare or state.shows_sketch):
            if by is ColourBy.COLUMN:
                column = model.table.find(state.view.colour_column or "")
                if column and can_colour(model, column):
                    return by, column.name
            elif model.has_chances if by is ColourBy.CHANCE else model.target:
                return by, None
        return ColourBy.TARGET, None

    def _colour_choice(self, model: Model) -> ColourChoice:
        by, name = self.colour
        if by in (ColourBy.TARGET, ColourBy.COLUMN):
            return ColourChoice(by, None if name is None else model.table.column(name))
        answers = self._held_out.value
        if answers is None or answers.dataset is not model.dataset:
            return ColourChoice(by, problem=str(self._held_out.error or ""))
        chosen = self._state.view.positive
        classes = model.dataset.classes
        has_positive = len(classes) == 2 or chosen in classes or model.predictor.settings.has_rule
        positive = positive_class(model, chosen) if has_positive else None
        return ColourChoice(by, answers=answers, positive=positive)

    @cached_property
    def _held_out(self) -> Result[HeldOutAnswers]:
        def request(model: Model) -> Request[HeldOutAnswers] | None:
            if self.colour[0] not in (ColourBy.CHANCE, ColourBy.OUTCOME):
                return None
            document = self._state.document
            work = partial(held_out_answers, document, model)
            return self.low_priority(model, (model, document.plan), work)

        return derive_from_model(self._state, "Testing the rows", request)

    @property
    def axes(self) -> tuple[str, str] | None:
        """Return the chosen axes, if the model still has them and no better pair has appeared."""
        model = self._state.model
        axes = self._state.view.axes
        if not (model and axes and all(name in model.plottable for name in axes)):
            return None
        return None if axes[0] == axes[1] and len(model.plottable) > 1 else axes

    @cached_property
    def answers(self) -> Result[tuple[Answer, ...]]:
        def request(model: Model) -> Request[tuple[Answer, ...]] | None:
            queries = self._state.document.queries
            known = [one for one in result.value or () if one.model is model]
            # A row that is to be labelled waits for its chances, since they pick the suggestion.
            can_wait = self._is_labelling

            def work() -> tuple[Answer, ...]:
                if not queries:
                    model.predictor.prepare()
                return tuple(
                    next((one for one in known if one.query == query), None)
                    or with_chances(answer(model, query), if_ready=not can_wait)
                    for query in queries
                )

            if not queries:
                return self.low_priority(model, (model, queries), work)
            if self._state.jobs.is_heavy and result.value != () and not known:
                # A new model may have to index its rows, which the window's painting precedes.
                return Request((model, queries), work, _NEW_MODEL_DELAY)
            # Beside other work on a large table, waiting for the answer would stall the window.
            is_quick = model.is_small or not self._state.jobs.running
            wait = QUICK_WAIT if is_quick else 0
            is_a_move = bool(known) and not model.is_small
            return Request((model, queries), work, wait=wait, queues=is_a_move)

        def request_now() -> Request[tuple[Answer, ...]] | None:
            model = self._answering_model(result.value or ())
            return request(model) if model else None

        result = self._state.derive("Finding neighbours", request_now, Priority.INTERACTIVE)
        return result

    @property
    def _is_labelling(self) -> bool:
        document = self._state.document
        row = document.query.row if document.query else None
        is_blank = row is not None and lacks_true_label(document, row)
        return is_blank and self._state.view.tab is Tab.REVIEW

    def _answering_model(self, shown: tuple[Answer, ...]) -> Model | None:
        """Return the model, or while it learns, the textbook one for a provisional answer."""
        model = self._state.model
        if model is None or model.is_learned:
            return model
        queries = self._state.document.queries
        # A learned answer stays while its model learns again, so a drag of k does not flicker.
        kept = [
            one.query
            for one in shown
            if one.predictor.settings.auto and one.model.target == model.target
        ]
        return None if tuple(kept) == queries else model.stand_in

    @property
    def final_answers(self) -> tuple[Answer, ...] | None:
        """Return the answers, unless they are outdated or provisional."""
        answers = self.answers.current
        return None if answers and answers[0].model.is_provisional else answers

    @property
    def answer(self) -> Answer | None:
        """Return the active query's latest answer, which may be outdated."""
        answers = self.answers.value or ()
        document = self._state.document
        is_answered = document.query and document.active < len(answers)
        return answers[document.active] if is_answered else None

    @property
    def answer_if_model(self) -> Answer | None:
        """Return the active query's latest answer, or None while there is no model."""
        return self.answer if self._state.model else None

    @cached_property
    def _calibrated(self) -> Result[Answer]:
        """Add the chances to the answer. Calibrating is slow, so the vote does not wait for it."""

        def request(model: Model) -> Request[Answer] | None:
            active = self.answer
            has_vote = self.answers.current and active and active.vote
            if not (active and has_vote and model.has_chances) or active.chances:
                return None
            return self.low_priority(model, active, partial(with_chances, active), QUICK_WAIT)

        return derive_from_model(self._state, "Working out the chances", request)

    @property
    def shown_answer(self) -> Answer | None:
        """Return the active query's latest answer, with its chances once they are known."""
        return (self._calibrated.current or self.answer) if self._state.model else None

    def _for_page(self, page: AnswerPage, work: Callable[[Answer], T]) -> Request[T] | None:
        model = self._state.model
        active = self.answer
        if not (model and model.target and self.answers.current and active and active.voters):
            return None
        is_large = model.table.rows * len(model.positions) > _MOST_CELLS_UNASKED
        if self._state.view.answer_page != page and (is_large or len(active.features_used) <= 2):
            return None
        return Request(active, partial(work, active), _LOW_PRIORITY_DELAY if is_large else 0.1)

    @cached_property
    def why(self) -> Result[Why]:
        def request(model: Model) -> Request[Why] | None:
            return self._for_page(AnswerPage.WHY, lambda active: why_of(active, publish_draft))

        return derive_from_model(self._state, "Finding the reasons", request)

    @cached_property
    def suggestions(self) -> Result[tuple[Answer, list[Suggestion]]]:
        def request(model: Model) -> Request[tuple[Answer, list[Suggestion]]] | None:
            query = self._state.document.query
            if model.estimates and not (query and query.toward is not None):
                return None
            if self._state.view.answer_page is not AnswerPage.VALUES:
                return None
            return self._for_page(
                AnswerPage.VALUES, lambda active: (active, suggestions_for(active))
            )

        return derive_from_model(self._state, "Looking for changes", request)

    @property
    def plane_context(self) -> PlaneContext | None:
        model = self._state.model
        scene = self.feature_scene.current
        if not (model and scene and model.is_learned):
            return None
        active = self.answer
        if self._state.document.query and not (active and active.model is model):
            return None
        key = model, scene, active
        if self._last_plane_context is None or self._last_plane_context[0] != key:
            self._last_plane_context = key, _plane_context(model, scene, active)
        return self._last_plane_context[1]

    @cached_property
    def context(self) -> Result[Context]:
        def request(model: Model) -> Request[Context] | None:
            if not (self.answers.current and (active := self.answer)):
                return None
            return self.low_priority(model, active, partial(context_of, active), QUICK_WAIT)

        return derive_from_model(self._state, "Looking around the case", request)

    def low_priority(
        self, model: Model, key: object, work: Callable[[], T], wait: float = 0
    ) -> Request[T] | None:
        """Request work that, on a large table, must not compete with the plot or the answer."""
        if model.is_small:
            return Request(key, work, wait=wait)
        return None if self._awaits_plot else Request(key, work, _LOW_PRIORITY_DELAY)

    @property
    def _awaits_plot(self) -> bool:
        if self._state.plot is PlotKind.AROUND or self.scene.value or self.scene.error:
            return False
        drawing = self.maps.drawing
        return not (self._state.shows_map and (drawing.error or drawing.cancelled))


def _plane_context(model: Model, scene: FeatureScene, active: Answer | None) -> PlaneContext:
    vector = active.vector if active else np.full(len(model.positions), np.nan)
    vector = scene.plane.place(vector, np.zeros(1), np.zeros(1))[0]
    off_plane = vector.tobytes()
    if active:
        return PlaneContext(scene, active.predictor, active.leave_out, off_plane, vector)
    return PlaneContext(scene, model.predictor, None, off_plane, vector)
