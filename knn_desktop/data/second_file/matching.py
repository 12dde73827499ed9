"""Matching lines up a second file with the training table, so that its rows can be predicted."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from types import MappingProxyType

import numpy as np

from knn_desktop.core.dataset import Feature
from knn_desktop.data.names import name_key
from knn_desktop.data.notes import quoted, quoted_list
from knn_desktop.data.options import AUTOMATIC, ColumnKind, ReadOptions, Role
from knn_desktop.data.read.header import TrainingHints
from knn_desktop.data.read.reading import pictures_at, read_table, read_text
from knn_desktop.data.second_file.conforming import conformed
from knn_desktop.data.second_file.deriving import derive_columns, missing_sources
from knn_desktop.data.second_file.pictures import (
    album_like,
    second_of_pictures,
    with_second_pictures,
)
from knn_desktop.data.second_file.recoding import recode, true_classes
from knn_desktop.data.table.column import LABELLED, Column
from knn_desktop.data.table.table import Table
from knn_desktop.data.table.to_dataset import features_by_column
from knn_desktop.util.arrays import Floats
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import step
from knn_desktop.util.text import counted, listed

_PASTED = "Pasted rows"
_INHERITED = "encoding", "delimiter", "header", "header_rows", "skip_rows"


class MissingFeatures(InputError):
    """`names` are the features that the second file lacks; `spare`, its unmatched columns."""

    def __init__(self, message: str, names: Sequence[str], spare: Sequence[str]) -> None:
        super().__init__(message)
        self.names, self.spare = tuple(names), tuple(spare)


@dataclass(frozen=True, eq=False)
class Match:
    values: Floats  # (rows, features); a level that training never saw is len(levels)
    truth: tuple[str | None, ...] | None  # the classes, where the file has that column
    numbers: Floats | None  # the same for a number target
    row_notes: dict[int, str]
    notes: tuple[str, ...]
    columns: dict[str, str]  # from the training table's names to the second file's
    table: Table  # the second file, with the derived columns that it lacked
    features: tuple[Feature, ...]  # training's, which hold the new texts that `values` stand for

    def truth_of(self, row: int) -> str | float | None:
        if self.numbers is not None:
            return None if np.isnan(self.numbers[row]) else float(self.numbers[row])
        return self.truth[row] if self.truth else None


def read_second(source: Path | str, training: Table, options: ReadOptions = AUTOMATIC) -> Table:
    """Read rows to predict, from a file or from pasted text. Training settles what is unclear."""
    home, is_pictures = pictures_at(source) if isinstance(source, Path) else (None, False)
    album = album_like(training, home, options)
    if is_pictures:
        return second_of_pictures(training, album, options)
    second = _read_rows(source, training, options)
    if album is None:
        return second
    return with_second_pictures(second, training, _pairs(training, second)[0], album)


def _read_rows(source: Path | str, training: Table, options: ReadOptions) -> Table:
    hints = TrainingHints(
        names=frozenset(name_key(column.name) for column in training.columns),
        labels=frozenset(
            name_key(level)
            for column in training.columns
            if column.kind in LABELLED
            for level in column.levels[:1_000]
        ),
        delimiter=training.reading.delimiter,
        decimal=training.reading.decimal,
    )
    if options.blanks is None:
        options = replace(options, blanks=training.options.blanks)
    orders = {c.rules.day_first for c in training.columns if c.kind is ColumnKind.DATE}
    if options.day_first is None and len(orders) == 1:
        options = replace(options, day_first=orders.pop())
    asked = training.options
    options = replace(
        options,
        decimal=options.decimal or asked.decimal,
        blank_in=asked.blank_in,
        keep_codes=asked.keep_codes,
        day_first_in=asked.day_first_in,
    )
    # What the training file needed is tried too, but a file that reads well without it is left so.
    inherited = replace(options, **{name: getattr(asked, name) for name in _INHERITED})
    name = source.name if isinstance(source, Path) else _PASTED
    readings: list[Table] = []
    attempts = dict.fromkeys([options, inherited])
    for at, attempt in enumerate(attempts):
        try:
            with step(at, len(attempts)):
                readings.append(_read(source, attempt, hints))
        except InputError as error:
            if attempt == inherited and not readings:
                if texts := _list_of_texts(source, options, training, hints):
                    return texts
                raise InputError(f"{name}: {error}") from error

    def fit(second: Table) -> tuple[int, bool]:
        is_doubtful = bool(asked.encoding) and not _has_sure_encoding(second)
        return len(_pairs(training, second)[0]), not is_doubtful

    best = max(readings, key=fit)
    has_names = best.has_header and len(_by_name(training, best)) > 1
    if has_names or best.reading.delimiter in (None, "\t"):
        return best
    return _list_of_texts(source, best.options, training, hints) or best


def _read(source: Path | str, options: ReadOptions, hints: TrainingHints) -> Table:
    if isinstance(source, Path):
        return read_table(source, options, hints)
    return read_text(source, _PASTED, options, hints)


def _list_of_texts(
    source: Path | str, options: ReadOptions, training: Table, hints: TrainingHints
) -> Table | None:
    """Read the lines whole if the first only names a text feature. Commas then part nothing."""
    used = (column for column in training.columns if column.role is Role.FEATURE)
    texts = {column.name for column in used if column.kind is ColumnKind.TEXT}
    if not texts:
        return None
    options = replace(options, delimiter="\t", header=True, skip_rows=0)
    try:
        whole = _read(source, options, hints)
    except InputError:
        return None
    is_list = len(whole.columns) == 1 and not texts.isdisjoint(_by_name(training, whole))
    return whole if is_list else None


def _has_sure_encoding(table: Table) -> bool:
    """Return whether the encoding was named or is Unicode. Any other is a guess."""
    return bool(table.options.encoding) or (table.reading.encoding or "utf").startswith("utf")


def match_columns(
    training: Table, second: Table, mapping: Mapping[str, str | None] = MappingProxyType({})
) -> Match:
    """Match the columns. `mapping` gives a training column's match, or None to go without it."""
    chosen = {training.column(old).name: new and second.column(new) for old, new in mapping.items()}
    found, notes = _pairs(training, second)
    pairs = {name: column for name, column in (found | chosen).items() if column}
    second, pairs, conforming_notes = _conformed(training, second, pairs)
    used = features_by_column(training)
    derived, derived_notes = derive_columns(training, pairs, second.rows, chosen)
    pairs = pairs | derived
    notes = notes + conforming_notes + derived_notes
    absent = [column.name for column, _ in used if column.name not in pairs | chosen]
    _require(missing_sources(training, absent, pairs | chosen), pairs, training, second)
    if added := [column for column in derived.values() if not second.find(column.name)]:
        second = replace(second, columns=(*second.columns, *added))

    values = np.full((second.rows, sum(len(features) for _, features in used)), np.nan)
    row_notes: defaultdict[int, list[str]] = defaultdict(list)
    start = 0
    for column, features in used:
        if other := pairs.get(column.name):
            recoded = recode(other, column)
            values[:, start : start + len(features)] = recoded.values
            notes += recoded.notes
            for row, note in recoded.row_notes.items():
                row_notes[row].append(note)
        else:
            notes.append(f"{quoted(column.name)} is left out of every comparison.")
        start += len(features)

    for row, why in second.not_data.items():
        values[row] = np.nan
        row_notes[row] = [f"No answer: {why}"]
    truth = numbers = None
    target = training.target
    if target and target.name in pairs and training.estimates:
        numbers = recode(pairs[target.name], target).values[:, 0].copy()
        numbers[list(second.not_data)] = np.nan
    elif target and target.name in pairs:
        truth = true_classes(pairs[target.name], target)
        if second.not_data:
            truth = tuple(None if row in second.not_data else one for row, one in enumerate(truth))
        if unknown := sorted(filter(None, set(truth) - set(target.levels))):
            labels = quoted_list(unknown)
            notes.append(f"No training row has the class {labels}, so it cannot be predicted.")
    return Match(
        values,
        truth if truth and any(truth) else None,
        None if numbers is None or np.isnan(numbers).all() else numbers,
        {row: "; ".join(row_notes[row]) + "." for row in sorted(row_notes)},
        tuple(notes),
        {name: column.name for name, column in pairs.items()},
        second,
        tuple(feature for _, features in used for feature in features),
    )


def own_pairs(
    training: Table, second: Table, mapping: Mapping[str, str]
) -> tuple[Table, dict[str, Column], list[str]]:
    """Pair all the columns that are not derived, whatever their roles, and return notes.

    `mapping` gives other names for columns. A file that lacks such a name may have the usual one.
    """
    found, notes = _pairs(training, second)
    for name, other in mapping.items():
        if other and (second.find(other) or name not in found):
            found[name] = second.column(other)
    pairs = {name: one for name, one in found.items() if not training.column(name).expression}
    if not pairs:
        own = [column.name for column in training.columns if not column.expression]
        _require(own, pairs, training, second)
    second, pairs, conforming_notes = _conformed(training, second, pairs)
    return second, pairs, notes + conforming_notes


def _conformed(
    training: Table, second: Table, pairs: dict[str, Column]
) -> tuple[Table, dict[str, Column], list[str]]:
    """Read the paired columns with the training table's century and codes for no answer."""
    changed = {}
    notes = []
    for name, column in pairs.items():
        like = training.column(name)
        changed[column], own_notes = conformed(column, like, training.options)
        if like.role in (Role.FEATURE, Role.TARGET):
            notes += own_notes
    if any(new is not old for old, new in changed.items()):
        second = replace(second, columns=tuple(changed.get(c, c) for c in second.columns))
    return second, {name: changed[column] for name, column in pairs.items()}, notes


def _pairs(training: Table, second: Table) -> tuple[dict[str, Column], list[str]]:
    if second.has_header:
        named = _by_name(training, second)
        if training.has_header or named:
            return named, []
    everything = [column for column in training.columns if not column.expression]
    layouts = (
        everything,
        [column for column in everything if column.role is not Role.WEIGHT],
        [column for column in everything if column.role not in (Role.TARGET, Role.WEIGHT)],
        [column for column in everything if column.role in (Role.FEATURE, Role.TARGET)],
        [column for column in everything if column.role is Role.FEATURE],
    )
    # An empty column may stand for blanks, or be left by a trailing separator or a gap.
    filled = [column for column in second.columns if column.blanks < second.rows]
    to_last = second.columns[: second.columns.index(filled[-1]) + 1 if filled else 0]
    for columns in (second.columns, to_last, filled):
        for layout in layouts:
            if len(layout) == len(columns):
                names = listed((column.name for column in layout), len(layout), 8)
                note = f"With no header to go by, columns are matched by position: {names}."
                return {old.name: new for old, new in zip(layout, columns, strict=True)}, [note]
    return {}, []


def _by_name(training: Table, second: Table) -> dict[str, Column]:
    """Pair exact names first, and then names that differ only in case and spaces."""
    spare = {column.name: column for column in second.columns}
    pairs = {c.name: spare.pop(c.name) for c in training.columns if c.name in spare}
    for key in (name_key, lambda name: name_key(name).replace("_", "")):
        loose = defaultdict(list)
        for name in spare:
            loose[key(name)].append(name)
        for column in training.columns:
            if column.name not in pairs and len(loose[key(column.name)]) == 1:
                pairs[column.name] = spare.pop(loose[key(column.name)].pop())
    for name, column in pairs.items():
        twins = [other for other in spare.values() if other.heading == column.heading != ""]
        if twins and training.column(name).role is Role.FEATURE:
            raise InputError(
                f"{second.name} has more than one column called {quoted(column.heading)}. "
                "Rename the one that is not the feature."
            )
    return pairs


def _require(absent: list[str], pairs: dict[str, Column], training: Table, second: Table) -> None:
    if not absent:
        return
    taken = set(pairs.values())
    spare = [column.name for column in second.columns if column not in taken]
    if pairs or (second.has_header and training.has_header):
        message = f"{second.name} has no column for {quoted_list(absent)}."
        if spare:
            message += f" Its unmatched columns are {quoted_list(spare)}."
    else:
        message = (
            f"With no header to go by, columns are matched by position; but {second.name} has "
            f"{counted(len(second.columns), 'column')} and {training.name} has "
            f"{len(training.columns)}."
        )
    raise MissingFeatures(message, absent, spare)
