"""What Parquet, survey and database files store is read as it was meant."""

import bz2
import gzip
import lzma
import random
import sqlite3
from contextlib import closing, suppress
from datetime import datetime, timedelta, timezone
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from arro3.core import Array, DataType
from arro3.io import read_parquet

import knn_desktop as knn
from knn_desktop.app.project.table_file import load_table, store_table
from knn_desktop.data.expressions.evaluation import calculate
from knn_desktop.data.options import ColumnKind, ReadOptions
from knn_desktop.data.read.frames import read_frame
from knn_desktop.data.read.reading import read_table
from knn_desktop.data.second_file.recoding import recode, true_classes
from knn_desktop.data.table.roles import as_target
from knn_desktop.data.write.export import write_table
from knn_desktop.data.write.parquet import write_parquet

FILES = Path(__file__).with_name("typed")
PLANS = {1: "Basic", 2: "Plus", 3: "Gold"}


def read(name, **options):
    return read_table(FILES / name, ReadOptions(**options))


def values(expression, table):
    return calculate(expression, table).operand.values.tolist()


@pytest.fixture
def survey(tmp_path):
    def write(codes, labels, measure="nominal", **options):
        pyreadstat.write_sav(
            pd.DataFrame({"q": codes, "kind": np.resize(["a", "b"], len(codes))}),
            str(path := tmp_path / "survey.sav"),
            variable_value_labels={"q": labels},
            variable_measure={"q": measure},
        )
        return read_table(path, ReadOptions(**options))

    return write


def test_times_keep_their_clock_also_in_an_export(tmp_path):
    table = read("evening-zone.parquet")
    write_table(tmp_path / "out.parquet", table)
    for one in table, read_table(tmp_path / "out.parquet"):
        assert one.column("at").text(0) == "2024-03-01 21:30:00"
        assert values("hour(at)", one)[0] == 21


def test_a_data_frame_keeps_its_clocks():
    moments = [datetime(2024, 3, 1, 21, tzinfo=timezone(timedelta(hours=h))) for h in (-5, 10)]
    frame = pd.DataFrame({"mixed": moments, "one": [moments[0]] * 2})
    for column in read_frame(frame, ReadOptions()).columns:
        assert column.texts(0, 2) == ["2024-03-01 21:00:00"] * 2


def test_sparks_last_day():
    assert read("spark-9999.parquet").column("valid_to").texts(0, 2) == ["9999-12-31", "2022-01-10"]


def test_an_order_is_kept_or_said_to_be_lost():
    stars = read("ordered-int.parquet").column("stars")
    assert (stars.kind, stars.levels, stars.text(0)) == ("ordinal", tuple("12345"), "3")
    table = read("ordered-nodict.parquet")
    assert table.column("size").kind == "category"
    assert "has not kept the order" in table.notes[0].text


def test_parquet_text_and_index():
    assert read("text-as-bytes.parquet").column("buy").levels == ("no", "yes")
    country = read("na-text.parquet").column("country")
    assert {"NA", "null"} <= set(country.levels)
    assert "NA" not in read("na-text.parquet", blanks=("NA",)).column("country").levels
    assert read("named-index.parquet").column("subject").reason == "the rows' index"


def test_bytes_that_are_not_text_are_left_out(tmp_path):
    pictures = Array([b"ok", b"\x89PNG"], DataType.binary())
    with (path := tmp_path / "a.parquet").open("wb") as file:
        write_parquet(file, {"x": Array(np.array([1.5, 2])), "picture": pictures})
    assert "Left out “picture”" in read_table(path).notes[0].text


def test_exports_keep_booleans_and_orders(tmp_path):
    size = pd.Categorical(["L", None, "S"], ["S", "M", "L"], ordered=True)
    frame = pd.DataFrame({"size": size, "paid": [True, False, None]})
    write_table(path := tmp_path / "out.parquet", read_frame(frame, ReadOptions()))
    assert read_parquet(str(path)).read_all()["paid"].to_pylist() == [True, False, None]
    again = read_table(path).column("size")
    assert (again.kind, again.levels, again.texts(0, 3)) == (
        "ordinal",
        tuple("SML"),
        ["L", "", "S"],
    )


def test_damaged_parquet_prints_nothing(tmp_path, capfd):
    whole = (FILES / "ordered-int.parquet").read_bytes()
    chance = random.Random(0)
    for _ in range(150):
        data = bytearray(whole)
        data[chance.randrange(4, 900)] = chance.randrange(256)
        (path := tmp_path / "bad.parquet").write_bytes(data)
        with suppress(knn.InputError):
            read_table(path)
    assert capfd.readouterr().err == ""


def test_surveys_numbers(survey):
    assert read("nominal-age.sav").column("age").kind == "number"
    table = read("scale-labelled.sav")
    assert table.column("q1").kind == "ordinal"
    assert values("mean(q1, q2)", table)[:3] == [2.5, 2.5, 4]
    skipped = survey([1, 2, 4], dict(enumerate("wxyz", 1)), "ordinal").column("q")
    assert skipped.values.tolist() == [0, 1, 3]
    uneven = survey([1, 2, 10], {1: "x", 2: "y", 10: "z"}, "scale").column("q")
    assert uneven.values.tolist() == [1, 2, 10]
    assert as_target(uneven, is_number=False).levels == ("x", "y", "z")


def test_no_answer_is_blank_and_is_offered_back():
    table = read("dont-know-98.sav")
    assert table.column("age").blanks and np.nanmax(table.column("age").values) < 98
    (note,) = (note for note in table.notes if "Don't know" in note.text)
    assert read_table(FILES / "dont-know-98.sav", note.fix.options).column("age").values[3] == 98


@pytest.mark.parametrize(
    ("code", "label", "blanks"),
    [(3, "DON’T KNOW / Refused", 1), (9, "Refused", 1), (3, "Refused", 0), (9, "Other", 0)],
)
def test_only_labels_that_mean_no_answer_are_blank(survey, code, label, blanks):
    table = survey([1, 2, code], {1: "Granted", 2: "Pending", code: label})
    assert table.column("q").blanks == blanks


@pytest.mark.parametrize(
    ("train", "new", "name"),
    [("ends-train.sav", "ends-new.sav", "agree"), ("codes-train.sav", "codes-new.csv", "plan")],
)
def test_a_second_file_may_give_codes_or_labels(train, new, name):
    train, new = read(train), read(new)
    recoded = recode(new.column(name), train.column(name))
    assert not recoded.notes and not np.isnan(recoded.values).any()
    assert set(true_classes(new.column("buy"), train.column("buy"))) == {"No", "Yes"}


def test_labels_win_where_two_files_code_them_differently(survey):
    like = survey([1, 2, 3], PLANS).column("q")
    other = survey([1, 2, 3], {1: "Gold", 2: "Basic", 3: "Trial"}).column("q")
    assert true_classes(other, like) == ("Gold", "Basic", "Trial")


def test_codes_and_labels_in_expressions_and_after_saving(survey, tmp_path):
    ends = survey([1, 3, 4, 5], {1: "Never", 5: "Always"}, "scale")
    assert values('q = "always"', ends) == values("q = 5", ends) == [0, 0, 0, 1]
    with ZipFile(tmp_path / "a.zip", "w") as archive:
        store_table(survey([1, 2, 3], PLANS), archive, "")
    with ZipFile(tmp_path / "a.zip") as archive:
        table = load_table(archive, "")
    for condition in "q = 3", 'q = "Gold"', 'q = "3"', "q > 2", 'q > "Plus"', "q in (3, 4)":
        assert values(condition, table) == [0, 0, 1]
    assert table.with_kind("q", ColumnKind.NUMBER).column("q").values.tolist() == [1, 2, 3]
    assert table.with_cells("q", {0: "3"}).column("q").text(0) == "Gold"


@pytest.mark.parametrize(
    ("file", "name", "code", "label"),
    [("codes-train.sav", "plan", 3, "Gold"), ("ends-train.sav", "agree", 5, "Always")],
)
def test_a_query_takes_a_code_or_a_label(file, name, code, label):
    model = knn.load(FILES / file, target="buy")
    by_code, by_label = (model.classify({name: one, "score": 50}) for one in (code, label))
    assert by_code.neighbours == by_label.neighbours


def test_blanks_can_be_named_in_typed_columns(survey):
    for text in "3", "Gold":
        assert survey([1, 2, 3], PLANS, blank_in=(("q", text),)).column("q").blanks == 1
    assert np.isnan(read("na-text.parquet", blank_in=(("x", "1.50"),)).column("x").values[1])


def test_only_sas_own_formats_are_dates():
    kinds = [column.kind for column in read("user-formats.xpt").columns[:3]]
    assert kinds == ["number", "number", "date"]
    assert read("user-formats.xpt").column("VISIT").text(0) == "1"


def test_a_transport_file_of_two_tables(tmp_path):
    parts = []
    for name, rows in ("SMALL", 3), ("LARGE", 30):
        frame = pd.DataFrame({name: np.arange(rows) + 0.5, "K": "a"})
        pyreadstat.write_xport(frame, str(path := tmp_path / "a.xpt"), table_name=name)
        parts.append(path.read_bytes())
    path.write_bytes(parts[0] + parts[1][240:])
    assert (read_table(path).rows, read_table(path, ReadOptions(table="small")).rows) == (30, 3)


def test_encodings():
    table = read("utf8-in-117.dta")
    assert "Köln" in table.column("city").levels and not table.notes
    table = read("stray-byte.sav")
    assert table.rows == 60 and table.notes[0].warning
    assert "Malmö town" in read("stray-byte.sav", encoding="latin-1").column("town").levels


@pytest.mark.parametrize("name", ["collation.db", "fts.db"])
def test_the_users_table_opens(name):
    table = read(name)
    assert table.sheets == ("t",)
    assert [column.name for column in table.columns] == ["name", "x", "class"]


def test_a_locked_database_is_called_locked(tmp_path, monkeypatch):
    monkeypatch.setattr("knn_desktop.data.read.formats.typed.sqlite._LOCK_SECONDS", 0)
    with closing(sqlite3.connect(path := tmp_path / "a.db")) as database:
        database.executescript("CREATE TABLE t(x); INSERT INTO t VALUES (1); BEGIN EXCLUSIVE")
        with pytest.raises(knn.InputError, match="is locked by"):
            read_table(path)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize("start", [b"X\n\0\0\0\3", b"RDX3\nX\n\0\0\0\3"])
def test_r_files_are_named(tmp_path, pack, start):
    (path := tmp_path / "data").write_bytes(pack(start + bytes(50)))
    with pytest.raises(knn.InputError, match="R's own data"):
        read_table(path)


def test_a_folder_of_parts_is_named(tmp_path):
    (tmp_path / "part-0.snappy.parquet").touch()
    with pytest.raises(knn.InputError, match="folder of Parquet parts"):
        read_table(tmp_path)
