"""The welcome view shows while no file is open."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QGridLayout, QLabel, QPushButton

from knn_desktop.app.state.samples import SAMPLES, Sample
from knn_desktop.ui.kit.pages import PageOfButtons
from knn_desktop.ui.kit.theme import icon
from knn_desktop.ui.kit.widgets import (
    STRETCH,
    button,
    column,
    holder,
    label,
    muted_label,
    row,
    scrolling,
)

_RECENT_SHOWN = 3
_SAMPLES_ACROSS = 5
PICTURE_SIZE = QSize(200, 92)


class Welcome(PageOfButtons):
    def __init__(
        self,
        recent: Iterable[Path],
        choose_file: Callable[[], None],
        choose_folder: Callable[[], None],
        open_path: Callable[[Path], None],
        open_sample: Callable[[Sample], None],
        new_sketch: Callable[[], None],
    ) -> None:
        super().__init__()
        logo = QLabel()
        logo.setPixmap(icon("knn-desktop").pixmap(64))
        pitch = (
            "Open a table, click on the plot, and see which neighbours decide the answer, and why."
        )
        heading = column(label("kNN Desktop", scale=2.2), label(pitch, "muted"), gap=2)
        opener = button("Open a file…", choose_file, role="primary")
        opener.setObjectName("open")
        tip = "Each subfolder holds the pictures of one class."
        pictures = button("Open a folder of pictures…", choose_folder, tip)
        pictures.setObjectName("open")
        hint = label("or drop one here: CSV, Excel, Parquet, SPSS, SQLite, zip and more", "muted")
        samples = QGridLayout()
        samples.setSpacing(3)
        for at, sample in enumerate(SAMPLES):
            card = _sample_card(sample, partial(open_sample, sample))
            samples.addWidget(card, *divmod(at, _SAMPLES_ACROSS))
        sections = [column(_heading("Samples"), samples, gap=0)]
        if existing := [path for path in recent if path.exists()][:_RECENT_SHOWN]:
            cards = [_card(p.name, str(p.parent), partial(open_path, p)) for p in existing]
            sections.insert(0, column(_heading("Recent"), *cards, gap=0))
        sketch = button("New sketch", new_sketch, "Paint points on an empty plot.")
        top = row(logo, heading, STRETCH, margin=8, gap=16)
        page = holder(
            column(
                top,
                row(opener, pictures, hint, STRETCH, sketch, margin=8, gap=12),
                *sections,
                gap=8,
            )
        )
        centred = holder(column(STRETCH, row(STRETCH, page, STRETCH), STRETCH, margin=4))
        self.setLayout(column(scrolling(centred)))
        self.setTabOrder(self.findChildren(QPushButton)[-1], sketch)
        opener.setFocus()


def _heading(text: str) -> QLabel:
    made = label(text, "heading")
    made.setContentsMargins(3, 0, 0, 4)
    return made


def _sample_card(sample: Sample, run: Callable[[], object]) -> QPushButton:
    card = _blank_card(sample.title, sample.blurb, run)
    picture = QLabel()
    picture.setPixmap(QIcon(str(sample.picture)).pixmap(PICTURE_SIZE))
    blurb = muted_label(sample.blurb)
    card.setLayout(
        column(picture, label(sample.title, scale=1.001), blurb, STRETCH, margin=6, gap=1)
    )
    lines = 4 * card.fontMetrics().lineSpacing()
    card.setFixedSize(PICTURE_SIZE + QSize(24, lines + 10))
    return card


def _blank_card(title: str, detail: str, run: Callable[[], object]) -> QPushButton:
    card = button("", run, role="card")
    card.setAccessibleName(title)
    card.setAccessibleDescription(detail)
    card.setCursor(Qt.CursorShape.PointingHandCursor)
    return card


def _card(title: str, detail: str, run: Callable[[], object]) -> QPushButton:
    card = _blank_card(title, detail, run)
    card.setObjectName("recent")
    metrics = card.fontMetrics()
    middle = Qt.TextElideMode.ElideMiddle
    em = metrics.horizontalAdvance("m")
    name = label(metrics.elidedText(title, middle, 14 * em), scale=1.001)
    name.setFixedWidth(16 * em)
    layout = row(name, label(metrics.elidedText(detail, middle, 42 * em), "muted"), STRETCH)
    layout.setContentsMargins(7, 0, 7, 0)  # The style sheet sets the height.
    card.setLayout(layout)
    return card
