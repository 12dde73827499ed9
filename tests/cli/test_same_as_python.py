"""The command and `load` take the same options, and give the same answers and refusals."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import typer
from hypothesis import given, settings
from hypothesis import strategies as st

from knn_desktop import Folds, InputError, load
from knn_desktop.app.options.declarations import (
    ALL_OPTIONS,
    ColumnOptions,
    EvaluationOptions,
    GroupingOptions,
)
from knn_desktop.app.options.request import OptionRequest
from knn_desktop.cli.application import app
from knn_desktop.data.options import ColumnKind, ReadOptions
from knn_desktop.util.options import words_for

EVALUATE = typer.main.get_command(app).commands["evaluate"]


@pytest.fixture
def visits(tmp_path, monkeypatch):
    """Each patient has four near-identical visits, and a rare outcome that is pure luck."""
    random = np.random.default_rng(0)
    patient = np.repeat(np.arange(40), 4)
    values = random.normal(size=(40, 2))[patient] + random.normal(size=(160, 2)) / 100
    table = pd.DataFrame(values.round(3), columns=["x", "y"])
    table["size"] = random.choice(["S", "M", "L"], 40)[patient]
    table["patient"] = [f"p{one}" for one in patient]
    table["ill"] = np.where(patient < 6, "yes", "no")
    monkeypatch.chdir(tmp_path)
    table.to_csv("visits.csv", index=False)
    return "visits.csv"


def test_the_command_has_no_option_that_load_lacks():
    assert {one.name for one in EVALUATE.params} - {"file", "by", "json"} == ALL_OPTIONS.keys()


@pytest.mark.parametrize(
    ("words", "options"),
    [
        ("--ignore patient,y --weight x=2", {"ignore": ["patient", "y"], "weight": {"x": 2}}),
        ("--features size --category size", {"features": "size", "category": ["size"]}),
        ("--ordinal size=S,M,L --folds 3", {"ordinal": {"size": ["S", "M", "L"]}, "folds": 3}),
        ("--skip-line 2 --skip-line 5 --blank S", {"skip_line": [2, 5], "blank": "S"}),
        ("--blank-in size=M --test-last 150", {"blank_in": {"size": "M"}, "test_last": 150}),
        (
            "--derive z=x*y --where z<1 --where x<1",
            {"derive": {"z": "x*y"}, "where": ["z<1", "x<1"]},
        ),
        ("--group patient --seed 3", {"group": "patient", "seed": 3}),
        ("--test-file visits.csv", {"test_file": "visits.csv"}),
    ],
)
def test_options_give_the_same_scores(knn, visits, words, options):
    printed = knn("evaluate", visits, *words.split(), "--chances", "--json").json
    found = load(visits, chances=True, **options).evaluate()
    assert (found.scores.total, found.brier) == (printed["total"], printed["brier"])
    assert found.brier != load(visits, chances=True).evaluate().brier


@pytest.mark.parametrize(
    ("words", "options", "cause"),
    [
        ("--auto --distance cosine", {"auto": True, "distance": "cosine"}, "does not apply"),
        ("--folds 3 --leave-one-out", {"folds": 3, "leave_one_out": True}, "only one of"),
        ("--catch 0.5", {"catch": 0.5}, "the class to find"),
        ("--skip-line 0", {"skip_line": 0}, "at least 1"),
        ("--weight x=heavy", {"weight": {"x": "heavy"}}, "must be a number"),
        ("--group nobody", {"group": "nobody"}, "nobody"),
    ],
)
def test_options_are_refused_alike(knn, visits, words, options, cause):
    refused = knn("evaluate", visits, *words.split())
    assert refused.status == 2 and cause in refused.err
    with pytest.raises(InputError, match=cause) as raised:
        load(visits, **options)
    assert "--" not in str(raised.value)


def test_an_option_with_no_effect_gets_a_note(knn, visits):
    assert "--power has no effect" in knn("inspect", visits, "--power", 4).err
    assert "power has no effect without distance minkowski." in load(visits, power=4).notes


def test_coverage_gives_chances(knn, visits):
    printed = knn("classify", visits, "--coverage", 0.8, "--row", 1, "--json").json
    assert load(visits, coverage=0.8).classify(row=1).chances == printed["chances"] != {}


@pytest.mark.parametrize(("aim", "named"), [(None, "auc"), ("balanced", "balanced_accuracy")])
def test_compare_has_one_aim_and_names_it(knn, visits, aim, named):
    words = ["--aim", aim] if aim else []
    printed = knn("compare", visits, "--folds", 2, *words, "--json").json
    records = load(visits, folds=2).compare(aim=aim)
    assert printed["aim"] == named
    assert [(one["aim"], one["score"]) for one in records] == [
        (named, one["score"]) for one in printed["models"]
    ]


def test_tune_follows_the_same_aim_and_still_gives_accuracies(knn, visits):
    plain, by_auc, by_accuracy = (
        knn("tune", visits, "--max-k", 9, *words, "--json").json
        for words in ([], ["--aim", "auc"], ["--aim", "accuracy"])
    )
    assert (plain["aim"], plain["best"]) == ("auc", by_auc["best"])
    for key, source in ("score", by_auc), ("accuracy", by_accuracy), ("training", by_accuracy):
        assert [one[key] for one in plain["curve"]] == [one[key] for one in source["curve"]]


def test_a_script_follows_a_projects_plan_grouping_and_query(knn, visits):
    model = "-k", 1, "--ignore", "patient", "--row", 3
    knn("save", visits, *model, "--group", "patient", "--folds", 4, "--seed", 2, "-o", "p.knn")
    project = load("p.knn")
    for holdout, words in (None, []), (Folds(3, seed=2), ["--folds", 3]):
        printed = knn("evaluate", "p.knn", *words, "--by", "size", "--json").json
        correct = [group["correct"] for group in project.scores_by("size", holdout)]
        assert correct == [group["correct"] for group in printed["groups"]]
        assert list(project.warnings(holdout)) == printed["warnings"]
        assert project.evaluate(holdout).scores.accuracy == printed["accuracy"] < 0.9
    assert load(visits, k=1, independent_rows=True).evaluate().scores.accuracy > 0.97
    nearest = knn("classify", "p.knn", "--json").json["neighbours"][0]
    assert project.classify().neighbours[0].row == nearest["row"]


def test_similar_rows_have_their_classes(knn, visits):
    printed = knn("similar", visits, "--row", 1, "--json").json["neighbours"]
    assert [one.label for one in load(visits).similar(row=1)] == [one["class"] for one in printed]


def test_rank_maps_columns_and_lists_the_flagged(knn, visits):
    pd.read_csv(visits).rename(columns={"x": "width"}).to_csv("new.csv", index=False)
    words = "--positive", "yes", "--map", "x=width", "--flagged", "--json"
    rows = load(visits).rank("yes", "new.csv", mapping={"x": "width"}, flagged=True)
    assert rows == knn("rank", visits, "new.csv", *words).json["rows"] != []


NAMES = st.text('ab,="[] -', min_size=1, max_size=5).filter(lambda name: name == name.strip())


@settings(max_examples=40, deadline=None, derandomize=True)
@given(NAMES, NAMES)
def test_copied_options_read_back_as_they_were(name, level):
    groups = [
        ReadOptions(
            header=False, blanks=(level,), skip_lines=(2, 3), day_first_in=((name, False),)
        ),
        ColumnOptions(
            target=name,
            features=(name, "x"),
            kinds=((name, ColumnKind.CATEGORY), ("x", ColumnKind.DATE)),
            ordinal=((name, (level, "z")),),
            weight=((name, 1 / 3),),
            derive=((name, "x = 1"),),
            drop_copies=True,
        ),
        GroupingOptions(group=name, time=name, independent_rows=True),
        EvaluationOptions(all_rows=True, test_share=1 / 3, seed=0, test_file=Path("a b.csv")),
    ]
    for group in groups:
        parsed = EVALUATE.make_context("knn", ["table.csv", *words_for(group)]).params
        request = OptionRequest({key: value for key, value in parsed.items() if value != ()})
        assert request.read(type(group), [name, "x"]) == group
