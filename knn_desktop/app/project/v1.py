"""`project.json`, version 1. Files in this form must open for good, so these types never change.

They repeat the document's types on purpose: those are free to move on.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

_Index = Annotated[int, Meta(ge=0)]
_Positive = Annotated[int, Meta(ge=1)]


class SettingsV1(Struct):
    k: _Positive | None
    distance: Literal[
        "euclidean", "manhattan", "chebyshev", "minkowski", "cosine", "gower", "pebls"
    ]
    power: float
    scaling: Literal["minmax", "zscore", "none"]
    categories: Literal["match", "dummy", "mvdm"]
    votes: Literal["equal", "inverse", "inverse-square"]
    exemplar_weights: bool
    rote: bool
    weights: tuple[tuple[str, float], ...]


class PlanV1(Struct):
    method: Literal["folds", "leave-one-out", "random-share", "last-rows"]
    count: _Positive | None = None
    share: float | None = None
    seed: _Index | None = None
    test: _Index | None = None  # the number of a table in the archive
    test_source: str | None = None
    scale_on_all_rows: bool = False


class QueryV1(Struct):
    fields: dict[str, float | str | None]
    row: _Index | None
    name: str
    truth: str | None
    changed: bool
    plan: PlanV1 | None


class ViewV1(Struct):
    axes: tuple[str, str] | None
    components: bool
    zoom: tuple[float, float, float, float] | None
    regions: bool
    voronoi: bool
    boundary: bool
    compare: bool
    compare_ks: tuple[_Positive, _Positive]
    tab: Literal["data", "evaluation", "best-k", "predictions", "review"]
    balanced: bool
    positive: str | None


class ProjectV1(Struct):
    tables: Annotated[int, Meta(ge=1, le=100)]
    source: str | None
    settings: SettingsV1
    queries: list[QueryV1]
    active: _Index
    plan: PlanV1
    excluded: list[_Index]
    edited: list[tuple[_Index, str]]
    added: _Index
    view: ViewV1
