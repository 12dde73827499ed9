"""These commands take a picture that the user chooses, drops or pastes, and ask about it."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QMimeData
from PySide6.QtGui import QImage

from knn_desktop.app.controller.controller import Controller
from knn_desktop.data.pictures.stores import SUFFIXES
from knn_desktop.ui.kit.prompts import Prompts
from knn_desktop.util.errors import InputError

_MOST_CASES = 12
_QUICK_PNG = 90  # Qt's quality; the higher, the less time goes into packing


def is_picture_file(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and not path.is_dir()


class PictureInput:
    def __init__(self, controller: Controller, prompts: Prompts) -> None:
        self._controller = controller
        self._prompts = prompts

    def choose(self, feature: str) -> None:
        if path := self._prompts.to_read_picture():
            self._controller.pictures.ask(path, name=feature)

    def choose_folder_to_score(self) -> None:
        if folder := self._prompts.to_read_folder("Score a folder of pictures"):
            self._controller.predictions.classify_file(folder)

    def ask_about_files(self, paths: list[Path]) -> None:
        """Make one picture the active case, and each of several a case of its own."""
        pictures = self._controller.pictures
        problem = ""
        if not pictures.features:
            problem = (
                f"{paths[0].name} is one picture, with none to compare it to. First open a folder "
                "that has a subfolder of pictures for each class."
            )
        elif len(paths) > _MOST_CASES:
            problem = (
                f"Up to {_MOST_CASES} pictures can be asked about at once. For more, choose "
                "Score a folder in the Model menu."
            )
        if problem:
            self._controller.notices.report_error(InputError(problem))
            return
        for path in paths:
            pictures.ask(path, add=len(paths) > 1)

    def takes_image(self, data: QMimeData) -> bool:
        """Tell whether this is a picture to ask about."""
        is_cells = "\t" in data.text()  # A spreadsheet copies its cells as a picture too.
        return bool(self._controller.pictures.features) and data.hasImage() and not is_cells

    def ask_about_image(self, image: QImage) -> None:
        file = QBuffer()
        image.save(file, "PNG", _QUICK_PNG)  # type: ignore[call-overload]
        self._controller.pictures.ask(bytes(file.data().data()))
