"""How an option is declared: its form, its help, and the field of a dataclass that it fills.

An option reads both what the command passes, such as ``["a=1"]``, and what a script would rather
write, such as ``{"a": 1}``. It also writes a value back as the words of a command.
"""

import csv
import io
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from enum import StrEnum
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any

from knn_desktop.util.errors import InputError


@dataclass(frozen=True)
class Option:
    """An option that takes one value. One of kind bool has the forms --name and --no-name."""

    help: str = ""
    kind: type = str
    _: KW_ONLY
    metavar: str | None = None
    name: str = ""  # By default, it has the name of its field.
    least: int | None = None
    tag: object = None  # Options that share a field fill it with pairs of an item and their tag.

    @property
    def flag(self) -> str:
        return flag_for(self.name)

    def read(self, given: Any, label: str, columns: Collection[str]) -> Any:
        """Return the checked value. `label` is what a message calls the option."""
        if self.kind is str:
            return as_text(given)
        if issubclass(self.kind, StrEnum):
            if given not in list(self.kind):
                raise InputError(f"{label} must be {' or '.join(self.kind)}, not {given!r}.")
            return self.kind(given)
        if self.kind is bool and given in (True, False):
            return bool(given)
        if self.kind is Path and isinstance(given, str | PathLike):
            return Path(given)
        if self.kind is float and isinstance(given, Real):
            return float(given)
        if self.kind is int and isinstance(given, Integral):
            if self.least is not None and int(given) < self.least:
                raise InputError(f"{label} must be at least {self.least}, not {given}.")
            return int(given)
        wanted = {bool: "True or False", Path: "a path", float: "a number", int: "a whole number"}
        raise InputError(f"{label} must be {wanted[self.kind]}, not {given!r}.")

    def words(self, value: Any) -> list[str]:
        """Return the words that give this value in a command."""
        if self.kind is bool:
            return [self.flag if value else flag_for(f"no_{self.name}")]
        return flag_with(self.flag, value)


@dataclass(frozen=True)
class Switch(Option):
    """An option that takes no value, and is off unless it is given."""

    kind: type = bool


class Repeated(Option):
    """An option that can be given several times. A script gives one value or a list."""

    def read(self, given: Any, label: str, columns: Collection[str]) -> tuple[Any, ...]:
        return tuple(Option.read(self, item, label, columns) for item in _items(given))

    def words(self, value: Any) -> list[str]:
        return [word for item in value or [""] for word in flag_with(self.flag, item)]


@dataclass(frozen=True)
class Names(Repeated):
    """An option that lists columns, with commas between them."""

    _: KW_ONLY
    metavar: str | None = "A,B"

    def read(self, given: Any, label: str, columns: Collection[str]) -> tuple[str, ...]:
        return names_in(given, columns)

    def words(self, value: Any) -> list[str]:
        return flag_with(self.flag, joined(value))


class Pairs(Repeated):
    """An option of the form NAME=VALUE. A script gives a dictionary.

    The values are text, unless `kind` is float for a number or tuple for a list.
    """

    def read(self, given: Any, label: str, columns: Collection[str]) -> tuple[Any, ...]:
        items = given.items() if isinstance(given, Mapping) else _items(given)
        pairs = (
            item if isinstance(item, tuple) else self.split(as_text(item), label, columns)
            for item in items
        )
        return tuple((as_text(name), self._value(name, value, label)) for name, value in pairs)

    def split(self, text: str, label: str, columns: Collection[str]) -> tuple[str, str]:
        """Return the name and the value. Either may hold an equals sign, so known names win."""
        if "=" not in text:
            raise InputError(f"{label} takes {self.metavar or 'NAME=VALUE'}, not “{text}”.")
        known = [name for name in columns if text.startswith(f"{name}=")]
        name = max(known, key=len) if known else text.partition("=")[0]
        return name, text[len(name) + 1 :]

    def _value(self, name: object, value: Any, label: str) -> Any:
        if self.kind is tuple:
            return _split(value) if isinstance(value, str) else tuple(map(as_text, _items(value)))
        if self.kind is str:
            return as_text(value)
        try:
            return float(value)
        except (TypeError, ValueError):
            raise InputError(f"{label} of “{name}” must be a number, not “{value}”.") from None

    def words(self, value: Any) -> list[str]:
        texts = (f"{name}={joined(own) if self.kind is tuple else own}" for name, own in value)
        return [word for text in texts for word in flag_with(self.flag, text)]


def option(default: Any, *options: Option) -> Any:
    """Return a dataclass field that these options fill."""
    return field(default=default, metadata={"options": options})


def declared_options(group: Any) -> Iterator[tuple[str, Option]]:
    """Yield each option of a dataclass, after the name of the field that it fills."""
    for one in fields(group):
        for declared in one.metadata.get("options", ()):
            yield one.name, replace(declared, name=declared.name or one.name)


def words_for(group: Any) -> list[str]:
    """Return the words of a command that give each field its value, unless that is the default."""
    words = []
    for name, declared in declared_options(group):
        value = getattr(group, name)
        if declared.tag is not None:
            items = [item for item, tag in value if tag == declared.tag]
            words += declared.words(items) if items else []
        elif value != getattr(type(group), name):
            words += declared.words(value)
    return words


def flag_for(name: str) -> str:
    """Return an option's name as the command spells it."""
    return f"-{name}" if len(name) == 1 else f"--{name.replace('_', '-')}"


def flag_with(flag: str, value: object) -> list[str]:
    """Return a flag and its value, as one word if the value would pass for another flag."""
    text = str(value)
    return [f"{flag}={text}"] if text.startswith("-") else [flag, text]


def as_text(value: object) -> str:
    """Return a name or a label as text. A DataFrame's may be a number, or a tuple of levels."""
    return " ".join(map(str, value)).strip() if isinstance(value, tuple) else str(value)


def names_in(given: Any, known: Collection[str]) -> tuple[str, ...]:
    """Return the names in items that each hold one name, or several with commas between them."""
    texts = map(as_text, _items(given))
    return tuple(name for text in texts for name in ([text] if text in known else _split(text)))


def joined(names: Iterable[str]) -> str:
    """Return a list as one line of CSV, in which an item with a comma is quoted."""
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(names)
    return line.getvalue()


def _split(text: str) -> tuple[str, ...]:
    return tuple(item.strip() for item in next(csv.reader([text]), []) if item.strip())


def _items(given: Any) -> Iterable[Any]:
    return given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
