"""This module says what a menu's entry is, and under which conditions entries apply."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence

if TYPE_CHECKING:
    from knn_desktop.ui.shell.workspace import Workspace

Key = QKeySequence.StandardKey
Condition = Callable[["Workspace"], object]


@dataclass(frozen=True)
class Action:
    id: str  # how code refers to it, whatever its text
    text: str
    run: Callable[["Workspace"], object]
    enabled: Condition | None = None
    keys: tuple[str | Key, ...] = ()
    checked: Condition | None = None
    icon: str = ""
    tip: str = ""


@dataclass(frozen=True)
class Submenu:
    """A submenu's entries are listed each time that it opens."""

    id: str
    text: str


def is_open(w: "Workspace") -> object:
    return w.controller.is_open


def has_model(w: "Workspace") -> object:
    return w.controller.model


def has_query(w: "Workspace") -> object:
    return w.controller.model and w.controller.document.query


def has_answer(w: "Workspace") -> object:
    return w.controller.model and w.controller.results.answer


def has_source(w: "Workspace") -> object:
    return w.controller.files.can_reread


def has_target(w: "Workspace") -> object:
    return w.controller.model and w.controller.model.target


def has_classes(w: "Workspace") -> object:
    return w.controller.model and w.controller.model.dataset.classes
