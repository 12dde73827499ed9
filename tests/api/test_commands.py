"""Every command, flag and JSON key of release 1.0.0, with the results that it gave."""

import csv
import io
import json
import zipfile
from pathlib import Path

import pytest

MODELS = [
    "",
    "--distance euclidean --scaling zscore -k 4",
    "--distance manhattan --scaling none -k 3",
    "--distance chebyshev -k 3",
    "--distance minkowski -k 3",
    "--distance minkowski --power 1.5 --scaling minmax -k 3",
    "--distance cosine -k 3",
    "--distance gower -k 3",
    "--distance pebls -k 3",
    "--distance pebls --no-exemplar-weights -k 3",
    "--categories match --votes equal -k 2",
    "--categories dummy --votes inverse -k 3",
    "--categories mvdm --votes inverse-square -k 3",
    "--rote",
    "--weight height=3 --weight bark=0.5 -k 3",
    "--ordinal soil=low,mid,high --category zone --date seen -k 3",
    "--features height,age -k 3",
    "--ignore age,bark -k 3",
    "--target soil -k 3",
]
HOLDOUTS = [
    "--folds 3",
    "--folds 3 --seed 7",
    "--leave-one-out",
    "--test-last 8",
    "--test-share 0.3",
    "--test-share 0.4 --seed 7",
    "--test-last 8 --scale-on-all-rows",
]
READINGS = [
    "cyrillic.csv --encoding cp1251 --delimiter semicolon",
    "tildes.txt --delimiter '~' --skip-rows 1",
    "bare.csv --delimiter comma",
    "bare.csv --header",
    "ties.csv --no-header",
    "sheets.xlsx",
    "sheets.xlsx --sheet second",
    "sheets.xlsx --sheet 2",
    "unclear.csv",
    "unclear.csv --decimal . --scaling none",
    "unclear.csv --decimal , --scaling none",
    "unclear.csv --join-case",
    "unclear.csv --no-join-case",
    "unclear.csv --date seen --day-first",
    "unclear.csv --date seen --no-day-first",
    "unclear.csv --blank=-99",
]
SAMPLES = ["breast_cancer", "foods", "iris", "mixture", "penguins", "tax", "wine"]
PROJECTS = ["foods.knn", "trees.knn", "tested.knn", "dna.knn"]
COMMANDS = [
    *(f"classify trees.csv --row 4 {model}" for model in MODELS),
    *(f"evaluate trees.csv --folds 3 {model}" for model in MODELS),
    *(f"evaluate trees.csv -k 3 {holdout}" for holdout in HOLDOUTS),
    *(f"classify trees.csv --row 28 -k 3 {holdout}" for holdout in HOLDOUTS[:4]),
    "classify trees.csv --row 28 -k 3 --test-last 8 --scale-on-all-rows",
    *(f"classify {reading} --row 1 -k 2" for reading in READINGS),
    *(f"{verb} {name}.csv" for verb in ("inspect", "evaluate") for name in SAMPLES),
    *(f"classify {name}.csv --row 2" for name in SAMPLES),
    *(f"{verb} {name}" for verb in ("inspect", "classify", "evaluate") for name in PROJECTS),
    "inspect trees.csv --ordinal soil=low,mid,high --category zone --date seen",
    "inspect bare.csv",
    "inspect dna.csv --letters dna",
    "classify foods.csv --set sweetness=6 --set crunchiness=4 --scaling none",
    "classify foods.csv --set sweetness=6",
    "classify foods.csv --row 4 --set sweetness=9",
    "classify unclear.csv --number depth --row 1",
    *(f"classify ties.csv --set x=1 --set y=1 -k {k}" for k in (1, 2, 4)),
    "classify ties.csv --set x=1 --set y=3 -k 3 --votes inverse",
    "classify ties.csv --set x=0 --set y=0 --rote",
    "classify dna.csv --letters dna --set dna=TATAGG --weight dna=2 -k 3",
    "classify foods.knn -k 1 --distance chebyshev",
    "evaluate ties.csv --leave-one-out -k 2",
    "evaluate ties.csv --leave-one-out --rote",
    "evaluate dna.csv --letters dna --distance pebls --leave-one-out",
    "evaluate tax.csv --leave-one-out --positive No",
    "evaluate wine.csv --scaling zscore -k 1 --leave-one-out",
    "evaluate trees.csv --test-file new_trees.csv",
    "evaluate sheets.xlsx --test-file sheets.xlsx --second-sheet second -k 1",
    "evaluate tested.knn --leave-one-out",
    "tune wine.csv",
    "tune penguins.csv --max-k 7 --aim balanced --folds 3",
    "tune trees.csv --max-k 5 --test-share 0.3",
    "tune trees.csv --max-k 5 --folds 3 --all",
    "tune trees.knn --max-k 5",
    "review iris.csv",
    "review trees.csv -k 3 --votes inverse",
    "review dna.knn",
    "predict trees.csv",
    "predict trees.csv new_trees.csv --rote",
    "predict trees.knn new_trees.csv --map seen=",
    "predict foods.csv renamed.csv --map sweetness=sugar",
    "predict foods.csv renamed.csv --map sweetness=",
    "predict sheets.xlsx sheets.xlsx --second-sheet second -k 1",
    "report foods.csv --row 4 -o out.html",
    "save foods.csv --row 4 -o out.knn",
]


@pytest.mark.parametrize("command", [command.strip() for command in COMMANDS])
def test_json_is_as_released(run, pinned, command):
    pinned(command, json.loads(run(f"{command} --json").out))


@pytest.mark.parametrize("verb", ["inspect", "classify --row 1", "evaluate", "tune", "review"])
def test_results_go_to_standard_output(run, verb):
    assert run(f"{verb} ties.csv").out.strip()


@pytest.mark.parametrize(("name", "mark"), [("tab", "\t"), ("bar", "|"), ("space", " ")])
def test_delimiters_have_names(run, write, name, mark):
    write(Path("ties.csv").read_text().replace(",", mark), "other.txt")
    other = json.loads(run(f"inspect other.txt --delimiter {name} --json").out)
    assert other["columns"] == json.loads(run("inspect ties.csv --json").out)["columns"]


def test_a_name_with_a_comma_is_quoted_in_a_list(run, write):
    write('"a,b",c,class\n1,5,x\n2,3,x\n8,4,y\n9,1,y\n')
    answer = json.loads(run("""classify table.csv --row 1 --features '"a,b"' --json""").out)
    assert answer["features_used"] == ["a,b"]


def test_predict_writes_the_released_columns(run, pinned):
    printed = run("predict trees.csv new_trees.csv").out
    header, *rows = csv.reader(io.StringIO(printed))
    assert header == [
        *("remark", "age", "height", "bark", "soil", "zone", "class", "predicted", "confidence"),
        *("share_ash", "share_elm", "share_oak", "nearest_row", "nearest_distance", "note"),
    ]
    pinned("predicted cells", [[*row[:8], *map(float, row[8:-1])] for row in rows])
    run("predict trees.csv new_trees.csv -o out.csv")
    assert Path("out.csv").read_text(encoding="utf-8-sig").splitlines() == printed.splitlines()


def test_predict_writes_a_workbook(run):
    run("predict foods.knn foods.csv -o out.xlsx")
    assert zipfile.is_zipfile("out.xlsx")
    columns = json.loads(run("inspect out.xlsx --json").out)["columns"]
    assert [column["name"] for column in columns[4:6]] == ["predicted", "confidence"]


def test_the_formula_guard_can_be_turned_off(run):
    assert "\n'=1+1," in run("predict trees.csv new_trees.csv").out
    assert "\n=1+1," in run("predict trees.csv new_trees.csv --no-formula-guard").out


@pytest.mark.parametrize(
    ("command", "sign"), [("predict trees.csv", "predicted"), ("report trees.csv", "<html")]
)
def test_an_input_is_replaced_only_with_overwrite(run, command, sign):
    before = Path("trees.csv").read_bytes()
    run(f"{command} -o trees.csv", status=2)
    assert Path("trees.csv").read_bytes() == before
    run(f"{command} -o trees.csv --overwrite")
    assert sign in Path("trees.csv").read_text(encoding="utf-8")


def test_a_report_explains_its_query(run):
    run("report foods.csv --set sweetness=6 --set crunchiness=4 -o out.html")
    assert "orange" in Path("out.html").read_text(encoding="utf-8")


def test_a_saved_project_brings_its_settings_evaluation_and_query(run, pinned):
    run("save trees.csv --distance gower -k 2 --test-last 8 --set height=25 -o out.knn")
    for verb in "classify", "evaluate":
        pinned(f"{verb} a new project", json.loads(run(f"{verb} out.knn --json").out))


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("inspect absent.csv", "absent.csv"),
        ("evaluate foods.csv --target colour", "colour"),
        ("classify foods.csv --set salt=1", "salt"),
        ("predict foods.csv renamed.csv", "sweetness"),
    ],
)
def test_bad_input_is_a_message_and_status_2(run, command, cause):
    printed = run(command, status=2)
    assert cause in printed.err
    assert not printed.out
