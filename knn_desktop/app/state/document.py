"""The user's work as an immutable value. An edit makes a new one that shares the arrays."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from knn_desktop.core.holdout import Folds, Holdout
from knn_desktop.core.settings import Settings
from knn_desktop.data.table.table import Table

Fields = Mapping[str, float | str | None]
"""Feature name to a number, a level or blank."""


@dataclass(frozen=True)
class Plan:
    """How the model is measured: on held-out rows, or on a test file where there is one."""

    holdout: Holdout = field(default_factory=Folds)
    test: Table | None = None
    test_source: Path | None = None
    scale_on_all_rows: bool = False


@dataclass(frozen=True)
class SecondFile:
    """A table whose rows are to be answered. `mapping` says where absent features are."""

    path: Path | None  # None for pasted rows
    table: Table
    mapping: Mapping[str, str | None] = field(default_factory=dict)


@dataclass(frozen=True)
class Query:
    """A record to classify: `fields`, over the values of `row` where it has one."""

    fields: Fields = field(default_factory=dict)
    row: int | None = None  # left out of its own vote
    name: str = ""
    truth: str | None = None  # for a record from another file
    changed: bool = False
    plan: Plan | None = None  # answer from the training part that scored it under this plan

    def with_fields(self, fields: Fields) -> "Query":
        merged = {**self.fields, **fields}
        return self if merged == self.fields else replace(self, fields=merged, changed=True)


@dataclass(frozen=True)
class Document:
    table: Table
    source: Path | None = None
    settings: Settings = field(default_factory=Settings)
    queries: tuple[Query, ...] = ()
    active: int = field(default=0, compare=False)  # choosing a query is no edit
    plan: Plan = field(default_factory=Plan)
    excluded: frozenset[int] = frozenset()
    edited: frozenset[tuple[int, str]] = frozenset()  # (row, column name)
    added: int = 0  # this many rows at the table's end came from queries
    second: SecondFile | None = None  # None answers the rows whose target is blank

    @property
    def query(self) -> Query | None:
        return self.queries[self.active] if self.queries else None

    @property
    def sources(self) -> tuple[Path | None, ...]:
        """The files that its tables came from, which no export should replace unasked."""
        return self.source, self.plan.test_source, self.second.path if self.second else None

    @property
    def is_corrected(self) -> bool:
        return bool(self.excluded or self.edited or self.added)

    def with_table(self, table: Table) -> "Document":
        """A query's true answer belongs to the target column, and goes if another is chosen."""
        names = {one.target.name if one.target else None for one in (self.table, table)}
        if len(names) == 1:
            return replace(self, table=table)
        queries = tuple(replace(query, truth=None) for query in self.queries)
        return replace(self, table=table, queries=queries)

    def with_query(self, query: Query, *, add: bool = False) -> "Document":
        """Replace the active query, or add one and make it active."""
        index = len(self.queries) if add else self.active
        queries = (*self.queries[:index], query, *self.queries[index + 1 :])
        return replace(self, queries=queries, active=index)

    def without_query(self) -> "Document":
        queries = self.queries[: self.active] + self.queries[self.active + 1 :]
        return replace(self, queries=queries, active=max(0, self.active - 1))
