"""The rows near a query, laid out around it so that each one's radius is its true distance.

Identical rows make one spot. S is the number of spots.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from knn_desktop.core.explain.angles import angles_for
from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.metric.probe import Probe
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.core.search.index import NeighbourIndex
from knn_desktop.core.search.neighbours import TIE
from knn_desktop.util.arrays import MIXER, Floats, Ints

FEWEST_ROWS, MOST_SPOTS = 40, 300
_FEWEST_OUTSIDE = 20  # rows that do not vote, so that there is something to drag the circle over
_MOST_LEVELS = 16  # of one category that get a direction of their own


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    """The spots come nearest first. Where more rows vote than can be drawn, they are a sample."""

    rows: Ints  # every row that was found, nearest first, whether or not its spot is drawn
    members: tuple[Ints, ...]  # each spot's rows
    distances: Floats  # (S,)
    angles: Floats  # (S,) in radians, clockwise from the top
    within: Ints  # (S,) how many rows are at most as far as each spot, ties included
    voters: int
    radius: float  # of a circle that holds exactly the voters

    @cached_property
    def voting(self) -> int:
        """Return how many of the spots vote."""
        return int(np.count_nonzero(self.within <= self.voters))

    @property
    def hidden_voters(self) -> int:
        return self.voters - sum(len(rows) for rows in self.members[: self.voting])

    def k_at(self, radius: float) -> int:
        """Return the k whose voters are the rows within `radius`, or at least the nearest."""
        return int(self.within[max(0, int(np.count_nonzero(self.distances <= radius)) - 1)])

    def k_after(self, steps: int) -> int:
        """Return the k that takes in the next few distances, or gives up the last few."""
        ks = np.unique(self.within)
        place = np.searchsorted(ks, self.voters, "right") - 1 + steps
        return int(ks[np.clip(place, 0, len(ks) - 1)])


def neighbourhood_of(
    predictor: Predictor,
    query: Floats,
    voters: int,
    *,
    leave_out: int | None = None,
    previous: Neighbourhood | None = None,
) -> Neighbourhood | None:
    """Lay out the rows near a `query` (F,), of which `voters` voted; None if it is all blank.

    Rows that are also in `previous` keep their angles, so that a drag does not shuffle them.
    """
    predictor = predictor.without_rote()
    metric, probe = predictor.model.probe(query, leave_out)
    index = predictor.model.index()
    left_out = predictor.model.left_out(leave_out)
    if metric is not index.metric:  # It was fitted afresh, without the row.
        index = NeighbourIndex(metric)
        left_out = None
    wanted = max(FEWEST_ROWS, min(3 * predictor.k, MOST_SPOTS), voters + _FEWEST_OUTSIDE)
    excluded = None if left_out is None else np.array([left_out])
    found = index.search_one(probe, excluded, min(wanted, len(metric.training.rows)))
    if found is None or not (real := found.counts[0] > 0).any():
        return None
    order = np.lexsort((found.rows[0, real], found.distances[0, real]))
    rows, distances = found.rows[0, real][order], found.distances[0, real][order]

    spot_of, firsts = _identical(metric, probe, rows, distances)
    drawn = _thinned(len(firsts), int(np.count_nonzero(firsts < voters)))
    members = tuple(rows[places] for places in _places_of(spot_of, drawn))
    firsts = firsts[drawn]
    within = np.searchsorted(distances, distances[firsts] * TIE, "right")
    within[firsts < voters] = np.minimum(within[firsts < voters], voters)
    known = _known_angles(previous, rows[firsts])
    angles = angles_for(_directions(metric, probe, rows[firsts]), distances[firsts], known)
    radius = _radius(distances, voters)
    return Neighbourhood(rows, members, distances[firsts], angles, within, voters, radius)


def _radius(distances: Floats, voters: int) -> float:
    """Return the distance halfway from the last voter to the first row that does not vote."""
    if not voters:
        return 0.0
    if voters < len(distances):
        return float(distances[voters - 1 : voters + 1].mean())
    return float(distances[-1] * 1.05) or 1.0


def _identical(
    metric: FittedMetric, probe: Probe, rows: Ints, distances: Floats
) -> tuple[Ints, Ints]:
    """Return each row's spot, and the place of each spot's first row. Spots go nearest first."""
    keys = distances.view(np.uint64).copy()
    if (distances[1:] == distances[:-1]).any():
        for feature in metric.features_in(probe).tolist():
            values = np.nan_to_num(metric.dataset.features[feature].values[rows], nan=np.inf) + 0.0
            keys = (keys ^ (keys >> np.uint64(29))) * MIXER
            keys += values.view(np.uint64)
        keys[distances == 0] = 0  # The centre has room for only one spot.
    _, firsts, spot_of = np.unique(keys, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[spot_of], np.sort(firsts)


def _thinned(spots: int, voting: int) -> Ints:
    """Return the spots to draw. Too many voters are sampled evenly, from nearest to farthest."""
    inside = min(voting, MOST_SPOTS - min(spots - voting, _FEWEST_OUTSIDE))
    sampled = np.linspace(0, voting - 1, inside).round().astype(np.intp)
    return np.concatenate([sampled, np.arange(voting, min(spots, voting + MOST_SPOTS - inside))])


def _places_of(spot_of: Ints, spots: Ints) -> list[Ints]:
    order = np.argsort(spot_of, kind="stable")
    starts, stops = (np.searchsorted(spot_of[order], spots + by) for by in (0, 1))
    return [order[start:stop] for start, stop in zip(starts, stops, strict=True)]


def _known_angles(previous: Neighbourhood | None, rows: Ints) -> Floats:
    """Return the angle that each of `rows` had, or NaN."""
    angles = {}
    if previous:
        angles = {int(m[0]): a for m, a in zip(previous.members, previous.angles, strict=True)}
    return np.array([angles.get(row, np.nan) for row in rows.tolist()])


@np.errstate(all="ignore")
def _directions(metric: FittedMetric, probe: Probe, rows: Ints) -> Floats:
    """Return unit vectors (S, D) from the query to `rows`. Each level of a category is an axis."""
    numbers, differences = (part[:, 0] for part in metric.compare(probe, rows[None]))
    axes = [np.nan_to_num((numbers - probe.values) / probe.units).clip(-1e100, 1e100)]
    cells = metric.levels.stored[probe.categories[:, None], rows]
    for levels, difference in zip(cells, differences, strict=True):
        axes.append((np.unique(levels)[:_MOST_LEVELS, None] == levels) * difference)
    vectors = np.vstack(axes).T
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1))
