"""A hint is a line of advice for a first-time user, shown in place until it is dismissed."""

from PySide6.QtWidgets import QFrame

from knn_desktop.ui.kit.preferences import Preferences
from knn_desktop.ui.kit.widgets import OneLine, link, row

_SPARE = 16  # pixels


class Hint(QFrame):
    def __init__(self, preferences: Preferences, name: str, text: str) -> None:
        super().__init__()
        self._settings = preferences.settings
        self._key = f"hints/{name}"
        self.setProperty("role", "hint")
        self._line = line = OneLine("muted")
        line.setText(text)
        layout = row((line, 1), link("Got it", self.dismiss, "Do not show this hint again."))
        layout.setContentsMargins(8, 0, 2, 0)
        self.setLayout(layout)
        self.hide()

    def fit_to_text(self) -> None:
        """Take no more width than the text and its button need."""
        text = self.fontMetrics().horizontalAdvance(self._line.text())
        self.setMaximumWidth(text + self.minimumSizeHint().width() + _SPARE)

    def offer(self, applies: bool) -> None:
        self.setVisible(applies and not self._settings.contains(self._key))

    def dismiss(self) -> None:
        self._settings.setValue(self._key, "seen")
        self.hide()
