"""A text feature is typed or pasted into a box, and is answered with every key."""

from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.state.document import Query
from knn_desktop.core.contents.terms import MOST_CHARACTERS
from knn_desktop.core.contents.texts import Texts
from knn_desktop.core.dataset import Feature
from knn_desktop.ui.kit.widgets import OneLine, SharedUndo, column, label, show_text
from knn_desktop.util.arrays import Floats
from knn_desktop.util.errors import InputError

_LINES = 3
_LINES_ALONE = 6  # With no other feature, there is room to read a whole message.
_FRAME = 14  # pixels that the border, the padding and the text's margins take
_SAMPLED_TEXTS = 200


def leading_text(model: Model | None) -> str | None:
    """Name the text feature whose box stands above the answer: the one with the longest texts.

    The choice does not follow the weights, so that the box stays put while the model learns.
    """
    features = model.dataset.features if model else ()
    texts = (feature for feature in features if isinstance(feature.contents, Texts))
    longest = max(texts, key=_mean_length, default=None)
    return longest.name if longest else None


def _mean_length(feature: Feature) -> float:
    some = feature.levels[:: len(feature.levels) // _SAMPLED_TEXTS + 1]
    return sum(map(len, some)) / max(1, len(some))


class _Field(QPlainTextEdit):
    """All that is typed during one visit of the focus is one `gesture`, and so one Undo."""

    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True, undoRedoEnabled=False)
        self.gesture = object()
        self.setAcceptDrops(False)  # A dropped file is the window's to open.
        self.show_lines(_LINES)
        self.installEventFilter(SharedUndo(self))

    def show_lines(self, count: int) -> None:
        self.setFixedHeight(count * self.fontMetrics().lineSpacing() + _FRAME)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.gesture = object()


class TextBox(QWidget):
    def __init__(self, controller: Controller, name: str = "") -> None:
        super().__init__()
        self._controller = controller
        self._shown: str | None = None  # the case's text, as the model last had it
        self._is_applying = False
        self.field = _Field()
        self.note = label(role="problem", wrap=True)
        self.note.hide()
        self._title = OneLine("muted")
        self._title.hide()
        self.setLayout(column(self._title, self.field, self.note, gap=2))
        self.setFocusProxy(self.field)
        self.field.textChanged.connect(self._apply)
        self._set_feature(name)

    def _set_feature(self, name: str) -> None:
        self._name = name
        self.field.setAccessibleName(name)
        self.field.setPlaceholderText(f"Type or paste a text for “{' '.join(name.split())}”")

    def _apply(self) -> None:
        problem = ""
        self._is_applying = True
        try:
            self._controller.queries.type(
                {self._name: self.field.toPlainText()}, self.field.gesture
            )
        except InputError as error:
            problem = str(error)
        finally:
            self._is_applying = False
        self._show_note(problem)

    def _show_note(self, problem: str = "") -> None:
        length = len(self.field.toPlainText().strip())
        if length > MOST_CHARACTERS and not problem:
            problem = (
                f"Only the first {MOST_CHARACTERS:,} of these {length:,} characters are compared."
            )
        show_text(self.note, problem)

    def present(self, model: Model, vector: Floats) -> None:
        """Show the case's text. What the user has typed is left alone, with its cursor."""
        place = model.positions[self._name]
        text = model.text(place, vector[place])
        if text != self._shown and not self._is_applying:
            self.field.blockSignals(True)
            self.field.setPlainText(text)
            self.field.blockSignals(False)
            self.field.gesture = object()
            self._show_note()
        self._shown = text


class LeadingTextBox(TextBox):
    """This box stands above the answer, whenever the model has a text feature."""

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.setContentsMargins(0, 0, 0, 4)
        controller.watch(
            lambda: controller.model and (controller.model, controller.document.query), self._follow
        )

    def _follow(self) -> None:
        model = self._controller.model
        name = leading_text(model)
        self.setVisible(name is not None)
        if model and name is not None:
            self._set_feature(name)
            is_alone = len(model.positions) == 1
            show_text(self._title, "" if is_alone else name)
            self.field.show_lines(_LINES_ALONE if is_alone else _LINES)
            self.present(model, model.vector(self._controller.document.query or Query()))
