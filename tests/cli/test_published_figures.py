"""The textbook figures, from the raw files through the whole product."""

import pytest


@pytest.mark.parametrize(
    ("arguments", "correct"),
    [
        ("wisc_bc_data.csv --test-last 100 --scale-on-all-rows -k 21", 98),
        ("wisc_bc_data.csv --test-last 100 --scale-on-all-rows --scaling zscore -k 21", 95),
        ("optdigits.tra --test-file optdigits.tes -k 1 --scaling none", 1761),
        ("ionosphere.csv --test-last 151 -k 1 --scaling none", 139),
        ("wine.data --leave-one-out -k 1 --scaling zscore", 170),
        ("wine.data --leave-one-out -k 1", 169),
        ("wine.data --leave-one-out -k 1 --scaling none", 137),
        ("promoters.data --leave-one-out --distance pebls", 101),
        ("promoters.data --leave-one-out --distance pebls --no-exemplar-weights", 100),
        ("promoters.data --leave-one-out -k 1", 84),
        ("penguins.csv --target species --ignore year --leave-one-out", 342),
        ("penguins.csv --target species --ignore year --leave-one-out --distance gower", 343),
    ],
)
def test_figure(knn, reference, monkeypatch, arguments, correct):
    monkeypatch.chdir(reference)
    assert knn("evaluate", *arguments.split(), "--json").json["correct"] == correct
