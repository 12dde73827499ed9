"""Around a query: its neighbourhood, with the marks and the words that a picture of it needs."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from knn_desktop.app.analysis.case.answer import Answer
from knn_desktop.app.analysis.colours import row_marks
from knn_desktop.core.explain.advice import usual_reach
from knn_desktop.core.explain.neighbourhood import Neighbourhood, neighbourhood_of
from knn_desktop.core.predict.results import Explanation
from knn_desktop.util.arrays import Ints
from knn_desktop.util.text import counted, shortened

_LONGEST_CLASS = 24  # characters
_NOTABLE_WEIGHTING = 0.2  # by which a share of the vote passes the share of the voters


@dataclass(frozen=True)
class Spot:
    """A spot is a row, or a pile of identical rows, in the picture. The query is at (0, 0)."""

    rows: tuple[int, ...]  # from 1
    distance: float
    angle: float  # in degrees, clockwise from the top
    x: float
    y: float
    votes: bool


@dataclass(frozen=True, eq=False)
class Around:
    """The picture shows the rows near a query, each at its true distance from it."""

    answer: Answer
    near: Neighbourhood
    usual_distance: float | None = None  # from a training row to its own k-th neighbour

    @property
    def radius(self) -> float:
        """Return the radius of the circle that holds exactly the voters."""
        return self.near.radius

    @property
    def spots(self) -> list[Spot]:
        """Return the spots, nearest first."""
        near = self.near
        xs, ys = near.distances * np.sin(near.angles), near.distances * np.cos(near.angles)
        places = np.column_stack([near.distances, np.degrees(near.angles), xs, ys]).tolist()
        rows = [tuple((members + 1).tolist()) for members in near.members]
        return [
            Spot(rows[spot], distance, angle, x, y, spot < near.voting)
            for spot, (distance, angle, x, y) in enumerate(places)
        ]

    @cached_property
    def marks(self) -> list[Ints]:
        """Return the marks of each spot's rows."""
        return [row_marks(self.answer.model, rows) for rows in self.near.members]

    def record(self) -> dict[str, Any]:
        """Return the picture as plain values, for JSON."""
        return {
            "radius": self.radius,
            "usual_distance": self.usual_distance,
            "hidden_voters": self.near.hidden_voters,
            "summary": self.summary,
            "spots": [vars(spot) for spot in self.spots],
        }

    @cached_property
    def summary(self) -> str:
        """Say what the picture shows, in a sentence or two."""
        near = self.near
        if not near.voters:
            return "No row matches exactly, so none votes."
        vote = self.answer.vote
        text = self._classes_summary(vote) if vote else self._other_summary()
        if near.hidden_voters:
            text += f" {near.voters - near.hidden_voters:,} of the voters are drawn."
        return text

    def _other_summary(self) -> str:
        rows = counted(self.near.voters, "row")
        found = self.answer.estimation
        if found is None:
            return f"The circle holds the {rows} most like the case."
        ends = (self.answer.model.amount(end(found.values), exact=True) for end in (np.min, np.max))
        span = " to ".join(dict.fromkeys(ends))
        return f"The estimate comes from the {rows} in the circle, at {span}."

    def _classes_summary(self, vote: Explanation) -> str:
        dataset = self.answer.predictor.dataset
        voters = self.near.voters
        labels = dataset.labels[self.near.rows]
        counts = np.bincount(labels[:voters])
        commonest = np.flatnonzero(counts == counts.max()).tolist()
        leader = vote.prediction if vote.prediction in commonest else commonest[0]

        def are(label: int, count: int) -> str:
            name = shortened(dataset.classes[label], _LONGEST_CLASS)
            return f"{'is' if count == 1 else 'are'} “{name}”"

        def among(label: int, rows: int) -> str:
            count = int(np.count_nonzero(labels[:rows] == label))
            share = "all" if count == rows else f"{count:,} of"
            return f"{share} the nearest {rows:,} {are(label, count)}"

        count = int(counts[leader])
        share = "All" if count == voters else f"{count:,} of the"
        inside = "The one row" if voters == 1 else f"{share} {counted(voters, 'row')}"
        text = f"{inside} in the circle {are(leader, count)}."
        if leader != vote.prediction:
            return text
        if vote.shares[leader] > count / voters + _NOTABLE_WEIGHTING:
            return f"{text} They are the nearer ones, and so count for more."
        # Past the size of the class, a wider circle is bound to favour the others.
        size = np.count_nonzero(dataset.labels[dataset.trains] == leader)
        widths = [int(w) for w in np.unique(self.near.within) if voters <= w <= size]
        for width in widths:
            wider = np.bincount(labels[:width])
            if wider.max() > wider[leader]:
                return f"{text} A close call: {among(int(wider.argmax()), width)}."
        if len(commonest) > 1 or (voters > 1 and np.sort(np.r_[0, counts])[-2] >= 0.8 * count):
            return f"{text} A close call."
        if widths and widths[-1] > voters:
            return f"{text} Farther out, {among(leader, widths[-1])}."
        return text


def place_rows(answer: Answer, previous: Around | None = None) -> Around | None:
    """Lay out the picture without its usual distance, if the query has anything to compare."""
    same_table = previous and previous.answer.model.dataset is answer.model.dataset
    same_case = previous and previous.answer.query.row == answer.query.row
    near = neighbourhood_of(
        answer.predictor,
        answer.vector,
        answer.voters,
        leave_out=answer.leave_out,
        previous=previous.near if previous and same_table and same_case else None,
    )
    return Around(answer, near) if near else None


def with_usual_distance(around: Around) -> Around:
    answer = around.answer
    usual = usual_reach(answer.predictor, answer.explanation.used)
    return replace(around, usual_distance=usual)


def around_of(answer: Answer) -> Around | None:
    """Lay out the whole picture. Return None if the query has nothing to compare."""
    around = place_rows(answer)
    return with_usual_distance(around) if around else None
