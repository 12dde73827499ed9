"""Runs a bundled `knn` on every format, to find anything that trimming has broken.

python packaging/check_command.py PATH_OF_KNN
"""

import random
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import chdir, closing
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent.parent
FOODS = ROOT / "resources/samples/foods.csv"
TOMATO = "--set=sweetness=6", "--set=crunchiness=4", "--k=3"
KNN = Path(sys.argv[1]).absolute()


def knn(*arguments: str) -> str:
    return subprocess.check_output([KNN, *arguments], encoding="utf-8")


def write_text(name: str, header: str, rows: list[list[str]], delimiter: str) -> None:
    Path(name).write_text(header + "\n".join(map(delimiter.join, rows)))


def write_ods(name: str, rows: list[list[str]]) -> None:
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    body = "".join(
        f"<table:table-row>{''.join(map(cell.format, r))}</table:table-row>" for r in rows
    )
    with zipfile.ZipFile(name, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="foods">{body}</table:table>')


def check_formats() -> None:
    rows = [line.split(",") for line in FOODS.read_text().splitlines()]
    kinds = "string", "numeric", "numeric", "{fruit,protein,vegetable}"
    attributes = "".join(map("@attribute {} {}\n".format, rows[0], kinds))
    write_text("foods.csv", "", rows, ",")
    write_text("foods.tsv", "", rows, "\t")
    write_text("foods.arff", f"@relation foods\n{attributes}@data\n", rows[1:], ",")
    write_text(
        "foods.tab", "mS#ingredient\tC#sweetness\tC#crunchiness\tcD#food_type\n", rows[1:], "\t"
    )
    write_ods("foods.ods", rows)
    knn("predict", "foods.csv", "foods.tsv", "-o", "foods.xlsx")
    knn("predict", "foods.csv", "foods.tsv", "-o", "foods.parquet")
    with closing(sqlite3.connect("foods.sqlite")) as database, database:
        database.execute("CREATE TABLE foods (name, sweetness REAL, crunchiness REAL, food_type)")
        database.executemany("INSERT INTO foods VALUES (?, ?, ?, ?)", rows[1:])
    for path in (ROOT / "tests/data/formats").glob("foods.*"):  # SPSS, Stata and SAS
        shutil.copy(path, path.name)
    knn("save", "foods.csv", "-o", "foods.knn")
    for path in sorted(Path().glob("foods.*")):
        columns = "--target=food_type", "--features=sweetness,crunchiness"
        answer = knn("classify", path.name, *columns, *TOMATO)
        assert answer.startswith("fruit: 2 of 3 votes"), answer
        print(f"{path}: a tomato is a fruit")


def check_report() -> None:
    knn("report", "foods.csv", *TOMATO, "-o", "report.html")
    page = Path("report.html").read_text("utf-8")
    assert "data:image/png" in page and "orange" in page
    print("report.html: has its plots and neighbours")
    knn("classify", "foods.csv", *TOMATO, "--report=case.pdf")
    document = Path("case.pdf").read_bytes()
    assert document.startswith(b"%PDF") and b"/FontFile" in document
    print("case.pdf: is a PDF with its fonts")


def check_text() -> None:
    messages = str(FOODS.with_name("messages.csv"))
    for text, expected in (
        ("The courier never came, and my parcel is late.", "delivery"),
        ("Why was my card charged twice for the subscription?", "billing"),
    ):
        answer = knn("classify", messages, "--target=topic", f"--set=message={text}")
        assert answer.startswith(expected), answer
    print("messages.csv: new messages are told apart by their words")


def check_learned() -> None:
    cars = str(FOODS.with_name("cars.csv")), "--auto", "--derive=ratio=horsepower / weight"
    assert "90% range" in knn("classify", *cars, "--estimate=mpg", "--row=1", "--report=case.html")
    assert "Brier score" in knn("evaluate", *cars, "--target=origin", "--folds=3")
    assert "outvoted" in knn("review", *cars, "--target=origin")
    print("cars.csv: the learned model estimates and classifies")


def check_pictures() -> None:
    for label, shade in ("dark", 0), ("light", 200):
        Path("shades", label).mkdir(parents=True)
        for step in range(5):
            pixels = bytes([shade + 5 * step]) * 80 * 80
            Path("shades", label, f"{step}.pgm").write_bytes(b"P5 80 80 255\n" + pixels)
    answer = knn("classify", "shades", "picture=shades/dark/0.pgm", "--k=3", "--report=shade.html")
    assert answer.startswith("dark"), answer
    assert "data:image/jpeg" in Path("shade.html").read_text("utf-8")
    # The libraries for the model must load, which shows in a plain refusal of the wrong weights.
    Path("model.safetensors").write_bytes(b"no weights")
    photos = [KNN, "inspect", "shades", "--picture-model=photos", "--picture-model-folder=."]
    refusal = subprocess.run(photos, capture_output=True, encoding="utf-8", check=False).stderr
    assert "is not revision" in refusal, refusal
    print("shades: pictures are read, answered and shown")


def check_tree() -> None:
    """This many rows in two columns are searched with scipy's KD-tree."""
    noise = random.Random(0).random
    rows = [[str(noise() + 9 * (i % 2)), str(noise()), "ab"[i % 2]] for i in range(10_000)]
    write_text("clusters.csv", "x,y,class\n", rows, ",")
    scores = knn("evaluate", "clusters.csv", "--k=3")
    assert "Accuracy 100.0%" in scores, scores
    print("clusters.csv: every row is right")


if __name__ == "__main__":
    with TemporaryDirectory() as folder, chdir(folder):
        assert "classify" in knn("--help")
        check_formats()
        check_report()
        check_learned()
        check_text()
        check_pictures()
        check_tree()
