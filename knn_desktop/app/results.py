"""The results that follow every click: the scene, the answers, and how good the model is.

Each is worked out only once something has asked for it, and again only when its key changes.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TypeVar

import numpy as np

from knn_desktop.app.advice import Advice, advise
from knn_desktop.app.answer import Answer, answer
from knn_desktop.app.jobs import Job
from knn_desktop.app.live import Request, Result
from knn_desktop.app.model import Model
from knn_desktop.app.reasons import Context, context_of
from knn_desktop.app.scene import Scene, component_scene, feature_scene, first_axes
from knn_desktop.app.store import Store
from knn_desktop.core.classifier import Classifier
from knn_desktop.core.dataset import Bools, Floats
from knn_desktop.core.evaluation import Estimate, estimate_accuracy
from knn_desktop.core.settings import Votes

T = TypeVar("T")

PATIENCE = 0.025
_AFTER_THE_ANSWER = 0.3  # long enough that a drag skips the lesser results


def derive_from_model(
    store: Store, lane: str, label: str, request: Callable[[Model], Request[T] | None]
) -> Result[T]:
    return store.derive(lane, label, lambda: request(store.model) if store.model else None)


@dataclass(frozen=True)
class Standpoint:
    """All that decides the answers across the plot: the active query, less its place on it."""

    scene: Scene
    classifier: Classifier
    leave_out: int | None
    off_plane: tuple[str, ...]
    vector: Floats = field(compare=False)


class Results:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._last_standpoint: tuple[object, Standpoint] | None = None

    @cached_property
    def scene(self) -> Result[Scene]:
        store = self._store

        def request(model: Model) -> Request[Scene]:
            if store.view.components:
                metric = replace(model.classifier.settings, k=None, votes=Votes.EQUAL)
                return Request((model.dataset, metric), lambda job: component_scene(model, job))
            axes = self.axes
            patience = PATIENCE * model.is_small
            return Request(
                (model.dataset, axes),
                lambda job: feature_scene(model, axes or first_axes(model)),
                patience=patience,
            )

        def keep_the_pick() -> None:
            # Once picked, the axes stay put while the user works on the columns.
            scene = result.current
            if scene and scene.x.feature and scene.y.feature and self.axes is None:
                store.show(axes=(scene.x.feature, scene.y.feature), zoom=None)

        result = derive_from_model(store, "scene", "Placing the rows", request)
        store.watch(lambda: result.current, keep_the_pick)
        return result

    @property
    def axes(self) -> tuple[str, str] | None:
        """The chosen axes, where the model still has them and no better pair has appeared."""
        model, axes = self._store.model, self._store.view.axes
        if not (model and axes and all(name in model.positions for name in axes)):
            return None
        return None if axes[0] == axes[1] and len(model.positions) > 1 else axes

    @cached_property
    def answers(self) -> Result[tuple[Answer, ...]]:
        def request(model: Model) -> Request[tuple[Answer, ...]] | None:
            queries = self._store.document.queries
            known = [one for one in result.value or () if one.model is model]

            def work(job: Job) -> tuple[Answer, ...]:
                if not queries:
                    model.classifier.prepare(job)
                return tuple(
                    next((one for one in known if one.query == query), None)
                    or answer(model, query, job)
                    for query in queries
                )

            if not queries:
                return self.lesser(model, (model, queries), work)
            # Beside other work on a large table, waiting for the answer would stall the window.
            is_quick = model.is_small or not self._store.jobs.running
            is_a_move = bool(known) and not model.is_small
            return Request((model, queries), work, patience=PATIENCE * is_quick, queues=is_a_move)

        result = derive_from_model(self._store, "answer", "Finding neighbours", request)
        return result

    @property
    def answer(self) -> Answer | None:
        """The active query's latest answer, which may be outdated."""
        answers, document = self.answers.value or (), self._store.document
        return (
            answers[document.active] if document.query and document.active < len(answers) else None
        )

    @property
    def standpoint(self) -> Standpoint | None:
        model, scene = self._store.model, self.scene.current
        if not (model and scene):
            return None
        active = self.answer
        if self._store.document.query and not (active and active.model is model):
            return None
        if self._last_standpoint is None or self._last_standpoint[0] != (model, scene, active):
            self._last_standpoint = (model, scene, active), _standpoint(model, scene, active)
        return self._last_standpoint[1]

    @cached_property
    def context(self) -> Result[Context]:
        def request(model: Model) -> Request[Context] | None:
            if not (self.answers.current and (active := self.answer)):
                return None
            return self.lesser(model, active, partial(context_of, active), PATIENCE)

        return derive_from_model(self._store, "context", "Looking around the query", request)

    @cached_property
    def accuracy(self) -> Result[Estimate]:
        return derive_from_model(self._store, "accuracy", "Measuring accuracy", self._estimate)

    @cached_property
    def query_accuracy(self) -> Result[Estimate]:
        """The accuracy with just the features that the active query has, where it lacks some."""

        def request(model: Model) -> Request[Estimate] | None:
            active = self.answer
            if not active or active.model is not model or active.prediction is None:
                return None
            return None if active.given.all() else self._estimate(model, active.given)

        return derive_from_model(self._store, "accuracy", "Measuring accuracy", request)

    @cached_property
    def advice(self) -> Result[tuple[Advice, ...]]:
        def request(model: Model) -> Request[tuple[Advice, ...]] | None:
            key = model.dataset, replace(model.classifier.settings, k=None)
            return self.lesser(model, key, partial(advise, model))

        return derive_from_model(self._store, "advice", "Checking the features", request)

    def _estimate(self, model: Model, only: Bools | None = None) -> Request[Estimate] | None:
        key = model, None if only is None else only.tobytes()
        return self.lesser(
            model, key, lambda job: estimate_accuracy(model.classifier, only=only, progress=job)
        )

    def lesser(
        self, model: Model, key: object, work: Callable[[Job], T], patience: float = 0
    ) -> Request[T] | None:
        """Work that, on a large table, must not compete with the plot or the answer."""
        if model.is_small:
            return Request(key, work, patience=patience)
        plotted = self.scene.value or self.scene.error
        return Request(key, work, _AFTER_THE_ANSWER) if plotted else None


def _standpoint(model: Model, scene: Scene, active: Answer | None) -> Standpoint:
    vector = active.vector if active else np.full(len(model.positions), np.nan)
    vector = scene.plane.place(vector, np.zeros(1), np.zeros(1))[0]
    # Rounded, since moving within the components' plane leaves noise in the last digits.
    off_plane = tuple(f"{value:.12g}" for value in vector.tolist())
    if active:
        return Standpoint(scene, active.classifier, active.leave_out, off_plane, vector)
    return Standpoint(scene, model.classifier, None, off_plane, vector)
