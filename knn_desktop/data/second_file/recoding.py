"""A second file's column is read the way its match in the training table was read."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from knn_desktop.data.cells.column_cells import Cells
from knn_desktop.data.cells.scan import Spellings
from knn_desktop.data.notes import quoted
from knn_desktop.data.options import ColumnKind
from knn_desktop.data.parse.clocks import HOURS_FIRST
from knn_desktop.data.parse.coding import MEASURED
from knn_desktop.data.parse.labels import label_key, plain_label
from knn_desktop.data.parse.numerals import is_plain
from knn_desktop.data.parse.typed import TypedValues
from knn_desktop.data.parse.units import is_same_unit
from knn_desktop.data.second_file.pictures import recode_pictures
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.text_features import texts_of
from knn_desktop.util.arrays import Floats
from knn_desktop.util.errors import InputError
from knn_desktop.util.text import counted


class Recoded(NamedTuple):
    values: Floats  # (rows, the training column's features)
    row_notes: dict[int, str]
    notes: list[str]


def recode(column: Column, like: Column) -> Recoded:
    if like.kind in MEASURED:
        return _measures(_in_codes_of(column, like), like)
    if like.holds_pictures:
        return Recoded(*recode_pictures(column, like), [])
    spellings = _in_labels_of(column, like)
    texts = ["" if _is_blank(text, column, like) else text for text in spellings.texts]
    if like.kind is ColumnKind.TEXT:
        add = texts_of(like).add
        values = np.array([[add(plain_label(text)) if text else np.nan] for text in texts])
        return Recoded(values[spellings.codes], {}, [])
    if like.kind is ColumnKind.LETTERS:
        values = _letters(texts, like)
        problem = f"is not {like.feature_count} letters long"
        is_odd = np.isnan(values[:, 0])
    else:
        index = {level: at for at, level in enumerate(like.levels)}
        found = map(_level_finder(like), texts)
        values = np.array([[index.get(level, len(index)) if level else np.nan] for level in found])
        is_odd = values[:, 0] == len(index)
        problem = "was never seen in training"
    is_odd &= np.array(texts, object) != ""
    rows = np.flatnonzero(is_odd[spellings.codes]).tolist()
    odd = {row: texts[spellings.codes[row]] for row in rows}
    return _noted(values[spellings.codes], odd, like, problem)


def true_classes(column: Column, target: Column) -> tuple[str | None, ...]:
    """Return each row's class, spelled as in training where it is known there."""
    spellings = _in_labels_of(column, target)
    find = _level_finder(target)
    labels = [None if _is_blank(text, column, target) else find(text) for text in spellings.texts]
    return tuple(np.array(labels, object)[spellings.codes])


def labels_like(column: Column, like: Column) -> list[str]:
    """Return each row's text as `like` would hold it, which is empty for a blank."""
    spellings = _in_labels_of(column, like)
    texts = ["" if _is_blank(text, column, like) else plain_label(text) for text in spellings.texts]
    return [texts[code] for code in spellings.codes.tolist()]


def _in_labels_of(column: Column, like: Column) -> Spellings:
    """Return the column's spellings, with training's label for each value that has a code."""
    spellings = column.cells.spellings()
    if not (column.codebook or like.codebook):
        return spellings
    trained = like.codebook
    levels = set(like.levels)
    trusts_codes = not column.codebook.contradicts(trained)

    def level(code: str | None, label: str | None) -> str:
        if label and (label in levels or trained.code_of(label)):
            return trained.labels.get(trained.code_of(label) or "", label)
        if code and (trusts_codes or not label):
            if known := trained.label_of(code):
                return known
            if code in levels or like.rules.is_blank(code):
                return code
        return label or code or ""

    return replace(spellings, texts=[level(*pair) for pair in _named(spellings, column, like)])


def _in_codes_of(column: Column, like: Column) -> Column:
    """Return the column with training's code for each value that has a label."""
    if like.kind is not ColumnKind.NUMBER or not (column.codebook or like.codebook):
        return column
    spellings = column.cells.spellings()
    texts = [
        like.codebook.code_of(label or "") or code or label or ""
        for code, label in _named(spellings, column, like)
    ]
    rules = column.rules
    if rules.options.blanks is None:  # Training decides which codes mean no answer.
        own = {*column.codebook.labels, *column.codebook.codes}
        kept = (blank for blank in rules.blanks if not (like.codebook and blank in own))
        rules = replace(rules, blanks=(*kept, *like.rules.blanks))
    cells = Cells(TypedValues(ColumnKind.TEXT, spellings.codes.astype(float), tuple(texts)))
    # As text, the cells are read again when they are asked for as numbers.
    return replace(column, kind=ColumnKind.TEXT, cells=cells, rules=rules)


def _named(
    spellings: Spellings, column: Column, like: Column
) -> list[tuple[str | None, str | None]]:
    """Return the code and the label of each spelling, as far as the second file gives them."""
    own = column.codebook
    if column.spells_codes and own:
        return [(text, own.label_of(text)) for text in spellings.texts]
    if own:
        return [(own.codes[t], t) if t in own.codes else (t, None) for t in spellings.texts]
    # A label can look like another value's code, as "2" children may have the code 3. The other
    # cells then show which of the two the file holds.
    trained = like.codebook
    codes = sum(trained.label_of(text) is not None for text in spellings.texts)
    labels = sum(trained.code_of(text) is not None for text in spellings.texts)
    are_codes = codes > labels or (codes == labels and like.spells_codes)
    return [
        (text, None if are_codes and trained.label_of(text) else text) for text in spellings.texts
    ]


def _is_blank(text: str, column: Column, like: Column) -> bool:
    was_asked = column.rules.options.blanks is not None
    return (column if was_asked else like).rules.is_blank(text)


def _measures(column: Column, like: Column) -> Recoded:
    rules = column.rules
    notes = []
    if column.kind is not like.kind:  # too few good cells to tell, so training lends its unit
        unit = rules.number.unit or like.rules.number.unit
        rules = replace(rules, number=replace(rules.number, unit=unit))
    column = replace(column, rules=rules)
    own = rules.number
    wanted = like.rules.number
    if own.is_clock and wanted.is_clock and own.unit == HOURS_FIRST != wanted.unit:
        # Cells of two parts read two ways, and training has shown which.
        column = replace(column, rules=replace(rules, number=wanted)).as_kind(ColumnKind.TEXT)
    values = column.as_kind(like.kind).values
    if own.unit == wanted.unit == "%" and own.is_fraction != wanted.is_fraction:
        factor = 0.01 if wanted.is_fraction else 100
        values = np.array([float(f"{value:.15g}") for value in (values * factor).tolist()])
    texts = {row: column.text(row) for row in np.flatnonzero(np.isnan(values)).tolist()}
    units = (like.rules.number.unit, rules.number.unit)
    is_bare_fraction = not all(units) and (own.is_fraction or wanted.is_fraction)
    is_comparable = is_bare_fraction or (own.is_clock and wanted.is_clock)
    differ = not is_same_unit(*units) and (all(units) or "%" in units) and not is_comparable
    if differ and len(texts) < len(values):
        old, new = (unit or "plain numbers" for unit in units)
        difference = f"{quoted(like.name)} is in {old} in training but in {new} here"
        if all(units):
            raise InputError(f"{difference}. Units are not converted, so give it in {old}.")
        notes.append(f"{difference}, unconverted.")
    odd = {row: text for row, text in texts.items() if not rules.is_blank(text)}
    recoded = _noted(values[:, None], odd, like, f"is not a {like.kind}")
    return recoded._replace(notes=notes + recoded.notes)


def _noted(values: Floats, odd: dict[int, str], like: Column, problem: str) -> Recoded:
    row_notes = {row: f"{like.name}: {quoted(text)} {problem}" for row, text in odd.items()}
    notes = [
        f"In {counted(len(odd), 'row')}, {quoted(like.name)} is left out because its value "
        f"{problem}; the first is row {row + 1}, {quoted(text)}."
        for row, text in list(odd.items())[:1]
    ]
    return Recoded(values, row_notes, notes)


def _level_finder(like: Column) -> Callable[[str], str]:
    """Return a function that finds the one level a text can mean, such as `Yes` for `yes`."""

    def key(label: str) -> str | float:
        number = label.replace(",", ".")
        return float(number) if len(label) < 16 and is_plain(number, ".") else label_key(label)

    levels = set(like.levels)
    similar = defaultdict(list)
    if like.rules.options.join_case is not False:
        for level in like.levels:
            similar[key(level)].append(level)

    def find(text: str) -> str:
        label = plain_label(text)
        candidates = similar.get(key(label), [])
        return candidates[0] if label not in levels and len(candidates) == 1 else label

    return find


def _letters(texts: list[str], like: Column) -> Floats:
    indices = [
        {letter.swapcase(): at for at, letter in enumerate(letters)}
        | {letter: at for at, letter in enumerate(letters)}
        for _, letters in like.letters
    ]
    unseen = [len(letters) for _, letters in like.letters]
    values = np.full((len(texts), len(indices)), math.nan)
    for row, text in enumerate(texts):
        if len(text) == len(indices):
            values[row] = list(map(dict.get, indices, text, unseen))
    return values
