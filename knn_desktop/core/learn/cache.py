"""The one place where learning is cached, so that its steps can be plain functions.

A step takes a `TrainingSet` and then hashable arguments. Models on the same rows share one set, so
a change of settings repeats only the steps that it touches.
"""

import hashlib
from collections.abc import Callable, Hashable
from contextvars import ContextVar
from functools import update_wrapper
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from knn_desktop.core.dataset import Dataset
from knn_desktop.core.learn.related import RelationFinder
from knn_desktop.core.metric.training import Training
from knn_desktop.core.relations import Relation
from knn_desktop.core.search.options import AUTOMATIC_SEARCH, SearchOptions
from knn_desktop.util.arrays import Ints
from knn_desktop.util.memo import Memo

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")
_Memos = dict[str, Memo[Any]]

_may_work: ContextVar[bool] = ContextVar("may_work", default=True)


class _NotReady(Exception):
    """A step would have to be worked out, and the caller cannot wait."""


class TrainingSet:
    """Some rows of a dataset, with all that has been worked out from them.

    Findings, such as weights, are slow to get and small, so those of a fold outlive it.
    Structures, such as an index, are large, and go when their set goes.
    """

    def __init__(
        self,
        dataset: Dataset,
        labelled: Ints,
        search_options: SearchOptions = AUTOMATIC_SEARCH,
        relation: RelationFinder | None = None,
        scale_rows: Ints | None = None,
    ) -> None:
        """The `labelled` rows are those that train, and any that are excluded but still tested."""
        self.dataset = dataset
        self.labelled = labelled
        self.rows = labelled[dataset.trains[labelled]]
        self.relation = relation or RelationFinder(dataset)
        binding = Relation if dataset.learns_as_version_2 else self.relation
        self.training = Training(dataset, self.rows, scale_rows, binding)
        self.search_options = search_options
        self.findings: _Memos = {}
        self.structures: _Memos = {}
        self._findings_of_parts: Memo[_Memos] = Memo(32)

    def part(self, rows: Ints, scale_rows: Ints | None = None) -> "TrainingSet":
        """Return the set of just these `rows`."""
        part = TrainingSet(self.dataset, rows, self.search_options, self.relation, scale_rows)
        key = hashlib.sha1(rows.data).digest(), scale_rows is None
        part.findings = self._findings_of_parts.get(key, dict)
        return part


Step = Callable[Concatenate[TrainingSet, Arguments], Value]


class CachedStep(Generic[Arguments, Value]):
    """A step whose latest `size` results are kept with each training set."""

    def __init__(self, step: Step[Arguments, Value], size: int, is_finding: bool) -> None:
        self._step = step
        self._name = f"{step.__module__}.{step.__name__}"
        self._size = size
        self._is_finding = is_finding
        update_wrapper(self, step)

    def __call__(self, data: TrainingSet, *args: Arguments.args, **kw: Arguments.kwargs) -> Value:
        memo = self._memo(data)
        key = (*args, *kw.items())
        if self._is_finding and not _may_work.get() and memo.peek(key) is None:
            raise _NotReady
        return memo.get(key, lambda: self._step(data, *args, **kw))

    def restore(self, value: Value, data: TrainingSet, *args: Hashable) -> None:
        """Take a stored `value` as the result for these arguments."""
        self._memo(data).get(args, lambda: value)

    def _memo(self, data: TrainingSet) -> Memo[Value]:
        memos = data.findings if self._is_finding else data.structures
        return memos.setdefault(self._name, Memo(self._size))


def finding(size: int) -> Callable[[Step[Arguments, Value]], CachedStep[Arguments, Value]]:
    """Cache a slow step whose result is small."""
    return lambda step: CachedStep(step, size, is_finding=True)


def structure(size: int) -> Callable[[Step[Arguments, Value]], CachedStep[Arguments, Value]]:
    """Cache a step whose result is large, or will grow so."""
    return lambda step: CachedStep(step, size, is_finding=False)


def if_ready(get: Callable[[], Value]) -> Value | None:
    """Return `get()` if all the findings that it needs are there, and otherwise None at once."""
    token = _may_work.set(False)
    try:
        return get()
    except _NotReady:
        return None
    finally:
        _may_work.reset(token)
