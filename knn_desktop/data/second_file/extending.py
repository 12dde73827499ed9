"""A column grows by another file's cells, spelled so that the column reads them as they were meant.

The new cells are edits past the end of its source. The values of its own rows never change.
"""

import math
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from knn_desktop.data.cells.column_cells import Cells
from knn_desktop.data.notes import quoted, quoted_list
from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.parse.coding import MEASURED
from knn_desktop.data.parse.dates import weigh_order, write_date
from knn_desktop.data.parse.labels import index_labels, natural_order, plain_label
from knn_desktop.data.parse.typed import TypedValues
from knn_desktop.data.pictures.album import free_name
from knn_desktop.data.pictures.home import PictureHome
from knn_desktop.data.second_file.recoding import labels_like, recode, true_classes
from knn_desktop.data.table.column import LABELLED, Column
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import watched


class NewCells(NamedTuple):
    column: Column  # the old rows, with whatever levels and pictures the new ones need
    texts: list[str]
    values: Floats
    notes: list[str]


def new_cells(like: Column, other: Column | None, rows: Ints) -> NewCells:
    """Return what these rows of `other` become in `like`. Without `other`, they are blank."""
    if other is None:
        return NewCells(like, [""] * len(rows), np.full(len(rows), np.nan), [])
    if like.kind in MEASURED:
        return _measures(like, other, rows)
    if like.holds_pictures:
        return _pictures(like, other, rows)
    if like.own_kind in MEASURED and not (like.codebook or other.codebook):
        # Classes that are numbers or dates may be read as such again.
        measures = _measures(like.as_kind(like.own_kind), other, rows)
        codes, texts = pd.factorize(np.array(measures.texts, object))
        typed = TypedValues(ColumnKind.TEXT, codes.astype(float), tuple(texts))
        return _labels(like, replace(other, cells=Cells(typed)), np.arange(len(rows)))
    return _labels(like, other, rows)


def extended(new: NewCells, numbers: list[int]) -> Column:
    """Return the column with its new cells, whose rows have these numbers."""
    column = new.column
    edits = dict(column.cells.edits)
    edits.update(zip(numbers, new.texts, strict=True))
    values = np.concatenate([column.values, new.values])
    return replace(column, values=values, cells=replace(column.cells, edits=edits))


def _measures(like: Column, other: Column, rows: Ints) -> NewCells:
    spellings = other.cells.spellings()
    notes: list[str] = []
    if like.kind is ColumnKind.DATE:
        other, notes = _in_own_order(other, spellings.texts)
    recoded = recode(other, like)
    values = recoded.values[:, 0]
    meanings = np.full(len(spellings.texts), np.nan)
    meanings[spellings.codes] = values
    measure = like.rules.measure(like.kind)

    def spelled(text: str, value: float) -> str:
        if math.isnan(value):  # A cell that cannot be read keeps its text, to be corrected.
            return text if math.isnan(measure(text)) and not other.rules.is_blank(text) else ""
        if measure(text) != value:
            is_date = like.kind is ColumnKind.DATE
            text = write_date(value) if is_date else like.rules.number.write(value)
        return text if like.spells_codes else like.codebook.label_of(text) or text

    texts = np.array(list(map(spelled, watched(spellings.texts), meanings.tolist())), object)
    notes += recoded.notes
    return NewCells(like, texts[spellings.codes[rows]].tolist(), values[rows], notes)


def _in_own_order(dates: Column, texts: list[str]) -> tuple[Column, list[str]]:
    """Read day and month in the order that the cells show, or else say what was assumed."""
    day_first, ambiguous = weigh_order(texts)
    if day_first is None and ambiguous:
        first = "day" if dates.rules.day_first else "month"
        example = quoted(ambiguous)
        return dates, [f"In {quoted(dates.name)}, {example} was read with the {first} first."]
    if day_first is None or day_first == dates.rules.day_first:
        return dates, []
    # As text, the cells are read again when they are asked for as dates.
    return replace(dates, kind=ColumnKind.TEXT, rules=replace(dates.rules, day_first=day_first)), []


def _labels(like: Column, other: Column, rows: Ints) -> NewCells:
    if like.kind in LABELLED:
        every = np.array([label or "" for label in true_classes(other, like)], object)
    else:
        every = np.array(labels_like(other, like), object)
    codes, distinct = pd.factorize(every[rows])
    labels = distinct.tolist()
    texts = [like.spelling_of(label) for label in labels]
    notes = []
    if like.kind is ColumnKind.LETTERS:
        labels = [label if len(label) == like.feature_count else "" for label in labels]
        notes = recode(other, like).notes
    if new := sorted(set(labels).difference(like.levels, [""])):
        notes += _on_new_levels(like, new)
        like = _with_levels(like, new)
    return _indexed(like, labels, texts, codes, notes)


def _indexed(
    like: Column, labels: list[str], texts: list[str], codes: Ints, notes: list[str]
) -> NewCells:
    index = {level: at for at, level in enumerate(like.levels)}
    values = np.array([index.get(label, np.nan) for label in labels], float)
    return NewCells(like, np.array(texts, object)[codes].tolist(), values[codes], notes)


def _on_new_levels(like: Column, new: list[str]) -> list[str]:
    if like.kind not in LABELLED or like.role not in (Role.FEATURE, Role.TARGET):
        return []
    check = " Check its order." if like.kind is ColumnKind.ORDINAL else ""
    return [f"New in {quoted(like.name)}: {quoted_list(new, 5)}.{check}"]


def _with_levels(like: Column, new: list[str]) -> Column:
    levels = (*like.levels, *new)
    if like.kind is not ColumnKind.ORDINAL:
        places, levels = index_labels(levels)
    else:
        if list(like.levels) == natural_order(like.levels):
            levels = tuple(natural_order(levels))
        places = np.array([levels.index(level) for level in like.levels], float)
    rules = like.rules
    if rules.levels is not None:
        rules = replace(rules, levels=(*rules.levels, *new))
    values = np.append(places, np.nan)[like.level_indices()]
    column = replace(like, values=values, levels=levels, rules=rules)
    if column.role is Role.TARGET and (problem := column.class_problem()):
        raise InputError(f"With the added rows, {problem}")
    return column


def _pictures(like: Column, other: Column, rows: Ints) -> NewCells:
    album = like.album
    theirs = other.album
    assert album is not None and theirs is not None
    is_at_home = _start(album.home) == _start(theirs.home)
    pictures = dict(album.pictures)
    skipped = dict(album.skipped)
    taken = {*pictures, *skipped}
    spellings = other.cells.spellings()
    codes, used = pd.factorize(spellings.codes[rows])
    names = []
    for text in watched([spellings.texts[code] for code in used]):
        name = "" if other.rules.is_blank(text) else plain_label(text)
        picture = theirs.pictures.get(name)
        own = pictures.get(name)
        is_known = own and picture and np.array_equal(own.description, picture.description)
        if name and not is_known:
            why = theirs.skipped.get(name, "was not read")
            name = free_name(name, taken)
            taken.add(name)
            if picture is None:
                skipped[name] = why
            elif is_at_home and name == plain_label(text):
                pictures[name] = picture
            else:  # Its cell leads to no file from the table's own folder.
                pictures[name] = replace(picture, original=picture.thumbnail)
        names.append(name)
    labels = [name if name in pictures else "" for name in names]
    like = replace(like, album=replace(album, pictures=pictures, skipped=skipped))
    like = _with_levels(like, sorted(set(labels).difference(like.levels, [""])))
    return _indexed(like, labels, names, codes, [note.text for note in other.notes])


def _start(home: PictureHome) -> tuple[Path | None, str | None, Path | None]:
    """Return what decides the file that a path leads to."""
    source = home.source
    if source and home.within is None and not source.is_dir():
        source = source.parent
    return source, home.within, home.folder
