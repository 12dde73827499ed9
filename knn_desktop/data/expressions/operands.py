"""An operand is the value of a part of an expression. One type can be read as another."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from knn_desktop.data.notes import quoted
from knn_desktop.data.options import ColumnKind
from knn_desktop.data.parse.codebook import Codebook
from knn_desktop.data.parse.coding import MEASURED
from knn_desktop.data.parse.dates import read_date, write_date
from knn_desktop.data.parse.labels import plain_label
from knn_desktop.data.parse.numerals import NumberStyle
from knn_desktop.data.table.column import Column
from knn_desktop.util.arrays import Floats

TRUTH_LEVELS = ("no", "yes")
_TRUTHS = {"no": 0.0, "false": 0.0, "n": 0.0, "0": 0.0, "yes": 1.0, "true": 1.0, "y": 1.0, "1": 1.0}


class Type(StrEnum):
    NUMBER = "a number"
    DATE = "a date"
    TEXT = "text"
    TRUTH = "a condition"
    BLANK = "blank"  # the constant, which fits every type


@dataclass(frozen=True, eq=False)
class Operand:
    type: Type
    values: Floats  # (rows,), or () for a constant; as in Column, and 0 or 1 for a condition
    levels: tuple[str, ...] = ()
    is_ordered: bool = False
    is_days: bool = False  # for dates that have no time
    codebook: Codebook = field(default_factory=Codebook)  # of a survey's column

    @property
    def is_constant(self) -> bool:
        return self.values.ndim == 0

    def by_level(self, results: ArrayLike) -> Floats:
        """Return each row's entry in `results` (levels,), or a blank where the row is blank."""
        table = np.append(np.asarray(results, float), np.nan)
        return np.asarray(table[np.fmax(self.values, -1).astype(np.intp)])

    def relabelled(self, labels: Sequence[str], *, is_ordered: bool = False) -> "Operand":
        """Give each level a new label. Equal labels merge, and an empty one is blank."""
        codes, levels = pd.factorize(np.array([label or None for label in labels], object))
        values = self.by_level(np.where(codes < 0, np.nan, codes))
        return Operand(Type.TEXT, values, tuple(levels), is_ordered)


class Misuse(Exception):
    """This error says why an operand or a call cannot be used. The evaluator adds its place."""

    def __init__(self, reason: str, operand: Operand | None = None) -> None:
        super().__init__(reason)
        self.operand = operand


def constant(value: float, type: Type = Type.NUMBER) -> Operand:
    return Operand(type, np.asarray(value, float))


def text_constant(text: str) -> Operand:
    if not text:
        return constant(math.nan, Type.BLANK)
    return Operand(Type.TEXT, np.asarray(0.0), (plain_label(text),))


def operand_of(column: Column) -> Operand:
    """A column of numbers stays one here while its role makes it a set of classes."""
    kind = column.own_kind
    is_ordered = kind is ColumnKind.ORDINAL
    operand = Operand(Type.TEXT, column.values, column.levels, is_ordered, codebook=column.codebook)
    if kind not in MEASURED:
        return operand
    values = column.values
    if column.kind not in MEASURED:
        codes = (column.codebook.codes.get(level, level) for level in column.levels)
        values = operand.by_level([*map(column.rules.measure(kind), codes)])
    if kind is ColumnKind.DATE:
        return Operand(Type.DATE, values, is_days=not (values > np.floor(values)).any())
    return Operand(Type.NUMBER, values, codebook=column.codebook)


def in_shared_terms(operands: Sequence[Operand], *, by_order: bool = False) -> list[Operand]:
    """Prepare to compare a survey's column with a label or a code, whichever it holds itself."""
    coded = next((one for one in operands if one.codebook), None)
    if coded is None:
        return list(operands)
    book = coded.codebook
    as_numbers = coded.type is Type.NUMBER or (
        by_order and book.is_numbered and not coded.is_ordered
    )

    def converted(one: Operand) -> Operand:
        if one.type is not Type.TEXT:
            return one
        if not one.is_constant:
            is_numbered = as_numbers and one.codebook.is_numbered
            return Operand(Type.NUMBER, read_as(Type.NUMBER, one)) if is_numbered else one
        if one.codebook or np.isnan(one.values):
            return one
        text = one.levels[int(one.values)]
        if as_numbers and (code := book.code_of(text)):
            return constant(NumberStyle().read(code))
        return (
            one if as_numbers or book.as_label(text) == text else text_constant(book.as_label(text))
        )

    return [converted(one) for one in operands]


def read_as(type: Type, operand: Operand) -> Floats:
    """Read a text's labels as numbers, dates or conditions. Any other label becomes blank."""
    readers: dict[Type, Callable[[str], float]] = {
        Type.NUMBER: NumberStyle().read,
        Type.DATE: read_date,
        Type.TRUTH: lambda label: _TRUTHS.get(label.casefold(), math.nan),
    }
    texts = operand.levels
    if type is Type.NUMBER and operand.codebook.is_numbered:
        texts = tuple(operand.codebook.codes.get(level, level) for level in texts)
    return operand.by_level([*map(readers[type], texts)])


def as_type(type: Type, operand: Operand) -> Floats:
    """Return the values as numbers, dates or conditions, or raise Misuse if any is not one."""
    values = operand.values
    own = operand.type
    if own in (type, Type.BLANK) or (own, type) == (Type.TRUTH, Type.NUMBER):
        return values
    if own is Type.TEXT:
        read = read_as(type, operand)
        lost = values[np.isnan(read) & ~np.isnan(values)]
        if not len(lost):
            return read
        example = ', as in "2024-12-31"' if type is Type.DATE and operand.is_constant else ""
        label = quoted(operand.levels[int(lost[0])])
        raise Misuse(f"This needs {type}{example}, but {label} is text.", operand)
    is_binary = own is Type.NUMBER and ((values == 0) | (values == 1) | np.isnan(values)).all()
    if type is Type.TRUTH and is_binary:
        return values
    advice = {
        Type.TRUTH: " Compare it with =, <>, < or >.",
        Type.DATE: ' Write a date in quotes, as in "2024-12-31".',
    }
    raise Misuse(f"This is {own}, where {type} is needed.{advice.get(type, '')}", operand)


def as_text(operand: Operand) -> Operand:
    if operand.type is Type.TEXT:
        return operand
    if operand.type is Type.TRUTH:
        return Operand(Type.TEXT, operand.values, TRUTH_LEVELS)
    codes, distinct = pd.factorize(operand.values.ravel())
    values = np.where(codes < 0, np.nan, codes).reshape(operand.values.shape)
    labels = [spelled(operand.type, value) for value in distinct.tolist()]
    return Operand(Type.TEXT, values).relabelled(labels)


def spelled(type: Type, value: float) -> str:
    return write_date(value) if type is Type.DATE else f"{value + 0.0:.15g}"


def text_argument(operand: Operand) -> str:
    if not operand.is_constant or np.isnan(operand.values):
        raise Misuse("This must be a text in quotes.", operand)
    text = as_text(operand)
    return text.levels[int(text.values)]


def whole_argument(operand: Operand, low: int, high: int) -> int:
    value = as_type(Type.NUMBER, operand)
    if not (operand.is_constant and low <= value <= high and value % 1 == 0):
        raise Misuse(f"This must be a whole number from {low:,} to {high:,}.", operand)
    return int(value)


def in_one_type(operands: Sequence[Operand]) -> list[Operand]:
    """Give alternatives, such as the branches of an `if`, the same type and the same levels."""
    types = {operand.type for operand in operands} - {Type.BLANK}
    are_codes = all(one.codebook.is_numbered for one in operands if one.type is Type.TEXT)
    if Type.TEXT in types and Type.DATE not in types and not (are_codes and Type.NUMBER in types):
        texts = [as_text(operand) for operand in operands]
        levels = tuple(dict.fromkeys(level for text in texts for level in text.levels))
        index = {level: at for at, level in enumerate(levels)}
        is_ordered = any(text.is_ordered and text.levels == levels for text in texts)
        return [
            Operand(Type.TEXT, text.by_level([index[n] for n in text.levels]), levels, is_ordered)
            for text in texts
        ]
    type = next((one for one in (Type.DATE, Type.NUMBER, Type.TRUTH) if one in types), Type.BLANK)
    return [Operand(type, as_type(type, operand)) for operand in operands]
