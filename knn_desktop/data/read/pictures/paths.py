"""A column whose cells are the paths of pictures is read as those pictures."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from knn_desktop.data.names import name_key
from knn_desktop.data.notes import Note, quoted
from knn_desktop.data.options import ColumnKind, ReadOptions
from knn_desktop.data.pictures.album import MAX_PICTURES, Album
from knn_desktop.data.pictures.coding import FOLDER_HINT
from knn_desktop.data.pictures.decoding import UnusablePicture
from knn_desktop.data.pictures.stores import NOT_FOUND, ON_A_NETWORK, OUTSIDE, is_picture_name
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.picture_columns import as_chosen_pictures, as_pictures

_SAMPLED = 20  # cells


def with_pictures(
    columns: Sequence[Column], like: Album, options: ReadOptions
) -> tuple[list[Column], list[Note]]:
    """Read the pictures of the columns that the options name, and of any that plainly has some."""
    kinds = {name_key(name): kind for name, kind in options.read_as}
    kinds |= dict.fromkeys(map(name_key, options.pictures), ColumnKind.PICTURE)
    read = []
    notes = []
    for column in columns:
        kind = kinds.get(name_key(column.name))
        if kind is ColumnKind.PICTURE:
            column = as_chosen_pictures(column, like)
        elif kind is None and (names := _sampled_paths(column)):
            column, note = _as_found(column, names, like)
            notes += [note] if note else []
        read.append(column)
    is_unused = not notes and all(column.album is None for column in read)
    if is_unused and like.home.within is not None:
        text = "The zip file also holds pictures. To use those, unpack it and open their folder."
        notes.append(Note(text))
    return read, notes


def _sampled_paths(column: Column) -> list[str]:
    """Return some of the column's texts, if most of them end as the names of pictures do."""
    some = column.levels[:: len(column.levels) // _SAMPLED + 1]
    names = list(filter(is_picture_name, some))
    return names if 2 * len(names) > len(some) else []


def _as_found(column: Column, names: Sequence[str], like: Album) -> tuple[Column, Note | None]:
    """Return the column as pictures if enough of them exist, or else a note on why it is not."""
    problems: Counter[str] = Counter()
    with like.home.opened() as store:
        for name in names:
            try:
                store.read(name)
            except UnusablePicture as problem:
                problems[str(problem)] += 1
    start = f"{quoted(column.name)} is not read as pictures"
    if 2 * problems.total() <= len(names):
        if len(column.levels) > MAX_PICTURES:
            return column, Note(f"{start}: it has more than the limit of {MAX_PICTURES:,}.", True)
        read = as_pictures(column, like)
        return (read, None) if read.levels else (column, replace(read.notes[0], warning=True))
    reason = problems.most_common(1)[0][0]
    if reason == OUTSIDE:
        return column, Note(f"{start}: they lie outside the table's folder. {FOLDER_HINT}", True)
    if reason == NOT_FOUND:
        return column, Note(f"{start}: most were not found beside the table. {FOLDER_HINT}")
    return column, Note(f"{start}: a typical one {reason}.", reason != ON_A_NETWORK)
