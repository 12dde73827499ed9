"""The smallest changes to a query that get it another answer.

Values are copied from near rows that get the wanted answer until the query gets it too. Then every
change that is not needed is undone, and numbers are pulled back towards the query. Every candidate
is put to the real model. F is the features, and Q the candidates.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from knn_desktop.core.dataset import FeatureKind
from knn_desktop.core.explain.indicators import IndicatorSet, indicator_sets
from knn_desktop.core.metric.queries import Queries
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.core.predict.regressor import Regressor
from knn_desktop.core.voting import UNANSWERED
from knn_desktop.util.arrays import Bools, Floats
from knn_desktop.util.sampling import sample

MOST_SUGGESTIONS = 3

_EFFORT = 2_000_000_000  # rows x features x candidates in one step; a large table tries fewer
_MOST_CANDIDATES, _FEWEST_CANDIDATES = 600, 60
_MOST_DONORS = 8
_NEAR_DONORS = 8  # rows looked at, for each donor
_VALUES_TRIED = 16  # of one feature at a time
_ALL_PARTS_UP_TO = 6  # changes, of which every part is tried on its own
_SAMPLED_ROWS = 2_000


@dataclass(frozen=True)
class Goal:
    """A goal says which answer is wanted."""

    rows: Bools  # (dataset rows,) those whose own target is a wanted one
    judge: Callable[[Queries], tuple[Bools, Floats]]  # whether each has it, and how near


def class_goal(predictor: Classifier, wanted: Bools) -> Goal:
    """Make the goal of getting any of the `wanted` (C,) classes."""

    def judge(queries: Queries) -> tuple[Bools, Floats]:
        found = predictor.answer(queries)
        probabilities = found.probabilities
        lead = probabilities[:, wanted].max(axis=1) - probabilities[:, ~wanted].max(axis=1)
        return (found.labels != UNANSWERED) & wanted[found.labels], lead

    return Goal(wanted[predictor.dataset.labels], judge)


def number_goal(predictor: Regressor, wanted: float, estimate: float) -> Goal:
    """Make the goal of moving the present `estimate` at least as far as `wanted`."""
    side = 1 if wanted >= estimate else -1

    def judge(queries: Queries) -> tuple[Bools, Floats]:
        found = predictor.answer(queries, ranges=predictor.settings.auto)
        lead = np.nan_to_num(side * (found.estimates - wanted), nan=-np.inf)
        return lead >= 0, lead

    return Goal(side * (predictor.targets - wanted) >= 0, judge)


def smallest_changes(
    predictor: Predictor,
    query: Floats,
    goal: Goal,
    *,
    leave_out: int | None = None,
    locked: Bools | None = None,
    steps: Floats | None = None,
) -> list[Floats]:
    """Return up to three versions of `query` (F,) that reach the `goal`, fewest changes first.

    Texts, pictures, and blank and `locked` (F,) features never change. A new number is a multiple
    of its feature's entry in `steps` (F,), or a value of some training row. A set of 0/1 features
    that spell out one category changes as one feature would.
    """
    search = _Search(predictor, query, goal, leave_out, locked, steps)
    if not search.free.any():
        return []
    found = search.single_changes()
    if len(found) < MOST_SUGGESTIONS:
        found += [search.copied_from(donor) for donor in search.donors(exclude=found)]
    tidied = [search.tidied(changed) for changed in found]
    chosen: list[Floats] = []
    for changed in sorted(tidied, key=search.cost):
        # A suggestion that changes all the features of a smaller one has nothing new to say.
        if not any((search.changes(other) <= search.changes(changed)).all() for other in chosen):
            chosen.append(changed)
    return [search.settled(changed[None])[0] for changed in chosen[:MOST_SUGGESTIONS]]


class _Search:
    def __init__(
        self,
        predictor: Predictor,
        query: Floats,
        goal: Goal,
        leave_out: int | None,
        locked: Bools | None,
        steps: Floats | None,
    ) -> None:
        self._predictor = predictor
        self._query = query
        self._goal = goal
        self._dataset = predictor.dataset
        self._left_out = predictor.model.left_out(leave_out)
        self._metric, self._probe = predictor.model.probe(query, leave_out)
        unlocked = np.ones(len(query), np.bool_) if locked is None else ~locked
        self.free: Bools = self._probe.used[:, 0] & unlocked & ~self._dataset.has_contents
        self._steps = np.zeros(len(query)) if steps is None else steps
        rows = predictor.training_rows
        self._sets = indicator_sets(self._dataset, rows)
        self._is_indicator = np.zeros(len(query), np.bool_)
        for one in self._sets:
            self._is_indicator[one.features] = True
            self.free[one.features] = self._free_in(one, unlocked[one.features])
        self._sample = np.sort(self._dataset.records(sample(rows, _SAMPLED_ROWS)).T, axis=1)
        affordable = _EFFORT // (len(rows) * len(query))
        self._budget = min(max(affordable, _FEWEST_CANDIDATES), _MOST_CANDIDATES)

    def _free_in(self, one: IndicatorSet, unlocked: Bools) -> Bools:
        """Return which of a set may change. The one that is set is cleared by setting another."""
        values = self._query[one.features]
        is_set = values == 1
        if not self.free[one.features].any() or (is_set & ~unlocked).any():
            return np.zeros(len(values), np.bool_)
        free: Bools = unlocked & ~np.isnan(values) & ~(is_set & one.is_complete)
        return free

    def settled(self, candidates: Floats) -> Floats:
        """Where a candidate sets one feature of a set, clear the one that the query has: (Q, F)."""
        candidates = candidates.copy()
        for one in self._sets:
            was_set = self._query[one.features] == 1
            switches = (candidates[:, one.features[~was_set]] == 1).any(axis=1)
            candidates[np.ix_(switches, one.features[was_set])] = 0
        return candidates

    def changes(self, changed: Floats) -> Bools:
        differs: Bools = self.free & (changed != self._query)
        return differs

    def cost(self, changed: Floats) -> tuple[int, float]:
        """Return how many features change, and then how far."""
        features = np.flatnonzero(self.changes(changed)).tolist()
        return len(features), sum(self._size(feature, changed[feature]) for feature in features)

    def single_changes(self) -> list[Floats]:
        """Return the least change of each feature that is enough alone, the smallest first."""
        free = np.flatnonzero(self.free).tolist()
        most = max(2, min(_VALUES_TRIED, 2 * self._budget // len(free)))
        trials = [(feature, value) for feature in free for value in self._spread(feature, most)]
        trials = sorted(trials, key=lambda trial: self._size(*trial))[: 4 * self._budget]
        candidates = np.tile(self._query, (len(trials), 1))
        for candidate, (feature, value) in zip(candidates, trials, strict=True):
            candidate[feature] = value
        best: dict[int, Floats] = {}
        for index in np.flatnonzero(self._judge(candidates)[0]):
            best.setdefault(trials[index][0], candidates[index])
        return list(best.values())[:_MOST_DONORS]

    def donors(self, exclude: list[Floats]) -> Floats:
        """Give the query all the free values of near rows, where that reaches the goal: (Q, F).

        Features that do it alone in `exclude` are kept, so that other ways are found.
        """
        rows = self._predictor.training_rows
        rows = rows[self._goal.rows[rows] & (rows != self._left_out)]
        if not len(rows):
            return np.empty((0, len(self._query)))
        with np.errstate(all="ignore"):
            distances = self._metric.distances(self._probe, rows[None])[0]
        rows = rows[distances.argsort(kind="stable")]
        half = self._budget // 4
        records = self._dataset.records(np.append(rows[:half], sample(rows[half:], half)))
        copied = self.free & ~np.isnan(records)
        for changed in exclude:
            copied &= ~self.changes(changed)
        candidates = np.where(copied, records, self._query)
        _, firsts = np.unique(np.where(self.free, candidates, 0), axis=0, return_index=True)
        candidates = candidates[np.sort(firsts)]
        most = min(_MOST_DONORS, max(MOST_SUGGESTIONS, self._budget // int(self.free.sum())))
        reached, nearness = self._judge(candidates)
        # The very nearest often only just reach it, and then need many small changes.
        near = np.flatnonzero(reached)[: _NEAR_DONORS * most]
        nearest, rest = near[: most // 2], near[most // 2 :]
        clearest = rest[np.argsort(-nearness[rest], kind="stable")]
        return np.asarray(candidates[np.append(nearest, clearest)[:most]])

    def copied_from(self, donor: Floats) -> Floats:
        """Copy the value that helps most, again and again, until the goal is reached."""
        current = self._query
        turn = 0
        while True:
            left = np.flatnonzero(self.free & (current != donor))
            sizes = np.array([self._size(feature, donor[feature]) for feature in left.tolist()])
            left = left[np.argsort(-sizes, kind="stable")[: self._budget]]
            candidates = np.tile(current, (len(left), 1))
            candidates[np.arange(len(left)), left] = donor[left]
            reached, nearness = self._judge(candidates)
            if reached.any():  # by the clearest change, since a slight one may only be noise
                return np.asarray(candidates[np.where(reached, nearness, -np.inf).argmax()])
            # A long way is taken in growing strides, which `tidied` makes up for.
            best = left[np.argsort(-nearness, kind="stable")[: 2 ** max(0, turn - 5)]]
            current = current.copy()
            turn = turn + 1
            current[best] = donor[best]
            if len(best) > 1 and self._judge(current[None])[0][0]:
                return current

    def tidied(self, changed: Floats) -> Floats:
        """Undo every change that is not needed, and pull numbers back towards the query's own."""
        changed = self._pruned(changed)
        for feature in np.flatnonzero(self.changes(changed))[:_ALL_PARTS_UP_TO]:
            if not self._is_category(feature):
                changed = self._pulled_back(changed, feature)
        return self._pruned(changed)

    def _pruned(self, changed: Floats) -> Floats:
        while len(features := np.flatnonzero(self.changes(changed))) > 1:
            count = len(features)
            sizes = range(1, count) if count <= _ALL_PARTS_UP_TO else [count - 1]
            parts = [list(part) for size in sizes for part in combinations(features, size)]
            candidates = np.tile(self._query, (len(parts), 1))
            for candidate, part in zip(candidates, parts, strict=True):
                candidate[part] = changed[part]
            enough = candidates[self._judge(candidates)[0]]
            if not len(enough):
                break
            changed = min(enough, key=self.cost) if len(sizes) > 1 else self._undone(enough)
        return changed

    def _undone(self, enough: Floats) -> Floats:
        """Combine as many of the candidates, which each undo one change, as keep the goal."""
        together = np.where(np.logical_or.accumulate(enough == self._query), self._query, enough[0])
        reached = self._judge(together)[0]
        return np.asarray(together[np.flatnonzero(reached).max(initial=0)])

    def _pulled_back(self, changed: Floats, feature: int) -> Floats:
        """Look along the way from the query's value, and then more closely at where it flips."""
        near = self._query[feature]
        for _ in range(2):
            values = self._rounded(feature, np.linspace(near, changed[feature], _VALUES_TRIED + 1))
            values = values[(values - near) * (changed[feature] - near) > 0]
            candidates = np.tile(changed, (len(values), 1))
            candidates[:, feature] = values
            reached = self._judge(candidates)[0]
            if not reached.any():
                break
            first = int(reached.argmax())
            changed = candidates[first]
            near = values[first - 1] if first else near
        return changed

    def _is_category(self, feature: int) -> bool:
        """Return whether the feature has no values between its own."""
        kind = self._dataset.features[feature].kind
        return kind is FeatureKind.CATEGORY or bool(self._is_indicator[feature])

    def _known(self, feature: int) -> Floats:
        """Return a sample of the feature's training values, in order."""
        values = self._sample[feature]
        return np.asarray(values[: np.searchsorted(values, np.nan)])

    def _spread(self, feature: int, most: int) -> Floats:
        """Return up to `most` other values across the feature's range, or its commonest levels."""
        known = self._known(feature)
        values, counts = np.unique(known, return_counts=True)
        if self._dataset.features[feature].kind is FeatureKind.CATEGORY:
            values = values[np.argsort(-counts, kind="stable")[: 2 * most]]
        elif len(values) > most:
            values = np.unique(known[np.linspace(0, len(known) - 1, most).astype(np.intp)])
        return np.asarray(values[values != self._query[feature]])

    def _rounded(self, feature: int, values: Floats) -> Floats:
        """Round to the feature's step, or to a few digits of its spread, and drop repeats."""
        known = self._known(feature)
        step = float(self._steps[feature])
        if self._dataset.features[feature].kind is FeatureKind.ORDINAL:
            step = 1
        elif len(known):
            spread = known[len(known) * 9 // 10] - known[len(known) // 10]
            if spread:
                step = max(step, 10.0 ** math.floor(math.log10(spread / 30)))
        rounded = np.round(values / step) * step if step else values
        return np.array(list(dict.fromkeys(float(f"{value:.15g}") + 0.0 for value in rounded)))

    def _size(self, feature: int, value: float) -> float:
        """Return the share of rows between the two values. Any change of category is a third."""
        if self._is_category(feature):
            return 1 / 3
        known = self._known(feature)
        ends = [self._query[feature], value]
        ranks = known.searchsorted(ends) + known.searchsorted(ends, side="right")
        return float(abs(ranks[1] - ranks[0])) / max(1, 2 * len(known))

    def _judge(self, candidates: Floats) -> tuple[Bools, Floats]:
        if not len(candidates):
            return np.empty(0, np.bool_), np.empty(0)
        queries = Queries.from_table(self._dataset, self.settled(candidates), self._left_out)
        return self._goal.judge(queries)
