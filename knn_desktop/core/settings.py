"""The choices that make a model. This module imports no numpy, so `knn --help` can use it."""

from dataclasses import dataclass
from enum import StrEnum


class Distance(StrEnum):
    EUCLIDEAN = "euclidean"
    MANHATTAN = "manhattan"
    CHEBYSHEV = "chebyshev"
    MINKOWSKI = "minkowski"
    COSINE = "cosine"
    GOWER = "gower"
    PEBLS = "pebls"


class Scaling(StrEnum):
    MINMAX = "minmax"
    ZSCORE = "zscore"
    NONE = "none"


class Categories(StrEnum):
    MATCH = "match"
    DUMMY = "dummy"
    MVDM = "mvdm"


class Votes(StrEnum):
    EQUAL = "equal"
    INVERSE = "inverse"
    INVERSE_SQUARE = "inverse-square"


@dataclass(frozen=True)
class Settings:
    k: int | None = None  # None: the default for the data
    distance: Distance = Distance.EUCLIDEAN
    power: float = 3.0  # Minkowski's p
    scaling: Scaling = Scaling.MINMAX
    categories: Categories = Categories.MATCH
    votes: Votes = Votes.EQUAL
    exemplar_weights: bool = True  # PEBLS only
    rote: bool = False
    weights: tuple[tuple[str, float], ...] = ()  # (feature name, weight); the others weigh 1
