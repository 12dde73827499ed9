"""What shows while no file is open."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLabel, QPushButton, QWidget

from knn_desktop.app.state.samples import SAMPLES, Sample
from knn_desktop.ui.kit.theme import icon
from knn_desktop.ui.kit.widgets import STRETCH, button, column, holder, label, row

_RECENT_SHOWN = 5


class Welcome(QWidget):
    def __init__(
        self,
        recent: Iterable[Path],
        choose_file: Callable[[], None],
        open_path: Callable[[Path], None],
        open_sample: Callable[[Sample], None],
    ) -> None:
        super().__init__()
        logo = QLabel()
        logo.setPixmap(icon("knn-desktop").pixmap(64))
        pitch = "Open a table, click on the plot, and see which neighbours decide the class."
        heading = column(label("kNN Desktop", scale=2.2), label(pitch, "muted"), gap=2)
        opener = button("Open a file…", choose_file, role="primary")
        opener.setObjectName("open")
        hint = label("or drop one here: CSV, Excel, ODS, ARFF, Orange or a .knn project", "muted")
        samples = [_card(s.title, s.blurb, partial(open_sample, s)) for s in SAMPLES]
        sections = [column(_heading("Samples"), *samples, gap=0)]
        if existing := [path for path in recent if path.exists()][:_RECENT_SHOWN]:
            cards = [_card(p.name, str(p.parent), partial(open_path, p)) for p in existing]
            sections.insert(0, column(_heading("Recent"), *cards, gap=0))
        top = row(logo, heading, STRETCH, margin=8, gap=16)
        page = holder(column(top, row(opener, hint, STRETCH, margin=8, gap=12), *sections, gap=14))
        self.setLayout(column(STRETCH, row(STRETCH, page, STRETCH), STRETCH, margin=12))
        opener.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        focused = self.focusWidget()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and isinstance(
            focused, QPushButton
        ):
            focused.click()
        else:
            super().keyPressEvent(event)


def _heading(text: str) -> QLabel:
    made = label(text, "heading")
    made.setContentsMargins(3, 0, 0, 4)
    return made


def _card(title: str, detail: str, run: Callable[[], object]) -> QPushButton:
    card = button("", run, role="card")
    card.setAccessibleName(title)
    card.setAccessibleDescription(detail)
    card.setCursor(Qt.CursorShape.PointingHandCursor)
    metrics, middle = card.fontMetrics(), Qt.TextElideMode.ElideMiddle
    em = metrics.horizontalAdvance("m")
    name = label(metrics.elidedText(title, middle, 14 * em), scale=1.001)
    name.setFixedWidth(16 * em)
    layout = row(
        name, label(metrics.elidedText(detail, middle, 42 * em), "muted"), STRETCH, margin=7
    )
    card.setLayout(layout)
    card.setMinimumWidth(layout.sizeHint().width())
    return card
