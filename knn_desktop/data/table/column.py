"""A column holds its cells as they were spelled, and the values that they were read as.

`roles.py` gives a column another role, and `cell_edits.py` changes its cells.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from knn_desktop.core.contents.pictures import Descriptions
from knn_desktop.data.cells.column_cells import Cells
from knn_desktop.data.cells.grid import trim
from knn_desktop.data.cells.scan import Spellings
from knn_desktop.data.limits import MAX_CLASSES, MAX_MAGNITUDE
from knn_desktop.data.names import for_column, names_classes
from knn_desktop.data.notes import Note, quoted, quoted_list
from knn_desktop.data.options import AUTOMATIC, ColumnKind, ReadOptions, Role
from knn_desktop.data.parse.assumptions import assumptions
from knn_desktop.data.parse.codebook import Codebook
from knn_desktop.data.parse.coding import MEASURED, Rules, code
from knn_desktop.data.parse.dates import write_date
from knn_desktop.data.parse.labels import natural_order, plain_label
from knn_desktop.data.parse.numerals import NumberStyle, short_number
from knn_desktop.data.parse.prose import is_prose
from knn_desktop.data.parse.typed import TypedValues
from knn_desktop.data.pictures.album import Album
from knn_desktop.data.pictures.coding import code_pictures
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.errors import InputError

LABELLED = (ColumnKind.CATEGORY, ColumnKind.ORDINAL)
"""A class column has one of these kinds."""

_MOST_NUMBERED_CLASSES = 20

AN_ID = "an id"
A_DATE = "a date"
FREE_TEXT = "free text"
UNREAD_NUMBERS = "numbers that could not be read"


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: ColumnKind
    values: Floats  # (rows,) a number, days since 1970, or an index into `levels`; NaN is blank
    levels: tuple[str, ...]
    cells: Cells
    rules: Rules
    heading: str  # as the file spells it; empty where it gives none
    notes: tuple[Note, ...] = ()
    role: Role = Role.FEATURE
    reason: str = ""  # why it is not a feature by default
    former_kind: ColumnKind | None = None  # what it was before its role changed that
    is_kind_chosen: bool = False  # by the user, rather than guessed
    is_declared_target: bool = False  # by the file
    album: Album | None = None  # the pictures that the levels name, if they have been read
    description: str = ""  # what the file says that it holds, such as a survey's question

    def __post_init__(self) -> None:
        self.values.flags.writeable = False

    @classmethod
    def of_values(
        cls,
        name: str,
        typed: TypedValues,
        options: ReadOptions = AUTOMATIC,
        blanks: Sequence[str] = (),
    ) -> "Column":
        """Make a column that has no text in any file: one of a binary format, or a derived one.

        `blanks` are those that the format found, to which the options add the user's.
        """
        asked = (*(options.blanks or ()), *for_column(name, options.blank_in))
        markers = (*blanks, *map(trim, asked))
        markers += tuple(Codebook(typed.value_labels).other_names(markers))
        rules = Rules(options, markers, NumberStyle(), day_first=True, is_declared=True)
        column = cls(name, typed.kind, typed.values, (), Cells(typed), rules, name)
        if typed.kind in MEASURED:
            if (np.abs(typed.values) > MAX_MAGNITUDE).any():
                return column.reread(typed.kind)
            if not markers:
                return column
            is_blank = np.isin(typed.values, [*map(rules.measure(typed.kind), markers)])
            return replace(column, values=np.where(is_blank, np.nan, typed.values))
        column = column.reread(typed.kind)
        if typed.kind is not ColumnKind.ORDINAL:
            return column
        return column.in_order([level for level in typed.levels if level not in markers])

    @property
    def described_name(self) -> str:
        """Return the name, followed by the description if there is one."""
        return f"{self.name}: {self.description}" if self.description else self.name

    @cached_property
    def codebook(self) -> Codebook:
        """Return the codes and labels that a survey file gives the column's values."""
        source = self.cells.source
        return Codebook(source.value_labels if isinstance(source, TypedValues) else ())

    @property
    def spells_codes(self) -> bool:
        """Return whether the cells are numbers, and not the labels that they may have."""
        source = self.cells.source
        return isinstance(source, TypedValues) and source.kind is ColumnKind.NUMBER

    def level_numbers(self) -> list[float]:
        """Return the number that each level spells or is the label of, or NaN for none."""
        codes = self.codebook.codes
        return [self.rules.number.read(codes.get(level, level)) for level in self.levels]

    @property
    def expression(self) -> str:
        """Return what a derived column was calculated from, or an empty text for any other."""
        source = self.cells.source
        return source.expression if isinstance(source, TypedValues) else ""

    @property
    def is_distinct(self) -> bool:
        """Return whether most rows have a text of their own."""
        return len(self.levels) > max(1, 0.8 * len(self.values))

    @property
    def can_name_rows(self) -> bool:
        """Return whether this is an unused column of short texts that tell the rows apart."""
        are_names = self.reason not in (FREE_TEXT, UNREAD_NUMBERS)
        return self.role is Role.IGNORED and are_names and self.is_distinct and not self.album

    @cached_property
    def holds_prose(self) -> bool:
        """Return whether the cells are sentences or phrases, and not names or ids."""
        is_worded = self.own_kind in (ColumnKind.TEXT, ColumnKind.CATEGORY)
        return is_worded and is_prose(self.heading, self.levels)

    @property
    def holds_pictures(self) -> bool:
        return self.kind is ColumnKind.PICTURE

    @cached_property
    def descriptions(self) -> Descriptions:
        """Return what a column of pictures is compared by."""
        assert self.album is not None
        return self.album.descriptions(self.levels)

    def thumbnail(self, row: int) -> bytes | None:
        """Return a row's picture as a small PNG or JPEG file, or None if it has none."""
        name = self.format(self.values[row]) if self.holds_pictures else ""
        return self.album.pictures[name].thumbnail if name and self.album else None

    @cached_property
    def blanks(self) -> int:
        return int(np.count_nonzero(np.isnan(self.values)))

    @cached_property
    def distinct(self) -> int:
        """Return how many different values or levels the column has."""
        return len(self.levels) or len(pd.unique(self.known_values()))

    @cached_property
    def step(self) -> float:
        """Return the precision of a number column, such as 0.1, or 0 if it has none."""
        if self.kind is not ColumnKind.NUMBER:
            return 0.0
        sample = self.values[:: len(self.values) // 5_000 + 1]
        sample = sample[~np.isnan(sample)].clip(-1e16, 1e16)
        for digits in range(9 if len(sample) else 0):
            if np.allclose(sample.round(digits), sample, rtol=1e-14, atol=0):
                return 1 / float(10**digits)
        return 0.0

    @property
    def feature_count(self) -> int:
        """Return how many features the column gives when it is used."""
        return len(self.levels[0]) if self.kind is ColumnKind.LETTERS and self.levels else 1

    @cached_property
    def letters(self) -> list[tuple[Floats, tuple[str, ...]]]:
        """Return the values and levels at each position of a column of letters."""
        if not self.levels:
            return []
        places = []
        rows = self.level_indices()
        for place in np.array(self.levels).view(np.uint32).reshape(len(self.levels), -1).T:
            indices, letters = pd.factorize(place, sort=True)
            places.append((np.append(indices, np.nan)[rows], tuple(map(chr, letters))))
        return places

    def text(self, row: int) -> str:
        return self.cells.text(row)

    def texts(self, start: int, stop: int) -> list[str]:
        return [self.text(row) for row in range(start, min(stop, len(self.values)))]

    def format(self, value: float) -> str:
        if math.isnan(value):
            return ""
        if self.kind is ColumnKind.NUMBER and self.rules.number.is_clock:
            return self.rules.number.write(value)
        if self.kind is ColumnKind.NUMBER:
            return short_number(float(f"{value:.15g}")).replace(".", self.rules.number.decimal)
        return write_date(value) if self.kind is ColumnKind.DATE else self.levels[int(value)]

    def as_kind(self, kind: ColumnKind) -> "Column":
        """Read the same cells as another kind."""
        if kind is self.kind:
            return self
        column = self.reread(kind)
        if kind is not ColumnKind.ORDINAL:
            return column
        if not self.codebook.is_numbered:
            return column.in_order(natural_order(column.levels))
        return column.in_order([column.levels[at] for at in np.argsort(column.level_numbers())])

    def spellings_as(self, kind: ColumnKind) -> Spellings:
        """Return the cells' spellings, with codes for a number and labels for any other kind."""
        spellings = self.cells.spellings()
        book = self.codebook
        if not book or self.spells_codes == (kind is ColumnKind.NUMBER):
            return spellings
        other = book.labels if self.spells_codes else book.codes
        return replace(spellings, texts=[other.get(text, text) for text in spellings.texts])

    def spelling_of(self, level: str) -> str:
        """Return what a cell of this level holds: the label itself, or its code."""
        return self.codebook.codes.get(level, level) if self.spells_codes else level

    def reread(self, kind: ColumnKind) -> "Column":
        """Work out the values, the levels and the notes from the cells again."""
        spellings = self.spellings_as(kind)
        if kind is ColumnKind.PICTURE:
            values, levels, notes = code_pictures(self.name, spellings, self.rules, self.album)
            return replace(self, kind=kind, values=values, levels=levels, notes=notes)
        values, levels, notes = code(self.name, kind, spellings, self.rules)
        notes = (*assumptions(self.name, kind, spellings.tally(), self.rules), *notes)
        return replace(self, kind=kind, values=values, levels=levels, notes=notes)

    def in_order(self, levels: Sequence[str]) -> "Column":
        """Return the column with these levels, which may include some that no cell has."""
        order = tuple(self.codebook.as_label(plain_label(trim(level))) for level in levels)
        index = {level: at for at, level in enumerate(order)}
        if len(index) < len(order) or "" in index:
            raise InputError(f"The order for {quoted(self.name)} has a repeated or empty level.")
        present = (self.levels[int(at)] for at in pd.unique(self.known_values()))
        if absent := [level for level in present if level not in index]:
            raise InputError(f"The order for {quoted(self.name)} leaves out {quoted_list(absent)}.")
        moved = np.array([*(index.get(level, np.nan) for level in self.levels), np.nan])
        return replace(self, values=moved[self.level_indices()], levels=order)

    def known_values(self) -> Floats:
        return self.values[~np.isnan(self.values)] if self.blanks else self.values

    def level_indices(self, rows: Ints | slice = slice(None)) -> Ints:
        """Return each row's index into `levels`, with -1 for a blank."""
        return np.fmax(self.values[rows], -1).astype(np.intp)

    def class_problem(self) -> str | None:
        """Return why this column cannot be the class, or None if it can."""
        if self.holds_pictures:
            return f"{quoted(self.name)} holds pictures, which cannot be predicted."
        count = len(self.levels)
        if self.kind in MEASURED:
            known = self.known_values()
            distinct = pd.unique(known)
            count = len(distinct)
            fractions = self.kind is ColumnKind.NUMBER and bool((distinct % 1).any())
            half = len(known) / 2
            is_many = count > (min(20, max(2, half)) if fractions else max(50, half))
            if is_many and not self._are_class_codes(distinct):
                limit = f" The limit is {MAX_CLASSES:,} classes." if count > MAX_CLASSES else ""
                return (
                    f"{quoted(self.name)} holds continuous numbers ({count:,} different values), "
                    "not classes. Estimate it as a number, or group it into ranges with bin()."
                    + limit
                )
        if count > MAX_CLASSES:
            return (
                f"{quoted(self.name)} has {count:,} different values; "
                f"the limit is {MAX_CLASSES:,} classes."
            )
        return None

    @property
    def own_kind(self) -> ColumnKind:
        """Return the kind that the column has when no role needs another."""
        return self.former_kind or self.kind

    @cached_property
    def is_quantity(self) -> bool:
        """Return whether the column's numbers are too many, or too fine, to name classes."""
        if self.own_kind is not ColumnKind.NUMBER:
            return False
        # The levels spell every number, so the file's text need not be read again.
        numbers = np.array(self.level_numbers())
        distinct = pd.unique(numbers[~np.isnan(numbers)] if self.levels else self.known_values())
        if self._are_class_codes(distinct):
            return False
        most = 5 if (distinct % 1).any() else _MOST_NUMBERED_CLASSES
        return len(distinct) > most or bool(self.kind is ColumnKind.NUMBER and self.class_problem())

    def _are_class_codes(self, distinct: Floats) -> bool:
        """Return whether these are whole numbers under a name such as `class` or `label`."""
        is_plain_number = self.own_kind is ColumnKind.NUMBER and not self.rules.number.unit
        return is_plain_number and names_classes(self.name) and not (distinct % 1).any()

    @cached_property
    def reads_both_ways(self) -> bool:
        """Return whether the column's few numbers may be classes or an amount, as in a rating."""
        if self.own_kind is not ColumnKind.NUMBER:
            return False
        return 2 < len(pd.unique(self.known_values()[:100_000])) <= 100 and not self.class_problem()
