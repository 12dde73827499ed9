"""What the binary formats share: reporting damage, and choosing a sheet or a table."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from knn_desktop.data.names import name_key
from knn_desktop.data.notes import Fix, Note, quoted
from knn_desktop.data.options import ReadOptions
from knn_desktop.util.errors import Cancelled, InputError
from knn_desktop.util.text import listed

_WHOLES = {"sheet": "workbook", "table": "database"}


@contextmanager
def reporting_damage(message: str) -> Iterator[None]:
    """Parsers meet a damaged file with errors of every type, and Rust's are no Exception."""
    try:
        yield
    except (InputError, Cancelled, MemoryError, KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException as error:
        raise InputError(message) from error


def named_part(wanted: str, names: Sequence[str], word: str) -> str:
    """A sheet or table by its name, or by its number from 1."""
    numbers = {str(number): name for number, name in enumerate(names, 1)}
    loose = numbers | {name_key(name): name for name in names}
    if found := wanted if wanted in names else loose.get(name_key(wanted)):
        return found
    known = listed(map(quoted, names), len(names))
    raise InputError(
        f"The {_WHOLES[word]} has no {word} {quoted(wanted)}. Its {word}s are {known}."
    )


def other_parts_note(name: str, others: Sequence[str], word: str, options: ReadOptions) -> Note:
    text = (
        f"Read the {word} {quoted(name)}. "
        f"The {_WHOLES[word]} also has {listed(map(quoted, others), len(others))}."
    )
    chosen = (
        replace(options, table=others[0]) if word == "table" else replace(options, sheet=others[0])
    )
    return Note(text, fix=Fix(f"Read {quoted(others[0])}", chosen))
