import subprocess
import sys

import pytest

from knn_desktop.core.holdout import Folds, LastRows, RandomShare
from knn_desktop.core.settings import Distance, Settings, Votes, applies, default_k, square_root_k
from knn_desktop.util.errors import InputError


def test_plain_strings_and_a_mapping_are_accepted():
    settings = Settings(distance="gower", votes="inverse-square", weights={"age": 2})
    assert settings.distance is Distance.GOWER
    assert settings.votes is Votes.INVERSE_SQUARE
    assert settings.weights == (("age", 2.0),)


@pytest.mark.parametrize(
    ("kind", "values", "cause"),
    [
        (Settings, {"k": 0}, "k must be"),
        (Settings, {"k": 2.5}, "whole number"),
        (Settings, {"power": 0.5}, "power"),
        (Settings, {"power": float("inf")}, "power"),
        (Settings, {"weights": {"age": -1}}, "weight of age"),
        (Settings, {"weights": {"age": float("nan")}}, "weight of age"),
        (Settings, {"distance": "hamming"}, "euclidean, manhattan"),
        (Folds, {"count": 1}, "2 folds"),
        (Folds, {"seed": -1}, "seed"),
        (RandomShare, {"share": 1}, "between 0 and 1"),
        (LastRows, {"count": 0}, "At least 1 row"),
    ],
)
def test_a_bad_value_is_named(kind, values, cause):
    with pytest.raises(InputError, match=cause):
        kind(**values)


def test_default_k():
    assert [default_k(rows) for rows in (1, 8, 9, 24, 25, 10**6)] == [1, 1, 3, 3, 5, 5]
    assert default_k(1000, Distance.PEBLS) == 1


def test_square_root_k():
    sizes = 1, 3, 5, 15, 17, 469, 569
    assert [square_root_k(rows, 2) for rows in sizes] == [1, 1, 3, 3, 5, 21, 23]
    for classes in 0, 3:
        assert [square_root_k(rows, classes) for rows in sizes] == [1, 2, 2, 4, 4, 22, 24]


@pytest.mark.parametrize(
    ("settings", "idle"),
    [
        (Settings(), "power exemplar_weights"),
        (Settings(distance="minkowski"), "exemplar_weights"),
        (Settings(distance="cosine"), "power categories exemplar_weights"),
        (Settings(distance="gower"), "power scaling categories exemplar_weights"),
        (Settings(distance="pebls"), "power scaling categories"),
        (Settings(rote=True), "k distance power scaling categories votes exemplar_weights weights"),
    ],
)
def test_which_fields_apply(settings, idle):
    assert [field for field in vars(settings) if not applies(settings, field)] == idle.split()


@pytest.mark.parametrize(
    ("modules", "heavy"),
    [
        ("settings", "numpy"),
        ("plane.regions plane.geometry evaluate.tuning explain.advice", "scipy"),
    ],
)
def test_heavy_imports_wait_until_they_are_needed(modules, heavy):
    imports = ", ".join(f"knn_desktop.core.{module}" for module in modules.split())
    code = f"import sys, {imports}; sys.exit({heavy!r} in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
