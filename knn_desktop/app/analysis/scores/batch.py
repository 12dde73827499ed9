"""The answers for many rows of a table, and their export."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Any, Self, TextIO

import numpy as np

from knn_desktop.app.analysis.case.why import MAIN_REASONS, Reason, main_reasons
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.scores.warnings import Advice
from knn_desktop.app.state.document import Plan, Query
from knn_desktop.core.learn.decisions import label_named
from knn_desktop.core.predict.results import Estimates, Predictions
from knn_desktop.core.targets import NumberTarget
from knn_desktop.core.voting import UNANSWERED
from knn_desktop.data.second_file.matching import Match
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.table import Table
from knn_desktop.data.write.cells import Values
from knn_desktop.data.write.export import write_table
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.text import listed


@dataclass(frozen=True, eq=False)
class Batch:
    """The answers for `rows` of `table`. Everything else is indexed by position in `rows`."""

    model: Model
    table: Table
    rows: Ints
    answers: Predictions | Estimates
    unfamiliar: Bools
    match: Match | None = None  # for a second file; by row
    left_out: Ints | None = None  # by row: the training row that did not vote, or -1
    plan: Plan | None = None  # under which the open table's rows were held out
    positive: str | None = None  # the class by whose chance the rows are ranked
    notes: tuple[str, ...] = ()
    warnings: tuple[Advice, ...] = ()

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, positions: Ints) -> Self:
        return replace(
            self,
            rows=self.rows[positions],
            answers=self.answers.take(positions),
            unfamiliar=self.unfamiliar[positions],
        )

    def ranked(self, positive: str) -> Self:
        """The likeliest first."""
        ranked = replace(self, positive=positive)
        return ranked.take(np.argsort(-ranked.chances, kind="stable"))

    @property
    def votes(self) -> Predictions:
        assert isinstance(self.answers, Predictions)
        return self.answers

    def _answered(self, values: Floats) -> Floats:
        return np.where(self.answers.answered, values, np.nan)

    @cached_property
    def chances(self) -> Floats:
        """Of the positive class; NaN where there is no answer."""
        return self._answered(self.votes.probabilities[:, self._positive_label])

    @property
    def flagged(self) -> Bools:
        """Which rows get the positive class as their answer."""
        return np.asarray(self.votes.labels == self._positive_label)

    @property
    def _positive_label(self) -> int:
        return label_named(
            self.model.dataset.classes,
            self.positive or self.model.predictor.settings.positive or "",
        )

    def predicted(self, index: int) -> str | None:
        label = self.votes.labels[index]
        return None if label == UNANSWERED else self.model.dataset.classes[label]

    def of_answer(self, values: Floats) -> Floats:
        """From a value for each class, that of the row's answer; NaN where there is none."""
        return self._answered(values[np.arange(len(self)), self.votes.labels])

    @property
    def confidence(self) -> Floats:
        return self.of_answer(self.votes.shares)

    def plausible(self, index: int) -> list[str]:
        kept = self.votes.plausible
        return [] if kept is None else list(compress(self.model.dataset.classes, kept[index]))

    def truth(self, index: int) -> str | float | None:
        row, target = int(self.rows[index]), self.model.dataset.target
        if self.match:
            return self.match.truth_of(row)
        if isinstance(target, NumberTarget) and target.known[row]:
            return float(target.values[row])
        return self.model.label(row)

    @property
    def has_truth(self) -> bool:
        return (
            self.plan is not None
            if self.match is None
            else bool(self.match.truth) or self.match.numbers is not None
        )

    def vectors(self, positions: Ints) -> Floats:
        rows = self.rows[positions]
        return self.match.values[rows] if self.match else self.model.dataset.records(rows)

    def note(self, index: int) -> str:
        found, notes, row = self.answers, [], int(self.rows[index])
        if self.match and row in self.match.row_notes:
            notes.append(self.match.row_notes[row])
        elif (unseen := np.flatnonzero(found.unseen[index])).size:
            names = listed(self.model.dataset.features[feature].name for feature in unseen)
            notes.append(f"Never seen in training, so left out: {names}.")
        if found.nearest_rows[index] < 0 and row not in self.table.not_data:
            is_unmatched = (
                self.model.predictor.settings.rote
                and not np.isnan(self.vectors(np.array([index]))).all()
            )
            notes.append(
                "No answer: "
                f"{'no stored row matches' if is_unmatched else 'the row has no usable value'}."
            )
        if isinstance(found, Predictions) and found.ties[index]:
            notes.append("The vote was a tie.")
        if self.unfamiliar[index]:
            notes.append("Unfamiliar: far from all training rows.")
        return " ".join(notes)

    def all_notes(self) -> list[str]:
        """The same for every row. Most have none."""
        found, notes = self.answers, [""] * len(self)
        noted = ~found.answered | found.unseen.any(axis=1) | self.unfamiliar
        noted |= np.isin(self.rows, list(self.match.row_notes if self.match else ()))
        for index in np.flatnonzero(
            noted | found.ties if isinstance(found, Predictions) else noted
        ).tolist():
            notes[index] = self.note(index)
        return notes

    def reasons(self, positions: Ints) -> list[tuple[Reason, ...]]:
        """What speaks most for the positive class, or else for each row's own answer."""
        outputs, rows = np.zeros(len(positions), np.intp), self.rows[positions]
        if isinstance(self.answers, Predictions):
            outputs = outputs + (
                self._positive_label if self.positive else self.answers.labels[positions]
            )
        left_out = (
            rows
            if self.match is None
            else np.full(len(rows), -1)
            if self.left_out is None
            else self.left_out[rows]
        )
        return main_reasons(self.model, self.vectors(positions), outputs, left_out)

    def query_for(self, index: int) -> Query:
        row = int(self.rows[index])
        if self.match is None:
            return Query(row=row, plan=self.plan if self.model.dataset.trains[row] else None)
        if self.left_out is not None and self.left_out[row] >= 0:
            return Query(row=int(self.left_out[row]))
        name = f"Row {row + 1:,} of {self.table.name}"
        return Query(self.model.fields(self.match.values[row]), name=name, truth=self.truth(index))

    def records(self, reasons: Sequence[tuple[Reason, ...]] | None = None) -> list[dict[str, Any]]:
        """Each row's answer, for JSON and scripts."""
        found, indices = self.answers, range(len(self))
        columns: dict[str, Sequence[Any]] = {"row": (self.rows + 1).tolist()}
        if isinstance(found, Estimates):
            columns |= {
                "estimate": found.estimates.tolist(),
                "low": found.low.tolist(),
                "high": found.high.tolist(),
            }
        elif self.positive:
            columns |= {"chance": self.chances.tolist(), "flagged": self.flagged.tolist()}
            if names := self.name_column:
                columns["name"] = [names.text(row) for row in self.rows.tolist()]
        else:
            columns |= {
                "predicted": [*map(self.predicted, indices)],
                "confidence": self.confidence.tolist(),
            }
            if found.chances is not None:
                classes = self.model.dataset.classes
                columns["chances"] = [
                    dict(zip(classes, own, strict=True)) if any(own) else None
                    for own in found.chances.tolist()
                ]
                columns["plausible"] = [*map(self.plausible, indices)]
        columns["note"] = self.all_notes()
        if reasons is not None:
            columns["reasons"] = [[vars(reason) for reason in own] for own in reasons]
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    @property
    def name_column(self) -> Column | None:
        """The column that names or identifies the rows."""
        own = self.model.table.id_column
        return self.table.find(self.match.columns.get(own.name, "")) if own and self.match else own

    def write(
        self,
        target: Path | TextIO,
        guard: bool = True,
        *,
        bom: bool = False,
        reasons: Sequence[tuple[Reason, ...]] | None = None,
    ) -> None:
        extra = self._columns()
        for place in range(MAIN_REASONS) if reasons is not None else ():
            extra[f"reason_{place + 1}"] = [
                own[place].text(self.model) if place < len(own) else None for own in reasons or ()
            ]
        write_table(target, self.table, extra=extra, rows=self.rows, guard=guard, bom=bom)

    def _columns(self) -> dict[str, Values]:
        found, classes = self.answers, self.model.dataset.classes
        nearest: dict[str, Values] = {
            "nearest_row": [row + 1 if row >= 0 else None for row in found.nearest_rows.tolist()],
            "nearest_distance": found.nearest_distances,
            "note": self.all_notes(),
        }
        if isinstance(found, Estimates):
            return {"estimate": found.estimates, "low": found.low, "high": found.high} | nearest
        predicted = np.array([*classes, None], object)[found.labels]
        if self.positive:
            flags = np.where(self.flagged, "yes", "no").tolist()
            places = {"rank": np.arange(1, len(self) + 1), "row": self.rows + 1}
            return {
                **places,
                "chance": self.chances,
                "flagged": flags,
                "predicted": predicted,
                "note": nearest["note"],
            }
        columns: dict[str, Values] = {"predicted": predicted, "confidence": self.confidence}
        columns |= {
            f"share_{name}": self._answered(found.shares[:, at]) for at, name in enumerate(classes)
        }
        columns |= nearest
        if found.chances is not None:
            columns |= {
                f"chance_{name}": self._answered(found.chances[:, at])
                for at, name in enumerate(classes)
            }
            columns["plausible"] = ["; ".join(self.plausible(index)) for index in range(len(self))]
        return columns
