"""The choices that make a model. This module imports no numpy, so `knn --help` can use it."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum
from numbers import Integral
from typing import Any, TypeVar

from knn_desktop.util.errors import InputError

Choice = TypeVar("Choice", bound=StrEnum)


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

    def __post_init__(self) -> None:
        if self.k is not None and not (isinstance(self.k, Integral) and self.k >= 1):
            raise InputError(f"k must be a whole number of at least 1, not {self.k}.")
        if not 1 <= self.power < math.inf:
            raise InputError(f"The power p must be a number of at least 1, not {self.power:g}.")
        weights = {name: float(weight) for name, weight in dict(self.weights).items()}
        for name, weight in weights.items():
            if not 0 <= weight < math.inf:
                raise InputError(f"The weight of {name} must be 0 or more, not {weight:g}.")
        tidied = {
            "k": None if self.k is None else int(self.k),
            "distance": _choose(Distance, self.distance),
            "scaling": _choose(Scaling, self.scaling),
            "categories": _choose(Categories, self.categories),
            "votes": _choose(Votes, self.votes),
            "weights": tuple(weights.items()),
        }
        for field, value in tidied.items():
            object.__setattr__(self, field, value)


def _choose(choices: type[Choice], name: str) -> Choice:
    try:
        return choices(name)
    except ValueError:
        setting = choices.__name__.lower()
        raise InputError(f"{setting} must be one of {', '.join(choices)}, not {name}.") from None


# What some distances decide for themselves, whatever the user chose.
_FIXED_BY_DISTANCE: dict[Distance, dict[str, Any]] = {
    Distance.COSINE: {"categories": Categories.MATCH},
    Distance.GOWER: {"scaling": Scaling.MINMAX, "categories": Categories.MATCH},
    Distance.PEBLS: {"scaling": Scaling.MINMAX, "categories": Categories.MVDM},
}

# The rote learner is the nearest neighbour, provided that it is at distance 0.
_FIXED_BY_ROTE: dict[str, Any] = {
    "k": 1,
    "distance": Distance.MANHATTAN,
    "scaling": Scaling.NONE,
    "categories": Categories.MATCH,
    "votes": Votes.EQUAL,
    "weights": (),
}


def _fixed(settings: Settings) -> dict[str, Any]:
    fixed = dict(_FIXED_BY_ROTE if settings.rote else _FIXED_BY_DISTANCE.get(settings.distance, {}))
    distance = fixed.get("distance", settings.distance)
    if distance is not Distance.MINKOWSKI:
        fixed["power"] = Settings.power
    if distance is not Distance.PEBLS:
        fixed["exemplar_weights"] = False
    return fixed


def applies(settings: Settings, field: str) -> bool:
    """Whether a field of `Settings` has any effect, given the others."""
    return field not in _fixed(settings)


def in_effect(settings: Settings) -> Settings:
    """The same model, with every field that does not apply set to what is really used."""
    return replace(settings, **_fixed(settings))


def default_k(training_rows: int, distance: Distance = Distance.EUCLIDEAN) -> int:
    """The largest odd number within both 5 and the square root of the rows; 1 for PEBLS."""
    if distance == Distance.PEBLS:
        return 1
    limit = min(5, math.isqrt(training_rows))
    return max(1, limit if limit % 2 else limit - 1)


def square_root_k(training_rows: int) -> int:
    """The odd number nearest to the square root of the rows."""
    return math.isqrt(training_rows) // 2 * 2 + 1
