"""A neighbour's text is drawn on one line, with the words that it shares with the case in bold.

The text is laid out as plain characters with ranges of formats, so it is never read as markup.
"""

from bisect import bisect_left
from functools import cache, lru_cache, partial

from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QTextCharFormat, QTextLayout, QTextOption

from knn_desktop.app.analysis.case.resemblance import Resemblance, Trait
from knn_desktop.app.analysis.case.words import MarkedText
from knn_desktop.app.analysis.wording import percent
from knn_desktop.ui.kit.grid import Cell, Field, Grid
from knn_desktop.ui.kit.grid_fields import TEXT_WIDTH
from knn_desktop.ui.kit.theme import theme
from knn_desktop.util.text import shortened

_MOST_DRAWN = 400  # characters
_MOST_IN_A_TIP = 800


def text_field(grid: Grid, found: Resemblance, trait: Trait) -> Field:
    """Make a field that takes all the spare width. A negative rank stands for the case."""
    has_rivals = sum(one.counts for one in found.traits) > 1

    @cache
    def cell(rank: int) -> Cell:
        marked = found.marked(None if rank < 0 else rank, trait)
        tip = shortened(marked.text, _MOST_IN_A_TIP)
        if not trait.counts:
            return Cell(marked.text, ink="faint", tip=tip)
        drawing = partial(draw_marked, grid, marked.excerpt(_MOST_DRAWN))
        if rank < 0 or not has_rivals:  # A lone feature is always the whole of the distance.
            return Cell(marked.text, tip=tip, drawing=drawing)
        one = found.likeness(rank, trait)
        tip = f"{percent(one.share, 0)} of the distance: {tip or 'blank'}"
        return Cell(marked.text, tint=one.strength, tip=tip, drawing=drawing)

    return Field(trait.column.name, cell, least=TEXT_WIDTH, description=trait.column.description)


def draw_marked(
    grid: Grid, marked: MarkedText, painter: QPainter, box: QRect, underlined: bool = False
) -> None:
    """Draw a text with its marks in bold. A mark of one character needs a line under it too."""
    font = painter.font()
    layout = _laid_out(fitted(marked, font.toString(), box.width()), font, underlined)
    painter.setPen(QColor(theme().faint if grid.outdated else theme().text))
    top = box.top() + (box.height() - layout.lineAt(0).height()) / 2
    layout.draw(painter, QPointF(box.left(), top))


@lru_cache(256)
def fitted(marked: MarkedText, font_name: str, width: int) -> MarkedText:
    """Return the longest excerpt that fits a width in pixels. It shows the first marked word."""
    font = QFont()
    font.fromString(font_name)

    def is_too_wide(most: int) -> bool:
        layout = _laid_out(marked.excerpt(most), font)  # A line must not outlive its layout.
        return layout.lineAt(0).naturalTextWidth() > width

    if not is_too_wide(_MOST_DRAWN):
        return marked
    lengths = range(3, _MOST_DRAWN)  # The least is one character between two ellipses.
    return marked.excerpt(lengths[max(0, bisect_left(lengths, True, key=is_too_wide) - 1)])


def _laid_out(marked: MarkedText, font: QFont, underlined: bool = False) -> QTextLayout:
    bold = QTextCharFormat()
    bold.setFontWeight(QFont.Weight.Bold)
    bold.setFontUnderline(underlined)
    formats = []
    for start, end in marked.spans:
        one = QTextLayout.FormatRange()
        one.start = _units(marked.text[:start])
        one.length = _units(marked.text[start:end])
        one.format = bold
        formats.append(one)
    option = QTextOption(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute)
    option.setWrapMode(QTextOption.WrapMode.NoWrap)
    layout = QTextLayout(marked.text, font)
    layout.setTextOption(option)
    layout.setFormats(formats)
    layout.beginLayout()
    layout.createLine()
    layout.endLayout()
    return layout


def _units(text: str) -> int:
    """Return a text's length as Qt counts it, where an emoji takes two places."""
    return len(text.encode("utf-16-le", "replace")) // 2
