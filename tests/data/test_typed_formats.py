"""Parquet, SPSS, Stata, SAS and SQLite."""

import random
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest

import knn_desktop as knn
from knn_desktop.data.read.reading import read_table
from knn_desktop.data.write.export import write_table

OTHERS = sorted(Path(__file__).with_name("formats").glob("*.parquet"))


def to_sqlite(frame, path, name="birds"):
    with closing(sqlite3.connect(path)) as database:
        frame.to_sql(name, database, index=False)


WRITERS = {
    "sav": pyreadstat.write_sav,
    "dta": pyreadstat.write_dta,
    "xpt": lambda frame, path: pyreadstat.write_xport(frame, path, file_format_version=8),
    "sqlite": to_sqlite,
}


@pytest.fixture(params=[*WRITERS, "parquet"])
def penguins(request, samples, tmp_path):
    """Return the sample in another format, under a name that does not say which."""
    path = tmp_path / f"birds.{request.param}"
    source = samples / "penguins.csv"
    if request.param == "parquet":
        write_table(path, read_table(source))
    else:
        WRITERS[request.param](pd.read_csv(source), str(path))
    return path.rename(tmp_path / "birds.data")


def test_each_gives_the_answers_of_its_csv_and_works_as_a_second_file(penguins, samples):
    typed, plain = (knn.load(p, target="species") for p in (penguins, samples / "penguins.csv"))
    assert typed.classify(row=9).neighbours == plain.classify(row=9).neighbours
    assert plain.rank("Adelie", penguins) == plain.rank("Adelie", samples / "penguins.csv")


@pytest.mark.parametrize("path", OTHERS, ids=lambda path: path.stem)
def test_parquet_from_other_programs(path):
    table = read_table(path)
    found = {column.name: (column.kind, *column.texts(0, 3)) for column in table.columns}
    assert found["single"] == ("number", "5.1", "0.3", "")
    assert found["price"] == ("number", "1.1", "2.25", "")
    assert found["day"] == ("date", "2024-01-31", "", "1969-12-31")
    assert found["zip"] == ("category", "01234", "20001", "01234")
    assert found["serial"][1] == "1152921504606846977"
    assert path.stem == "duckdb" or table.column("size").levels == ("low", "mid", "high")
    assert "“tags”" in table.notes[0].text
    assert not [c for c in table.columns if "index" in c.name and c.role == "feature"]


def test_a_damaged_file_gives_a_message_or_a_table(penguins):
    whole = penguins.read_bytes()
    chance = random.Random(0)
    refused = 0
    for _ in range(12):
        at = chance.randrange(len(whole))
        penguins.write_bytes(whole[:at] + chance.choice([b"", bytes(9) + whole[at + 9 :]]))
        try:
            assert read_table(penguins).rows
        except knn.InputError:
            refused += 1
    assert refused


def test_the_limit_on_rows_holds(penguins, monkeypatch):
    monkeypatch.setattr("knn_desktop.data.limits.MAX_ROWS", 100)
    with pytest.raises(knn.InputError, match="more rows than the limit"):
        read_table(penguins)


def test_spss_labels_orders_and_missing_values_are_kept(tmp_path):
    frame = pd.DataFrame({"heat": [3, 1, 2, 1], "pay": [5, 99, 7, 8], "zip": ["01", "02"] * 2})
    pyreadstat.write_sav(
        frame,
        str(path := tmp_path / "survey.sav"),
        variable_value_labels={"heat": {1: "low", 2: "fair", 3: "high"}},
        variable_measure={"heat": "ordinal"},
        missing_ranges={"pay": [99]},
    )
    heat, pay, code = read_table(path).columns
    assert (heat.kind, heat.levels) == ("ordinal", ("low", "fair", "high"))
    assert (pay.blanks, code.texts(0, 2)) == (1, ["01", "02"])


def test_a_database_is_never_changed_and_its_table_can_be_chosen(tmp_path):
    path = tmp_path / "shop.db"
    to_sqlite(pd.DataFrame({"x": [1.5, 2, 3], "kind": list("aba")}), path, "large")
    to_sqlite(pd.DataFrame({"y": [1.5, 2], "kind": list("ab")}), path, 'a "small" one')
    before = path.read_bytes()
    assert "small" in knn.load(path).notes[0]
    assert knn.load(path, table='a "small" one', target="kind").profile()[0]["name"] == "y"
    with pytest.raises(knn.InputError, match="large"):
        knn.load(path, table="absent")
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]


def test_an_endless_view_is_refused(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "loop.db")) as database:
        loop = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n) SELECT x FROM n"
        database.execute(f"CREATE VIEW v AS {loop}")
    with pytest.raises(knn.InputError, match="too long"):
        read_table(path)


def test_their_libraries_load_only_when_needed(samples):
    code = "import sys, knn_desktop; knn_desktop.load(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, samples / "iris.csv"], text=True)
    assert "pandas" in loaded and "pyreadstat" not in loaded and "arro3" not in loaded
