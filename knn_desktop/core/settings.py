"""The choices that make a model. This module imports no numpy, so `knn --help` can use it.

A field of `Settings` is all that a new setting needs. The window, the command line, the copied
command and the project file are built from the fields' declarations.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache
from typing import Any

from knn_desktop.core.declarations import Declaration, Place, Stage, declared, setting
from knn_desktop.util.errors import InputError
from knn_desktop.util.text import listed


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
    RANK = "rank"


class Categories(StrEnum):
    MATCH = "match"
    DUMMY = "dummy"
    MVDM = "mvdm"
    PROFILE = "profile"


class Votes(StrEnum):
    EQUAL = "equal"
    INVERSE = "inverse"
    INVERSE_SQUARE = "inverse-square"
    TAPERED = "tapered"


class Aim(StrEnum):
    """The score by which k and other choices are judged."""

    ACCURACY = "accuracy"
    BALANCED = "balanced"
    AUC = "auc"
    BRIER = "brier"
    R2 = "r2"  # the only aim for a number


@dataclass(frozen=True)
class Settings:
    """The choices that make a model. A choice among names takes the name as text.

    Parameters
    ----------
    k : int, optional
        How many of the nearest rows vote. By default it suits the rows, or is learned.
    distance, power, scaling, categories, votes, exemplar_weights, rote
        The textbook model's choices, which docs/method.md defines.
    weights : mapping of str to float
        How much each named feature counts in the distance.
    auto : bool, default False
        Whether to learn the distance, the weights and k.
    chances : bool, default False
        Whether answers have calibrated chances.
    coverage : float, default 0.9
        How often the truth should be among the plausible classes, or within the range.
    positive : str, optional
        The class that a decision rule flags.
    threshold, catch, miss_cost : float, optional
        The rule's cut-off: a chance, the share to catch, or the cost of a miss in false alarms.

    Examples
    --------
    >>> Settings(k=3, distance="manhattan", weights={"age": 2}).weights
    (('age', 2.0),)
    """

    k: int | None = setting(
        None, int, "k", "How many of the nearest rows vote.", Stage.VOTE, Place.OWN, least=1
    )
    distance: Distance | str = setting(
        Distance.EUCLIDEAN,
        Distance,
        "Distance",
        "How the differences in all features add up to one distance.",
        place=Place.MAIN,
        titles={"pebls": "PEBLS"},
    )
    power: float = setting(
        3.0,
        float,
        "Power",
        "Minkowski's p: the higher, the more the largest difference counts.",
        least=1,
    )
    scaling: Scaling | str = setting(
        Scaling.MINMAX,
        Scaling,
        "Scaling",
        "How numbers in different units are made comparable.",
        place=Place.MAIN,
        titles={"minmax": "Min-max", "zscore": "Z-score", "rank": "Rank and z-score"},
    )
    categories: Categories | str = setting(
        Categories.MATCH,
        Categories,
        "Categories",
        "How far apart two different categories are.",
        titles={"dummy": "Dummy coding", "mvdm": "Value differences", "profile": "Target profile"},
    )
    votes: Votes | str = setting(
        Votes.EQUAL,
        Votes,
        "Votes",
        "Whether nearer neighbours get a bigger say.",
        Stage.VOTE,
        Place.MAIN,
        titles={"inverse": "1 / distance", "inverse-square": "1 / distance²"},
    )
    exemplar_weights: bool = setting(
        True, bool, "Exemplar weights", "Under PEBLS, move rows that often mislead farther away."
    )
    rote: bool = setting(
        False, bool, "Rote learner", "Answer only when a stored row matches the case exactly."
    )
    weights: Mapping[str, float] | tuple[tuple[str, float], ...] = setting(
        (), dict, "Weights", "How much each feature counts in the distance.", place=Place.OWN
    )
    auto: bool = setting(
        False,
        bool,
        "Learned",
        "Learn the distance, the weights and k from the training rows.",
        place=Place.OWN,
    )
    chances: bool = setting(
        False,
        bool,
        "Chances",
        "Add calibrated chances, and the classes that cannot be ruled out.",
        Stage.ANSWER,
        Place.OWN,
    )
    coverage: float = setting(
        0.9,
        float,
        "Coverage",
        "How often the truth should be among the plausible classes, or within the range.",
        Stage.VOTE,
        least=0.01,
        most=0.999,
    )
    positive: str | None = setting(
        None, str, "Class to find", "The class that a rule flags.", Stage.ANSWER, Place.OWN
    )
    threshold: float | None = setting(
        None,
        float,
        "Cut-off",
        "Flag a row whose chance of the positive class is at least this.",
        Stage.ANSWER,
        Place.OWN,
        most=1,
    )
    catch: float | None = setting(
        None,
        float,
        "Share to catch",
        "Use the highest cut-off that catches this share of the positive class.",
        Stage.ANSWER,
        Place.OWN,
        least=0.001,
        most=1,
    )
    miss_cost: float | None = setting(
        None,
        float,
        "Cost of a miss",
        "Use the best cut-off when a miss costs as much as this many false alarms.",
        Stage.ANSWER,
        Place.OWN,
        least=1e-6,
    )

    def __post_init__(self) -> None:
        for name, declaration in DECLARATIONS.items():
            object.__setattr__(self, name, declaration.checked(getattr(self, name)))
        given = [name for name in CUT_OFF_FIELDS if getattr(self, name) is not None]
        if len(given) > 1:
            raise InputError(f"A rule has one cut-off, so give only one of {listed(given)}.")
        if given and self.positive is None:
            raise InputError(f"{given[0]} needs positive, the class to find.")

    @property
    def has_rule(self) -> bool:
        """Whether a cut-off on the positive class's chance decides the answer."""
        return any(getattr(self, name) is not None for name in CUT_OFF_FIELDS)

    @property
    def wants_chances(self) -> bool:
        return self.chances or self.auto or self.has_rule

    def with_rule(self, positive: str | None, **cut_off: float) -> "Settings":
        """With another rule in place of this one, or with none if no cut-off is given."""
        fields: dict[str, Any] = dict.fromkeys(CUT_OFF_FIELDS) | cut_off
        return replace(self, positive=positive, **fields)

    def without_rule(self, *, chances: bool) -> "Settings":
        """Return the same model with no decision rule, and with or without `chances`."""
        return replace(self.with_rule(None), chances=chances)

    def key(self, stage: Stage) -> "Settings":
        """A cache key for work that depends on the settings up to `stage`, and on no later one."""
        return _key(self, stage)


DECLARATIONS: dict[str, Declaration] = declared(Settings)
CUT_OFF_FIELDS = "threshold", "catch", "miss_cost"

_FIXED_BY_LEARNING: dict[str, Any] = {
    "distance": Distance.MANHATTAN,
    "scaling": Scaling.RANK,
    "categories": Categories.PROFILE,
    "votes": Votes.TAPERED,
    "rote": False,
}

# What some distances decide for themselves, whatever the user chose.
_FIXED_BY_DISTANCE: dict[str, dict[str, Any]] = {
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
    if settings.auto:
        fixed = dict(_FIXED_BY_LEARNING)
    distance = fixed.get("distance", settings.distance)
    if distance is not Distance.MINKOWSKI:
        fixed["power"] = Settings.power
    if distance is not Distance.PEBLS:
        fixed["exemplar_weights"] = False
    return fixed


def applies(settings: Settings, field: str) -> bool:
    """Whether a field of `Settings` has any effect, given the others."""
    return field not in _fixed(settings)


@lru_cache(maxsize=64)  # The window asks at every refresh.
def _key(settings: Settings, stage: Stage) -> Settings:
    later = {name: one.default for name, one in DECLARATIONS.items() if one.stage > stage}
    return replace(in_effect(settings), **later)


def in_effect(settings: Settings) -> Settings:
    """The same model, with every field that does not apply set to what is really used."""
    return replace(settings, **_fixed(settings))


def default_k(training_rows: int, distance: str = Distance.EUCLIDEAN) -> int:
    """The largest odd number within both 5 and the square root of the rows; 1 for PEBLS."""
    if distance == Distance.PEBLS:
        return 1
    limit = min(5, math.isqrt(training_rows))
    return max(1, limit if limit % 2 else limit - 1)


def square_root_k(training_rows: int, classes: int) -> int:
    """The rounded square root of the rows. Two classes get the nearest odd k, which cannot tie."""
    if classes == 2:
        return math.isqrt(training_rows) // 2 * 2 + 1
    return max(1, round(math.sqrt(training_rows)))
