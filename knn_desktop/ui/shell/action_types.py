"""This module says what a menu's entry is, and under which conditions entries apply."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence

if TYPE_CHECKING:
    from knn_desktop.ui.shell.workspace import Workspace

Key = QKeySequence.StandardKey
Condition = Callable[["Workspace"], object]


KEYBOARD = "keyboard"
"""An action in this place is not in the menu bar, but has its keys and is listed in Shortcuts."""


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
    place: str = ""  # the id of its submenu, or KEYBOARD


@dataclass(frozen=True)
class Submenu:
    """A submenu holds the actions that name it, or else entries that it lists as it opens."""

    id: str
    text: str
    enabled: Condition | None = None


def is_open(w: "Workspace") -> object:
    return w.controller.is_open


def has_model(w: "Workspace") -> object:
    return w.controller.model


def has_query(w: "Workspace") -> object:
    return w.controller.model and w.controller.document.query


def has_answer(w: "Workspace") -> object:
    return w.controller.model and w.controller.results.answer


def has_pictures(w: "Workspace") -> object:
    return w.controller.model and w.controller.pictures.features


def has_source(w: "Workspace") -> object:
    return w.controller.files.can_reread


def has_target(w: "Workspace") -> object:
    return w.controller.model and w.controller.model.target


def can_learn(w: "Workspace") -> object:
    model = w.controller.model
    return model and (model.can_learn or model.predictor.settings.auto)


def has_classes(w: "Workspace") -> object:
    return w.controller.model and w.controller.model.dataset.classes
