"""These commands open and save, with a question before anything unsaved is lost."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.controller.files import UNUSED
from knn_desktop.app.controller.notices import Notice, Remedy
from knn_desktop.app.project.file import SUFFIX
from knn_desktop.app.project.opening import Source
from knn_desktop.app.project.privacy.used_only import unused_in
from knn_desktop.app.state.first_model import FirstModel
from knn_desktop.app.state.samples import RESOURCES, Sample
from knn_desktop.data.options import ReadOptions
from knn_desktop.data.second_file.matching import MissingFeatures
from knn_desktop.ui.commands.editors import OpenEditors
from knn_desktop.ui.commands.pictures import PictureInput, is_picture_file
from knn_desktop.ui.kit.bridge import Bridge
from knn_desktop.ui.kit.preferences import Preferences
from knn_desktop.ui.kit.prompts import Button, Prompts
from knn_desktop.ui.kit.widgets import local_files

_PROJECTS = {SUFFIX: "kNN Desktop project"}


class FileCommands:
    def __init__(
        self,
        window: QWidget,
        controller: Controller,
        prompts: Prompts,
        preferences: Preferences,
        bridge: Bridge,
    ) -> None:
        self._window = window
        self._controller = controller
        self._prompts = prompts
        self._preferences = preferences
        self._bridge = bridge
        self.editors = OpenEditors(window, controller)
        self.pictures = PictureInput(controller, prompts)
        controller.watch(lambda: (self._name, controller.is_modified), self._show_title)
        controller.watch(lambda: self._path, self._remember)
        controller.files.first_model = preferences.first_model
        controller.files.model_folder = preferences.model_folder

    @property
    def _path(self) -> Path | None:
        controller = self._controller
        return (controller.project or controller.document.source) if controller.is_open else None

    @property
    def _name(self) -> str:
        controller = self._controller
        return (controller.project or controller.document.table).name if controller.is_open else ""

    def _show_title(self) -> None:
        if name := self._name.replace("[*]", "[*][*]"):  # Qt's place for the unsaved mark
            self._window.setWindowTitle(f"{name}[*] – kNN Desktop")
            self._window.setWindowModified(self._controller.is_modified)

    def _remember(self) -> None:
        if self._path and not self._path.is_relative_to(RESOURCES):
            self._preferences.remember(self._path)

    def choose(self) -> None:
        if path := self._prompts.to_read("Open", SUFFIX):
            self.take([path])

    def choose_folder(self) -> None:
        if folder := self._prompts.to_read_folder("Open a folder of pictures"):
            self.open(folder)

    def take(self, paths: list[Path]) -> None:
        """Ask about pictures. Of any other files or folders, open the first."""
        if all(map(is_picture_file, paths)):
            self.pictures.ask_about_files(paths)
        else:
            self.open(next(path for path in paths if not is_picture_file(path)))

    def choose_second(self) -> None:
        if path := self._prompts.to_read("Score a file"):
            self._controller.predictions.classify_file(path)

    def choose_rows_to_add(self) -> None:
        if self.editors.commit() and (path := self._prompts.to_read("Add rows from a file")):
            self._add_rows(path, ())

    def _add_rows(self, path: Path, mapping: tuple[tuple[str, str], ...]) -> None:
        def match(missing: MissingFeatures) -> None:
            if chosen := self._prompts.columns_for(missing, path.name):
                self._add_rows(path, (*mapping, *chosen.items()))

        self._controller.edits.add_rows_from(path, mapping, match)

    def open(self, source: Source, options: ReadOptions | None = None) -> None:
        self.replace_work(partial(self._controller.files.open, source, options))

    def open_sample(self, sample: Sample) -> None:
        self.replace_work(partial(self._controller.files.open_sample, sample))

    def new_sketch(self) -> None:
        self.replace_work(self._controller.files.new_sketch)

    def prefer(self, first_model: FirstModel) -> None:
        self._controller.files.first_model = first_model
        self._preferences.first_model = first_model

    def paste(self) -> None:
        """Paste rows or a picture as queries. Where no table is open, rows become one."""
        data = QGuiApplication.clipboard().mimeData()
        if data and (files := local_files(data)):
            self.take(files)
        elif data and self.pictures.takes_image(data):
            self.pictures.ask_about_image(QGuiApplication.clipboard().image())
        elif self._controller.is_open:
            self._controller.predictions.paste_rows(QGuiApplication.clipboard().text())
        else:
            self.paste_table()

    def paste_table(self) -> None:
        self.open(QGuiApplication.clipboard().text())

    def reload(self) -> None:
        if self.editors.commit():
            self._controller.files.reread()

    def replace_work(self, proceed: Callable[[], object]) -> None:
        if self.may_discard(then=proceed):
            proceed()

    def may_discard(self, then: Callable[[], object]) -> bool:
        """Return whether the work may go. If the user saves instead, `then` runs afterwards."""
        if not self.editors.commit():
            return False
        if not (self._controller.is_modified and self._controller.document.table.rows):
            return True
        buttons = Button.Save | Button.Discard | Button.Cancel
        question = f"Save your work on {self._name}?"
        # The work is about to go, so a banner after the save would come too late.
        if not self._controller.project and (unused := unused_in(self._controller.document.table)):
            question += f" The project will also hold {unused}."
        answer = self._prompts.ask(question, buttons)
        if answer == Button.Save:
            self.save(then=lambda: self._bridge.post(then))
        return answer == Button.Discard

    def save(self, *, rename: bool = False, then: Callable[[], None] = lambda: None) -> None:
        self.editors.commit()  # The rest of the work is saved even if its text is refused.
        path = None if rename else self._controller.project
        if path and (conflict := self._controller.files.conflict):
            question = f"{conflict} Save your version there anyway? Choose No to use another name."
            answer = self._prompts.ask(question, Button.Yes | Button.No | Button.Cancel)
            if answer == Button.Cancel:
                return
            path = path if answer == Button.Yes else None
        if (path := path or self._prompts.to_write("Save", "", _PROJECTS)) is None:
            return
        is_first = path.absolute() != self._controller.project
        unused = unused_in(self._controller.document.table) if is_first else ""

        def saved() -> None:
            if unused:
                copy = Remedy("Save a copy without them…", self.save_used_only)
                text = f"{path.name} also holds {unused}."
                self._controller.notices.tell(Notice(UNUSED, text, "warning", (copy,)))
            then()

        self._controller.files.save(path, saved, partial(self.save, rename=True, then=then))

    def save_used_only(self) -> None:
        title = "Save only what is used"
        if self.editors.commit() and (path := self._prompts.to_write(title, "-used", _PROJECTS)):
            self._controller.files.save_used_only(path, self.save_used_only)
