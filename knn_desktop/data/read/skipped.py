"""This module records the lines that are not rows as they stand, and lists them in notes."""

from collections import Counter
from dataclasses import dataclass, field, replace
from enum import Enum

from knn_desktop.data.notes import MOST_LISTED, Fix, Note, quoted
from knn_desktop.data.options import ReadOptions
from knn_desktop.data.read.row_fit import Row
from knn_desktop.util.errors import InputError
from knn_desktop.util.text import counted, listed


class Skip(Enum):
    """Each member says why a line is not a row, in the words of its note."""

    TITLE = "above the table"
    NAMES = "that names the columns"
    UNITS = "of units or descriptions under the header"
    REMARK = "holding only a title or comment"
    HEADER = "repeating the header"
    SUBHEADER = "of names between blocks of rows"
    TOTAL = "of totals"
    FOOTER = "of notes under the table"
    ASKED = "as asked"
    MALFORMED = "without {} cells"


_HARMLESS = Skip.TITLE, Skip.REMARK, Skip.HEADER, Skip.ASKED
_MAY_BE_DATA = Skip.REMARK, Skip.SUBHEADER, Skip.TOTAL, Skip.FOOTER
_MOST_KEPT = 20_000
_LINES_FOR_EACH_BAD_ONE = 20


class TooManyBadLines(InputError):
    """So many lines are broken that the rest may not stand for the table."""

    def __init__(self, cause: str, options: ReadOptions) -> None:
        super().__init__(f"{cause} To go on without these lines, use --skip-bad-lines.")
        self.cause = cause
        self.options = options


@dataclass
class Skipped:
    """This record collects the skipped lines by their numbers, which count from 1."""

    line_word: str
    width: int
    lines: dict[int, tuple[Skip, Row]] = field(default_factory=dict)  # the first of each sort
    counts: Counter[Skip] = field(default_factory=Counter)
    padded: list[int] = field(default_factory=list)

    def add(self, line: int, skip: Skip, row: Row) -> None:
        self.counts[skip] += 1
        if self.counts[skip] <= _MOST_KEPT:
            self.lines[line] = skip, row

    def reason(self, line: int, skip: Skip, row: Row) -> str:
        """Say why the line has no values, for a file to predict, which keeps a row for it."""
        place = f"{self.line_word} {line}, {quoted(' '.join(row))},"
        if skip is Skip.MALFORMED:
            return f"{place} has {counted(len(row), 'cell')} and not {self.width}"
        return f"{place} holds {'totals' if skip is Skip.TOTAL else 'a note'}, not data"

    def too_many_bad_lines(self, rows: int) -> str:
        """Give the cause if more than one line in twenty is broken, and otherwise nothing."""
        count = self.counts[Skip.MALFORMED]
        if count * _LINES_FOR_EACH_BAD_ONE <= count + rows:
            return ""
        widths = {
            line: len(row) for line, (why, row) in self.lines.items() if why is Skip.MALFORMED
        }
        places = (f"{self.line_word} {line} has {width}" for line, width in widths.items())
        if 2 * sum(width > self.width for width in widths.values()) > len(widths):
            advice = "A cell that holds the delimiter needs quotes around it."
        else:
            advice = "A cell may be missing, or a line break in a cell may lack quotes around it."
        return (
            f"{count:,} of {counted(count + rows, self.line_word)} "
            f"{'does' if count == 1 else 'do'} not have {counted(self.width, 'cell')}: "
            f"{listed(places, count, 3)}. {advice}"
        )

    def notes(self, options: ReadOptions) -> list[Note]:
        notes = []
        if self.padded:
            places = listed(map(str, self.padded), len(self.padded), 10)
            text = f"Padded {counted(len(self.padded), self.line_word)} with blanks at the end"
            notes.append(Note(f"{text}, for having fewer than {self.width} cells: {places}."))
        skips = (skip for skip in Skip if self.counts[skip] and skip is not Skip.NAMES)
        return notes + [self._note(skip, options) for skip in skips]

    def _note(self, skip: Skip, options: ReadOptions) -> Note:
        count = self.counts[skip]
        malformed = skip is Skip.MALFORMED
        found = [(line, row) for line, (why, row) in sorted(self.lines.items()) if why is skip]
        rows = dict(found[-count:])
        places = (
            f"{self.line_word} {line} "
            + (f"has {len(row)}" if malformed else quoted(" ".join(row)))
            for line, row in rows.items()
        )
        text = (
            f"Skipped {counted(count, self.line_word)} {skip.value.format(self.width)}: "
            f"{listed(places, count, MOST_LISTED if malformed else 5)}."
        )
        fix = None
        if skip in _MAY_BE_DATA:
            fix = Fix("Read as data", replace(options, data_lines=(*options.data_lines, *rows)))
        elif skip is Skip.UNITS and options.header_rows is None:
            fix = Fix("Read as data", replace(options, header_rows=1))
        return Note(text, skip not in _HARMLESS and not (skip is Skip.UNITS and not fix), fix)
