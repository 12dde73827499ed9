"""A query's answer, with the names and words that explain it."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from knn_desktop.app.analysis.colours import class_mark, number_mark
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.wording import chance, percent, short_percent, tally
from knn_desktop.app.state.document import Query
from knn_desktop.core.dataset import FeatureKind
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.core.predict.results import Estimation, Explanation, NearestRows
from knn_desktop.core.settings import Votes
from knn_desktop.core.targets import NumberTarget
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.text import counted, listed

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
    value: float | None = None  # of a number target
    adjusted: float | None = None  # for how the row differs from the query


@dataclass(frozen=True, eq=False)
class Group:
    """Neighbours that are identical on every feature that counted."""

    rows: Ints
    distance: float


@dataclass(frozen=True, eq=False)
class Answer:
    """A class, an estimate or, with no target, just the nearest rows."""

    model: Model
    query: Query
    predictor: Predictor
    leave_out: int | None
    vector: Floats
    explanation: NearestRows
    groups: tuple[Group, ...]  # the nearest few

    def __repr__(self) -> str:
        return f"<Answer {self.headline!r} from {counted(self.voters, 'neighbour')}>"

    @property
    def vote(self) -> Explanation | None:
        """The explanation, where the answer is a class."""
        found = self.explanation
        return found if isinstance(found, Explanation) and self.voters else None

    @property
    def estimation(self) -> Estimation | None:
        found = self.explanation
        return found if isinstance(found, Estimation) and self.voters else None

    @property
    def prediction(self) -> str | None:
        return self.predictor.dataset.classes[self.vote.prediction] if self.vote else None

    @property
    def estimate(self) -> float | None:
        return self.estimation.estimate if self.estimation else None

    @property
    def range(self) -> tuple[float, float] | None:
        found = self.estimation
        return (found.low, found.high) if found and not math.isnan(found.low) else None

    def _by_class(self, values: Floats) -> dict[str, float]:
        pairs = zip(self.predictor.dataset.classes, values.tolist(), strict=True)
        return dict(sorted(pairs, key=lambda pair: (pair[0] != self.prediction, -pair[1])))

    @property
    def shares(self) -> dict[str, float]:
        """Every class's share of the vote: the answer, then the others from the largest down."""
        return self._by_class(
            self.vote.shares if self.vote else np.zeros(len(self.predictor.dataset.classes))
        )

    @property
    def chances(self) -> dict[str, float]:
        """In the same order. It is empty unless the settings ask for chances."""
        return (
            self._by_class(self.vote.chances) if self.vote and self.vote.chances is not None else {}
        )

    @property
    def plausible(self) -> list[str]:
        """The classes that cannot be ruled out, the answer first."""
        if self.vote is None or self.vote.plausible is None:
            return []
        kept = self._by_class(self.vote.plausible.astype(float))
        return [name for name in self.chances if kept[name] or name == self.prediction]

    @property
    def flagged(self) -> bool | None:
        """Whether a decision rule flags the query; None with no rule."""
        return (
            self.vote.prediction == self.vote.rule.positive
            if self.vote and self.vote.rule
            else None
        )

    @property
    def rule_text(self) -> str:
        if not (self.vote and (rule := self.vote.rule)):
            return ""
        name = self.predictor.dataset.classes[rule.positive]
        own, cut_off = chance(self.chances[name]), short_percent(rule.cut_off)
        if abs(self.chances[name] - rule.cut_off) < 0.01:
            own, cut_off = percent(self.chances[name], 2), percent(rule.cut_off, 2)
        if self.flagged:
            side = "at" if own == cut_off else "over"
            return f"Flagged: {own} is {side} the cut-off of {cut_off}."
        return f"Not flagged: {own} for “{name}” is under the cut-off of {cut_off}."

    @property
    def truth(self) -> str | float | None:
        query, model = self.query, self.model
        if query.changed:
            return None
        if query.row is None:
            return query.truth
        if isinstance(target := model.dataset.target, NumberTarget):
            return float(target.values[query.row]) if target.known[query.row] else None
        return model.label(query.row)

    @property
    def truth_text(self) -> str:
        if (truth := self.truth) is None or not self.voters:
            return ""
        if isinstance(truth, str):
            return (
                f"True class: {truth}, so this answer is "
                f"{'right' if truth == self.prediction else 'wrong'}."
            )
        ends = self.range
        place = (
            f", {'within' if ends[0] <= truth <= ends[1] else 'outside'} the range" if ends else ""
        )
        return f"True value: {self.model.amount(truth, exact=True)}{place}."

    @property
    def text(self) -> str:
        """The class or the estimate; empty where there is neither."""
        return self.prediction or (
            "" if self.estimate is None else self.model.amount(self.estimate)
        )

    @property
    def mark(self) -> int:
        """The colour of the answer."""
        if self.estimate is not None:
            return number_mark(self.model.dataset, self.estimate)
        return class_mark(self.model, self.prediction)

    @property
    def headline(self) -> str:
        if not self.voters:
            return "No answer"
        return self.model.headline(self.text) if self.model.target else "The most similar rows"

    @property
    def certainty(self) -> str:
        """The answer's chance beside its class's share of all rows, or an estimate's range."""
        if ends := self.range:
            low, high = map(self.model.amount, ends)
            return f"{short_percent(self.predictor.settings.coverage)} range: {low} to {high}"
        if not (self.vote and self.prediction and self.chances and self.model.has_chances):
            return ""
        sizes = self.predictor.training.class_sizes
        overall = chance(sizes[self.vote.prediction] / sizes.sum())
        return f"{chance(self.chances[self.prediction])} chance ({overall} of all rows)"

    @property
    def doubts(self) -> str:
        others = self.plausible[1:] if self.model.has_chances else []
        return f"Cannot rule out: {listed(others, most=3)}." if others else ""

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
            float(numbers.values[rank]) if (numbers := self.estimation) else None,
            float(numbers.adjusted[rank]) if numbers else None,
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
        if not self.voters:
            return self.explanation.reason
        if not (self.vote and self.prediction):
            how = "adjusted " if self.predictor.settings.auto else ""
            return (
                f"from {counted(self.voters, f'{how}comparable')}"
                if self.model.target
                else f"the nearest {self.voters:,}"
            )
        share, tie = self.shares[self.prediction], ", a tie" if self.vote.tie else ""
        if self.predictor.votes is Votes.EQUAL:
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
            learned = "neighbours and cut-off" if self.vote and self.vote.rule else "neighbours"
            text += f" Its {learned} come from the training part that scored it."
        elif query.row is not None and self.predictor.settings.auto:
            text += " The weights were learned with it."
        return text

    @property
    def notes(self) -> list[str]:
        notes = list(self.explanation.notes)
        if self.groups and len((group := self.groups[0]).rows) > 1:
            how = "match the query" if group.distance == 0 else "are identical and nearest"
            if counts := self.tally(group):
                how += (
                    f", of which {tally(counts)}" if len(counts) > 1 else f", all “{min(counts)}”"
                )
            notes.insert(0, f"{len(group.rows):,} rows {how}.")
        return notes

    def tally(self, group: Group) -> dict[str, int]:
        if not (dataset := self.model.dataset).classes:
            return {}
        counts = Counter(dict(enumerate(np.bincount(dataset.labels[group.rows]).tolist())))
        return {dataset.classes[label]: number for label, number in counts.most_common() if number}


def answer(model: Model, query: Query) -> Answer:
    predictor, leave_out = model.predictor_for(query)
    vector = model.vector(query)
    explanation = predictor.explain(vector, leave_out=leave_out)
    groups = _nearest_groups(model, explanation)
    return Answer(model, query, predictor, leave_out, vector, explanation, groups)


def with_chances(found: Answer, *, if_ready: bool = False) -> Answer:
    """Add chances to a plain vote. With `if_ready`, add them only if that takes no work."""
    vote, classifier = found.vote, found.predictor
    if not (
        vote
        and vote.chances is None
        and found.model.has_chances
        and isinstance(classifier, Classifier)
    ):
        return found
    calibration = (
        classifier.known_calibration(vote.used) if if_ready else classifier.calibration(vote.used)
    )
    return (
        replace(found, explanation=classifier.with_chances(vote, calibration))
        if calibration
        else found
    )


def _nearest_groups(model: Model, explanation: NearestRows) -> tuple[Group, ...]:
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


def title_of(query: Query, index: int, model: Model | None = None) -> str:
    """With a `model`, a row is given its name or id too."""
    if query.row is not None:
        name = model.row_id(query.row) if model else ""
        return (
            f"Row {query.row + 1:,}"
            + (f": {name}" if name else "")
            + (", changed" if query.changed else "")
        )
    if query.name:
        return query.name + (", changed" if query.changed else "")
    return f"Query {index + 1}"
