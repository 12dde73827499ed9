"""What is learned afresh from a table, with the results in `learned.jsonl`."""

import shutil

import pytest

import knn_desktop as knn
from tests.api.release_2.recording import (
    FIXTURES,
    FOLDER,
    KEPT,
    LEARNED,
    class_answer,
    number_answer,
    pick,
    without_wording,
)

RECOVERY_COPY = FOLDER.parents[1] / "ui" / "release-2.0" / "recovery" / "copy.knn"
MEMBER = {"tenure": 30, "fee": 66, "calls": 2, "distance": 6.5, "plan": "monthly"}
FLAT = {"area": 70, "age": 20, "floor": 2, "district": "harbour"}
MEMBERS = "members.csv --auto"
RULE = f"{MEMBERS} --positive Yes --catch 0.9"
FLATS = "flats.csv --auto --estimate rent"


@pytest.fixture(scope="module")
def members():
    return knn.load(FIXTURES / "members.csv", auto=True, positive="Yes", catch=0.9)


@pytest.fixture(scope="module")
def flats():
    return knn.load(FIXTURES / "flats.csv", auto=True, estimate="rent")


def explained(why):
    features = [pick(one, "name contribution") for one in why.features]
    return pick(why, "base value") | {"features": features}


def suggested(suggestions):
    assert suggestions
    return [{"changes": dict(one.changes), "prediction": one.prediction} for one in suggestions]


@pytest.mark.parametrize(
    "query",
    [
        {"row": 12},
        {"values": MEMBER},
        {"values": {"fee": 80}},
        {"values": {"fee": 80}, "fill": True},
    ],
    ids=str,
)
def test_classes(members, query):
    LEARNED.check(f"members {query}", class_answer(members.classify(**query)))


@pytest.mark.parametrize(
    "settings",
    [
        {"auto": True, "coverage": 0.8},
        {"auto": True, "k": 7, "weights": {"calls": 0}},
        {"auto": True, "positive": "Yes", "threshold": 0.95},
        {"auto": True, "positive": "Yes", "miss_cost": 4},
        {"chances": True, "k": 9},
    ],
    ids=str,
)
def test_settings(settings):
    answer = knn.load("members.csv", **settings).classify(MEMBER)
    LEARNED.check(f"settings {settings}", class_answer(answer))


def test_three_classes():
    LEARNED.check("wine", class_answer(knn.load("wine.csv", auto=True).classify(row=74)))


@pytest.mark.parametrize(
    "query", [{"row": 4}, {"values": FLAT}, {"values": {"area": 110}}], ids=str
)
def test_a_number(flats, query):
    LEARNED.check(f"flats {query}", number_answer(flats.classify(**query)))


def test_why(members, flats):
    LEARNED.check("why a class", explained(members.why(members.classify(MEMBER))))
    LEARNED.check("why a number", explained(flats.why(flats.classify(FLAT))))


def test_what_if(members, flats):
    member = members.classify(MEMBER)
    LEARNED.check("what if", suggested(members.what_if(member)))
    LEARNED.check("what if, locked", suggested(members.what_if(member, lock=["tenure"])))
    LEARNED.check("what if, a number", suggested(flats.what_if(flats.classify(FLAT), toward=1100)))


def test_rank(members):
    LEARNED.check("rank, held out", members.rank("Yes", top=15))
    LEARNED.check("rank, a second file", members.rank("Yes", "new_members.csv", why=True))


def test_evaluate(members, flats):
    classes = knn.evaluate(members.classifier, knn.Folds(3))
    LEARNED.check(
        "evaluate classes", pick(classes, "predicted brier calibration_error coverage threshold")
    )
    number = knn.evaluate(flats.regressor, knn.Folds(3))
    scores = pick(number.scores, "r2 mae rmse coverage")
    LEARNED.check("evaluate a number", pick(number, "estimates mean_mae linear_r2") | scores)


def test_studies(members, flats):
    LEARNED.check("importance", members.importance())
    LEARNED.check("scores by plan", members.scores_by("plan", knn.Folds(3)))
    LEARNED.check("warnings", sorted(members.warnings(knn.Folds(3))))
    LEARNED.check("similar", [pick(one, "row distance") for one in members.similar(row=3)])
    LEARNED.check("compare", without_wording(flats.compare(knn.Settings())))


def test_the_command_compares_the_textbook_and_the_learned_model(ask):
    LEARNED.check("compare wine.csv", without_wording(ask("compare wine.csv --folds 3")["models"]))


@pytest.mark.parametrize(
    "command",
    [
        f"classify {RULE} --row 12 --why --what-if",
        f"classify {FLATS} --row 4 --why --what-if --toward 1100",
        f"evaluate {RULE} --folds 3",
        f"evaluate {FLATS} --folds 3",
        f"rank {RULE} --folds 3 --top 10",
        "predict members.csv new_members.csv --auto --why",
        "predict flats.csv new_flats.csv --auto --estimate rent",
    ],
)
def test_commands(ask, command):
    result = ask(command)
    result.pop("around", None)  # It only lays out the neighbours, which are checked themselves.
    LEARNED.check(command, result)


def test_a_recovery_copy_is_a_project_that_learns_again(ask):
    """Release 2.0.0 kept a learned model's settings in a recovery copy, and not what it learned."""
    shutil.copy(RECOVERY_COPY, "copy.knn")
    KEPT.check("recovered, whole", class_answer(knn.load("copy.knn").classify(MEMBER)))
    printed = ask("classify copy.knn")
    KEPT.check("classify copy.knn", pick(printed, "prediction k chances threshold flagged"))
