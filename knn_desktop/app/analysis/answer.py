"""A query's answer, with the names and words that explain it."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.wording import percent, tally
from knn_desktop.app.state.document import Query
from knn_desktop.core.dataset import FeatureKind
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.predict.results import Explanation
from knn_desktop.core.settings import Votes
from knn_desktop.core.voting import UNANSWERED
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.progress import Progress, no_progress
from knn_desktop.util.text import counted

MAX_GROUPS = 25


@dataclass(frozen=True)
class Neighbour:
    row: int  # from 1, as users count
    name: str
    label: str
    distance: float
    weight: float
    exemplar_weight: float | None
    filled: bool  # a number that counted was blank in this row, so the median stood in


@dataclass(frozen=True, eq=False)
class Group:
    """Neighbours that are identical on every feature that counted."""

    rows: Ints
    distance: float


@dataclass(frozen=True, eq=False)
class Answer:
    model: Model
    query: Query
    classifier: Classifier
    leave_out: int | None
    vector: Floats
    explanation: Explanation
    groups: tuple[Group, ...]  # the nearest few

    @property
    def prediction(self) -> str | None:
        label = self.explanation.prediction
        return None if label == UNANSWERED else self.classifier.dataset.classes[label]

    @property
    def shares(self) -> dict[str, float]:
        """Every class's share of the vote: the winner, then the others from the largest down."""
        pairs = zip(self.classifier.dataset.classes, self.explanation.shares.tolist(), strict=True)
        return dict(sorted(pairs, key=lambda pair: (pair[0] != self.prediction, -pair[1])))

    @property
    def truth(self) -> str | None:
        query = self.query
        if query.changed:
            return None
        return query.truth if query.row is None else self.model.label(query.row)

    @property
    def voters(self) -> int:
        return len(self.explanation.rows)

    @property
    def neighbours(self) -> list[Neighbour]:
        return [self.neighbour(rank) for rank in range(self.voters)]

    def neighbour(self, rank: int) -> Neighbour:
        found = self.explanation
        row = int(found.rows[rank])
        return Neighbour(
            row + 1,
            self.model.row_name(row),
            self.model.label(row) or "",
            float(found.distances[rank]),
            float(found.weights[rank]),
            None if found.exemplar_weights is None else float(found.exemplar_weights[rank]),
            any(np.isnan(values[row]) for values in self._fillable),
        )

    @cached_property
    def _fillable(self) -> list[Floats]:
        features = (self.model.dataset.features[i] for i in np.flatnonzero(self.explanation.used))
        return [feature.values for feature in features if feature.kind is not FeatureKind.CATEGORY]

    @property
    def given(self) -> Bools:
        """Which features the query has: (features,)."""
        return ~np.isnan(self.vector)

    @property
    def features_used(self) -> list[str]:
        return [self.model.dataset.features[i].name for i in np.flatnonzero(self.explanation.used)]

    @property
    def verdict(self) -> str:
        """The vote in a few words, or the reason why there was none."""
        if self.prediction is None:
            return self.explanation.reason
        share = self.shares[self.prediction]
        tie = ", a tie" if self.explanation.tie else ""
        settings = self.classifier.settings
        if settings.votes is Votes.EQUAL or settings.rote:
            return f"{round(share * self.voters):,} of {counted(self.voters, 'vote')}{tie}"
        return f"{percent(share, 0)} of the weighted vote{tie}"

    @property
    def basis(self) -> str:
        """Which values the answer rests on."""
        query, given, total = self.query, int(self.given.sum()), len(self.vector)
        if given < total:
            others = "the other is" if total - given == 1 else "the others are"
            text = f"Uses {given} of {counted(total, 'feature')}; {others} blank."
        else:
            few = {1: "the one feature", 2: "both features"}
            text = f"Uses {few.get(total, f'all {total:,} features')}."
        if query.row is not None:
            kept = int((self.vector == self.model.dataset.record(query.row)).sum())
            lead = "Uses" if kept == total else text
            text = (
                f"{lead} {counted(kept, 'value')} from row {query.row + 1:,}, which does not vote."
            )
        if query.plan is not None:
            text += " Its neighbours come from the training part that scored it."
        return text

    @property
    def notes(self) -> list[str]:
        notes = list(self.explanation.notes)
        if self.groups and len((group := self.groups[0]).rows) > 1:
            how = "match the query" if group.distance == 0 else "are identical and nearest"
            counts = self.tally(group)
            classes = f"of which {tally(counts)}" if len(counts) > 1 else f"all “{min(counts)}”"
            notes.insert(0, f"{len(group.rows):,} rows {how}, {classes}.")
        return notes

    def tally(self, group: Group) -> dict[str, int]:
        dataset = self.model.dataset
        counts = Counter(dict(enumerate(np.bincount(dataset.labels[group.rows]).tolist())))
        return {dataset.classes[label]: number for label, number in counts.most_common() if number}


def answer(model: Model, query: Query, progress: Progress = no_progress) -> Answer:
    classifier, leave_out = model.predictor_for(query)
    vector = model.vector(query)
    explanation = classifier.explain(vector, leave_out=leave_out, progress=progress)
    groups = _nearest_groups(model, explanation)
    return Answer(model, query, classifier, leave_out, vector, explanation, groups)


def _nearest_groups(model: Model, explanation: Explanation) -> tuple[Group, ...]:
    columns = [model.dataset.features[i].values for i in np.flatnonzero(explanation.used)]
    rows, distances = explanation.rows, explanation.distances
    free = np.ones(len(rows), bool)
    groups: list[Group] = []
    while free.any() and len(groups) < MAX_GROUPS:
        first = int(free.argmax())
        alike = np.flatnonzero(free & (distances == distances[first]))
        for values in columns:
            if len(alike) == 1:
                break
            own, others = values[rows[first]], values[rows[alike]]
            alike = alike[np.isnan(others) if np.isnan(own) else others == own]
        free[alike] = False
        groups.append(Group(rows[alike], float(distances[first])))
    return tuple(groups)


def title_of(query: Query, index: int) -> str:
    if query.row is not None:
        return f"Row {query.row + 1:,}" + (", changed" if query.changed else "")
    if query.name:
        return query.name + (", changed" if query.changed else "")
    return f"Query {index + 1}"
