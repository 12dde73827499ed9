"""Column and model choices given by name, as the command line and scripts give them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from knn_desktop.app.state.document import Document
from knn_desktop.core.settings import CUT_OFF_FIELDS
from knn_desktop.data.expressions.shaping import refreshed, steps_of, with_steps
from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.table.steps import LEAKS, Derive, Step
from knn_desktop.data.table.table import Table
from knn_desktop.data.table.to_dataset import features_by_column
from knn_desktop.util.errors import InputError


@dataclass(frozen=True)
class Overrides:
    target: str | None = None
    features: Sequence[str] = ()
    ignore: Sequence[str] = ()
    kinds: Mapping[str, ColumnKind] = field(default_factory=dict)
    ordinals: Mapping[str, Sequence[str]] = field(default_factory=dict)
    weights: Mapping[str, float] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    estimate: str | None = None  # a target that is a number
    no_target: bool = False
    steps: Sequence[Step] = ()  # added to those of a project

    def apply(self, document: Document) -> Document:
        if (self.target is not None) + (self.estimate is not None) + self.no_target > 1:
            raise InputError("Name one target: a column of classes, a number to estimate, or none.")
        table = refreshed(self._with_roles(self._with_kinds(self._with_steps(document.table))))
        document = document.with_table(table)
        if any(
            self.settings.get(name) is not None for name in CUT_OFF_FIELDS
        ):  # in place of its own
            document = replace(
                document, settings=document.settings.with_rule(document.settings.positive)
            )
        weights = dict(document.settings.weights)
        for name, weight in self.weights.items():
            weights |= dict.fromkeys(_features_named(table, name), weight)
        settings = replace(document.settings, weights=tuple(weights.items()), **self.settings)
        return replace(document, table=table, settings=settings)

    def _with_steps(self, table: Table) -> Table:
        """Expressions see the file's columns in the kinds that were asked for."""
        if not self.steps:
            return table
        known = replace(
            self,
            target=self.target if table.find(self.target or "") else None,
            estimate=self.estimate if table.find(self.estimate or "") else None,
            kinds={name: kind for name, kind in self.kinds.items() if table.find(name)},
            ordinals={name: order for name, order in self.ordinals.items() if table.find(name)},
        )
        if (known.target, known.estimate) != (self.target, self.estimate):
            table = table.without_target()
        table = known._with_kinds(table)
        # A column that is derived again takes its new expression, in its old place.
        again = {step.name: step for step in self.steps if isinstance(step, Derive)}
        old = (again.get(s.name, s) if isinstance(s, Derive) else s for s in steps_of(table))
        return with_steps(table, [*old, *self.steps])

    def _with_kinds(self, table: Table) -> Table:
        if self.target is not None:
            column = table.column(self.target)
            if column is not table.target or (table.estimates and not column.class_problem()):
                is_continuous = column.kind is ColumnKind.NUMBER and bool(column.class_problem())
                table = table.with_target(self.target, is_continuous)
        if self.estimate is not None:
            table = table.with_target(self.estimate, is_number=True)
        if self.no_target:
            table = table.without_target()
        for name, kind in self.kinds.items():
            table = table.with_kind(name, kind)
        for name, levels in self.ordinals.items():
            table = table.with_kind(name, ColumnKind.ORDINAL, levels)
        return table

    def _with_roles(self, table: Table) -> Table:
        wanted = [table.column(name).name for name in self.features]
        ignored = [table.column(name).name for name in self.ignore]
        if (target := table.target) and target.name in wanted + ignored:
            raise InputError(
                f"“{target.name}” is the class column, so it cannot also be "
                f"{'a feature' if target.name in wanted else 'ignored'}. Name another target."
            )
        if wanted:
            current = [column.name for column in table.columns if column.role is Role.FEATURE]
            ignored += [name for name in current if name not in wanted]
        else:  # giving a column a kind is asking for it to count
            retyped = (table.column(name) for name in (*self.kinds, *self.ordinals))
            wanted = [c.name for c in retyped if c is not target and c.reason not in LEAKS]
        for name in wanted:
            table = table.with_role(name, Role.FEATURE)
        for name in ignored:
            table = table.with_role(name, Role.IGNORED)
        return table


def _features_named(table: Table, name: str) -> list[str]:
    """A feature by its own name, or all those of a column."""
    parts = {c.name: [f.name for f in features] for c, features in features_by_column(table)}
    if any(name in names for names in parts.values()):
        return [name]
    if (column := table.column(name)).name not in parts:
        raise InputError(f"“{column.name}” is not a feature, so it cannot have a weight.")
    return parts[column.name]
