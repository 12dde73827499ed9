"""A case beside its neighbours, column by column, as the window and the reports show them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from knn_desktop.app.analysis.case.answer import Answer
from knn_desktop.app.analysis.case.words import MarkedText
from knn_desktop.app.analysis.wording import cell_text, percent
from knn_desktop.core.learn.calibration.adjustment import Shifts
from knn_desktop.data.options import ColumnKind
from knn_desktop.data.table.column import Column
from knn_desktop.util.arrays import Floats
from knn_desktop.util.text import counted

FIRST_FEW = 10
_MOST_CLASSES_NAMED = 3
_NO_LETTER = "·"


@dataclass(frozen=True, eq=False)
class Trait:
    """A trait is a column of features, with the case's own value in it."""

    column: Column
    features: list[int]
    text: str  # empty where the case is blank
    counts: bool  # in this case's distances
    is_assumed: bool

    @property
    def is_letters(self) -> bool:
        return self.column.kind is ColumnKind.LETTERS

    @property
    def is_text(self) -> bool:
        return self.column.kind is ColumnKind.TEXT


@dataclass(frozen=True)
class Likeness:
    """A likeness says how one neighbour compares with the case in one trait."""

    text: str
    share: float  # of this neighbour's distance
    strength: float  # from 0 to 1, on one scale for all the neighbours
    adjustment: float  # to the neighbour's number
    stand_in: str  # the value that was used for a blank
    differing: frozenset[int]  # the places of the letters that are not the case's


@dataclass(frozen=True)
class _Breakdown:
    """This holds one neighbour's figures by feature."""

    shares: dict[int, float]
    adjustments: dict[int, float]
    stand_ins: dict[int, str]


class Resemblance:
    """A neighbour is compared only when it is asked for, since every row of a table may vote."""

    def __init__(self, answer: Answer) -> None:
        self.answer = answer
        self.traits = _traits(answer)
        self._breakdowns: dict[int, _Breakdown] = {}

    @property
    def unpictured_traits(self) -> list[Trait]:
        """Return the traits that a thumbnail does not already show."""
        thumbnails = self.answer.model.thumbnails
        shown = thumbnails.features if thumbnails else ()
        return [trait for trait in self.traits if trait.column.name not in shown]

    def picture(self, rank: int) -> bytes | None:
        thumbnails = self.answer.model.thumbnails
        return thumbnails.of_row(int(self.answer.explanation.rows[rank])) if thumbnails else None

    @cached_property
    def votes(self) -> Floats:
        """Return each neighbour's part of the vote."""
        weights = self.answer.explanation.weights
        return np.asarray(weights / weights.sum())

    @cached_property
    def has_unequal_votes(self) -> bool:
        return bool(self.answer.model.target and np.ptp(self.votes) > 0)

    @property
    def is_adjusted(self) -> bool:
        """Return whether the neighbours' numbers are adjusted for how they differ from the case."""
        return self.answer.estimation is not None and self.answer.predictor.settings.auto

    def vote_text(self, rank: int) -> str:
        return percent(self.votes[rank], 0 if self.answer.voters <= FIRST_FEW else 1)

    @property
    def summary(self) -> str:
        """Say how the neighbours vote and, if they are many, how much the first few count."""
        answer = self.answer
        rows = counted(answer.voters, "row")
        if not answer.model.target:
            return f"The {rows} most like this case, nearest first."
        text = f"{rows} {'votes' if answer.voters == 1 else 'vote'}"
        if answer.vote:
            text += f": {self._tally()}"
        if answer.voters > FIRST_FEW:
            text += f". The first ten hold {percent(self.votes[:FIRST_FEW].sum(), 0)} of the vote"
        return f"{text}."

    def _tally(self) -> str:
        voted = [(name, share) for name, share in self.answer.shares.items() if share]
        parts = [
            f"{percent(share, 0)} for “{name}”"
            if self.has_unequal_votes
            else f"{round(share * self.answer.voters):,} for “{name}”"
            for name, share in voted[:_MOST_CLASSES_NAMED]
        ]
        return ", ".join(parts) + (" and others" if len(voted) > len(parts) else "")

    def text(self, rank: int, trait: Trait) -> str:
        model = self.answer.model
        row = int(self.answer.explanation.rows[rank])
        if not trait.is_letters:
            return cell_text(trait.column, row)
        features = model.dataset.features
        return "".join(
            model.text(at, features[at].values[row]) or _NO_LETTER for at in trait.features
        )

    def marked(self, rank: int | None, trait: Trait) -> MarkedText:
        """Return a neighbour's text with its shared words, or for None, the case's main words."""
        if match := self.answer.text_match(trait.features[0]):
            return match.marked if rank is None else match.neighbour(rank)
        return MarkedText(trait.text if rank is None else self.text(rank, trait))

    def likeness(self, rank: int, trait: Trait) -> Likeness:
        found = self.breakdown(rank)
        text = self.text(rank, trait)
        share = sum(found.shares.get(at, 0.0) for at in trait.features)
        # A near row's cells are paler than a far one's, although the shares of both add up to 1.
        distances = self.answer.explanation.distances
        reach = distances[:FIRST_FEW][-1]
        nearness = min(1.0, float(distances[rank] / reach)) if reach > 0 else 1.0
        letters = enumerate(zip(text, trait.text, strict=False)) if trait.is_letters else ()
        return Likeness(
            text,
            share,
            share * nearness,
            sum(found.adjustments.get(at, 0.0) for at in trait.features),
            found.stand_ins.get(trait.features[0], ""),
            frozenset(at for at, (theirs, own) in letters if own not in (theirs, _NO_LETTER)),
        )

    def breakdown(self, rank: int) -> _Breakdown:
        if rank not in self._breakdowns:
            self._breakdowns[rank] = _breakdown(self.answer, rank)
        return self._breakdowns[rank]


def _breakdown(answer: Answer, rank: int) -> _Breakdown:
    model = answer.model
    row = int(answer.explanation.rows[rank])
    parts = answer.predictor.differences(answer.vector, row, leave_out=answer.leave_out)
    fitted = answer.predictor.model
    adjustments = {}
    if model.estimates and (adjustment := fitted.adjustment(answer.explanation.used)):
        shifts = Shifts(fitted.metric(), adjustment, answer.vector[:, None], np.array([[row]]))
        adjustments = {at: by.item() for at, by in shifts.by_feature(np.ones((1, 1))).items()}
    return _Breakdown(
        {part.feature: part.share for part in parts},
        adjustments,
        {part.feature: model.brief(part.feature, part.row_value) for part in parts if part.filled},
    )


def _traits(answer: Answer) -> list[Trait]:
    """Return the columns that count, the weightiest first, and then the others."""
    weights = answer.predictor.model.weights
    traits = [_trait(answer, features) for features in answer.model.column_features.values()]
    return sorted(traits, key=lambda one: (not one.counts, -weights[one.features].sum()))


def _trait(answer: Answer, features: list[int]) -> Trait:
    model = answer.model
    query = answer.query
    column = model.column(features[0])
    names = [model.dataset.features[at].name for at in features]
    write = model.text if column.kind is ColumnKind.TEXT else model.brief
    texts = [write(at, answer.vector[at]) for at in features]
    text = "".join(one or _NO_LETTER for one in texts) if any(texts) else ""
    is_spelled_by_file = column.kind is not ColumnKind.LETTERS and names[0] not in query.fields
    if text and query.row is not None and is_spelled_by_file:
        text = cell_text(column, query.row)
    counts = bool(answer.explanation.used[features].any())
    return Trait(column, features, text, counts, not query.assumed.isdisjoint(names))
