"""The history is a list of documents, through which undo and redo move."""

from dataclasses import dataclass, replace

from knn_desktop.app.state.document import Document

MAX_STEPS = 200
MAX_CELLS = 20_000_000  # kept for undo alone, such as earlier readings of a large file


@dataclass(frozen=True)
class _Step:
    document: Document
    gesture: object = None
    work: Document | None = None  # as it was before the plain clicks that led to this step
    replaced_cells: int = 0  # of the step before, which this one does not share


class History:
    def __init__(self, document: Document) -> None:
        self._past = [_Step(document)]
        self._future: list[_Step] = []
        self._displaced: list[_Step] = []

    @property
    def document(self) -> Document:
        return self._past[-1].document

    @property
    def can_undo(self) -> bool:
        return len(self._past) > 1

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    @property
    def work(self) -> Document:
        """Return the document without the effect of plain clicks since its last real change."""
        return self._past[-1].work or self.document

    def count_clicks_as_work(self) -> None:
        self._past[-1] = replace(self._past[-1], work=None)

    def record(self, document: Document, gesture: object = None, *, is_click: bool = False) -> None:
        """Add a step. Changes in a row with the same `gesture`, such as a drag, are one step."""
        last = self._past[-1]
        work = self.work if is_click else None
        if document == last.document:
            self._past[-1] = replace(last, document=document)
        elif gesture is not None and gesture is last.gesture:
            self._past[-1] = replace(last, document=document, work=work)
        else:
            step = _Step(document, gesture, work, _replaced_cells(last.document, document))
            self._past = _recent([*self._past[-MAX_STEPS:], step])
            self._displaced, self._future = self._future, []

    def retract(self, gesture: object) -> None:
        """Take back the last step, if `gesture` made it, as if it had never been."""
        if gesture is not None and self.can_undo and self._past[-1].gesture is gesture:
            self._past.pop()
            self._future = self._displaced

    def undo(self) -> None:
        if self.can_undo:
            self._future.append(self._past.pop())

    def redo(self) -> None:
        if self.can_redo:
            self._past.append(self._future.pop())


def _replaced_cells(old: Document, new: Document) -> int:
    if old.tables == new.tables:
        return 0
    kept = {id(column.values) for table in new.tables for column in table.columns}
    columns = (column for table in old.tables for column in table.columns)
    return sum(len(column.values) for column in columns if id(column.values) not in kept)


def _recent(steps: list[_Step]) -> list[_Step]:
    """Drop the steps that keep too many cells. A table's last change can always be undone."""
    cells = 0
    for at in reversed(range(1, len(steps))):
        if steps[at].replaced_cells and cells > MAX_CELLS:
            return steps[at:]
        cells += steps[at].replaced_cells
    return steps
