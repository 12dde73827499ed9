"""This table pins the case above its neighbours, and shows how each of them differs from it."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter
from PySide6.QtWidgets import QHeaderView

from knn_desktop.app.analysis.case.answer import Answer
from knn_desktop.app.analysis.case.resemblance import FIRST_FEW, Likeness, Resemblance, Trait
from knn_desktop.app.analysis.colours import TINT
from knn_desktop.app.analysis.wording import measure, percent
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.controller.results import QUICK_WAIT, wait_for
from knn_desktop.app.runtime.reactive import Request
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.table import Table
from knn_desktop.ui.kit.grid import Cell, Field, Grid
from knn_desktop.ui.kit.grid_fields import column_field, longest, target_field
from knn_desktop.ui.kit.linked_grid import NOTHING, Content, LinkedGrid
from knn_desktop.ui.kit.theme import theme, translucent
from knn_desktop.ui.pictures.tiles import picture_field
from knn_desktop.ui.tabs.data_texts import text_field
from knn_desktop.util.text import counted

_CASE = -1  # the rank that stands for the case itself
_MEASURED = 30  # neighbours, to size a column
_WIDEST = 130  # pixels, so that one column of long names does not push the others out of sight
_FILLED = "A value of this row was blank, so the median is used."
_EXEMPLAR = "Exemplar weight: above 1 for a row that often misleads."


class _CaseHeader(QHeaderView):
    """The case has a line under the titles, where it stays while its neighbours scroll."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)

    @property
    def _grid(self) -> Grid:
        grid = self.parentWidget()
        assert isinstance(grid, Grid)
        return grid

    def sectionSizeFromContents(self, section: int) -> QSize:
        return super().sectionSizeFromContents(section) + QSize(0, self._grid.line_height + 2)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        grid = self._grid
        title = rect.adjusted(0, 0, 0, -grid.line_height - 2)
        painter.save()
        super().paintSection(painter, title, section)
        painter.restore()
        painter.save()
        line = rect.adjusted(0, title.height(), 0, 0)
        painter.setFont(grid.font())
        painter.fillRect(line, translucent(theme().accent, 0.1))
        painter.fillRect(line.adjusted(0, line.height() - 1, 0, 0), QColor(theme().accent))
        grid.draw_content(painter, line, grid.cell_of(_CASE, section), section)
        painter.restore()


class NeighbourTable(LinkedGrid):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "Neighbours", self._open_row, _CaseHeader())
        self.tighten()
        self.result = controller.derive("Comparing the neighbours", self._request)
        self._column_fields: dict[str, Field] = {}
        self._measured_table: Table | None = None
        controller.watch(lambda: self.resemblance, self._list)
        controller.watch(lambda: self._is_late, lambda: self.show_outdated(self._is_late))

    @property
    def _answer(self) -> Answer | None:
        answer = self._controller.results.answer_if_model
        return answer if answer and answer.voters else None

    @property
    def resemblance(self) -> Resemblance | None:
        return self.result.value if self._answer else None

    @property
    def _is_late(self) -> bool:
        return self.result.late or self._controller.results.answers.late

    def _request(self) -> Request[Resemblance] | None:
        if (answer := self._answer) is None:
            return None

        def compare() -> Resemblance:
            found = Resemblance(answer)
            for rank in range(min(FIRST_FEW, answer.voters)):
                found.breakdown(rank)
            return found

        delay = 0 if answer.model.is_small else QUICK_WAIT  # The plot is painted first.
        return Request(answer, compare, delay, wait=wait_for(answer.model))

    def _open_row(self, rank: int) -> None:
        if self.content.rows is not None:
            self._controller.queries.open_row(int(self.content.rows[rank]))

    def _list(self) -> None:
        found = self.resemblance
        if found is None:
            self.present(NOTHING)
            return
        model = found.answer.model
        rows = found.answer.explanation.rows
        if model.table is not self._measured_table:
            self._measured_table = model.table
            self._column_fields = {}
        fields = _vote_fields(found) + [self._trait_field(found, one) for one in found.traits]
        if model.thumbnails:
            fields.insert(1, picture_field(partial(_picture_at, found)))
        if ids := model.table.id_column:
            field = replace(
                self._column_field(model.table, ids),
                cell=lambda rank: "" if rank == _CASE else model.row_id(int(rows[rank])),
            )
            # A name says what a row is. A code does not, so it gives way to the values.
            is_code = any(map(str.isdigit, field.sample))
            fields.insert(len(fields) if is_code else 1, field)
        self.present(Content(fields, np.arange(len(rows)), rows))
        self.scrollToTop()
        self.horizontalHeader().viewport().update()

    def _column_field(self, table: Table, column: Column) -> Field:
        """Size a field by its whole column, so that it keeps its width from case to case."""
        if column.name not in self._column_fields:
            field = column_field(table, column)
            widest = max(_WIDEST, self.fontMetrics().horizontalAdvance(column.name[:30]))
            self._column_fields[column.name] = replace(field, sort_key=None, widest=widest)
        return self._column_fields[column.name]

    def _trait_field(self, found: Resemblance, trait: Trait) -> Field:
        if trait.is_text:
            return text_field(self, found, trait)
        cell = partial(_trait_cell, found, trait)
        if trait.is_letters:
            width = _pitch(self.fontMetrics()) * len(trait.features)
            column = trait.column
            return Field(column.name, cell, " ", least=width, description=column.description)
        field = self._column_field(found.answer.model.table, trait.column)
        return replace(field, cell=cell, sample=longest([field.sample, trait.text]))


def _vote_fields(found: Resemblance) -> list[Field]:
    """Make the fields that say which rows the neighbours are, and how they vote."""
    answer = found.answer
    model = answer.model
    explanation = answer.explanation
    one = cache(answer.neighbour)

    def distance(rank: int) -> Cell:
        text = measure(one(rank).distance)
        return Cell(f"≈{text}", tip=_FILLED) if one(rank).filled else Cell(text)

    def number(rank: int) -> Cell:
        return Cell(f"{one(rank).row:,}", ink="muted")

    def exemplar_weight(rank: int) -> Cell:
        return Cell(f"{one(rank).exemplar_weight:.3g}", tip=_EXEMPLAR)

    own = Cell("This case", ink="accent")
    fields = [_pinning(Field("Row", number, longest([own.text, f"{model.table.rows:,}"])), own)]
    if model.target:
        target = target_field(model, model.target, lambda rank: int(explanation.rows[rank]))
        fields.append(_pinning(replace(target, widest=_WIDEST), Cell("?", ink="accent")))
    if (numbers := answer.estimation) and found.is_adjusted:

        def adjusted(rank: int) -> Cell:
            change = model.amount.signed(numbers.adjusted[rank] - numbers.values[rank])
            tip = f"Adjusted by {change}, for how this row differs from the case."
            return Cell(model.amount(numbers.adjusted[rank]), tip=tip)

        widest = longest([model.amount(value) for value in numbers.adjusted[:_MEASURED]])
        fields.append(_pinning(Field("Adjusted", adjusted, widest, True)))
    digits = max(len(measure(far)) for far in explanation.distances[:_MEASURED])
    fields.append(_pinning(Field("Distance", distance, "0" * max(6, digits), True)))
    if found.has_unequal_votes:
        fields.append(_pinning(Field("Vote", found.vote_text, "00.0%", True)))
    if explanation.exemplar_weights is not None:
        fields.append(_pinning(Field("W", exemplar_weight, "0.00", True)))
    return fields


def _picture_at(found: Resemblance, rank: int) -> bytes | None:
    return found.answer.picture if rank == _CASE else found.picture(rank)


def _pinning(field: Field, own: Cell | str = "") -> Field:
    """Give a field of the neighbours its cell in the case's line."""
    return replace(field, cell=lambda rank: own if rank == _CASE else field.cell(rank))


def _trait_cell(found: Resemblance, trait: Trait, rank: int) -> Cell:
    if rank == _CASE:
        drawing = partial(_draw_letters, trait.text, None) if trait.is_letters else None
        return Cell(trait.text, ink="muted" if trait.is_assumed else "text", drawing=drawing)
    one = found.likeness(rank, trait)
    if not trait.counts:
        return Cell(one.text, ink="faint", tip=f"{one.text or 'Blank'}: it does not count here.")
    tip = _tip(found, trait, one)
    if trait.is_letters:
        return Cell(one.text, tip=tip, drawing=partial(_draw_letters, one.text, one.differing))
    return Cell(one.text, tint=one.strength, tip=tip)


def _tip(found: Resemblance, trait: Trait, one: Likeness) -> str:
    what = one.text
    if trait.is_letters:
        what = counted(len(one.differing), "different letter")
    elif one.stand_in:
        what = f"Blank, so {one.stand_in} is used"
    share = percent(one.share, 1 if 0 < one.share < 0.01 else 0)
    tip = f"{what or 'Blank'}: {share} of the distance."
    if one.adjustment:
        tip += f" It adjusts the row by {found.answer.model.amount.signed(one.adjustment)}."
    return tip


def _pitch(metrics: QFontMetrics) -> int:
    return metrics.horizontalAdvance("0")


def _draw_letters(
    text: str, differing: frozenset[int] | None, painter: QPainter, box: QRect
) -> None:
    """Draw each letter under the case's. Those that differ are marked, and the others are pale."""
    colours = theme()
    pitch = _pitch(painter.fontMetrics())
    first = max(0, -box.left() // pitch)
    last = (min(box.right() + 1, painter.viewport().width() + pitch) - box.left()) // pitch
    for at, letter in enumerate(text[first:last], first):
        place = QRectF(box.left() + at * pitch, box.top() + 2, pitch, box.height() - 4)
        if differing and at in differing:
            painter.fillRect(place, translucent(TINT, 0.4))
        painter.setPen(
            QColor(colours.text if differing is None or at in differing else colours.faint)
        )
        painter.drawText(place, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, letter)
