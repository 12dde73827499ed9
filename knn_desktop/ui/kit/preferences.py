"""One folder holds all that is kept between runs: preferences, the log and unsaved work."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, QStandardPaths

from knn_desktop.app.state.first_model import FirstModel

_RECENT_KEPT = 8


class Preferences:
    def __init__(self, folder: Path | None = None) -> None:
        base = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
        self.folder = folder or Path(base) / "knn-desktop"
        self.log = self.folder / "knn-desktop.log"
        self.recovery = self.folder / "recovery"
        self.settings = QSettings(str(self.folder / "preferences.ini"), QSettings.Format.IniFormat)

    @property
    def theme(self) -> str:
        return str(self.settings.value("theme", "system"))

    @property
    def first_model(self) -> FirstModel:
        """Return the model with which the user's own files open."""
        if not self.settings.contains("learned"):
            return FirstModel.BY_SIZE
        is_learned = self.settings.value("learned", False, bool)
        return FirstModel.LEARNED if is_learned else FirstModel.TEXTBOOK

    @first_model.setter
    def first_model(self, choice: FirstModel) -> None:
        if choice is FirstModel.BY_SIZE:
            self.settings.remove("learned")
        else:
            self.settings.setValue("learned", choice is FirstModel.LEARNED)

    @property
    def model_folder(self) -> Path | None:
        """Return the folder from which the model for photographs was last read."""
        name = str(self.settings.value("picture-model-folder", ""))
        return Path(name) if name else None

    @model_folder.setter
    def model_folder(self, folder: Path) -> None:
        self.settings.setValue("picture-model-folder", str(folder))

    @property
    def recent(self) -> list[Path]:
        names = self.settings.value("recent", [], list)
        return [Path(name) for name in names] if isinstance(names, list) else []

    def layout(self, key: str) -> QByteArray:
        """Return a widget's saved geometry or state, which is empty where there is none."""
        value = self.settings.value(key)
        return value if isinstance(value, QByteArray) else QByteArray()

    def remember(self, path: Path) -> None:
        paths = dict.fromkeys([path, *self.recent])
        self.settings.setValue("recent", [str(one) for one in paths][:_RECENT_KEPT])
