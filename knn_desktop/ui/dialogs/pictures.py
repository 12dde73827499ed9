"""One dialog offers the model for photographs, and the other lists the skipped pictures."""

from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QWidget

from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.controller.notices import PICTURE_MODEL
from knn_desktop.data.options import PictureModel
from knn_desktop.data.pictures.model_files import FILE_NAME, SIZE, SOURCE, holds_model
from knn_desktop.data.table.picture_columns import first_album
from knn_desktop.ui.kit.grid import Field, Grid
from knn_desktop.ui.kit.preferences import Preferences
from knn_desktop.ui.kit.prompts import Prompts
from knn_desktop.ui.kit.widgets import (
    STRETCH,
    button,
    close_row,
    column,
    label,
    muted_label,
    row,
    set_flag,
    show_text,
)
from knn_desktop.util.text import counted

_OFFER = (
    "A pretrained model compares photographs by what they show, and not just by their edges and "
    f"colours.\n\nIt is {SOURCE}. It is downloaded once, unless this computer has it already."
)
_ASSURANCE = (
    "It runs on this computer, and no picture is sent anywhere. Describing takes far longer with "
    "it, and can be cancelled."
)


class PhotoModelDialog(QDialog):
    def __init__(
        self, parent: QWidget, controller: Controller, prompts: Prompts, preferences: Preferences
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("The model for photographs")
        self._controller = controller
        self._prompts = prompts
        self._preferences = preferences
        self._tried: Path | None = None
        self._where = muted_label()
        self.download = button(f"Download {SIZE / 1e6:.0f} MB", lambda: self._use(None))
        self.own = button(
            "Use that folder", lambda: self._use(preferences.model_folder), role="primary"
        )
        self.choose = button(
            "Choose a folder…", self._choose, f"Use a folder that holds the model's {FILE_NAME}."
        )
        cancel = button("Cancel", self.close)
        buttons = row(self.choose, STRETCH, cancel, self.download, self.own)
        texts = label(_OFFER, wrap=True), muted_label(_ASSURANCE), self._where
        self.setLayout(column(*texts, STRETCH, buttons, margin=14, gap=10))
        self.setMinimumWidth(520)
        cancel.setFocus()  # so that a stray key starts no download
        controller.watch(lambda: self._folder_in_use, self._remember)
        controller.watch(lambda: controller.history, self.hide)

    @property
    def _folder_in_use(self) -> Path | None:
        album = first_album(self._controller.document.table) if self._controller.is_open else None
        return album.model_folder if album else None

    def _remember(self) -> None:
        """Remember a folder once the model has been read from it."""
        if self._tried and self._tried == self._folder_in_use:
            self._preferences.model_folder = self._tried
            self._controller.files.model_folder = self._tried

    def showEvent(self, event: QShowEvent) -> None:
        folder = self._preferences.model_folder
        if folder and not holds_model(folder):
            folder = None
        show_text(self._where, f"Last time it was read from {folder}." if folder else "")
        self.own.setVisible(folder is not None)
        set_flag(self.download, "role", "" if folder else "primary")
        super().showEvent(event)

    def _choose(self) -> None:
        if folder := self._prompts.to_read_folder(f"The folder that holds {FILE_NAME}"):
            self._use(folder.absolute())

    def _use(self, folder: Path | None) -> None:
        """Take the model from a folder, or without one, download it."""
        self.close()
        self._tried = folder
        self._controller.notices.remove(PICTURE_MODEL)
        self._controller.pictures.use_model(PictureModel.PHOTOS, download=not folder, folder=folder)


class SkippedDialog(QDialog):
    def __init__(self, parent: QWidget, controller: Controller) -> None:
        super().__init__(parent)
        self.setWindowTitle("Skipped pictures")
        self._controller = controller
        self._summary = muted_label()
        self.grid = Grid("Skipped pictures")
        self.grid.setSelectionMode(Grid.SelectionMode.ExtendedSelection)
        self.setLayout(column(self._summary, (self.grid, 1), close_row(self), margin=14, gap=10))
        self.resize(820, 380)
        controller.watch(lambda: controller.is_open and controller.document.tables, self._render)

    def _render(self) -> None:
        skipped = self._controller.pictures.skipped
        self._summary.setText(f"{counted(len(skipped), 'picture')} could not be used.")
        fields = [
            Field("Picture", lambda at: skipped[at][0]),
            Field("Why", lambda at: f"It {skipped[at][1]}."),
        ]
        self.grid.fill(fields, len(skipped))
