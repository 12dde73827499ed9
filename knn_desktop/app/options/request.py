"""The options that one command, or one call of `load`, was given."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from knn_desktop.app.options.declarations import MODEL_OPTIONS, options_of
from knn_desktop.util.options import Switch, declared_options, flag_for

Group = TypeVar("Group")


@dataclass(frozen=True)
class OptionRequest:
    """A request holds options by name, as they were given and still unchecked."""

    given: Mapping[str, Any]
    path: Path | None = None  # This is the FILE of a command.
    is_command: bool = False

    def label(self, name: str) -> str:
        """Return an option's name as this user spells it, for a message."""
        return flag_for(name) if self.is_command else name

    @property
    def settings(self) -> dict[str, Any]:
        """Return the model's options. A None among them clears what a project has saved."""
        return {name: value for name, value in self.given.items() if name in MODEL_OPTIONS}

    def given_among(self, group: type) -> set[str]:
        """Return the names of those options of a group that were given."""
        return {
            name
            for name, declared in options_of(group).items()
            if self.given.get(name) is not None
            if self.given[name] or not isinstance(declared, Switch)
        }

    def read(self, group: type[Group], columns: Collection[str] = ()) -> Group:
        """Check a group's options, and return them as that dataclass.

        A name among `columns` is taken whole, even if it has a comma or an equals sign in it.
        """
        values: dict[str, Any] = {}
        for field, declared in declared_options(group):
            given = self.given.get(declared.name)
            if given is None:
                continue
            value = declared.read(given, self.label(declared.name), columns)
            if declared.tag is not None:
                value = (*values.get(field, ()), *((item, declared.tag) for item in value))
            values[field] = value
        return group(**values)
