"""What the user types is read in the style of its column, and put into its cells."""

import math
from bisect import bisect
from collections.abc import Mapping
from dataclasses import replace
from itertools import compress

import numpy as np

from knn_desktop.data.cells.grid import trim
from knn_desktop.data.limits import MAX_CLASSES, MAX_MAGNITUDE
from knn_desktop.data.notes import quoted, quoted_list
from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.parse.coding import MEASURED
from knn_desktop.data.parse.labels import plain_label
from knn_desktop.data.parse.numerals import OTHER_MARK, is_plain, weigh
from knn_desktop.data.pictures.cases import including
from knn_desktop.data.table.column import LABELLED, Column
from knn_desktop.util.errors import InputError


def typed_value(column: Column, text: str) -> float:
    """Read a number or date that the user typed. A blank gives NaN."""
    text = trim(text)
    if column.rules.is_blank(text):
        return math.nan
    if column.kind is ColumnKind.DATE:
        value = column.rules.measure(column.kind)(text)
        wanted = "a date such as 2024-12-31"
    else:
        text = column.codebook.as_code(text)
        if column.rules.is_blank(text):
            return math.nan
        value = _typed_number(column, text)
        wanted = "a number"
        if column.rules.number.is_clock:
            wanted = f"a time in {column.rules.number.unit}"
        elif is_plain(text, "."):
            wanted += f" within ±{MAX_MAGNITUDE:g}"
    if math.isnan(value):
        raise InputError(f"{quoted(column.name)} needs {wanted}, not {quoted(text)}.")
    return value


def _typed_number(column: Column, text: str) -> float:
    style = column.rules.number
    if style.is_clock and not is_plain(text, style.decimal):
        return style.read(text)
    mark, ambiguous, unit = weigh({text: 1})
    if ambiguous and (other := OTHER_MARK[style.decimal]) in text:
        if column.step == 1 and (np.abs(column.values) >= 1000).any():
            return style.read(text.replace(other, ""))  # Such a column has no use for decimals.
        raise InputError(
            f"For {quoted(column.name)}, {quoted(text)} reads two ways. "
            f"Type {text.replace(other, '')} or {text.replace(other, style.decimal)}."
        )
    typed = replace(style, decimal=mark or style.decimal, unit=style.unit if unit else "")
    return typed.read(text)


def with_text(column: Column, row: int, text: str) -> Column:
    """Change a cell, or add one just past the end."""
    changed = column
    if column.holds_pictures and column.album and not column.rules.is_blank(trim(text)):
        album, text = including(column.album, text)
        changed = replace(column, album=album)
    else:
        text = trim(text)
    if column.kind in MEASURED:
        value = typed_value(column, text)
        if not math.isnan(value) and column.rules.measure(column.kind)(text) != value:
            text = column.rules.number.write(value)  # so that the cell reads back as typed
        if not column.spells_codes:
            text = column.codebook.label_of(text) or text
    elif column.rules.is_blank(text):
        value = math.nan
    else:
        level = column.codebook.as_label(plain_label(text))
        changed = _with_level(changed, level)
        value = changed.levels.index(level)
        text = column.spelling_of(level) if column.codebook else text
    values = np.concatenate([changed.values[:row], [value], changed.values[row + 1 :]])
    changed = replace(changed, values=values, cells=column.cells.with_text(row, text))
    is_repair = row < len(column.values) and np.isnan(column.values[row]) and column.text(row)
    if is_repair and column.notes and column.kind not in LABELLED:
        return changed.reread(column.kind)  # so that its warning no longer lists the cell
    return _without_unused_levels(changed)


def with_texts(column: Column, texts: Mapping[int, str]) -> Column:
    """Change many cells. Blanks and labels that exist already are set in one go."""
    index: dict[str, float] = {level: at for at, level in enumerate(column.levels)}
    if column.kind in LABELLED:
        index[""] = math.nan
    known = {row: text for row, text in texts.items() if text in index}
    changed = column
    if known:
        values = column.values.copy()
        values[list(known)] = [index[text] for text in known.values()]
        spelled = {row: column.spelling_of(level) for row, level in known.items()}
        cells = replace(column.cells, edits={**column.cells.edits, **spelled})
        changed = _without_unused_levels(replace(column, values=values, cells=cells))
    for row in texts.keys() - known.keys():
        changed = with_text(changed, row, texts[row])
    return changed


def _with_level(column: Column, label: str) -> Column:
    if label in column.levels:
        return column
    if column.kind is ColumnKind.ORDINAL:
        levels = quoted_list(column.levels)
        raise InputError(f"{quoted(column.name)} needs one of {levels}, not {quoted(label)}.")
    if column.kind is ColumnKind.LETTERS and len(label) != column.feature_count:
        raise InputError(
            f"{quoted(column.name)} needs {column.feature_count} letters, not {len(label)}."
        )
    if column.role is Role.TARGET and len(column.levels) >= MAX_CLASSES:
        raise InputError(f"{quoted(label)} would pass the limit of {MAX_CLASSES:,} classes.")
    at = bisect(column.levels, label)
    levels_with = (*column.levels[:at], label, *column.levels[at:])
    return replace(column, values=column.values + (column.values >= at), levels=levels_with)


def _without_unused_levels(column: Column) -> Column:
    """Drop the levels that no cell has any more, so that a corrected typo leaves no class."""
    if column.kind in (*MEASURED, ColumnKind.ORDINAL):
        return column
    indices = column.level_indices()
    is_used = np.bincount(indices + 1, minlength=len(column.levels) + 1)[1:] > 0
    if is_used.all():
        return column
    places = np.append(is_used.cumsum() - 1, np.nan)
    return replace(column, values=places[indices], levels=tuple(compress(column.levels, is_used)))
