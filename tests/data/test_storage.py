import io
import json
import struct
from dataclasses import fields, replace
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knn_desktop.app.project import table_file as storage
from knn_desktop.app.project.table_file import load_table, store_table
from knn_desktop.app.project.table_records import OptionsRecord
from knn_desktop.data.options import ColumnKind, ReadOptions, Role
from knn_desktop.data.parse.typed import TypedValues
from knn_desktop.data.table.column import Column
from knn_desktop.util.errors import InputError
from tests.data.helpers import contents, table_of

TABLE = (
    table_of(
        "A title",
        "name;price;heat;dna;when;class",
        '"Ant\nhill";1.234 €;hot;ACGT;01/02/2024;01',
        "Bée;2,5 €;cold;TCGA;02/02/2024;2",
        "Cat;oops;?;ACGA;;01",
    )
    .with_kind("heat", ColumnKind.ORDINAL, ["hot", "mild", "cold"])
    .with_cells("price", {1: "3.5"})
    .with_row({"name": "Dog", "class": "3"})
)


def stored(table=TABLE):
    with ZipFile(buffer := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        store_table(table, archive, "table")
    return buffer.getvalue()


def loaded(data):
    return load_table(ZipFile(io.BytesIO(data)), "table")


def changed(member, change):
    original = ZipFile(io.BytesIO(stored()))
    with ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name in original.namelist():
            data = original.read(name)
            if (data := change(data) if name == f"table/{member}" else data) is not None:
                archive.writestr(name, data)
    return buffer.getvalue()


def described(table):
    columns = [
        (c.name, c.heading, c.kind, c.role, c.reason, c.levels, c.rules, c.texts(0, table.rows))
        for c in table.columns
    ]
    return contents(table), columns, table.name, table.options, table.reading, table.notes


def test_a_table_comes_back_whole_and_can_still_be_changed():
    table = loaded(stored())
    assert described(table) == described(TABLE)
    assert described(table.with_role("heat", Role.TARGET)) == described(
        TABLE.with_role("heat", Role.TARGET)
    )


@pytest.mark.parametrize("from_file", [(), TABLE.columns])
def test_typed_and_derived_columns_come_back(from_file):
    numbers = TypedValues(ColumnKind.NUMBER, np.array([0.1, np.nan, 3, 3]), expression="price / 2")
    labels = TypedValues(ColumnKind.ORDINAL, np.array([1, 0, np.nan, 1.0]), ("low", "high"))
    typed = Column.of_values("half", numbers), Column.of_values("level", labels)
    table = replace(TABLE, columns=(*from_file, *typed)).with_row({"half": "7"})
    table = table.with_kind("half", ColumnKind.CATEGORY)
    back = loaded(stored(table))
    assert contents(back) == contents(table)
    assert back.column("half").expression == "price / 2"
    assert contents(back.with_kind("half", ColumnKind.NUMBER))["half"] == [0.1, None, 3, 3, 7]


def test_every_reading_option_has_a_place_in_the_record():
    kept_with_the_albums = {"pictures", "picture_folder", "picture_model", "picture_model_folder"}
    stored = {*OptionsRecord.__struct_fields__, *kept_with_the_albums}
    assert {one.name for one in fields(ReadOptions)} <= stored


def test_a_table_of_many_blocks(monkeypatch):
    monkeypatch.setattr(storage, "BLOCK_BYTES", 1_000)
    table = table_of("name,x,class", *(f"é{row},{row}.5,c{row % 3}" for row in range(10_500)))
    assert described(loaded(stored(table))) == described(table)


def test_what_was_understood_wins_over_the_cells():
    data = changed("cells.txt", lambda cells: cells.replace(b"1.234", b"other"))
    assert loaded(data).column("price").values[0] == 1234


def in_column(at, **fields):
    def change(data):
        record = json.loads(data)
        record["columns"][at].update(fields)
        return json.dumps(record)

    return change


@pytest.mark.parametrize(
    ("member", "change"),
    [
        ("table.json", lambda data: None),
        ("table.json", lambda data: data[:-9]),
        ("table.json", lambda data: data.replace(b'"rows":4', b'"rows":4000000000')),
        ("table.json", in_column(1, kind="colour")),
        ("table.json", in_column(1, position=6)),
        ("table.json", in_column(1, name="name")),
        ("table.json", in_column(1, edits={"9": "1"})),
        ("table.json", in_column(1, decimal="x")),
        ("table.json", in_column(2, role="target")),
        ("values.f64", lambda data: data[:-8]),
        ("values.f64", lambda data: data[:-8] + struct.pack("<d", 3)),
        ("values.f64", lambda data: data[:-8] + struct.pack("<d", 0.5)),
        ("cells.txt", lambda data: data[:-1]),
        ("cells.txt", lambda data: data * 2),
        ("cells.txt", lambda data: b"\x1f" + data),
        ("cells.txt", lambda data: b"\xff" + data),
        ("levels.jsonl", lambda data: data * 2),
        ("levels.jsonl", lambda data: data.replace(b"TCGA", b"TCG")),
    ],
)
def test_damage_is_named(member, change):
    with pytest.raises(InputError, match="damaged"):
        loaded(changed(member, change))


def test_an_oversized_table_is_refused_before_unpacking(monkeypatch):
    monkeypatch.setattr(storage, "MAX_BYTES", 100)
    with pytest.raises(InputError, match="too large"):
        loaded(stored())


@settings(max_examples=200)
@given(st.integers(0, 900), st.integers(1, 255))
def test_a_changed_byte_is_caught_or_harmless(at, flip):
    data = bytearray(stored())
    data[at] ^= flip
    try:
        assert described(loaded(data)) == described(TABLE)
    except InputError as error:
        assert "damaged" in str(error)
