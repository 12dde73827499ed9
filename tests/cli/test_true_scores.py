"""Scores are true with no options, and say what they were tested on."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from knn_desktop import InputError, load
from knn_desktop.app.analysis.case.answering import answer
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.scores.deciding import Decision
from knn_desktop.app.analysis.scores.headline import headline_of
from knn_desktop.app.analysis.scores.measuring import measure_model
from knn_desktop.app.analysis.scores.predicting import held_out_rows
from knn_desktop.app.state.document import Document, Plan
from knn_desktop.core.evaluate.scores import r_squared
from knn_desktop.core.explain.review import find_suspects
from knn_desktop.core.settings import Settings
from knn_desktop.data.read.reading import read_table

INPUTS = Path(__file__).parents[1] / "data" / "inputs"
PERSONS = INPUTS / "persons.csv"


@pytest.fixture
def table(write):
    return lambda **columns: write(pd.DataFrame(columns).round(3).to_csv(index=False))


@pytest.fixture
def days(table):
    """Three readings wander from day to day, and the target wanders apart from them."""
    a, b, c, level = np.random.default_rng(0).normal(size=(4, 300)).cumsum(axis=1)
    return table(date=pd.date_range("2024-01-01", periods=300), a=a, b=b, c=c, level=level)


@pytest.mark.parametrize(
    ("name", "kind", "column", "words"),
    [
        ("persons.csv", "group", "patient_id", "patients that it has not seen"),
        ("grouped-noise.csv", "group", "patient", "patients that it has not seen"),
        ("doubled.csv", "copies", None, "copies kept together"),
    ],
)
def test_related_noise_scores_as_luck_does(knn, name, kind, column, words):
    path = INPUTS / name, "-k", 1
    found = knn("evaluate", *path, "--folds", 5, "--json").json
    assert (found["held_out_by"], found["held_out_column"]) == (kind, column)
    assert found["accuracy"] < 0.7 and found["warnings"] == ["no-better-than-baseline"]
    assert words in knn("evaluate", *path).out
    forced = knn("evaluate", *path, "--independent-rows", "--json").json
    assert forced["held_out_by"] == "rows" and forced["accuracy"] > 0.9
    assert ("copies" in forced["warnings"]) == (kind == "copies")


@pytest.mark.parametrize("command", ["tune", "compare --folds 2", "features", "rank --positive a"])
def test_every_score_names_its_grouping(knn, command):
    found = knn(*command.split(), INPUTS / "grouped-noise.csv", "--json").json
    assert (found["held_out_by"], found["held_out_column"]) == ("group", "patient")


def test_later_days_are_tested(knn, days):
    found = knn("evaluate", days, "--estimate=level", "--json").json
    assert (found["held_out_by"], found["held_out_column"]) == ("time", "date")
    assert found["total"] == 150 and found["tested_on"].startswith("later days")
    assert (
        found["r2"]
        < 0.3
        < knn("evaluate", days, "--estimate=level", "--independent-rows", "--json").json["r2"]
    )
    assert load(days, estimate="level", time="A").evaluate().held_out_column == "a"
    assert "in its block of time" in knn("classify", days, "--estimate=level", "--row", 9).out


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"time": "m0", "group": "patient_id"}, "only one of"),
        ({"group_copies": True, "independent_rows": True}, "only one of"),
        ({"time": "patient_id"}, "neither dates nor numbers"),
        ({"time": "never"}, "never"),
        ({"tuned_k": "luck"}, "not an aim"),
    ],
)
def test_a_grouping_that_cannot_apply_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        load(PERSONS, **options)


def test_a_rows_relations_are_similar_but_do_not_vote(knn):
    patients = pd.read_csv(PERSONS)["patient_id"]

    def is_own(command, *options):
        found = knn(command, PERSONS, "--row", 1, *options, "--json").json
        return [patients[one["row"] - 1] == patients[0] for one in found["neighbours"]]

    assert not any(is_own("classify"))
    assert is_own("similar")[0] and is_own("classify", "--independent-rows")[0]
    assert patients[load(PERSONS).similar(row=1)[0].row - 1] == patients[0]
    printed = knn("classify", PERSONS, "--row", 1, "--group", "patient_id").out
    assert "with the same patient_id" in printed and "training part" not in printed


def test_intervals_by_a_column_keep_patients_whole():
    def width(**options):
        analysis = load(PERSONS, k=1, **options)
        return min(np.ptp(one["interval"]) for one in analysis.scores_by("diagnosis"))

    assert width() > 0.25 > width(independent_rows=True)


def test_the_winner_of_a_search_in_noise_scores_as_luck_does(knn, table):
    random = np.random.default_rng(3)
    path = table(**dict(zip("abcd", random.normal(size=(4, 60)), strict=True)), y=["p", "q"] * 30)
    found = knn("tune", path, "--all", "--max-k", 9, "--folds", 5, "--json").json
    first = found["candidates"][0]
    assert found["score"] == first["score"] < first["search_score"]
    assert max(one["score"] for one in found["candidates"]) == found["score"] < 0.6


def test_the_best_k_keeps_its_true_score_in_evaluate(knn, samples):
    tuned = knn("tune", samples / "mixture.csv", "--json").json
    chosen = samples / "mixture.csv", "-k", tuned["best"]["k"], "--tuned-k", "accuracy", "--json"
    assert knn("evaluate", *chosen).json["accuracy"] == tuned["score"]
    assert tuned["score"] < max(point["score"] for point in tuned["curve"])


def test_a_file_against_itself_gets_no_votes_of_its_own(knn, samples):
    path = samples / "mixture.csv"
    rows = knn("predict", path, path, "-k", 1, "--json").json["rows"]
    alone = load(path, k=1)
    assert [row["predicted"] for row in rows] == [
        alone.classify(row=row["row"]).prediction for row in rows
    ]
    tested = knn("evaluate", path, "-k", 1, "--test-file", path, "--json")
    assert tested.json["accuracy"] < 0.9 and "without its own vote" in tested.err


def test_every_listed_row_is_flagged_as_its_own_answer_is(samples):
    settings = Settings(k=15, positive="malignant", catch=0.98)
    model = Model.of(Document(read_table(samples / "breast_cancer.csv"), settings=settings))
    batch = held_out_rows(model, Plan())
    assert len(batch) == 569 and batch.votes.rule == model.classifier.rule()
    for index, flagged in enumerate(batch.flagged):
        own = answer(model, batch.query_for(index))
        assert (own.flagged, own.vote.rule) == (flagged, batch.votes.rule)


def test_a_row_asked_about_by_its_number_has_the_chance_and_flag_of_the_list(samples):
    options = {"k": 15, "positive": "malignant", "threshold": 0.2, "folds": 4, "seed": 2}
    cancer = load(samples / "breast_cancer.csv", **options)
    for listed in cancer.rank("malignant")[190:260]:
        own = cancer.classify(row=listed["row"])
        assert own.flagged == listed["flagged"]
        assert own.chances["malignant"] == pytest.approx(listed["chance"])


def test_a_rare_class_is_judged_by_its_ranking(table):
    x, luck, noise = np.random.default_rng(0).normal(size=(3, 800))
    path = table(x=x, noise=noise, buys=np.where(x + luck > 2.2, "y", "n"))
    assert "no-better-than-baseline" not in load(path, k=40, features="x").warnings()
    assert "by luck" in load(path, k=40, features="noise").warnings()["no-better-than-baseline"]


def test_a_samples_counts_stand_for_the_whole_table(table):
    x, luck = np.random.default_rng(0).normal(size=(2, 24_000)) * 1_000
    model = Model.of(Document(read_table(table(x=x, y=np.where(x + luck > 0, "p", "q")))))
    measured = measure_model(model, Plan(), with_chances=True)
    assert "a sample of 6,000 rows" in headline_of(model, Plan(), measured.evaluation).tested_on
    decision = Decision.of(measured, "p")
    point = decision.cut_offs.point_at(decision.rule_from("12,000 rows")["threshold"])
    flagged = decision.cut_offs.flagged
    assert flagged[point] <= 3_000 < flagged[point + 1]
    assert f"about {4 * flagged[point]:,} of 24,000 rows" in decision.sentence(point)
    assert len(model.score(Plan(all_rows=True)).rows) == 24_000


def test_a_case_is_scored_on_the_features_that_it_has(samples, tmp_path):
    iris = load(samples / "iris.csv")
    iris.write_case(iris.classify({"sepal width (cm)": 3}), tmp_path / "case.html")
    alone = load(samples / "iris.csv", features=["sepal width (cm)"]).evaluate().scores.accuracy
    page = (tmp_path / "case.html").read_text("utf-8")
    assert f"Right {alone:.0%} of the time, with just" in page


@pytest.mark.parametrize("truth", [[0.1] * 7, [0.1 + 0.2, 0.3, 0.3], [0, 0]])
def test_r_squared_of_a_constant_is_undefined(truth):
    assert np.isnan(r_squared(np.array(truth), np.ones(len(truth))))


def test_a_query_outside_the_training_range_is_a_guess(knn, table, write, tmp_path):
    miles = np.linspace(1_000, 150_000, 50).round()
    source = table(miles=miles, price=20_000 - miles / 10 + np.arange(50) % 7), "--estimate=price"
    words = "“miles” is 220000, outside the training range, which ends at 150000."
    page = tmp_path / "case.html"
    found = knn("classify", *source, "--set", "miles=220000", "--report", page, "--json").json
    assert f"{words} This answer is a guess." in found["notes"]
    assert words in page.read_text("utf-8")
    rows = knn("predict", *source, write("miles\n220000\n80000\n9\n", "new.csv"), "--json")
    above, within, below = (row["note"] for row in rows.json["rows"])
    assert words in above and within == "" and "starts at 1000" in below


def test_excluding_the_outvoted_rows_does_not_flatter_heart(reference):
    document = Document(read_table(reference / "Heart.csv"))
    model = Model.of(document)
    excluded = frozenset(find_suspects(model.classifier).rows.tolist())
    cleaned = Model.of(replace(document, excluded=excluded))
    scores = cleaned.score(Plan()).scores
    assert len(excluded) > 40 and scores.total == 303 and scores.accuracy < 0.87
    assert held_out_rows(cleaned, Plan()).all_notes().count("Excluded from training.") > 40
