"""`project.json`, version 3.

Settings and the view are stored by their fields' names, so a new one is saved with no change here.
A name that has been released must keep its meaning, or be changed by a migration.
"""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

_Index = Annotated[int, Meta(ge=0)]
_Positive = Annotated[int, Meta(ge=1)]


class WinnerV3(Struct):
    settings: dict[str, Any]
    aim: Literal["accuracy", "balanced", "auc", "brier", "r2"]
    everything: bool
    max_k: _Positive | None


class PlanV3(Struct):
    method: Literal["folds", "leave-one-out", "random-share", "last-rows"]
    count: _Positive | None = None
    share: float | None = None
    seed: _Index | None = None
    test: _Index | None = None  # the number of a table in the archive
    test_source: str | None = None
    scale_on_all_rows: bool = False
    group: str | None = None
    group_copies: bool = False
    time: str | None = None
    independent_rows: bool = False
    all_rows: bool = False
    winner: WinnerV3 | None = None


class QueryV3(Struct):
    fields: dict[str, float | str | None]
    row: _Index | None
    name: str
    truth: str | float | None
    changed: bool
    plan: PlanV3 | None
    assumed: tuple[str, ...] = ()
    locked: tuple[str, ...] = ()
    toward: str | float | None = None
    is_from_evaluation: bool = False
    title: str = ""
    pictures: tuple[str, ...] = ()  # the fields whose pictures are in the folder `queries`


class SecondFileV3(Struct):
    table: _Index
    source: str
    mapping: dict[str, str | None]


class StepV3(Struct, omit_defaults=True):
    kind: Literal["derive", "filter", "rows", "drop-copies", "copies"]
    name: str | None = None
    expression: str | None = None
    bits: bytes | None = None
    keep: bool | None = None
    is_version_2: bool = False  # Only a migration sets this: the expression is yet to be rewritten.


class PinnedV3(Struct):
    settings: dict[str, Any]
    columns: tuple[str, ...]


class LearnedV3(Struct, omit_defaults=True):
    """The fields from `smoothing` to `held_out` are for classes, and later ones for a number."""

    weights: list[Annotated[float, Meta(ge=0)]]
    k: _Positive
    taper: Annotated[float, Meta(gt=0)] = 2
    curves: dict[_Index, list[float]] = {}
    rates: list[float] = []
    smoothing: Annotated[float, Meta(ge=0, le=1)] = 0
    slope: float = 1
    offsets: list[float] = []
    labels: list[_Index] = []
    own_chances: list[float] = []
    held_out: list[float] | None = None
    floor: float = 0
    ratios: list[float] = []


class MapV3(Struct):
    """The points are in the archive's folder `map`."""

    kept: Annotated[float, Meta(ge=0, le=1)]
    amended: _Index = 0


class FingerprintV3(Struct):
    digest: str
    modified: int | None = None


class ProjectV3(Struct):
    tables: Annotated[int, Meta(ge=1, le=100)]
    source: str | None
    settings: dict[str, Any]
    queries: list[QueryV3]
    active: _Index
    plan: PlanV3
    excluded: list[_Index]
    edited: list[tuple[_Index, str]]
    added: _Index
    view: dict[str, Any]
    second: SecondFileV3 | None = None
    steps: list[StepV3] = []
    relabelled: dict[_Index, str] = {}
    pinned: list[PinnedV3] = []
    is_sketch: bool = False
    pixels: tuple[str, ...] = ()
    kept_pairs: list[tuple[_Index, _Index]] = []
    learned: LearnedV3 | None = None
    map: MapV3 | None = None
    as_version_2: bool = False
    fingerprint: FingerprintV3 | None = None
