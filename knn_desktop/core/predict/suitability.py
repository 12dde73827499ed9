"""Which settings make sense for which target."""

from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches

from knn_desktop.core.dataset import Dataset
from knn_desktop.core.learn.decisions import label_named
from knn_desktop.core.settings import (
    CUT_OFF_FIELDS,
    DECLARATIONS,
    Categories,
    Distance,
    Settings,
    in_effect,
)
from knn_desktop.core.targets import ClassTarget
from knn_desktop.util.errors import InputError


def check_suits(settings: Settings, dataset: Dataset) -> None:
    """Raises InputError, with the reason, for settings that this dataset cannot be given."""
    names = [feature.name for feature in dataset.features]
    for name in dict(settings.weights).keys() - set(names):
        near = get_close_matches(name, names, 1)
        hint = f" Did you mean “{near[0]}”?" if near else ""
        raise InputError(f"There is a weight for “{name}”, but no such feature.{hint}")
    if isinstance(dataset.target, ClassTarget) and settings.positive is not None:
        label_named(dataset.classes, settings.positive)
    for reason, _ in _objections(settings, dataset.target is not None, bool(dataset.classes)):
        raise InputError(reason)


def suited(settings: Settings, has_target: bool, has_classes: bool) -> Settings:
    """The settings, with those that such a target cannot have put back to their defaults."""
    while objection := next(_objections(settings, has_target, has_classes), None):
        settings = replace(settings, **{name: DECLARATIONS[name].default for name in objection[1]})
    return settings


def _objections(
    settings: Settings, has_target: bool, has_classes: bool
) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each reason, with the settings that it is about."""
    if has_classes:
        return
    used = in_effect(settings)
    cause = "but the target is a number" if has_target else "but there is no target"
    if used.distance is Distance.PEBLS:
        yield f"PEBLS compares values by their classes, {cause}.", ("distance",)
    if used.categories is Categories.MVDM:
        yield f"Value differences compare levels by their classes, {cause}.", ("categories",)
    if settings.positive is not None:
        yield f"A decision rule flags a class, {cause}.", ("positive", *CUT_OFF_FIELDS)
    if settings.chances:
        yield f"Chances are those of classes, {cause}.", ("chances",)
    if settings.auto and not has_target:
        yield f"The learned model learns from a target, {cause}.", ("auto",)
    if used.categories is Categories.PROFILE and not has_target:
        yield f"Profiles describe levels by the target, {cause}.", ("categories",)
