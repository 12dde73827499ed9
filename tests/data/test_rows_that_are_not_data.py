"""Captions, statistics, sums, notes and subheaders are skipped and listed. Real rows stay."""

import numpy as np
import pytest

from tests.data.helpers import contents, said, table_of

HEADER = "name,age,spend,class"
NUMBERS = np.random.default_rng(0).uniform(20, 80, (30, 2)).round(2)
ROWS = [f"P{n},{x},{y},{('no', 'yes')[n % 2]}" for n, (x, y) in enumerate(NUMBERS)]
SUMS = NUMBERS.sum(axis=0)


def check(lines, clean=(HEADER, *ROWS)):
    table = table_of(*lines)
    assert contents(table) == contents(table_of(*clean))
    for number, line in enumerate(lines, 1):
        assert not line or line in clean or f"line {number} " in said(table)


@pytest.mark.parametrize(
    "closing",
    [
        ["Mean,50.1,49.9,", "SD,10,12,"],
        ["", "N,30,30,30", "Mean,50.1,49.9,#DIV/0!", "Std. Dev.,10,12,#DIV/0!"],
        [",50.1,49.9,Mean", ",10,12,S.D.", "Source:,our survey,,"],
        [f",{SUMS[0]:.0f},{SUMS[1]:.0f},"],
        [f",{SUMS[0] / 30:.1f},{SUMS[1]:.2f},"],
        ["Source:,Survey of 2020,,"],
        ["Note,ages in years,,", "Note,spend in euros,,"],
        ["", "Key:,,,", "Collected by,J. Smith,,", "Exported,2024,,"],
        ["Ages are in years, as given", "Values were checked, twice, by us, in May, 2020"],
    ],
    ids=str,
)
def test_rows_under_the_table(closing):
    check([HEADER, *ROWS, *closing])


@pytest.mark.parametrize(
    "last",
    ["Max,49,30,", "SD,49,30,no", "P31,,,yes", "P31,absent,absent,no", "P31,40,,", "Mean,5,6,no"],
)
def test_a_real_last_row_stays(last):
    assert table_of(HEADER, *ROWS, last).rows == 31


@pytest.mark.parametrize("size", [5, 10])
@pytest.mark.parametrize("names", ["Who,Years,Euros,Result", "Block {},mg,mg,", "Site {},A,B,"])
def test_a_subheader_between_blocks(names, size):
    lines = [HEADER, *ROWS[:3]]
    for start in range(3, 30, size):
        lines += [names.format(start), *ROWS[start : start + size]]
    table = table_of(*lines)
    assert contents(table) == contents(table_of(HEADER, *ROWS))
    (note,) = table.notes
    assert note.warning and "line 5 " in note.text
    assert len(note.fix.options.data_lines) == len(lines) - 31


def test_words_in_place_of_numbers_leave_a_row_data():
    lines = [*ROWS[:9], "S1,BLQ,BLQ,none", *ROWS[9:20], "S2,BLQ,BLQ,none", *ROWS[20:]]
    assert table_of(HEADER, *lines).rows == 32


@pytest.mark.parametrize(
    "second", [",Response,Response,Response", "Id,Pick one,Pick one,Open-Ended Response"]
)
def test_a_second_header_row_above_text(second):
    rows = [f"R{n},{'ab'[n % 2]},{'cde'[n % 3]},{'fg'[n % 2]}" for n in range(20)]
    check(["who,q1,q2,q3", second, *rows], ["who,q1,q2,q3", *rows])
