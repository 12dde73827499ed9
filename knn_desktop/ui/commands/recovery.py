"""Recovery keeps a copy of unsaved work, and offers it back after a crash.

Each window writes a project of its own under a lock. A copy whose lock is free was left by a
window that crashed.
"""

import logging
import time
import uuid
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QSettings, QTimer

from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.controller.notices import Notice, Remedy
from knn_desktop.app.project.file import SUFFIX, write_project
from knn_desktop.app.runtime.jobs import Lane
from knn_desktop.core.predict.stored import learned_by
from knn_desktop.data.write.atomic import make_private, make_private_folder
from knn_desktop.ui.commands.files import FileCommands

PAUSE_MS = 2000
_CELLS_PER_MS = 1000  # a large table is copied less often: 30 million cells every half minute


class RecoveryCopy:
    """A recovery copy is one window's files in the recovery folder."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.about = QSettings(str(path.with_suffix(".ini")), QSettings.Format.IniFormat)
        self.lock = QLockFile(str(path.with_suffix(".lock")))
        self.lock.setStaleLockTime(0)  # However old, it is stale only once its process has ended.

    def erase(self) -> None:
        for file in self.path.parent.glob(f"*{self.path.stem}*"):
            if file.suffix != ".lock":
                file.unlink(missing_ok=True)


class Recovery:
    def __init__(
        self, parent: QObject, controller: Controller, files: FileCommands, folder: Path
    ) -> None:
        self._controller = controller
        self._files = files
        self._folder = folder
        self._own = RecoveryCopy(self._folder / f"{uuid.uuid4().hex}{SUFFIX}")
        self._offered: list[RecoveryCopy] = []
        self._timer = QTimer(parent, singleShot=True)
        self._timer.timeout.connect(self._write_when_free)
        controller.watch(
            lambda: controller.is_modified and (controller.document, controller.document.active),
            self._changed,
        )

    def _changed(self) -> None:
        if not self._controller.is_modified:
            self._timer.stop()
            self._enqueue(lambda: self._own.erase())
        elif not self._timer.isActive():
            table = self._controller.document.table
            self._timer.start(PAUSE_MS + table.rows * len(table.columns) // _CELLS_PER_MS)

    def _write_when_free(self) -> None:
        # On a slow disk, waiting copies would pile up, each holding its table in memory.
        if self._controller.jobs.is_busy(Lane.RECOVERY):
            self._timer.start()
        else:
            self.write()

    def write(self, replaces: RecoveryCopy | None = None) -> None:
        controller = self._controller
        own = self._own
        document = controller.document
        view = controller.view
        model = controller.model
        if not document.table.rows:
            return
        try:
            make_private_folder(self._folder)
        except OSError as error:
            self._failed(error)
            return
        if not own.lock.isLocked():
            own.lock.tryLock(0)
        own.about.setValue("name", (controller.project or document.table).name)
        own.about.setValue("project", str(controller.project or ""))
        own.about.setValue("stamp", controller.stamp)
        own.about.sync()
        for suffix in ".ini", ".lock":
            make_private(own.path.with_suffix(suffix))

        def work() -> None:
            learned = learned_by(model.predictor) if model else None
            write_project(own.path, document, view, learned, is_private=True)
            if replaces:
                replaces.erase()

        self._enqueue(work)

    def _enqueue(self, work: Callable[[], None]) -> None:
        self._controller.jobs.start(
            Lane.RECOVERY, "", work, lambda _: None, self._failed, supersede=False
        )

    def _failed(self, error: Exception) -> None:
        logging.getLogger(__name__).warning("No recovery copy", exc_info=error)
        text = f"Unsaved work cannot be kept safe from a crash. {error}"
        if text not in self._controller.notices.dismissed:
            self._controller.notices.tell(Notice("recovery", text, "warning"))

    def offer(self) -> None:
        if self._folder.is_dir():
            make_private_folder(self._folder)  # Earlier releases left their copies open.
        for path in sorted(self._folder.glob(f"[!.]*{SUFFIX}")):
            copy = RecoveryCopy(path)
            if path == self._own.path or not copy.lock.tryLock(0):
                continue
            make_private(path.with_suffix(".lock"))
            self._offered.append(copy)
            when = time.strftime("%d %B at %H:%M", time.localtime(path.stat().st_mtime))
            text = f"Unsaved work on {copy.about.value('name', 'a table')} is left from {when}."
            remedies = (
                Remedy("Recover", partial(self._recover, copy)),
                Remedy("Discard", partial(self._discard, copy)),
            )
            notice = Notice(path.stem, text, "warning", remedies, lasting=True)
            self._controller.notices.tell(notice)

    def _recover(self, copy: RecoveryCopy) -> None:
        def take_over() -> None:
            self._withdraw(copy)
            self.write(replaces=copy)

        name = str(copy.about.value("project", ""))
        project = Path(name) if name else None
        stamp = str(copy.about.value("stamp", ""))
        recover = partial(self._controller.files.recover, copy.path, project, stamp, take_over)
        self._files.replace_work(recover)

    def _discard(self, copy: RecoveryCopy) -> None:
        copy.erase()
        self._withdraw(copy)

    def _withdraw(self, copy: RecoveryCopy) -> None:
        self._controller.notices.remove(copy.path.stem)
        self._controller.refresh()

    def close(self) -> None:
        """Erase this window's copy at a clean exit. Untouched copies are offered again."""
        self._timer.stop()
        self._own.erase()
        for copy in self._own, *self._offered:
            copy.lock.unlock()
