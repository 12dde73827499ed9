"""Prompts are the only modal dialogs. They choose a file or a column, or confirm a loss."""

from html import escape
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox, QWidget

from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.controller.files import is_among
from knn_desktop.data.pictures.stores import SUFFIXES as PICTURE_SUFFIXES
from knn_desktop.data.read.reading import SUFFIXES
from knn_desktop.data.second_file.matching import MissingFeatures
from knn_desktop.ui.kit.preferences import Preferences

Button = QMessageBox.StandardButton
TABLES = {".csv": "CSV", ".xlsx": "Excel workbook", ".parquet": "Parquet"}


class Prompts:
    def __init__(self, parent: QWidget, controller: Controller, preferences: Preferences) -> None:
        self._parent = parent
        self._controller = controller
        self._settings = preferences.settings

    @property
    def _folder(self) -> Path:
        return Path(str(self._settings.value("folder", "")) or Path.cwd())

    def _chosen(self, name: str) -> Path | None:
        if name:
            self._settings.setValue("folder", str(Path(name).parent))
        return Path(name) if name else None

    def to_read(self, title: str, *more_suffixes: str) -> Path | None:
        return self._file(title, "Tables", [*SUFFIXES, *more_suffixes])

    def to_read_picture(self) -> Path | None:
        return self._file("Ask about a picture", "Pictures", sorted(PICTURE_SUFFIXES))

    def _file(self, title: str, kind: str, suffixes: list[str]) -> Path | None:
        patterns = " ".join(f"*{suffix}" for suffix in suffixes)
        kinds = f"{kind} ({patterns});;All files (*)"
        name, _ = QFileDialog.getOpenFileName(self._parent, title, str(self._folder), kinds)
        return self._chosen(name)

    def to_read_folder(self, title: str) -> Path | None:
        name = QFileDialog.getExistingDirectory(self._parent, title, str(self._folder))
        return self._chosen(name)

    def to_write(
        self, title: str, ending: str, kinds: dict[str, str], after: str = ""
    ) -> Path | None:
        """Ask where to write, suggesting `after` or the table's name, followed by `ending`."""
        controller = self._controller
        filters = {f"{name} (*{suffix})": suffix for suffix, name in kinds.items()}
        first = next(iter(kinds))
        stem = Path(after or controller.project or controller.document.table.name).stem
        name, kind = QFileDialog.getSaveFileName(
            self._parent, title, str(self._folder / f"{stem}{ending}{first}"), ";;".join(filters)
        )
        if (path := self._chosen(name)) is None:
            return None
        warning = ""
        if path.suffix.lower() not in kinds:  # so the file dialog has not asked about this name
            path = path.with_name(path.name + filters.get(kind, first))
            warning = f"{path.name} exists already." if path.exists() else ""
        if is_among(path, controller.document.sources):
            warning = f"{path.name} is one of the files that this analysis reads."
        if warning and not self.confirms(f"{warning} Replace it?"):
            return None
        return path

    def columns_for(self, missing: MissingFeatures, file: str) -> dict[str, str] | None:
        """Ask which of a file's columns holds each missing feature. An empty name is none."""
        chosen: dict[str, str] = {}
        for name in missing.names:
            spare = (other for other in missing.spare if other not in chosen.values())
            options = {f"It is “{other}”": other for other in spare} | {"Leave it blank": ""}
            question = f"<qt>{escape(f'Which column of {file} is “{name}”?')}</qt>"
            text, is_chosen = QInputDialog.getItem(
                self._parent, "Match the columns", question, list(options), editable=False
            )
            if not is_chosen:
                return None
            chosen[name] = options[text]
        return chosen

    def confirms(self, question: str) -> bool:
        return self.ask(question, Button.Yes | Button.Cancel) == Button.Yes

    def ask(self, question: str, buttons: Button) -> Button:
        box = QMessageBox(QMessageBox.Icon.Question, "kNN Desktop", question, buttons, self._parent)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setDefaultButton(Button.Save if buttons & Button.Save else Button.Cancel)
        answer = Button(box.exec())
        box.deleteLater()
        return answer
