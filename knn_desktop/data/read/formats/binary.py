"""The binary formats share these ways to report damage, and to choose a sheet or a table."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from knn_desktop.data.names import name_key
from knn_desktop.data.notes import Fix, Note, quoted, quoted_list
from knn_desktop.data.options import ReadOptions
from knn_desktop.util.errors import Cancelled, InputError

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
    """Find a sheet or table by its name, or by its number from 1."""
    numbers = {str(number): name for number, name in enumerate(names, 1)}
    loose = numbers | {name_key(name): name for name in names}
    found = wanted if wanted in names else loose.get(name_key(wanted))
    if found:
        return found
    known = f"Its {word}s are {quoted_list(names)}."
    raise InputError(f"The {_WHOLES[word]} has no {word} {quoted(wanted)}. {known}")


def other_parts_note(name: str, others: Sequence[str], word: str, options: ReadOptions) -> Note:
    text = f"Read the {word} {quoted(name)}. The {_WHOLES[word]} also has {quoted_list(others)}."
    other = others[0]
    chosen = replace(options, table=other) if word == "table" else replace(options, sheet=other)
    return Note(text, fix=Fix(f"Read {quoted(other)}", chosen))
