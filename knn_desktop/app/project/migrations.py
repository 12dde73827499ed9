"""Migrations bring `project.json` of any released version up to date, a version at a time."""

from typing import Any

import msgspec

from knn_desktop.app.project.v1 import ProjectV1
from knn_desktop.app.project.v3 import PinnedV3, ProjectV3
from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.table.table import Table

VERSION = 3
Record = dict[str, Any]


def _from_1(record: Record) -> Record:
    # Converting to the frozen types checks the record as its own release did.
    migrated: Record = msgspec.to_builtins(msgspec.convert(record, ProjectV1))
    migrated["settings"]["weights"] = dict(migrated["settings"]["weights"])
    migrated["view"]["aim"] = "balanced" if migrated["view"].pop("balanced") else None
    return migrated


def _from_2(record: Record) -> Record:
    for query in record["queries"]:  # A scored row's cut-off always came from its own part.
        plan = query["plan"]
        query["is_from_evaluation"] = plan is not None
        if plan and not (plan.get("group") or plan.get("group_copies")):
            plan["independent_rows"] = True
    for step in record.get("steps", ()):  # Rewriting an expression needs the table.
        step["is_version_2"] = True
    _choose_plot(record["view"], has_queries=bool(record["queries"]))
    return record | {"as_version_2": True}


def _choose_plot(view: Record, *, has_queries: bool) -> None:
    """Turn two panes into the one view that had the most room. The map replaces components."""
    if not isinstance(view, dict):
        raise TypeError("its view is not an object")
    had_components = view.pop("components", False)
    around = view.pop("around", None)
    had_scatter = view.pop("scatter", True)
    if had_components:
        view.update(plot="map", zoom=None)
    elif view.get("axes"):
        view["plot"] = "features"
    elif view.get("regions"):  # No window has shown the project, so nobody chose them.
        view["regions"] = None
    if not had_scatter and around is not False and has_queries:
        view["plot"] = "around"


def with_pinned_categories(table: Table, pinned: list[PinnedV3]) -> Table:
    """Keep the prose of an older project's pinned models as categories, which is all they knew."""
    names = {name for pin in pinned for name in pin.columns}
    for column in table.columns:
        if column.name in names and column.role is not Role.TARGET and column.holds_prose:
            table = table.with_kind(column.name, ColumnKind.CATEGORY)
    return table


_STEPS = {1: _from_1, 2: _from_2}


def migrate(record: Record, version: int) -> ProjectV3:
    for step in range(version, VERSION):
        record = _STEPS[step](record)
    return msgspec.convert(record, ProjectV3, str_keys=True)  # JSON spells row numbers as keys.
