"""The state of one window: the document with its history, the view, and messages to the user."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.runtime.jobs import Job, Jobs
from knn_desktop.app.runtime.reactive import Reactive
from knn_desktop.app.state.document import Document
from knn_desktop.app.state.history import History
from knn_desktop.app.state.view import Selection, View
from knn_desktop.util.errors import InputError

T = TypeVar("T")
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Remedy:
    label: str
    run: Callable[[], object]


@dataclass(frozen=True)
class Notice:
    """A banner. A newer one on the same topic replaces it."""

    topic: str
    text: str
    level: str = "error"  # or "warning" or "info"
    remedies: tuple[Remedy, ...] = ()
    lasting: bool = False  # it stays when another file is opened


class WindowState(Reactive):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs, self.report_error)
        self.history: History | None = None
        self.view = View()
        self.model: Model | None = None
        self.problem = ""  # why there is no model
        self.project: Path | None = None
        self.saved: Document | None = None
        self.notices: dict[str, Notice] = {}
        self.dismissed: frozenset[str] = frozenset()
        self.confirmation = "", 0
        self._logged: set[str] = set()

    @property
    def is_open(self) -> bool:
        return self.history is not None

    @property
    def document(self) -> Document:
        assert self.history is not None, "nothing is open"
        return self.history.document

    @property
    def is_modified(self) -> bool:
        return self.is_open and self.document != self.saved

    def open(
        self,
        document: Document,
        view: View,
        project: Path | None = None,
        *,
        saved: bool = True,
        model: Model | None = None,
    ) -> None:
        self.clear()
        self.history, self.view = History(document), view
        self.project, self.saved = project, document if saved else None
        self.model, self.dismissed = model, frozenset()
        self.notices = {topic: notice for topic, notice in self.notices.items() if notice.lasting}
        self._settle()

    def change(self, document: Document, gesture: object = None) -> None:
        assert self.history is not None
        self.history.record(document, gesture)
        self.notices.pop("input", None)
        self._settle()

    def move_in_history(self, move: Callable[[History], None]) -> None:
        """Undo, redo or retract."""
        if self.history is not None:
            move(self.history)
            self._settle()

    def show(self, **changes: Any) -> None:
        """Change the view."""
        self.view = replace(self.view, **changes)
        self.refresh()

    def _settle(self) -> None:
        document, view = self.document, self.view
        if self.model is not None and self.model.table.rows != document.table.rows:
            self.view = replace(view, hover=None, selection=Selection())
        try:
            self.model, self.problem = Model.of(document, self.model), ""
        except InputError as error:
            self.model, self.problem = None, str(error)
            self.clear()
        self.refresh()

    def run(
        self,
        lane: str,
        label: str,
        work: Callable[[Job], T],
        done: Callable[[T], None],
        failed: Callable[[Exception], None] | None = None,
    ) -> None:
        """One-off work. Newer work in its lane supersedes it, unless it writes a file."""
        queued = lane in ("save", "export", "report")
        self.jobs.start(lane, label, work, done, failed or self.report_error, supersede=not queued)
        self.refresh()

    def tell(self, notice: Notice) -> None:
        self.notices.pop(notice.topic, None)
        self.notices = {notice.topic: notice, **self.notices}
        self.dismissed -= {notice.text}
        self.refresh()

    def confirm(self, text: str) -> None:
        """Say in passing that something is done."""
        self.confirmation = text, self.generation
        self.refresh()

    def dismiss(self, notice: Notice) -> None:
        self.notices.pop(notice.topic, None)
        self.dismissed |= {notice.text}
        self._logged.discard(notice.text)
        self.refresh()

    def report_error(self, error: BaseException, *remedies: Remedy, topic: str = "input") -> None:
        """Show a failure. One that is not the user's doing is logged as well.

        A notice on the usual topic goes at the next change, as it is about a change refused.
        """
        if isinstance(error, InputError):
            notice = Notice(topic, str(error), remedies=remedies)
        else:
            cause = f"{type(error).__name__}: {error}"
            notice = Notice("bug", f"Something went wrong ({cause}). Your work is still open.")
            if notice.text in self._logged:  # a fault in drawing recurs at every refresh
                return
            self._logged.add(notice.text)
            log.error("Unexpected error", exc_info=error)
        if self.notices.get(notice.topic) != notice:
            self.tell(notice)
