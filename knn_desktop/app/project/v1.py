"""`project.json`, version 1. Files in this form must open for good, so these types never change.

They repeat the document's types on purpose: those are free to move on.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

FORMAT = "knn-desktop-project"
VERSION = 1

Index = Annotated[int, Meta(ge=0)]
Positive = Annotated[int, Meta(ge=1)]


class Header(Struct):
    format: str
    version: Positive


class StoredSettings(Struct):
    k: Positive | None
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


class StoredPlan(Struct):
    method: Literal["folds", "leave-one-out", "random-share", "last-rows"]
    count: Positive | None = None
    share: float | None = None
    seed: Index | None = None
    test: Index | None = None  # the number of a table in the archive
    test_source: str | None = None
    scale_on_all_rows: bool = False


class StoredQuery(Struct):
    fields: dict[str, float | str | None]
    row: Index | None
    name: str
    truth: str | None
    changed: bool
    plan: StoredPlan | None


class StoredView(Struct):
    axes: tuple[str, str] | None
    components: bool
    zoom: tuple[float, float, float, float] | None
    regions: bool
    voronoi: bool
    boundary: bool
    compare: bool
    compare_ks: tuple[Positive, Positive]
    tab: Literal["data", "evaluation", "best-k", "predictions", "review"]
    balanced: bool
    positive: str | None


class StoredProject(Header):
    tables: Annotated[int, Meta(ge=1, le=100)]
    source: str | None
    settings: StoredSettings
    queries: list[StoredQuery]
    active: Index
    plan: StoredPlan
    excluded: list[Index]
    edited: list[tuple[Index, str]]
    added: Index
    view: StoredView
