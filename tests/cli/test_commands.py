import csv
import io
import subprocess
import sys

import pytest

from knn_desktop.app.project.file import read_project
from knn_desktop.core.holdout import Folds
from tests.data.helpers import write_workbook

TOMATO = "--set", "sweetness=6", "--set", "crunchiness=4", "--scaling", "none"


@pytest.fixture
def foods(samples):
    return samples / "foods.csv"


def test_inspect(knn, foods):
    found = knn("inspect", foods, "--json").json
    assert (found["rows"], found["has_header"], found["target"]) == (15, True, "food_type")
    assert found["classes"] == {"fruit": 5, "protein": 5, "vegetable": 5}
    assert [column["role"] for column in found["columns"]] == [
        "name",
        "feature",
        "feature",
        "target",
    ]
    assert "15 rows, 2 features, 3 classes" in knn("inspect", foods).out


def test_a_table_that_cannot_be_classified_still_inspects(knn, write):
    run = knn("inspect", write("x,class\n1,a\n5,a\n3,a\n"), "--target", "class", "--json")
    assert (run.status, run.json["rows"]) == (0, 3)
    assert "two classes" in run.err


def test_reading_and_column_options(knn, write):
    path = write("junk\n1|01|low|-|p\n5|02|high|x|q\n3|02|mid|y|p\n")
    options = (
        "--skip-rows 1 --delimiter | --no-header --blank - --target column_5 --category column_2"
    )
    run = knn(
        "inspect",
        path,
        *options.split(),
        "--ordinal",
        "column_3=low,mid,high",
        "--ignore",
        "column_1",
        "--json",
    )
    columns = run.json["columns"]
    assert [column["kind"] for column in columns[:3]] == ["number", "category", "ordinal"]
    assert (columns[0]["role"], columns[3]["blanks"]) == ("ignored", 1)


def test_classify(knn, foods):
    found = knn("classify", foods, *TOMATO, "-k", 4, "--json").json
    assert (found["prediction"], found["tie"]) == ("fruit", True)
    assert found["shares"] == {"fruit": 0.5, "protein": 0.5, "vegetable": 0}
    assert found["features_used"] == ["sweetness", "crunchiness"]
    nearest = found["neighbours"][0]
    assert [nearest[key] for key in ("row", "class", "distance", "weight")] == [
        13,
        "fruit",
        2**0.5,
        1,
    ]
    assert "1. row 13 (orange): fruit, distance 1.41" in knn("classify", foods, *TOMATO).out


def test_weights_and_the_rote_learner(knn, foods):
    weighted = knn("classify", foods, *TOMATO, "--weight", "sweetness=0", "-k", 1, "--json").json
    assert weighted["neighbours"][0]["name"] == "bacon"
    rote = knn("classify", foods, *TOMATO, "--rote", "--json")
    assert (rote.status, rote.json["prediction"]) == (0, None)
    assert "match" in rote.json["notes"][0]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("classify", "--set NAME=VALUE or --row N"),
        ("classify --set sweetness=lots", "needs a number"),
        ("classify --set sweetness", "NAME=VALUE"),
        ("classify --row 16", "no row 16"),
        ("classify --row 1 -k 16", "only 15 training rows"),
        ("classify --row 1 -k 0", "at least 1"),
        ("classify --row 1 --ignore sweetness,crunchiness", "no usable feature"),
        ("classify --row 1 --features food_type", "class column"),
        ("classify --row 1 --weight sweetness=heavy", "must be a number"),
        ("classify --row 1 --distance minkowski --power 0.5", "at least 1"),
        ("evaluate --folds 3 --leave-one-out", "only one of"),
        ("evaluate --test-share 30", "between 0 and 1"),
        ("evaluate --positive nut", "not a class"),
        ("inspect --target taste", "no column"),
        ("predict", "has a class already"),
        ("save -o out.csv", "ends in .knn"),
    ],
)
def test_bad_input_is_one_message_and_status_2(knn, foods, arguments, cause):
    command, *options = arguments.split()
    run = knn(command, foods, *options)
    (message,) = [line for line in run.err.splitlines() if not line.startswith("Note:")]
    assert (run.status, run.out) == (2, "")
    assert cause in message


def test_evaluate_counts_unanswered_rows_as_wrong(knn, write):
    path = write("x,class\n1,a\n1,a\n2,b\n2,b\n7,b\n")
    found = knn("evaluate", path, "--rote", "--leave-one-out", "--json").json
    assert (found["total"], found["correct"], found["accuracy"]) == (5, 4, 0.8)
    assert found["confusion"]["b"] == {"a": 0, "b": 2, "(no answer)": 1}
    assert "Accuracy 80.0%" in knn("evaluate", path, "--rote", "--leave-one-out").out


def test_tune_agrees_with_evaluate(knn, samples):
    iris = samples / "iris.csv"
    tuned = knn("tune", iris, "--max-k", 9, "--seed", 3, "--json").json
    scores = {point["k"]: point["accuracy"] for point in tuned["curve"]}
    assert list(scores) == list(range(1, 10))
    assert scores[tuned["best"]["k"]] == max(scores.values())
    assert knn("evaluate", iris, "-k", 4, "--seed", 3, "--json").json["accuracy"] == pytest.approx(
        scores[4]
    )
    searched = knn("tune", iris, "--all", "--max-k", 9, "--seed", 3, "--json")
    assert searched.json["candidates"][0]["search_score"] >= max(scores.values())
    assert searched.json["candidates"][0]["score"] == searched.json["score"]
    assert "in the search" in knn("tune", iris).out


def test_review(knn, foods):
    rows = knn("review", foods, "--scaling", "none", "--json").json["rows"]
    assert {(row["row"], row["class"], row["suggested"]) for row in rows} >= {
        (4, "vegetable", "fruit")
    }


def test_predict_keeps_the_cells_and_adds_the_answers(knn, foods, write):
    new = write("id,CRUNCHINESS,sweetness\n007,4.0,6\n=1+1,,\n", "new.csv")
    first, second = csv.DictReader(io.StringIO(knn("predict", foods, new, "--scaling", "none").out))
    assert list(first)[3:] == [
        "predicted",
        "confidence",
        "share_fruit",
        "share_protein",
        "share_vegetable",
        "nearest_row",
        "nearest_distance",
        "note",
    ]
    assert [first[key] for key in ("id", "CRUNCHINESS", "predicted", "nearest_row")] == [
        "007",
        "4.0",
        "fruit",
        "13",
    ]
    assert (second["id"], second["predicted"], second["note"][:9]) == ("'=1+1", "", "No answer")
    assert "\n=1+1," in knn("predict", foods, new, "--no-formula-guard").out


def test_predict_stops_at_an_absent_feature_until_told(knn, foods, write):
    new = write("sugar,crunchiness\n6,4\n", "new.csv")
    stopped = knn("predict", foods, new)
    assert stopped.status == 2 and "--map 'sweetness=" in stopped.err
    for mapping, expected in ("sweetness=sugar", "fruit"), ("sweetness=", "protein"):
        assert (
            knn("predict", foods, new, "--map", mapping, "-k", 1, "--json").json["rows"][0][
                "predicted"
            ]
            == expected
        )


def test_predict_does_not_write_over_an_input(knn, foods, write):
    new = write(text := "sweetness,crunchiness\n6,4\n", "new.csv")
    assert knn("predict", foods, new, "-o", new).status == 2
    assert new.read_text() == text
    assert knn("predict", foods, new, "-o", new, "--overwrite").status == 0


def test_a_project_works_in_every_command_and_options_override_it(knn, foods, tmp_path, qapp):
    project, page = tmp_path / "tomato.knn", tmp_path / "report.html"
    assert knn("save", foods, *TOMATO, "-k", 5, "--leave-one-out", "-o", project).status == 0
    assert knn("classify", project, "--json").json["prediction"] == "protein"
    assert knn("classify", project, "-k", 1, "--json").json["prediction"] == "fruit"
    assert "leave-one-out" in knn("evaluate", project).out
    for command in ("inspect",), ("tune",), ("review",), ("predict", foods), ("report", "-o", page):
        assert knn(command[0], project, *command[1:]).status == 0
    assert "Case 1: protein" in page.read_text(encoding="utf-8")


def test_a_cell_cannot_steer_the_terminal(knn, write):
    run = knn(
        "inspect",
        write(
            "x,class\n" + "".join(f"{x * x},{c}\n" for x in range(30) for c in ("a", "\x1b[2Jb"))
        ),
    )
    assert run.status == 0 and "\x1b" not in run.out + run.err


@pytest.mark.parametrize(("arguments", "absent"), [("--help", "numpy"), ("evaluate {}", "PySide6")])
def test_a_command_loads_only_what_it_needs(foods, arguments, absent):
    script = f"""
import atexit, sys, knn_desktop.cli
atexit.register(lambda: print({absent!r} in sys.modules))
knn_desktop.cli.main()
"""
    words = [word.format(foods) for word in arguments.split()]
    printed = subprocess.check_output([sys.executable, "-c", script, *words], encoding="utf-8")
    assert printed.endswith("False\n")


EUROPEAN = "x;y;class\n1.200;1,5;a\n1.300;2,5;a\n8.000;8,5;b\n9.000;9,5;b\n"


def test_a_typed_number_that_reads_two_ways_is_refused(knn, write):
    run = knn("classify", path := write(EUROPEAN), "--set", "y=8.500")
    assert run.status == 2 and "Type 8500 or 8,500" in run.err
    # The column x has only large whole numbers, so there it reads one way.
    for typed in "x=8000", "x=8.000", "y=8.5", "y=8,500":
        assert (
            knn("classify", path, "--set", typed, "--json").json["neighbours"][0]["distance"] == 0
        )


@pytest.mark.parametrize(
    ("text", "encoding", "options"),
    [
        ("вес,класс\n1,да\n2,да\n8,нет\n9,нет\n", "cp1251", ["--encoding", "cp1251"]),
        ("x,class\n1,да\n2,да\n8,нет\n9,нет\n", "cp1251", ["--encoding", "cp1251"]),
        ("x:class\n1:a\n2:a\n8:b\n9:b\n", "utf-8", ["--delimiter", ":"]),
    ],
)
def test_a_second_file_is_read_like_the_first_or_by_itself(knn, tmp_path, text, encoding, options):
    (first := tmp_path / "first.csv").write_bytes(text.encode(encoding))
    (clean := tmp_path / "clean.csv").write_bytes(text.replace(":", ",").encode())
    for second in first, clean:
        assert (
            knn("evaluate", first, "--test-file", second, *options, "--json").json["correct"] == 4
        )


def test_a_second_sheet(knn, tmp_path):
    train = [["x", "class"], [1, "a"], [2, "a"], [8, "b"], [9, "b"]]
    book = write_workbook(tmp_path / "both.xlsx", train=train, test=[["x", "id"], [7, "p"]])
    assert "Read the sheet “train”" in knn("predict", book, book).err
    rows = knn("predict", book, book, "--second-sheet", "test", "--json").json["rows"]
    assert [row["predicted"] for row in rows] == ["b"]


def test_a_projects_source_and_seed_are_kept(knn, write, tmp_path):
    source, project = write(EUROPEAN), tmp_path / "p.knn"
    knn("save", source, "--folds", 2, "--seed", 7, "-o", project)
    assert knn("predict", project, write("x,y\n1,2\n", "new.csv"), "-o", source).status == 2
    knn("save", project, "--folds", 3, "-o", project)
    assert read_project(project)[0].plan.holdout == Folds(3, seed=7)


def test_giving_a_column_a_kind_makes_it_count(knn, write):
    path = write("size,class\nS,a\nM,a\nL,b\nXL,b\nXXL,b\n")
    run = knn("classify", path, "--ordinal", "size=S,M,L,XL,XXL", "--row", 5, "--json")
    assert run.json["neighbours"][0]["distance"] == 0.25


def test_a_k_that_the_other_rows_cannot_fill_is_noted(knn, foods):
    assert "only 14 other rows" in knn("classify", foods, "--row", 1, "-k", 15).err


def test_columns_that_are_left_out_are_named(knn, write):
    assert (
        "Not used: id (an id)"
        in knn("review", write("id,x,class\n1,1,a\n2,2,a\n3,8,b\n4,9,b\n")).err
    )
