"""These commands read and write files. A failed or cancelled one leaves the open work alone."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from knn_desktop.app.analysis.pictures.describing import with_model_from
from knn_desktop.app.analysis.sketch import SKETCH_AXES, SKETCH_CLASSES, new_sketch
from knn_desktop.app.analysis.summary import bad_lines_text
from knn_desktop.app.controller.notices import Notice, Remedy
from knn_desktop.app.controller.state import WindowState
from knn_desktop.app.project.file import stamp_of
from knn_desktop.app.project.opening import (
    Opened,
    Source,
    introduced,
    open_sample,
    open_source,
    read_source,
    with_model,
)
from knn_desktop.app.project.reloading.carrying import Carried, carried
from knn_desktop.app.project.reloading.fingerprints import change_notes, fingerprint_of
from knn_desktop.app.project.saving import save_work
from knn_desktop.app.runtime.jobs import Lane
from knn_desktop.app.state.document import Document, Fingerprint
from knn_desktop.app.state.first_model import FirstModel
from knn_desktop.app.state.samples import Sample
from knn_desktop.app.state.view import View
from knn_desktop.data.options import ReadOptions
from knn_desktop.data.read.skipped import TooManyBadLines
from knn_desktop.data.table.picture_columns import with_picture_options
from knn_desktop.data.write.atomic import FileInUse, no_more_open_than
from knn_desktop.util.errors import InputError
from knn_desktop.util.text import counted

T = TypeVar("T")
AskAgain = Callable[[], None] | None
"""This repeats a command from its question of where to write."""

UNUSED = "unused"
"""This is the topic of the notice on what a saved project holds without using it."""

RELOAD = "reload"
"""This is the topic of the notice that Reload would drop some work."""


def is_among(path: Path, others: Iterable[Path | None]) -> bool:
    """Return whether writing to `path` would replace one of `others`, under any name."""
    return path.exists() and any(o and o.exists() and path.samefile(o) for o in others)


def _name_of(source: Source) -> str:
    return source.name if isinstance(source, Path) else "the pasted table"


class Files:
    def __init__(self, state: WindowState) -> None:
        self._state = state
        self._pasted: str | None = None
        self._pending: Carried | None = None
        self._outdated: set[Fingerprint | None] = set()  # readings that the source has left behind
        self.first_model = FirstModel.BY_SIZE
        self.model_folder: Path | None = None  # where the model for photographs was last found
        self.refused: Source | None = None  # the last source that could not be read
        self.bad_lines: TooManyBadLines | None = None  # why, if its lines were broken

    @property
    def source(self) -> Source | None:
        return (self._state.document.source or self._pasted) if self._state.is_open else None

    @property
    def can_reread(self) -> bool:
        return self.source is not None

    def open(self, source: Source, options: ReadOptions | None = None) -> None:
        def done(opened: Opened) -> None:
            self._pasted = source if isinstance(source, str) else None
            self._show(opened)

        def read() -> Opened:
            return with_model(introduced(self._opened(source, options), self.first_model))

        self._load(f"Opening {_name_of(source)}", read, done, partial(self._refuse, source))

    def _opened(self, source: Source, options: ReadOptions | None) -> Opened:
        opened = open_source(source, options)
        return replace(opened, document=with_model_from(opened.document, self.model_folder))

    def _refuse(self, source: Source, error: Exception) -> None:
        self.refused = source
        self.bad_lines = error if isinstance(error, TooManyBadLines) else None
        if isinstance(error, InputError):
            name = _name_of(source)
            cause = self.bad_lines.cause if self.bad_lines else str(error)
            text = cause if name in cause else f"Cannot open {name}. {cause}"
            self._state.notices.tell(Notice("refused", text))
        else:
            self._state.notices.report_error(error)

    def open_sample(self, sample: Sample) -> None:
        self._load(f"Opening {sample.title}", lambda: open_sample(sample), self._show)

    def new_sketch(self) -> None:
        self._pasted = None
        self._show(Opened(new_sketch(), View(SKETCH_AXES, brush=SKETCH_CLASSES[0])))

    def recover(
        self, path: Path, project: Path | None, stamp: str, then: Callable[[], None]
    ) -> None:
        """Open a recovery file as the unsaved work on `project`, as that was at `stamp`."""

        def done(opened: Opened) -> None:
            self._pasted = None
            self._show(replace(opened, project=project, stamp=stamp), saved=False)
            then()

        self._load("Recovering", partial(self._opened, path, None), done)

    @property
    def is_outdated(self) -> bool:
        """Return whether the source is known to have changed since the table was read from it."""
        return self._state.document.fingerprint in self._outdated

    def _check_source(self) -> None:
        """Find out whether the source has changed since the project read it."""
        state = self._state
        document = state.document

        def done(notes: list[str]) -> None:
            if notes:
                self._outdated.add(document.fingerprint)
                state.refresh()

        state.run(Lane.SOURCE, "Checking the file", partial(change_notes, document), done)

    @property
    def pending(self) -> Carried | None:
        """Return the new reading that waits for the user's word, since it would drop work."""
        return self._pending if RELOAD in self._state.notices else None

    def reread(self, options: ReadOptions | None = None) -> None:
        """Read the source again, and move the work to its rows. Undo takes that back."""
        state = self._state
        source = self.source
        if source is None:
            return
        document = state.document
        history = state.history
        asked = with_picture_options(options or document.table.options, document.table)

        def read() -> Carried:
            fingerprint = fingerprint_of(source)
            moved = carried(document, read_source(source, asked))
            return replace(moved, document=replace(moved.document, fingerprint=fingerprint))

        def done(moved: Carried, *, may_drop: bool = False) -> None:
            if state.history is not history:
                return
            if state.document != document:  # The work that was done meanwhile must move too.
                self.reread(options)
            elif moved.lost and not may_drop:
                self._ask_to_drop(moved, partial(done, moved, may_drop=True))
            else:
                self._take(moved.document)

        def failed(error: Exception) -> None:
            if isinstance(error, TooManyBadLines):
                self._refuse(source, error)
            else:
                state.notices.report_error(error)

        state.notices.remove(RELOAD)
        state.run(Lane.LOAD, "Reading again", read, done, failed)

    def _ask_to_drop(self, moved: Carried, go_on: Callable[[], None]) -> None:
        notices = self._state.notices
        rows = counted(len({one.row for one in moved.lost}), "row")
        text = f"Reload would drop work on {rows}. All other work carries over."
        cancel = Remedy("Cancel", lambda: notices.dismiss(notice))
        notice: Notice = Notice(RELOAD, text, "warning", (Remedy("Reload anyway", go_on), cancel))
        self._pending = moved
        notices.tell(notice)

    def _take(self, document: Document) -> None:
        state = self._state
        if not state.is_modified and state.project is None:
            state.saved = document
        self._pending = None
        before, now = state.document.fingerprint, document.fingerprint
        if before and now and before.digest not in ("", now.digest):
            self._outdated.add(before)  # Undo may bring that reading back.
        self._outdated.discard(now)
        state.view = replace(state.view, hover=None, selection=View().selection)
        state.notices.reset()
        state.change(document)
        state.notices.confirm(f"Reloaded {counted(document.table.rows - document.added, 'row')}")

    def _load(
        self,
        label: str,
        read: Callable[[], T],
        done: Callable[[T], None],
        failed: Callable[[Exception], None] | None = None,
    ) -> None:
        """Read in the background, and ask before discarding work that was done meanwhile."""
        state = self._state

        def work() -> object:
            return state.history and state.history.work

        before = work()

        def finish(loaded: T) -> None:
            if work() == before:
                done(loaded)
            else:
                text = "The file has been read, but you changed the open work meanwhile."
                go_on = Remedy("Discard the changes and go on", partial(done, loaded))
                state.notices.tell(Notice("input", text, "warning", (go_on,)))

        state.run(Lane.LOAD, label, read, finish, failed)

    def _show(self, opened: Opened, *, saved: bool = True) -> None:
        self.refused = None
        self._outdated.clear()
        self._state.stamp = opened.stamp
        self._state.asks_target = opened.asks_target
        self._state.open(
            opened.document, opened.view, opened.project, saved=saved, model=opened.model
        )
        self._pending = None
        if opened.document.fingerprint and (opened.project or not saved):
            self._check_source()

    @property
    def conflict(self) -> str:
        """Say what happened to the project on disk since this window read or wrote it."""
        state = self._state
        if state.project is None or state.jobs.is_busy(Lane.SAVE):
            return ""
        if not (stamp := stamp_of(state.project)):
            return f"{state.project.name} has been moved or deleted since it was opened."
        changed = f"{state.project.name} has been changed on disk, perhaps by another window."
        return "" if stamp == state.stamp else changed

    @property
    def _work(self) -> Opened:
        state = self._state
        return Opened(state.document, state.view, state.project, state.model)

    def save_used_only(self, path: Path, ask_again: AskAgain = None) -> None:
        """Write a copy with only what is used. The open work stays as it is."""
        notices = self._state.notices
        work = self._work
        kept: list[str] = []

        def write() -> None:
            kept.append(save_work(path, work, used_only=True))

        def done() -> None:
            notices.remove(UNUSED)
            if kept[0]:
                notices.tell(Notice(UNUSED, kept[0], "info"))
            notices.confirm(f"Wrote {path}")

        self._write(Lane.EXPORT, f"Writing {path.name}", write, done, ask_again)

    def save(
        self, path: Path, then: Callable[[], None] = lambda: None, ask_again: AskAgain = None
    ) -> None:
        state = self._state
        history = state.history
        document = state.document
        work = self._work
        stamps = []

        def write() -> None:
            save_work(path, work)
            stamps.append(stamp_of(path))

        def done() -> None:
            if state.history is history:
                state.project = path.absolute()
                state.saved = document
                state.stamp = stamps[0]
            then()

        assert history is not None
        history.count_clicks_as_work()
        self._write(Lane.SAVE, f"Saving {path.name}", write, done, ask_again)

    def export(self, path: Path, write: Callable[[], object], ask_again: AskAgain = None) -> None:
        skipped = bad_lines_text(self._state.document.table)
        text = f"Wrote {path}. {skipped}" if skipped else f"Wrote {path}"
        confirm = partial(self._state.notices.confirm, text)
        self._write(Lane.EXPORT, f"Writing {path.name}", write, confirm, ask_again)

    def _write(
        self,
        lane: Lane,
        label: str,
        write: Callable[[], object],
        then: Callable[[], None],
        ask_again: AskAgain,
    ) -> None:
        """Write in the background. A failure stays on show until a later write succeeds."""
        state = self._state
        sources = state.project, *state.document.sources

        def work() -> None:
            with no_more_open_than(*sources):
                write()

        def done(_: object) -> None:
            state.notices.remove(lane)
            then()
            state.refresh()

        def failed(error: Exception) -> None:
            remedies = []
            if ask_again and isinstance(error, FileInUse):
                remedies.append(Remedy("Use another name…", ask_again))
            state.notices.report_error(error, *remedies, topic=lane)

        state.run(lane, label, work, done, failed)
