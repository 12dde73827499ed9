"""The answers for many rows of a table, and their export."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Any, Self, TextIO

import numpy as np

from knn_desktop.app.analysis.case.why import MAIN_REASONS, Reason, main_reasons
from knn_desktop.app.analysis.drift.columns import Drift
from knn_desktop.app.analysis.labelling.labels import origin_column
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.outside import Outside, lie_outside, outside_of
from knn_desktop.app.analysis.scores.warnings import Advice
from knn_desktop.app.state.document import Plan, Query
from knn_desktop.core.evaluate.splits import Split
from knn_desktop.core.learn.decisions import label_named
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.core.predict.results import Estimates, Predictions
from knn_desktop.core.targets import NumberTarget
from knn_desktop.core.voting import UNANSWERED
from knn_desktop.data.second_file.matching import Match
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.picture_columns import picture_columns
from knn_desktop.data.table.table import Table
from knn_desktop.data.write.cells import Values
from knn_desktop.data.write.export import write_table
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.text import listed

FIRST_EXPLAINED = 500
"""Of a ranked list of all rows, this many of the likeliest get reasons, flagged or not."""

_FIRST_IN_FULL = 25  # rows whose reasons are worked out as long as a single case's are


@dataclass(frozen=True, eq=False)
class Batch:
    """A batch answers `rows` of `table`. Everything else is indexed by position in `rows`."""

    model: Model
    table: Table
    rows: Ints
    answers: Predictions | Estimates
    unfamiliar: Bools
    match: Match | None = None  # for a second file; by row
    left_out: Ints | None = None  # by row: the training row that did not vote, or -1
    plan: Plan | None = None  # under which the open table's rows were held out
    positive: str | None = None  # the class by whose chance the rows are ranked
    is_shortlist: bool = False  # whether the user said which of the ranked rows to list
    top: int | None = None  # how many of them the user asked for
    drift: Drift | None = None  # for a second file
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
        """Order the rows by their chance of the `positive` class, the likeliest first."""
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
        """Return each row's chance of the positive class, or NaN where there is no answer."""
        return self._answered(self.votes.probabilities[:, self._positive_label])

    @property
    def expected(self) -> float:
        """Return how many of the rows should be of the positive class."""
        return float(np.nansum(self.chances))

    @property
    def flagged(self) -> Bools:
        """Return which rows get the positive class as their answer."""
        return np.asarray(self.votes.labels == self._positive_label)

    @property
    def _positive_label(self) -> int:
        name = self.positive or self.model.predictor.settings.positive or ""
        return label_named(self.model.dataset.classes, name)

    def predicted(self, index: int) -> str | None:
        label = self.votes.labels[index]
        return None if label == UNANSWERED else self.model.dataset.classes[label]

    def of_answer(self, values: Floats) -> Floats:
        """Pick each row's value for its own answer from `values` (rows, C); NaN for no answer."""
        return self._answered(values[np.arange(len(self)), self.votes.labels])

    @property
    def confidence(self) -> Floats:
        return self.of_answer(self.votes.shares)

    def plausible(self, index: int) -> list[str]:
        kept = self.votes.plausible
        return [] if kept is None else list(compress(self.model.dataset.classes, kept[index]))

    def truth(self, index: int) -> str | float | None:
        row = int(self.rows[index])
        target = self.model.dataset.target
        if self.match:
            return self.match.truth_of(row)
        if isinstance(target, NumberTarget):
            return float(target.values[row]) if target.known[row] else None
        return self.model.scored_class(row)

    @property
    def has_truth(self) -> bool:
        if self.match is None:
            return self.plan is not None
        return bool(self.match.truth) or self.match.numbers is not None

    def vectors(self, positions: Ints) -> Floats:
        rows = self.rows[positions]
        return self.match.values[rows] if self.match else self.model.dataset.records(rows)

    @cached_property
    def _may_lie_outside(self) -> Bools:
        """Return which rows are answered and new. Held-out rows make the training range."""
        return np.asarray(self.answers.answered & (self.plan is None or self.match is not None))

    @cached_property
    def _tied(self) -> Bools:
        found = self.answers
        return found.ties if isinstance(found, Predictions) else np.zeros(len(self), np.bool_)

    def note(self, index: int) -> str:
        row = int(self.rows[index])
        unseen = np.flatnonzero(self.answers.unseen[index])
        notes = []
        if self.match and row in self.match.row_notes:
            notes.append(self.match.row_notes[row])
        elif len(unseen):
            names = listed(self.model.dataset.features[feature].name for feature in unseen)
            notes.append(f"Never seen in training, so left out: {names}.")
        if self.answers.nearest_rows[index] < 0 and row not in self.table.not_data:
            has_values = not np.isnan(self.vectors(np.array([index]))).all()
            if self.model.predictor.settings.rote and has_values:
                notes.append("No answer: no stored row matches.")
            else:
                notes.append("No answer: the row has no usable value.")
        if self._tied[index]:
            notes.append("The vote was a tie.")
        outside = Outside()
        if self._may_lie_outside[index]:
            vector = self.vectors(np.array([index]))[0]
            outside = outside_of(self.model, self.model.predictor, vector)
        if self.unfamiliar[index] and not outside.makes_a_guess:
            notes.append("Unfamiliar: far from all training rows.")
        if outside.note:
            notes.append(f"Unfamiliar: {outside.note}" if outside.makes_a_guess else outside.note)
        if self.plan and row in self.model.excluded:
            notes.append("Excluded from training.")
        return " ".join(notes)

    @cached_property
    def _noted(self) -> Bools:
        """Return which rows have a note for any reason but a value outside the training range."""
        noted = ~self.answers.answered | self.answers.unseen.any(axis=1)
        noted |= self.unfamiliar | self._tied
        noted |= np.isin(self.rows, list(self.match.row_notes if self.match else ()))
        noted |= np.isin(self.rows, list(self.model.excluded if self.plan else ()))
        return np.asarray(noted)

    @cached_property
    def _outside(self) -> Ints:
        """Return the positions of the rows with a value outside the training range."""
        new = np.flatnonzero(self._may_lie_outside)
        return new[lie_outside(self.model.predictor, self.vectors(new))]

    @property
    def has_notes(self) -> bool:
        return bool(self._noted.any() or len(self._outside))

    def all_notes(self) -> list[str]:
        """Return every row's note. Most are empty, so only the others are worked out."""
        notes = [""] * len(self)
        for index in np.union1d(np.flatnonzero(self._noted), self._outside).tolist():
            notes[index] = self.note(index)
        return notes

    def reasons(self, positions: Ints) -> list[tuple[Reason, ...]]:
        """Return what speaks most for the positive class, or else for each row's own answer."""
        outputs = np.zeros(len(positions), np.intp)
        if isinstance(self.answers, Predictions):
            outputs += self._positive_label if self.positive else self.answers.labels[positions]
        left_out = rows = self.rows[positions]
        if self.match is not None:
            left_out = np.full(len(rows), -1) if self.left_out is None else self.left_out[rows]
        found: dict[int, tuple[Reason, ...]] = {}

        def explain(predictor: Predictor, some: Ints) -> None:
            at = np.flatnonzero(np.isin(rows, some))
            vectors = self.vectors(positions[at])
            in_full = positions[at] < _FIRST_IN_FULL
            reasons = main_reasons(
                self.model, predictor, vectors, outputs[at], left_out[at], in_full
            )
            found.update(zip(at.tolist(), reasons, strict=True))

        if self.plan and self.match is None:
            # A held-out row's reasons come from its own fold, as its chance and its Why do.
            split = Split(*self.model.list_test_for(self.plan))
            split.keep_only(rows)
            split.each_trial(lambda trial: explain(trial.predictor, trial.rows))
        if len(others := np.delete(rows, list(found))):
            explain(self.model.predictor, others)
        return [found[at] for at in range(len(rows))]

    def worth_explaining(self, *, all_up_to: int = 0) -> Ints:
        """Return the positions that get reasons, which take far longer than answers.

        A ranking of over `all_up_to` rows, unless cut short, explains its first and flagged rows.
        """
        positions = np.arange(len(self))
        if self.positive is None or self.is_shortlist or len(self) <= all_up_to:
            return positions
        return np.flatnonzero((positions < FIRST_EXPLAINED) | self.flagged)

    def reasons_by_row(self, explained: Ints) -> list[tuple[Reason, ...]]:
        """Return an entry for every row, which is empty unless its position is `explained`."""
        found = dict(zip(explained.tolist(), self.reasons(explained), strict=True))
        return [found.get(position, ()) for position in range(len(self))]

    def picture(self, index: int) -> bytes | None:
        """Return a listed row's thumbnail, if it has one."""
        thumbnails = self.model.thumbnails
        if thumbnails and self.match:
            return thumbnails.of_case(self.query_for(index), self.vectors(np.array([index]))[0])
        return thumbnails.of_row(int(self.rows[index])) if thumbnails else None

    def query_for(self, index: int) -> Query:
        row = int(self.rows[index])
        if self.match is None:
            return Query(row=row, plan=self.plan if self.model.dataset.tested[row] else None)
        if self.left_out is not None and self.left_out[row] >= 0:
            return Query(row=int(self.left_out[row]))
        name = f"Row {row + 1:,} of {self.table.name}"
        return Query(self.model.fields(self.match.values[row]), name=name, truth=self.truth(index))

    def records(self, reasons: Sequence[tuple[Reason, ...]] | None = None) -> list[dict[str, Any]]:
        """Return each row's answer as plain values, for JSON and scripts."""
        columns: dict[str, Sequence[Any]] = {"row": (self.rows + 1).tolist()}
        if isinstance(self.answers, Estimates):
            columns |= {name: one.tolist() for name, one in _estimate_columns(self.answers).items()}
        else:
            columns |= self._ranked_records() if self.positive else self._class_records()
        if pictures := picture_columns(self.table):  # A folder's rows have no other names.
            columns["picture"] = [pictures[0].text(row) for row in self.rows.tolist()]
        columns["note"] = self.all_notes()
        if reasons is not None:
            columns["reasons"] = [[vars(reason) for reason in own] for own in reasons]
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def _ranked_records(self) -> dict[str, list[Any]]:
        columns = {"chance": self.chances.tolist(), "flagged": self.flagged.tolist()}
        if names := self.name_column:
            columns["name"] = [names.text(row) for row in self.rows.tolist()]
        return columns

    def _class_records(self) -> dict[str, list[Any]]:
        predicted = [self.predicted(index) for index in range(len(self))]
        columns = {"predicted": predicted, "confidence": self.confidence.tolist()}
        if self.votes.chances is not None:
            columns["chances"] = [
                dict(zip(self.model.dataset.classes, own, strict=True)) if any(own) else None
                for own in self.votes.chances.tolist()
            ]
            columns["plausible"] = [self.plausible(index) for index in range(len(self))]
        return columns

    @property
    def name_column(self) -> Column | None:
        """Return the column that names or identifies the rows."""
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
        if self.match is None:
            extra |= origin_column(self.model.by_model, self.rows)
        if reasons is not None:
            for place in range(MAIN_REASONS):
                extra[f"reason_{place + 1}"] = [
                    own[place].text(self.model) if place < len(own) else None for own in reasons
                ]
        write_table(target, self.table, extra=extra, rows=self.rows, guard=guard, bom=bom)

    def _columns(self) -> dict[str, Values]:
        found = self.answers
        nearest: dict[str, Values] = {
            "nearest_row": [row + 1 if row >= 0 else None for row in found.nearest_rows.tolist()],
            "nearest_distance": found.nearest_distances,
            "note": self.all_notes(),
        }
        if isinstance(found, Estimates):
            return {**_estimate_columns(found), **nearest}
        predicted = np.array([*self.model.dataset.classes, None], object)[found.labels]
        if self.positive:
            return {
                "rank": np.arange(1, len(self) + 1),
                "row": self.rows + 1,
                "chance": self.chances,
                "flagged": np.where(self.flagged, "yes", "no").tolist(),
                "predicted": predicted,
                "note": nearest["note"],
            }
        columns: dict[str, Values] = {"predicted": predicted, "confidence": self.confidence}
        columns |= self._by_class("share", found.shares) | nearest
        if found.chances is not None:
            columns |= self._by_class("chance", found.chances)
            columns["plausible"] = ["; ".join(self.plausible(index)) for index in range(len(self))]
        return columns

    def _by_class(self, prefix: str, values: Floats) -> dict[str, Values]:
        classes = enumerate(self.model.dataset.classes)
        return {f"{prefix}_{name}": self._answered(values[:, label]) for label, name in classes}


def _estimate_columns(found: Estimates) -> dict[str, Floats]:
    return {"estimate": found.estimates, "low": found.low, "high": found.high}
