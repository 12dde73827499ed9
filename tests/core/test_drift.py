from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import fisher_exact

from knn_desktop.core.contents.pictures import Descriptions
from knn_desktop.core.dataset import Dataset, Feature, FeatureKind
from knn_desktop.core.evaluate.drift.finding import find_drift
from knn_desktop.core.evaluate.drift.shares import ShareTable
from knn_desktop.core.evaluate.drift.signs import NewLevel, UnlikeShare


def category(values, levels, contents=None):
    return Feature("c", FeatureKind.CATEGORY, np.asarray(values, float), tuple(levels), contents)


def varied(rng, rows, repeats):
    features = []
    for _ in range(repeats):
        amounts = rng.lognormal(size=rows)
        numbers = [
            rng.normal(size=rows).round(),
            amounts * (rng.random(rows) < 0.1),
            np.where(rng.random(rows) < 0.3, np.nan, amounts),
        ]
        features += [Feature("x", FeatureKind.NUMBER, values) for values in numbers]
        for count in 3, 400:
            features.append(category(rng.zipf(1.3, rows) % count, map(str, range(count))))
    return Dataset(tuple(features), None)


@pytest.mark.parametrize(("repeats", "parts"), [(1, 200), (40, 8)])
def test_a_random_part_raises_no_alarm(repeats, parts):
    rng = np.random.default_rng(0)
    dataset = varied(rng, 1_000, repeats)
    for at, size in enumerate(np.geomspace(5, 900, parts).astype(int)):
        part = rng.choice(1_000, size, replace=False)
        in_use = ~np.isin(np.arange(1_000), part) if at % 3 else None
        later = [replace(one, values=one.values[part]) for one in dataset.features]
        assert find_drift(replace(dataset, in_use=in_use), dict(enumerate(later))) == []


def test_luck_is_bounded_closely_by_fishers_test():
    rng = np.random.default_rng(0)
    for old_total, new_total in (40, 5), (300, 300), (7, 900):
        old, new = (rng.integers(0, total + 1, 30) for total in (old_total, new_total))
        table = ShareTable(old, old_total, new, new_total)
        for a, b, gap, bound in zip(old, new, table.gaps, table.luck(), strict=True):
            cells = [[b, new_total - b], [a, old_total - a]]
            exact = fisher_exact(cells, "greater" if gap > 0 else "less").pvalue
            assert exact <= bound * (1 + 1e-9)
            assert exact > 0.001 or bound < 1.2 * exact


def test_a_shift_that_is_sure_but_small_is_not_named():
    values = np.random.default_rng(0).normal(size=10_000)
    feature = Feature("x", FeatureKind.NUMBER, values)
    for offset, count in (0.12, 0), (0.4, 1):
        later = replace(feature, values=values + offset)
        assert len(find_drift(Dataset((feature,), None), {0: later})) == count


@pytest.mark.parametrize(
    ("old", "new", "names", "renames"),
    [
        ([4000, 2900, 100], [2300, 1617, 0, 83], "card cash post other", {3: 2}),
        ([4000, 2000, 1000], [2286, 1060, 571, 83], "card cheque post check", {3: 1}),
        ([4000, 2000, 1000], [2238, 1119, 560, 83], "card cash post wire", {3: None}),
        ([4000, 2000, 1000], [2238, 1119, 560, 83], "plan1 plan2 plan3 plan4", {3: None}),
        (
            [4000, 2000, 1000],
            [2260, 1100, 557, 83],
            "cash ElectronicCheck MailedCheck E-check",
            {3: 1},
        ),
        ([300, 700], [0, 0, 150, 350], "Yes No 1 0", {2: 0, 3: 1}),
        ([500, 500], [0, 0, 240, 260], "Male Female M F", {2: 0, 3: 1}),
    ],
)
def test_a_new_level_is_traced_to_the_one_that_lacks_its_rows(old, new, names, renames):
    before, after = (
        category(np.repeat(np.arange(len(counts)), counts), names.split()[: len(counts)])
        for counts in (old, new)
    )
    (found,) = find_drift(Dataset((before,), None), {0: after})
    assert set(found.signs) == {NewLevel(at, new[at], was) for at, was in renames.items()}


@pytest.mark.parametrize(("centre", "signs"), [(0, []), (1, [UnlikeShare])])
def test_pictures_unlike_the_training_ones(centre, signs):
    rng = np.random.default_rng(0)
    pictures = Descriptions(rng.normal(size=(200, 8)) + 3 * np.eye(8)[0])
    feature = category(range(200), map(str, range(200)), pictures)
    added = [pictures.add("new", one) for one in rng.normal(size=(40, 8)) + 3 * np.eye(8)[centre]]
    later = replace(feature, values=np.array(added, float))
    found = find_drift(Dataset((feature,), None), {0: later})
    assert [type(sign) for one in found for sign in one.signs] == signs
