"""These commands place, change and remove queries."""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace

from knn_desktop.app.analysis.case.filling import filled
from knn_desktop.app.analysis.case.typed_fields import aimed, typed_fields
from knn_desktop.app.analysis.conditions import unplotted
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.plot.map_scene import MapScene
from knn_desktop.app.analysis.plot.scene import FeatureScene, Scene
from knn_desktop.app.controller.plot.overlays import Overlays
from knn_desktop.app.controller.results import Results
from knn_desktop.app.controller.state import WindowState
from knn_desktop.app.runtime.jobs import Lane
from knn_desktop.app.state.document import Fields, Plan, Query
from knn_desktop.app.state.layout import ClickedSpot
from knn_desktop.core.contents.texts import Texts

_KEPT_END = 3  # characters; an edit leaves so many at one end of a text
_SPOTS_KEPT = 50  # so that Undo finds its marker where it was


def _replaces_row(model: Model, query: Query, typed: Mapping[str, str]) -> bool:
    """Tell whether a row's only feature is a text, and is being written anew and not edited."""
    first, *others = model.dataset.features
    is_one_text = not others and isinstance(first.contents, Texts)
    if query.row is None or not is_one_text or first.name not in typed:
        return False
    old = model.text(0, model.vector(query)[0])
    new = typed[first.name]
    return not (new.startswith(old[:_KEPT_END]) or new.endswith(old[-_KEPT_END:]))


class QueryEdits:
    def __init__(self, state: WindowState, results: Results, overlays: Overlays) -> None:
        self._state = state
        self._results = results
        self._overlays = overlays

    @property
    def _active(self) -> Query:
        return self._state.document.query or Query()

    def show(
        self, query: Query, gesture: object = None, *, add: bool = False, is_click: bool = False
    ) -> None:
        """Show a query. A plain click only looks at the table, so it leaves nothing to save."""
        document = self._state.document.with_query(query, add=add)
        self._state.change(document, gesture, is_click=is_click and not add)

    def place(
        self, scene: Scene, x: float, y: float, gesture: object = None, *, add: bool = False
    ) -> None:
        """Follow a click or a drag. On two features, it leaves the query's others as they are."""
        if isinstance(scene, MapScene):
            self._place_on_map(scene, x, y, gesture, add)
        elif isinstance(scene, FeatureScene) and (model := self._state.model):
            query = Query() if add else self._active
            fields = scene.fields_at(model, model.vector(query), x, y)
            self.show(query.with_fields(fields), gesture, add=add, is_click=True)

    def _place_on_map(
        self, scene: MapScene, x: float, y: float, gesture: object, add: bool
    ) -> None:
        state = self._state
        query = scene.case_at(x, y)
        if not add:
            query = replace(query, locked=self._active.locked, toward=self._active.toward)
        index = len(state.document.queries) if add else state.document.active
        spot = ClickedSpot(scene.drawing, index, query.fields, x, y)
        state.view = replace(state.view, spots=(*state.view.spots[-_SPOTS_KEPT:], spot))
        self.show(query, gesture, add=add, is_click=True)

    def position(self, scene: Scene) -> tuple[float, float] | None:
        """Return where the active query stands, or the middle of an axis on which it is blank."""
        if (model := self._state.model) is None:
            return None
        left, right, bottom, top = self._state.view.zoom or scene.whole
        if isinstance(scene, FeatureScene):
            x, y = scene.project(model.vector(self._active))
        else:
            places = self._overlays.query_places(scene)
            x, y = places[self._state.document.active] if places else (math.nan, math.nan)
        middle_x, middle_y = (left + right) / 2, (bottom + top) / 2
        return (middle_x if math.isnan(x) else x), (middle_y if math.isnan(y) else y)

    def set(self, fields: Fields, gesture: object = None) -> None:
        self.show(self._active.with_fields(fields), gesture)

    def forget(self, names: Collection[str]) -> None:
        """Take back values that were set: they become blank, or a row's own again."""
        query = self._active
        fields = {name: value for name, value in query.fields.items() if name not in names}
        changed = query.row is None or bool(fields)
        assumed = query.assumed.difference(names)
        self.show(replace(query, fields=fields, changed=changed, assumed=assumed))

    def type(self, typed: Mapping[str, str], gesture: object = None) -> None:
        """Set typed values. Text that a feature cannot take raises InputError and sets nothing."""
        if model := self._state.model:
            query = Query() if _replaces_row(model, self._active, typed) else self._active
            self.show(query.with_fields(typed_fields(model, query, typed)), gesture)

    def open_row(self, row: int, plan: Plan | None = None, *, add: bool = False) -> None:
        selection = self._state.view.selection
        query = Query(row=row, plan=plan)
        if plan is None and selection.plan and row in selection:
            query = Query(row=row, plan=selection.plan, is_from_evaluation=True)
        self.show(query, add=add, is_click=True)

    def lock(self, name: str, locked: bool) -> None:
        """Keep suggested changes away from a feature, or allow them again."""
        query = self._active
        self.show(replace(query, locked=query.locked | {name} if locked else query.locked - {name}))

    def rename(self, title: str) -> None:
        self.show(self._active.titled(title))

    def aim(self, toward: str | None) -> None:
        """Set the answer that suggested changes should reach. Bad text raises InputError."""
        if model := self._state.model:
            self.show(aimed(model, replace(self._active, toward=None), toward, ()))

    def fill(self) -> None:
        """Give the blanks the values that are typical of the query's own neighbours."""
        state = self._state
        model = self._state.model
        query = self._active

        def done(completed: Query) -> None:
            if state.model is model and self._active == query:
                self.show(completed)

        if model:
            state.run(Lane.FILL, "Filling the blanks", lambda: filled(model, query), done)

    def keep_plotted(self) -> None:
        """Make all values blank but the two that are plotted."""
        model = self._state.model
        scene = self._results.feature_scene.current
        query = self._active
        if not (model and scene):
            return
        others = unplotted(model, scene, query)
        if query.row is None:
            self.forget(others)
        else:
            self.set(dict.fromkeys(others))

    def move_to_nearest(self) -> None:
        """Give the query its nearest neighbour's values, on the features that it has."""
        if (answer := self._results.answer) and answer.voters:
            model = answer.model
            nearest = model.fields(model.dataset.record(int(answer.explanation.rows[0])))
            self.set({name: nearest[name] for name in answer.features_used})

    def clear(self) -> None:
        if self._state.document.query:
            self.show(Query())

    def add(self) -> None:
        self.show(Query(), add=True)

    def remove(self) -> None:
        self._state.change(self._state.document.without_query())

    def activate(self, index: int) -> None:
        document = self._state.document
        if document.queries:
            self._state.change(replace(document, active=index % len(document.queries)))
