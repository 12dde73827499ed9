"""A grid computes each cell when it is shown, so a long table is as quick as a short one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QPointF,
    QRect,
    QRectF,
    Qt,
)
from PySide6.QtGui import QColor, QGuiApplication, QKeyEvent, QKeySequence, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QToolTip,
)

from knn_desktop.app.analysis.colours import TINT, tint_opacity
from knn_desktop.data.write.delimited import as_clipboard_text
from knn_desktop.ui.kit.marks import draw_mark
from knn_desktop.ui.kit.theme import theme, translucent
from knn_desktop.ui.kit.widgets import as_tooltip
from knn_desktop.util.arrays import Floats, Ints

CellIndex = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
Align = Qt.AlignmentFlag
_ROOT = QModelIndex()
_MARK = 15
_MOST_COPIED = 200_000  # cells


@dataclass(frozen=True)
class Cell:
    text: str
    mark: int | None = None  # a class, whose mark goes before the text
    hollow: bool = False
    bar: float = 0.0  # a share, drawn behind the text
    lean: float = 0.0  # from -1 to 1: a bar from the middle, to the left or right
    fill: QColor | None = None
    tint: float = 0.0  # from 0 to 1: how far the cell is from what it is compared with
    drawing: Callable[[QPainter, QRect], None] | None = None  # painted in place of the text
    ink: str = "text"  # a colour of the theme
    struck: bool = False
    tip: str = ""
    value: str | None = None  # what an editor starts with, where that is not the text


@dataclass(frozen=True)
class Field:
    title: str
    cell: Callable[[int], Cell | str]
    sample: str = ""  # a text as wide as its cells; without one, it takes the remaining width
    right: bool = False
    marked: bool = False
    sort_key: Callable[[], Floats | Ints] | None = None
    edit: Callable[[int, str], None] | None = None
    widest: int = 220  # pixels, at first
    least: int = 0  # pixels, for cells that are drawings or prose
    height: int = 0  # pixels, for drawings that are taller than a line of text
    description: str = ""  # for the header's tooltip


class _GridModel(QAbstractTableModel):
    def __init__(self, grid: "Grid") -> None:
        super().__init__(grid)
        self._grid = grid

    def rowCount(self, parent: CellIndex = _ROOT) -> int:
        return 0 if parent.isValid() else self._grid.count

    def columnCount(self, parent: CellIndex = _ROOT) -> int:
        return 0 if parent.isValid() else len(self._grid.fields)

    def data(self, index: CellIndex, role: int = Role.DisplayRole) -> str | None:
        if not index.isValid():
            return None
        if role in (Role.DisplayRole, Role.EditRole, Role.AccessibleTextRole):
            cell = self._grid.cell(index.row(), index.column())
            return cell.value if role == Role.EditRole and cell.value is not None else cell.text
        if role == Role.ToolTipRole:
            cell = self._grid.cell(index.row(), index.column())
            width = self._grid.fontMetrics().horizontalAdvance(cell.text)
            is_cut = width + _MARK + 2 * self._grid.padding > self._grid.columnWidth(index.column())
            return as_tooltip(cell.tip or (cell.text[:1000] if is_cut else ""))
        return None

    def headerData(self, section: int, side: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        is_column = side is Qt.Orientation.Horizontal and 0 <= section < len(self._grid.fields)
        if role not in _HEADER_ROLES or not is_column:
            return None
        field = self._grid.fields[section]
        if role == Role.TextAlignmentRole:
            return (Align.AlignRight if field.right else Align.AlignLeft) | Align.AlignVCenter
        if role == Role.ToolTipRole:
            return as_tooltip(field.title, field.description)
        return self._grid.indent(section) + " ".join(field.title.split())

    def flags(self, index: CellIndex) -> Qt.ItemFlag:
        if not index.isValid():
            return Qt.ItemFlag.NoItemFlags
        return _EDITABLE if self._grid.fields[index.column()].edit else _FIXED

    def setData(self, index: CellIndex, value: Any, role: int = Role.EditRole) -> bool:
        edit = self._grid.fields[index.column()].edit if index.isValid() else None
        if edit:
            edit(self._grid.item_at(index.row()), str(value))
        return edit is not None


_HEADER_ROLES = frozenset({Role.DisplayRole, Role.ToolTipRole, Role.TextAlignmentRole})
_FIXED = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _FIXED | Qt.ItemFlag.ItemIsEditable
_FLUSH_LEFT, _FLUSH_RIGHT = (
    int(side | Align.AlignVCenter | Qt.TextFlag.TextDontClip)
    for side in (Align.AlignLeft, Align.AlignRight)
)


class _CellPainter(QStyledItemDelegate):
    """This paints a cell with one call into Python, where Qt's own delegate would make seven."""

    def __init__(self, grid: "Grid") -> None:
        super().__init__(grid)
        self._grid = grid

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: CellIndex) -> None:
        grid = self._grid
        colours = theme()
        box = option.rect
        state = option.state
        line, place = index.row(), index.column()
        cell = grid.cell(line, place)
        selected = QStyle.StateFlag.State_Selected in state
        if fill := cell.fill or grid.line_colour(line, selected):
            painter.fillRect(box, fill)
        if cell.tint:
            painter.fillRect(box.adjusted(1, 1, -1, -1), translucent(TINT, tint_opacity(cell.tint)))
        if cell.bar:
            bar = QRectF(box.x(), box.y() + 3, box.width() * cell.bar, box.height() - 6)
            painter.fillRect(bar, translucent(colours.accent, 0.25))
        if cell.lean:
            length = cell.lean * (box.width() / 2 - 3)
            bar = QRectF(box.center().x(), box.y() + 4, length, box.height() - 8)
            colour = colours.accent if cell.lean > 0 else colours.danger
            painter.fillRect(bar.normalized(), translucent(colour, 0.7))
        is_current = selected if cell.fill else QStyle.StateFlag.State_HasFocus in state
        if grid.frames_cell and is_current:
            painter.setPen(QColor(colours.accent))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(box.adjusted(0, 0, -1, -1))
        grid.draw_content(painter, box, cell, place)


class Grid(QTableView):
    def __init__(
        self,
        name: str,
        opened: Callable[[int], object] | None = None,
        header: QHeaderView | None = None,
    ) -> None:
        """`opened` is called with a line's item on a double-click or Enter."""
        super().__init__(showGrid=False, wordWrap=False)
        self.setAccessibleName(name)
        if header:
            self.setHorizontalHeader(header)
        self.setTabKeyNavigation(False)
        self.fields: Sequence[Field] = ()
        self.count = 0
        self.padding = 6
        self.outdated = self.frames_cell = False
        self._opened = opened
        self._model = _GridModel(self)
        self.setModel(self._model)
        self.setItemDelegate(_CellPainter(self))
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setEditTriggers(self.EditTrigger.EditKeyPressed)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self._text_height = self.fontMetrics().height() + 5
        self.line_height = self._text_height
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(self.line_height)
        self.verticalHeader().setDefaultSectionSize(self.line_height)
        header = self.horizontalHeader()
        header.setMinimumSectionSize(16)
        header.setTextElideMode(Qt.TextElideMode.ElideRight)
        header.setSectionsClickable(False)
        # Otherwise the header checks every row whenever the selection changes.
        header.setSelectionModel(QItemSelectionModel(self._model, self))
        self.setMinimumHeight(3 * self.line_height + 4)
        self.doubleClicked.connect(self._open)

    def tighten(self) -> None:
        """Use less padding, for a narrow panel."""
        self.padding = 4
        self.horizontalHeader().setProperty("tight", True)

    def indent(self, place: int) -> str:
        """Return the spaces that keep a left-aligned field clear of a right-aligned one."""
        follows_right = place > 0 and self.fields[place - 1].right
        return "  " if follows_right and not self.fields[place].right else ""

    def item_at(self, line: int) -> int:
        return line

    def cell(self, line: int, place: int) -> Cell:
        return self.cell_of(self.item_at(line), place)

    def cell_of(self, item: int, place: int) -> Cell:
        cell = self.fields[place].cell(item)
        return Cell(cell) if isinstance(cell, str) else cell

    def draw_content(self, painter: QPainter, box: QRect, cell: Cell, place: int) -> None:
        """Draw a cell's mark, and its text or its drawing."""
        colours = theme()
        metrics = self.fontMetrics()
        if indent := self.indent(place):
            box = box.adjusted(metrics.horizontalAdvance(indent), 0, 0, 0)
        if cell.mark is not None:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            at = QPointF(box.x() + self.padding + 5, box.y() + box.height() / 2)
            draw_mark(painter, at, cell.mark, 10, colours, cell.hollow)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        room = box.adjusted(self.padding + (0 if cell.mark is None else _MARK), 0, -self.padding, 0)
        if cell.drawing:
            cell.drawing(painter, room)
        elif cell.text:
            text = " ".join(cell.text[:300].split())
            text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room.width())
            painter.setPen(QColor(colours.faint if self.outdated else getattr(colours, cell.ink)))
            painter.drawText(room, _FLUSH_RIGHT if self.fields[place].right else _FLUSH_LEFT, text)
            if cell.struck:
                painter.drawLine(box.left(), box.center().y(), box.right(), box.center().y())

    def line_colour(self, line: int, selected: bool) -> QColor | None:
        return QColor(theme().selection) if selected else None

    def fill(self, fields: Sequence[Field], count: int) -> None:
        shape = [(field.title, field.sample, field.least) for field in fields]
        reshaped = shape != [(field.title, field.sample, field.least) for field in self.fields]
        if reshaped or count != self.count:
            across = self.horizontalScrollBar().value()
            self._model.beginResetModel()
            self.fields = fields
            self.count = count
            self._model.endResetModel()
            self.horizontalScrollBar().setValue(across)
        self.fields = fields
        if reshaped:
            self._fit_height()
            self._fit(range(len(fields)))
        self.viewport().update()

    def show_outdated(self, outdated: bool) -> None:
        self.outdated = outdated
        self.viewport().update()

    def _fit_height(self) -> None:
        self.line_height = max([self._text_height, *(field.height for field in self.fields)])
        self.verticalHeader().setDefaultSectionSize(self.line_height)

    def _fit(self, places: Sequence[int]) -> None:
        advance = self.fontMetrics().horizontalAdvance
        loose = [place for place, field in enumerate(self.fields) if not field.sample]
        for place in places:
            field = self.fields[place]
            sample = advance(field.sample) + (_MARK if field.marked else 0)
            width = max(min(max(sample, advance(field.title)), field.widest), field.least)
            self.setColumnWidth(place, width + advance(self.indent(place)) + 2 * self.padding + 3)
        if loose:
            left = self.viewport().width() - self.horizontalHeader().length()
            share = (left + sum(map(self.columnWidth, loose))) // len(loose)
            for place in loose:
                self.setColumnWidth(place, max(share, 52, self.fields[place].least))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit(())

    def _open(self, index: CellIndex) -> None:
        if self._opened and index.isValid():
            self._opened(self.item_at(index.row()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter and self.state() != self.State.EditingState:
            self._open(self.currentIndex())
        elif event.matches(QKeySequence.StandardKey.Copy):
            self._copy()
        else:
            super().keyPressEvent(event)

    def selected_places(self) -> Ints:
        """Return the selected lines, ascending. Qt's `selectedRows` is slow on a long table."""
        ranges = self.selectionModel().selection()
        is_selected = np.zeros(self.count, np.bool_)
        for span in map(ranges.at, range(ranges.count())):
            is_selected[span.top() : span.bottom() + 1] = True
        return np.flatnonzero(is_selected)

    def _copy(self) -> None:
        """Copy the selected lines under their titles, as a spreadsheet pastes them."""
        lines = self.selected_places()
        places = range(len(self.fields))
        if len(lines) * len(places) > _MOST_COPIED:
            text = f"Up to {_MOST_COPIED:,} cells can be copied. Export the table instead."
            QToolTip.showText(self.mapToGlobal(self.rect().center()), text, self)
        elif len(lines):
            cells = ([self.cell(line, place) for place in places] for line in lines.tolist())
            rows = ([cell.value or cell.text for cell in row] for row in cells)
            titles = [field.title for field in self.fields]
            QGuiApplication.clipboard().setText(as_clipboard_text([titles, *rows]))

    def keyboardSearch(self, search: str) -> None:
        """Do nothing, since Qt's search as you type would walk through every row."""
