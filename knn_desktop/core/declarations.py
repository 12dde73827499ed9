"""How a setting is declared: its type and limits, its words, and what depends on it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from enum import IntEnum, StrEnum
from functools import cached_property
from numbers import Integral, Real
from typing import Any

from knn_desktop.util.errors import InputError


class Stage(IntEnum):
    """A stage is the first step of answering that a setting affects. Earlier ones can be reused."""

    METRIC = 0  # the distances
    VOTE = 1  # who votes, and with what weight
    ANSWER = 2  # what is made of the vote


class Place(StrEnum):
    """A place says where the window shows a setting."""

    MAIN = "main"
    ADVANCED = "advanced"
    OWN = "own"  # It has a control that is written for it.


@dataclass(frozen=True)
class Declaration:
    name: str
    default: Any
    kind: type  # bool, int, float, str, a StrEnum, or dict for a number per feature
    title: str
    tip: str  # one sentence, for the tooltip and for --help
    stage: Stage
    place: Place
    titles: Mapping[str, str]  # of the choices whose title is not just their name
    least: float
    most: float

    @property
    def flag(self) -> str:
        return f"--{self.name.replace('_', '-')}"

    @cached_property
    def choices(self) -> dict[str, str]:
        """Return the title of each choice. It is empty unless the setting is a choice of names."""
        members = self.kind if issubclass(self.kind, StrEnum) else ()
        return {one: self.titles.get(one, one.capitalize()) for one in members}

    def checked(self, value: Any) -> Any:
        """Return the value in the setting's own type, or raise InputError if it cannot be."""
        if value is None and self.default is None:
            return None
        if self.kind is dict:
            pairs = dict(value).items()
            return tuple((name, self._number(by, f"The weight of {name}")) for name, by in pairs)
        if self.kind in (int, float):
            return self._number(value, self.name)
        if self.choices and value not in list(self.choices):
            raise InputError(f"{self.name} must be one of {', '.join(self.choices)}, not {value}.")
        return self.kind(value)

    def _number(self, value: Any, subject: str) -> float:
        whole = self.kind is int
        is_number: bool = isinstance(value, Integral if whole else Real)
        if is_number and self.least <= value <= self.most and value < math.inf:
            return int(value) if whole else float(value)
        limits = f"of at least {self.least:g}"
        if self.most < math.inf:
            limits = f"from {self.least:g} to {self.most:g}"
        noun = "whole number" if whole else "number"
        raise InputError(f"{subject} must be a {noun} {limits}, not {value}.")


def setting(
    default: Any,
    kind: type,
    title: str,
    tip: str,
    stage: Stage = Stage.METRIC,
    place: Place = Place.ADVANCED,
    *,
    titles: Mapping[str, str] | None = None,
    least: float = 0,
    most: float = math.inf,
) -> Any:
    """Make a dataclass field that carries its declaration."""
    declaration = Declaration(
        "", default, kind, title, tip, stage, place, titles or {}, least, most
    )
    return field(default=default, metadata={"declaration": declaration})


def declared(settings: type) -> dict[str, Declaration]:
    """Return the declaration of each field of a dataclass, by name."""
    return {
        one.name: replace(one.metadata["declaration"], name=one.name) for one in fields(settings)
    }
