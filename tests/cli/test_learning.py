"""Chances, rules, reasons, numbers and warnings, through `knn`."""

import csv
import io

import numpy as np
import pytest


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture
def table(write):
    def make(name="table.csv", **columns):
        lines = zip(*([title, *cells] for title, cells in columns.items()), strict=True)
        return write("".join(",".join(map(str, line)) + "\n" for line in lines), name)

    return make


@pytest.fixture
def numbers():
    return np.random.default_rng(0).normal(size=(4, 400)).round(3)


def test_classify_gives_chances_reasons_and_changes(knn, samples):
    arguments = "classify", samples / "wine.csv", "--auto", "--row", 70, "--json"
    found = knn(*arguments, "--why", "--what-if", "--lock", "alcohol").json
    why, first = found["why"], found["what_if"][0]
    assert max(found["chances"], key=found["chances"].get) == found["plausible"][0] == why["class"]
    assert why["base"] + sum(f["contribution"] for f in why["features"]) == pytest.approx(
        why["value"]
    )
    changed = knn(*arguments, *(f"--set={name}={text}" for name, text in first["changes"].items()))
    assert changed.json["prediction"] == first["prediction"] != found["prediction"]


def test_predict_adds_its_columns_after_the_old_ones(knn, samples, write):
    new = write("petal length (cm),petal width (cm),sepal length (cm),sepal width (cm)\n5,1.7,,\n")
    plain, more = (
        rows_of(knn("predict", samples / "iris.csv", new, *x).out)[0] for x in ([], ["--chances"])
    )
    assert list(more.items())[: len(plain)] == list(plain.items())
    assert list(more)[len(plain) :] == [
        "chance_setosa",
        "chance_versicolor",
        "chance_virginica",
        "plausible",
    ]
    assert more["predicted"] in more["plausible"].split("; ")


def test_rank_lists_held_out_chances_with_reasons(knn, samples):
    rule = samples / "breast_cancer.csv", "--positive", "malignant", "--catch", 0.98
    rows = knn("rank", *rule, "--json").json["rows"]
    chances, flags = [row["chance"] for row in rows], [row["flagged"] for row in rows]
    assert len(rows) == 569 and chances == sorted(chances, reverse=True)
    assert flags == sorted(flags, reverse=True) and 208 <= sum(flags) < 569
    top = rows_of(knn("rank", *rule, "--top", 4, "--why").out)
    assert [int(row["row"]) for row in top] == [row["row"] for row in rows[:4]]
    assert all(row["reason_3"] for row in top)


def test_scores_by_a_column_add_up(knn, samples):
    found = knn(
        "evaluate",
        samples / "penguins.csv",
        "--target",
        "sex",
        "--by",
        "island",
        "--chances",
        "--json",
    ).json
    assert sum(group["total"] for group in found["groups"]) == found["total"]
    assert sum(group["correct"] for group in found["groups"]) == found["correct"]
    assert found["brier"] < 0.25 and found["calibration_error"] < 0.1 and found["coverage"] > 0.86


def test_features_are_ranked_and_twins_show_alone(knn, table, numbers):
    x, y, noise, luck = numbers
    path = table(x=x, twin=2 * x, y=y, noise=noise, kind=np.where(x + y + luck / 3 > 0, "a", "b"))
    found = {one["name"]: one for one in knn("features", path, "--auto", "--json").json["features"]}
    assert next(iter(found)) == "y" and found["noise"]["weight"] < found["y"]["weight"]
    assert (
        found["twin"]["importance"] < 0.03
        and found["twin"]["alone"] > 0.7 > found["noise"]["alone"]
    )


def test_aiming_at_the_ranking_finds_a_rare_class(knn, table, numbers):
    path = table(
        x=numbers[0], y=numbers[1], buys=np.where(numbers[0] + 2 * numbers[2] > 3.3, "y", "n")
    )
    found = knn("evaluate", path, "-k", 25, "--json").json
    assert found["warnings"] == ["never-predicted"] and found["auc"] > 0.6
    assert knn("tune", path, "--aim", "auc", "--json").json["best"]["k"] > 5
    ruled = knn("evaluate", path, "-k", 25, "--positive", "y", "--catch", 0.7, "--json").json
    assert ruled["warnings"] == [] and ruled["sensitivity"] > 0.55 and ruled["threshold"] < 0.5


@pytest.mark.parametrize("remedy", ["--folds=10", "--drop-copies", "--group-copies", "--group=x"])
def test_copies_flatter_only_rows_that_are_called_independent(knn, table, numbers, remedy):
    x, y, z, luck = np.tile(numbers[:, :100], 4)
    path = table(x=x, y=y, z=z, kind=np.where(luck > 0, "a", "b"))
    flattered, honest = (
        knn("evaluate", path, "-k", 1, "--json", option).json
        for option in ("--independent-rows", remedy)
    )
    assert flattered["warnings"] == ["copies"] and flattered["accuracy"] > 0.95
    assert "copies" not in honest["warnings"] and honest["accuracy"] < 0.7


def test_a_table_of_a_few_categories_has_no_copies_to_warn_of(knn, table, numbers):
    a, b, c, _ = np.where(numbers > 0, "p", "q")
    path = table(a=a, b=b, c=c, kind=np.where(numbers[0] + numbers[3] > 0, "y", "n"))
    assert knn("evaluate", path, "--json").json["warnings"] == []


def test_a_class_that_is_also_there_as_indicators_is_a_leak(knn, table, numbers):
    labels = np.arange(400) * 7 % 5
    marks = {f"is_{n}": (labels == n) * 1 for n in range(5)}
    found = knn("evaluate", table(x=numbers[0], **marks, kind=[f"c{n}" for n in labels]), "--json")
    assert found.json["warnings"] == ["leak"] and "together give the class away" in found.err


@pytest.mark.parametrize(
    ("price", "warned"),
    [
        (lambda a, b, c, d: a + 2 * b, "together give"),
        (lambda a, b, c, d: np.exp(a), "“a” alone gives"),
        (lambda a, b, c, d: a + 2 * b + d / 2, None),
    ],
)
def test_a_number_that_follows_from_its_features_is_a_leak(knn, table, numbers, price, warned):
    a, b, c, _ = numbers
    found = knn(
        "evaluate", table(a=a, b=b, c=c, price=price(*numbers)), "--estimate=price", "--json"
    )
    assert ("leak" in found.json["warnings"]) == bool(warned) and (warned or "") in found.err


@pytest.mark.parametrize(("scale", "is_warned"), [(1, True), (100, False), (0.01, False)])
def test_a_close_fit_is_a_leak_only_if_it_looks_like_a_part(knn, table, numbers, scale, is_warned):
    a, b, c, _ = np.abs(numbers)
    path = table(oral=4 * a * scale, age=c, total=4 * a + b)
    found = knn("evaluate", path, "--estimate=total", "--json")
    assert ("leak" in found.json["warnings"]) == is_warned
    assert ("“oral” alone nearly gives the number away" in found.err) == is_warned


def test_a_file_against_itself_is_warned_of(knn, samples):
    found = knn("predict", samples / "wine.csv", samples / "wine.csv", "--json")
    assert found.json["warnings"] == ["seen-in-training"] and "without its own vote" in found.err


def test_a_number_is_estimated_everywhere(knn, samples, write):
    cars = samples / "cars.csv", "--estimate", "mpg", "--auto"
    one = knn("classify", *cars, "--set", "weight=2500", "--json").json
    assert one["range"][0] < one["estimate"] < one["range"][1]
    assert {"value", "adjusted"} <= one["neighbours"][0].keys()
    scores = knn("evaluate", *cars, "--json").json
    assert (
        scores["r2"] > scores["linear_r2"] > 0.7
        and scores["mae"] < scores["rmse"] < scores["mean_mae"]
    )
    new = write((samples / "cars.csv").read_text(encoding="utf-8")[:200].rpartition("\n")[0])
    columns = list(rows_of(knn("predict", *cars[:1], new, *cars[1:]).out)[0])
    assert columns[-6:] == ["estimate", "low", "high", "nearest_row", "nearest_distance", "note"]


def test_many_whole_numbers_are_classes_only_on_request(knn, samples):
    arguments = "classify", samples / "cars.csv", "--target", "horsepower", "--row", 1, "--json"
    assert knn(*arguments).json["estimate"] > 0
    found = knn(*arguments, "--category", "horsepower")
    assert found.json["prediction"].isdigit() and "--estimate" in found.err


def test_similar_rows_need_no_target(knn, table):
    found = knn(
        "similar",
        table(x=[0.5, 1.5, 9.5, 2.5], y=[0.1, 0.2, 0.9, 0.3]),
        "--row",
        1,
        "-k",
        2,
        "--json",
    )
    assert [one["row"] for one in found.json["neighbours"]] == [2, 4]


CAR = "mpg=27 cylinders=4 displacement=97 horsepower=88 weight=2130 acceleration=14.5 year=71"


@pytest.mark.parametrize(
    "target",
    [
        # Under a rule a row is answered by its fold's model, which no project stores.
        [
            *(f"--set={pair}" for pair in CAR.split()),
            "--positive",
            "USA",
            "--catch",
            0.9,
            "--target",
            "origin",
        ],
        ["--row", 30, "--target", "origin"],
        ["--row", 30, "--estimate", "mpg"],
    ],
)
def test_a_project_gives_the_same_answers_without_learning(
    knn, samples, tmp_path, monkeypatch, target
):
    source, path = [samples / "cars.csv", "--auto", *target], tmp_path / "p.knn"
    before = knn("classify", *source, "--json").json
    knn("save", *source, "-o", path)
    for name in "learn_weights", "calibrate_chances", "calibrate_ranges":
        monkeypatch.setattr(f"knn_desktop.core.learn.learned.{name}", None)
    assert knn("classify", path, "--json").json == before


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--positive", "rose", "--threshold", 0.5], "“rose” is not a class"),
        (["--positive", "setosa", "--threshold", 2], "threshold"),
        (["--catch", 0.5], "needs --positive"),
        (["--auto", "--distance", "cosine"], "does not apply"),
        (["--estimate", "species"], "species"),
        (["--estimate", "petal width (cm)", "--distance", "pebls"], "PEBLS"),
        (["--group", "nowhere"], "nowhere"),
    ],
)
def test_what_cannot_apply_is_refused(knn, samples, options, words):
    found = knn("evaluate", samples / "iris.csv", *options)
    assert found.status == 2 and words in found.err


def test_telco_catches_three_quarters_on_the_other_third(knn, reference):
    rule = "--auto", "--positive", "Yes", "--catch", 0.75, "--test-share", 1 / 3, "--json"
    found = knn("evaluate", reference / "Telco-Customer-Churn.csv", *rule).json
    assert found["sensitivity"] == pytest.approx(0.75, abs=0.04)
    assert found["flagged"] < 0.42 * found["total"]
