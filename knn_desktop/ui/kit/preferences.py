"""One folder holds all that is kept between runs: preferences, the log and unsaved work."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, QStandardPaths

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
    def prefers_learned(self) -> bool:
        """Return whether the user's own files open under the learned model."""
        return bool(self.settings.value("learned", False, bool))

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
