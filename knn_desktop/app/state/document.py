"""The user's work is an immutable value. An edit makes a new one that shares the arrays."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from knn_desktop.core.declarations import Stage
from knn_desktop.core.evaluate.tuning import Chooser
from knn_desktop.core.holdout import Folds, Holdout
from knn_desktop.core.predict.stored import Learned
from knn_desktop.core.predict.suitability import suited
from knn_desktop.core.settings import Settings
from knn_desktop.data.expressions.shaping import refreshed
from knn_desktop.data.second_file.appending import AddedFile
from knn_desktop.data.table.model_labels import marked_rows
from knn_desktop.data.table.table import Table

Fields = Mapping[str, float | str | None]
"""Fields map a feature's name to a number, a level or a blank."""


@dataclass(frozen=True)
class Winner:
    """Settings that a search chose. A score of them repeats that search in every training part."""

    settings: Settings
    chooser: Chooser

    def is_in(self, settings: Settings) -> bool:
        """Tell whether these settings still vote as the winner does."""
        return self.settings.key(Stage.VOTE) == replace(
            settings, coverage=self.settings.coverage
        ).key(Stage.VOTE)


@dataclass(frozen=True)
class Plan:
    """A plan says how the model is measured: on held-out rows, or on a test file if it has one."""

    holdout: Holdout = field(default_factory=Folds)
    test: Table | None = None
    test_source: Path | None = None
    scale_on_all_rows: bool = False
    all_rows: bool = False  # whether a large table is tested whole, and not by a sample
    # With none of the next four, copies, groups and time are found.
    group: str | None = None  # the column whose equal values are held out together
    group_copies: bool = False
    time: str | None = None  # the column by which later rows are tested
    independent_rows: bool = False
    winner: Winner | None = None

    @property
    def grouping(self) -> tuple[object, ...]:
        """The choices that say which rows belong together."""
        return self.group, self.group_copies, self.time, self.independent_rows

    @property
    def without_winner(self) -> "Plan":
        """The same plan for a search, or for other settings, on which a winner has no bearing."""
        return replace(self, winner=None)


@dataclass(frozen=True)
class SecondFile:
    """A second file has rows to be answered. `mapping` says where its absent features are."""

    path: Path | None  # None for pasted rows
    table: Table
    mapping: Mapping[str, str | None] = field(default_factory=dict)


@dataclass(frozen=True)
class Query:
    """A query is a record to answer: `fields`, over the values of `row` where it has one."""

    fields: Fields = field(default_factory=dict)
    row: int | None = None  # left out of its own vote
    name: str = ""
    truth: str | float | None = None  # for a record from another file
    changed: bool = False
    plan: Plan | None = None  # answer from the training part that scored it under this plan
    is_from_evaluation: bool = False  # Its part then sets the cut-off, as it did for the score.
    assumed: frozenset[str] = frozenset()  # the fields that were filled with typical values
    locked: frozenset[str] = frozenset()  # the features that no suggestion may change
    toward: str | float | None = None  # the answer that suggestions aim at; None for any other
    title: str = ""  # the user's own name for it, which stays whatever is changed

    def titled(self, title: str | None) -> "Query":
        return self if title is None else replace(self, title=" ".join(title.split()))

    def with_fields(self, fields: Fields) -> "Query":
        merged = {**self.fields, **fields}
        if merged == self.fields:
            return self
        assumed = frozenset(
            name for name in self.assumed if merged.get(name) == self.fields.get(name)
        )
        return replace(self, fields=merged, changed=True, assumed=assumed)


@dataclass(frozen=True)
class Pinned:
    """A pinned model is kept for comparison."""

    settings: Settings
    columns: tuple[str, ...]  # its features


@dataclass(frozen=True, eq=False)
class Remembered:
    """This is what a project says was learned. It holds for as long as the rows are unchanged."""

    rows_key: object
    settings: Settings
    learned: Learned | None
    as_version_2: bool = False  # whether the project comes from a release before 3.0


@dataclass(frozen=True)
class Fingerprint:
    """A fingerprint stands for a source as it was read."""

    digest: str  # empty in a project that has erased cells, which a digest would help to guess
    modified: int | None = None  # in nanoseconds, for a file whose content was digested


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
    added: int = 0  # this many rows at the table's end came from queries or from other files
    second: SecondFile | None = None  # None answers the rows whose target is blank
    # These are the classes that rows had before they took suggestions, with "" for a blank.
    relabelled: Mapping[int, str] = field(default_factory=dict)
    pinned: tuple[Pinned, ...] = ()
    is_sketch: bool = False
    pixels: tuple[str, ...] = ()  # the columns that are shown as a picture, line by line
    kept_pairs: frozenset[tuple[int, int]] = frozenset()  # rows that are no duplicates, in order
    appended: tuple[AddedFile, ...] = ()  # A project keeps only their rows.
    remembered: Remembered | None = field(default=None, compare=False)
    fingerprint: Fingerprint | None = None  # of the source

    @property
    def query(self) -> Query | None:
        return self.queries[self.active] if self.queries else None

    @cached_property
    def by_model(self) -> frozenset[int]:
        """The rows that the model labelled, here or before their file was exported."""
        return self.accepted | marked_rows(self.table)

    @cached_property
    def accepted(self) -> frozenset[int]:
        """The rows that were blank in this work until the model labelled them."""
        return frozenset(row for row, first in self.relabelled.items() if not first)

    @property
    def rows_key(self) -> object:
        """All that the dataset is made from. A model can be reused while this stays equal."""
        return self.table, self.excluded, self.relabelled, self.plan.grouping

    @property
    def learns_as_version_2(self) -> bool:
        """Whether the model is an older project's, which keeps its answers until it is changed."""
        saved = self.remembered
        if not (saved and saved.as_version_2 and saved.rows_key == self.rows_key):
            return False
        return saved.settings.key(Stage.VOTE) == self.settings.key(Stage.VOTE)

    @property
    def sources(self) -> tuple[Path | None, ...]:
        """Return the files that the tables came from, which no export should replace unasked."""
        second = self.second.path if self.second else None
        return self.source, self.plan.test_source, second, *(one.path for one in self.appended)

    @property
    def tables(self) -> list[Table]:
        tables = self.table, self.plan.test, self.second.table if self.second else None
        return [table for table in tables if table is not None]

    @property
    def still_appended(self) -> tuple[AddedFile, ...]:
        """Return the appended files, unless Reload has since found their rows in the source."""
        return self.appended if sum(one.rows for one in self.appended) <= self.added else ()

    @property
    def is_corrected(self) -> bool:
        return bool(self.excluded or self.kept_pairs or self.edited or self.added)

    def with_table(self, table: Table) -> "Document":
        """Replace the table. If its target is another, all that was said of the old one goes."""
        targets = {(one.target and one.target.name, one.estimates) for one in (self.table, table)}
        if len(targets) == 1:
            return replace(self, table=table)
        has_target = table.target is not None
        has_classes = has_target and not table.estimates
        settings = suited(self.settings.with_rule(None), has_target, has_classes)
        queries = tuple(
            replace(query, truth=None, toward=None, plan=query.plan and query.plan.without_winner)
            for query in self.queries
        )
        plan = self.plan.without_winner
        edited = self.edited
        if self.accepted and (old := self.table.target) and table.find(old.name):
            # Without their marks, the model's own labels would pass for true ones.
            table = refreshed(table.with_cells(old.name, dict.fromkeys(self.accepted, "")))
            edited -= {(row, old.name) for row in self.accepted}
        return replace(
            self,
            table=table,
            settings=settings,
            queries=queries,
            plan=plan,
            edited=edited,
            relabelled={},
        )

    def with_added(self, added: AddedFile) -> "Document":
        """Record that the table's last rows have just come from a file."""
        return replace(self, added=self.added + added.rows, appended=(*self.appended, added))

    def with_query(self, query: Query, *, add: bool = False) -> "Document":
        """Replace the active query, or add one and make it active."""
        index = len(self.queries) if add else self.active
        queries = (*self.queries[:index], query, *self.queries[index + 1 :])
        return replace(self, queries=queries, active=index)

    def without_query(self) -> "Document":
        queries = self.queries[: self.active] + self.queries[self.active + 1 :]
        return replace(self, queries=queries, active=max(0, self.active - 1))
