"""What a spreadsheet or SQL user types gets their meaning, or an error at its place."""

from pathlib import Path

import pytest

import knn_desktop as knn
from knn_desktop.data.expressions.evaluation import calculate
from knn_desktop.data.expressions.new_rows import derive_for, operand_like
from knn_desktop.data.expressions.shaping import with_steps
from knn_desktop.data.expressions.writing import levels_condition, range_condition
from knn_desktop.data.parse.dates import read_date
from knn_desktop.data.read.reading import read_table
from knn_desktop.data.table.steps import Derive
from tests.data.helpers import table_of

ROWS = (
    "x,origin,made,at,due,2020,Japan,kind",
    "0.3,USA,usa,2024-01-30 09:00,2024-01-30,7,1,a",
    "0.1,usa,usa,2024-01-31 00:00,2024-01-30,3,0,b",
    "0.7,Japan,JAPAN,2024-01-31 18:00,2024-01-31,9,1,a",
    "2.5,Europe,Japan,2024-02-01 00:00,2024-02-02,4,0,b",
)
TABLE = table_of(*ROWS, header=True)


def rows_of(condition, table=TABLE):
    values = calculate(condition, table, as_condition=True).operand.values
    return [row for row, value in enumerate(values, 1) if value == 1]


@pytest.mark.parametrize(
    ("condition", "rows"),
    [
        ("origin = made", [1, 2, 3]),
        ('origin = "usa"', [1, 2]),
        ('origin = "Japan"', [3]),
        ('origin not in ("USA", "europe")', [3]),
        ('strict(origin) = "usa"', [2]),
        ("exact(origin, made)", [2]),
        ('at = "2024-01-31"', [2, 3]),
        ('at <> "31 Jan 2024"', [1, 4]),
        ('at <= "2024-01-31"', [1, 2, 3]),
        ('"2024-01-31" < at', [4]),
        ('at < "2024-01-31"', [1]),
        ('at in ("2024-01-30", "2024-01-31 00:00")', [1, 2]),
        ("at <= date(2024, 1, 30) + 1", [1, 2, 3]),
        ("at <= due", [1, 3, 4]),
        ("at > due + 0.5", [2, 3]),
        ('due >= "2024-01-31 05:00"', [4]),
        ("hour(date(at)) = 0", [1, 2, 3, 4]),
        ("x * 3 = 0.9", [1]),
        ("x * 3 < 0.9", [2]),
        ("x * 3 in (0.3, 0.9)", [1, 2]),
        ('bin(x * 3, 0.9) = "under 0.9"', [2]),
        ("floor((x + 0.1) * 10) = 8", [3]),
        ("x % 0.1 = 0", [1, 2, 3, 4]),
        ("[2020] + 4e15 = 4000000000000003", [2]),
        ("[2020] % -2 = -1", [1, 2, 3]),
        ("-[2020]^2 = -9 and 2^3^2 = 512 and log(exp(1)) = 1", [2]),
        ("concat(text(\"origin\"), kind) = 'origina'", [1, 3]),
    ],
)
def test_a_condition_means_what_its_writer_meant(condition, rows):
    assert rows_of(condition) == rows


@pytest.mark.parametrize(
    ("expression", "place"),
    [
        ("\"origin\" <> 'USA'", '"origin"'),
        ("'USA' <> \"origin\"", '"origin"'),
        ("\"orign\" <> 'USA'", '"orign"'),
        ('"origin" is not null and x > 0', '"origin"'),
        ("kind = 'a' or lower(\"origin\") in ('usa')", '"origin"'),
        ('origin <> "made"', '"made"'),
        ("concat(\"origin\", ' ', kind)", '"origin"'),
        ('ifblank("made", origin)', '"made"'),
        ('"2020" - x', '"2020"'),
        ("2020 > 5", "2020"),
        ("x*10% + 1", "% + "),
        ("x*10%-1", "%-"),
        ("x > 10%", "%"),
        ("x > 10% and (x < 1)", "% and "),
        ("at - 2024-01-01", "2024-01-01"),
        ('at > "1/2/2024"', '"1/2/2024"'),
        ("max(x, 1,000)", ","),
        ("x = 2 or 1", "1"),
        ("origin like 'U%'", "like"),
        ('concat(origin, "\udcff")', "\udcff"),
    ],
    ids=ascii,
)
def test_what_reads_two_ways_is_refused_at_its_place(expression, place):
    with pytest.raises(knn.InputError) as fault:
        calculate(expression, TABLE)
    assert expression[fault.value.start : fault.value.stop] == place
    assert str(fault.value).encode()


def test_a_stray_byte_in_a_name_is_refused():
    with pytest.raises(knn.InputError, match="no character"):
        with_steps(TABLE, [Derive("n\udcff", "x")])


def test_the_last_day_is_whole():
    table = read_table(Path(__file__).with_name("inputs") / "end-day.csv")
    assert len(rows_of('at between "2024-01-29" and "2024-01-31"', table)) == 36


def test_a_written_condition_keeps_just_what_was_selected():
    assert rows_of(levels_condition(TABLE.column("origin"), ["usa", "Japan"])) == [2, 3]
    at = TABLE.column("at")
    assert rows_of(range_condition(at, at.values[0], at.values[1])) == [1, 2]


def test_a_new_row_at_midnight_is_no_whole_day_if_training_has_times():
    table = with_steps(TABLE, [Derive("same", "at = at + 0.25")])
    sources = {"at": operand_like(table.column("at"), [read_date("2024-03-01")])}
    assert derive_for(table, table.steps[0], sources, 1)[0].text(0) == "no"
