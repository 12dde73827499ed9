"""These tests cover odd rows and near-duplicates."""

import numpy as np
import pandas as pd
import pytest

import knn_desktop as knn
from knn_desktop.core.checks.oddness import Oddness


def people(count):
    random = np.random.default_rng(1)

    def word():
        return "".join(random.choice(list("abcdefghilmnoprstu"), 6)).title()

    return pd.DataFrame(
        {
            "id": range(1, count + 1),
            "name": [f"{word()} {word()}" for _ in range(count)],
            "plan": random.choice(["basic", "gold"], count),
            "region": random.choice(["north", "south", "east"], count),
        }
    )


def load(write, frame):
    return knn.load(write(frame.to_csv(index=False)))


def test_oddness_is_the_mean_distance_to_the_ten_nearest_copies_included(write):
    values = np.random.default_rng(0).normal(size=(80, 3)).round(3)
    values[20:60] = values[20]
    values[7, 1] = 9
    frame = pd.DataFrame(values, columns=list("abc"))
    found = knn.load(write(frame.to_csv(index=False)), no_target=True).outliers(80)
    scaled = values / values.std(axis=0, ddof=1)
    expected = np.sort(np.linalg.norm(scaled[:, None] - scaled, axis=2))[:, 1:11].mean(axis=1)
    assert {one.row: one.score for one in found} == pytest.approx(dict(enumerate(expected, 1)))
    assert (found[0].row, found[0].features) == (8, ["b"])


def test_a_row_with_a_copy_is_not_its_own_neighbour():
    dataset = knn.Dataset.from_arrays([[0], [0], *([x] for x in range(1, 20))], ["a"] * 21)
    first, second = Oddness(dataset.features, np.arange(21)).explain(np.arange(2))
    assert first.neighbours.tolist() == list(range(1, 11))
    assert second.neighbours.tolist() == [0, *range(2, 11)]


def test_rows_of_blanks_are_neither_odd_nor_duplicates(write):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 4)), columns=list("abcd"))
    frame.iloc[:2] = [0.5, np.nan, np.nan, np.nan]
    analysis = knn.load(write(frame.to_csv(index=False)), no_target=True)
    assert not {1, 2} & {one.row for one in analysis.outliers(30)}
    assert not {1, 2} & set(analysis.duplicates(1)[0].rows)


@pytest.mark.parametrize("count", [40, 900])
@pytest.mark.parametrize("dropped", [[], ["plan", "region"]])
def test_a_pile_is_one_entry_and_a_slip_comes_next(write, count, dropped):
    frame = people(count)
    frame.iloc[[3, 30], 1:] = [["Jon Smith", "gold", "east"], ["John Smith", "gold", "east"]]
    frame.iloc[10:13, 1:] = ["Ada King", "basic", "north"]
    pile, slip = load(write, frame.drop(columns=dropped)).duplicates(2)
    assert (pile.rows, pile.copies, pile.distance) == ([11, 12], [13], 0)
    assert (slip.rows, slip.differences) == ([4, 31], {"name": ["Jon Smith", "John Smith"]})
