"""How the held-out sample's rows are answered under every choice of k, from one search."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from knn_desktop.core.learn.calibration.adjustment import Gaps
from knn_desktop.core.learn.calibration.held_out import HeldOutSample
from knn_desktop.core.search.neighbours import Neighbours
from knn_desktop.core.settings import Votes
from knn_desktop.core.voting import STEEP_TAPER, VoteRule, class_shares, vote_parts
from knn_desktop.util.arrays import Floats, Ints

SPREAD_ROWS = 30
_FEW_ROWS = 100
_STEPS_UP = 2  # from the best plain vote, since an adjusted one bears a larger k


class VoteChoice(NamedTuple):
    k: int
    taper: float = STEEP_TAPER  # the exponent of a tapered vote


@dataclass(frozen=True, eq=False)
class Survey:
    """The n sampled rows that got an answer, under each of the choices."""

    choices: Sequence[VoteChoice]
    truth: NDArray[Any]  # (n,)
    weights: Floats  # (n,)
    groups: Ints | None  # (n,)
    outputs: Floats  # (choices, n, D) each class's share, or the voters' mean
    gaps: NDArray[Any]  # (choices, n, G)
    spreads: Floats  # (n,) for a number
    doubt: float  # by Laplace's rule of succession, since a few rows may all be right by luck

    @classmethod
    def of(cls, sample: HeldOutSample, choices: Sequence[VoteChoice], gaps: Gaps | None) -> Self:
        dataset = sample.metric.source.dataset
        shape = len(choices), len(sample.rows)
        outputs = np.zeros((*shape, max(1, len(dataset.classes))))
        precision = np.float32 if gaps and gaps.curves else np.float64  # Curves are many columns.
        mean_gaps = np.zeros((*shape, gaps.width if gaps else 0), precision)
        spreads = np.full(len(sample.rows), np.nan)

        def record(positions: Ints, neighbours: Neighbours) -> None:
            parts = np.zeros((len(positions), len(choices), neighbours.rows.shape[1]))
            for at, (k, taper) in enumerate(choices):
                voters = neighbours.nearest(k)
                votes = replace(sample.votes, taper=taper)
                parts[:, at, : voters.rows.shape[1]] = vote_parts(voters, votes)
                if dataset.classes:
                    outputs[at, positions] = class_shares(voters, dataset, votes)
            spread: Floats | float = 0
            if not dataset.classes:
                outputs[:, positions, 0] = np.einsum(
                    "qik,qk->iq", parts, dataset.numbers.take(neighbours.rows)
                )
                spread = spreads_of(neighbours, dataset.numbers)
            spreads[positions] = np.where(parts.any(axis=(1, 2)), spread, np.nan)
            if gaps:
                values = sample.queries.take(positions).values()
                mean_gaps[:, positions] = gaps.means(values, neighbours.rows, parts).swapaxes(0, 1)

        most = max(choice.k for choice in choices)
        sample.search(most if dataset.classes else max(most, SPREAD_ROWS), record)
        answered = ~np.isnan(spreads)
        if not answered.all():
            mean_gaps = mean_gaps[:, answered]
        groups = sample.metric.source.relation().groups_of(sample.rows[answered])
        if groups is not None and len(np.unique(groups)) == len(groups):
            groups = None
        count = int(answered.sum())
        return cls(
            choices,
            sample.truth[answered],
            sample.weights[answered],
            groups,
            outputs[:, answered],
            mean_gaps,
            spreads[answered],
            2 / (count + 2) if count < _FEW_ROWS and not dataset.learns_as_version_2 else 0.0,
        )

    def worth_adjusting(self, best: int) -> list[int]:
        """Return the choices to try with adjustments, given the `best` without them."""
        last = len(self.choices) - 1
        return sorted({best, last, min(best + _STEPS_UP, last)})


def spreads_of(neighbours: Neighbours, targets: Floats) -> Floats:
    """Return the mean absolute deviation (Q,) among the nearest rows, the nearer counting more."""
    nearest = neighbours.nearest(SPREAD_ROWS)
    parts = vote_parts(replace(nearest, beyond=2 * nearest.reach), VoteRule(Votes.TAPERED))
    values = targets.take(nearest.rows)
    means = (parts * values).sum(axis=1, keepdims=True)
    return np.asarray((parts * np.abs(values - means)).sum(axis=1))
