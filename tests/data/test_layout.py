"""Delimiters, quotes, headers, and the lines that are not rows."""

import pytest

from knn_desktop.data.options import Role
from knn_desktop.data.read.reading import read_table, read_text
from knn_desktop.util.errors import InputError
from tests.data.helpers import contents, said, table_of

HEADER = "x,y,kind"
ROWS = ["1.5,20,a", "2.5,10,b", "4,35,a"]
CLEAN = {"x": [1.5, 2.5, 4], "y": [20, 10, 35], "kind": ["a", "b", "a"]}


@pytest.mark.parametrize(
    "lines",
    [
        ["My flowers", HEADER, *ROWS],
        ["My flowers,,", ",,", HEADER, *ROWS],
        ["Flowers, measured by hand", HEADER, *ROWS],
        ["One", "Two", "Three", "Four", "Five", HEADER, *ROWS],
        ["Exported:,2024-01-31,", "By:,lab,", HEADER, *ROWS],
        ["# one, two, three", "#four,five,six", HEADER, *ROWS],
        ["Size,,Label", HEADER, *ROWS],
        ["# " + HEADER, *ROWS],
        ["# x y kind", "1.5 20 a", "# checked twice", "2.5 10 b", "4 35 a"],
        ["| x | y | kind |", "|--:|---|:-:|", *(f"|{row}|".replace(",", " | ") for row in ROWS)],
        ["sep=,", HEADER, *ROWS],
        [HEADER, "cm,g,", *ROWS],
        ["", HEADER, "", ROWS[0], ",,", "  ", *ROWS[1:], ""],
        [HEADER, ROWS[0], "# checked, twice", *ROWS[1:]],
        [HEADER, ROWS[0], "Part two,,", HEADER, *ROWS[1:]],
        [HEADER, *ROWS, "Source: our lab"],
        [HEADER, *ROWS, "Total,65,"],
        [HEADER + ",", *ROWS],
        [HEADER, *(row + "," for row in ROWS)],
        [HEADER, ROWS[0] + ",", *ROWS[1:]],
        [HEADER, ROWS[0] + ",", ROWS[1] + ",", ROWS[2]],
        ["," + line.replace(",", ",,", 1) + ",," for line in (HEADER, *ROWS)],
        [line.replace(",", " , ") for line in (HEADER, *ROWS)],
        ["x   y  kind", " 1.5 20 a", "2.5\t10   b ", '  4 35 "a"'],
        ["Title", "x y kind", "1,5 20 a", "2,5 10 b", "4,0 35 a"],
        ["x\ty\tkind", "1.5\t\t20\ta", "2.5\t10\tb", "4\t35\t\t\ta"],
        ["'x','y','kind'", "1.5,20,'a'", "2.5,10,'b'", "4,35,'a'"],
    ],
    ids="|".join,
)
def test_untidy_files_read_as_the_clean_one(lines):
    assert contents(table_of(*lines)) == CLEAN


def test_skipped_lines_are_named():
    table = table_of("My flowers", HEADER, ROWS[0], HEADER, *ROWS[1:], "Total,65,")
    assert "line 1 “My flowers”" in said(table)
    assert "repeating the header: line 4" in said(table)
    assert "of totals: line 7" in said(table)
    assert table.reading.skip_rows == 1


def test_spaces_and_tabs_can_mix():
    table = table_of('18.0  8  307.0\t"old saloon"', '15.5  6  250.0\t"van"', '9  4  98\t"van"')
    assert contents(table)["column_3"] == [307, 250, 98]


def test_spaces_inside_cells_do_not_part_them():
    for delimiter in ",;\t":
        lines = [f"New York{delimiter}5", f"San José{delimiter}7", f"La Paz{delimiter}5"]
        assert table_of(*lines).columns[0].text(0) == "New York"


def test_tabs_stay_apart_when_they_mark_blanks():
    table = table_of("x\ty\tkind", "1.5\t\ta", "2.5\t10\tb", "\t35\ta")
    assert contents(table) == {**CLEAN, "x": [1.5, 2.5, None], "y": [None, 10, 35]}


def test_tabs_stay_apart_unless_every_row_would_agree():
    table = table_of("x\ty\tkind", "1.5\t\t20\ta", "2.5\t10\tb", "4\t\ta", skip_bad_lines=True)
    assert contents(table)["y"] == [10, None]
    assert "line 2 has 4" in said(table)


@pytest.mark.parametrize("broken", ["9,a", "9,9,9,a", "9,9,9,a,b", "9"])
def test_a_malformed_line_is_reported_and_shifts_nothing(broken):
    table = table_of(HEADER, ROWS[0], "", broken, *ROWS[1:], skip_bad_lines=True)
    assert contents(table) == CLEAN
    assert [note.warning for note in table.notes if "line 4" in note.text] == [True]


def test_a_longer_row_is_not_trimmed_where_the_last_cell_can_be_blank():
    table = table_of(HEADER, *ROWS, "7,7,", "1,5,20,", skip_bad_lines=True)
    assert table.rows == 4
    assert "line 6 has 4" in said(table)


def test_line_numbers_count_the_breaks_inside_cells(saved, small_blocks):
    rows = [f'{row},"two\r\nlines",a' for row in range(300)]
    table = read_table(saved("\r\n".join([HEADER, *rows, "broken,row", *rows])))
    assert table.rows == 600
    assert set(table.column("y").texts(0, 600)) == {"two\r\nlines"}
    assert "line 602 has 2" in said(table)
    assert "several lines, starting at line 2" in said(table)


def test_a_stray_quote_swallows_nothing():
    table = table_of("x,size,kind", '1,"big,a', '2,12" pipe,b', '3,"a, b",a', "4,it's,b")
    assert table.column("size").texts(0, 4) == ['"big', '12" pipe', "a, b", "it's"]


@pytest.mark.parametrize("cell", ['"say ""hi"", twice"', r'"say \"hi\", twice"'])
@pytest.mark.parametrize("gap", [",", ", "])
def test_quotes_inside_a_cell(cell, gap):
    table = table_of("x,said", f"1{gap}{cell}", f"2{gap}no")
    assert table.column("said").text(0) == 'say "hi", twice'


def test_a_backslash_can_end_a_cell():
    table = table_of("x,folder,kind", r'1,"C:\data\",a', r'2,"D:\new",b')
    assert table.column("folder").texts(0, 2) == ["C:\\data\\", "D:\\new"]


def test_unquoted_decimal_commas_are_refused_rather_than_split():
    with pytest.raises(InputError, match=r"No row fits the header.*line 2 has 5"):
        table_of(HEADER, "1,5,2,5,a", "3,5,4,5,b")
    with pytest.raises(InputError, match="No row fits the header"):
        table_of(HEADER, "5,1,20,a", "4,9,10,b", "5,2,35,a")


@pytest.mark.parametrize("header", ['"","x","y","kind"', '"x","y","kind"'])
def test_row_names_from_r(header):
    table = table_of(header, *(f'"{at}",{row}' for at, row in enumerate(ROWS, 1)))
    assert contents(table) == {"column_1": [1, 2, 3], **CLEAN}
    assert table.columns[0].role is Role.IGNORED


def test_a_first_column_of_labels_without_a_name_is_a_warning():
    table = table_of("x,y", "a,1.5,20", "b,2.5,10", "a,4,35")
    assert contents(table) == {"column_1": CLEAN["kind"], "x": CLEAN["x"], "y": CLEAN["y"]}
    assert table.notes[0].warning
    with pytest.raises(InputError, match="No row fits the header"):
        table_of("kind,x", "a,1,5", "b,2,5", "a,4,0")


def test_empty_and_repeated_names_are_made_unique():
    table = table_of("x,,x,x_2,kind", "1,2,3,4,a", "5,6,7,8,b")
    assert list(contents(table)) == ["x", "column_2", "x_3", "x_2", "kind"]
    assert "x_3" in said(table)


@pytest.mark.parametrize(
    ("lines", "has_header"),
    [
        (ROWS, False),
        (["1,0,1,0", "0,1,1,1"], False),
        (["1,2,3", "4,6,5", "9,7,8"], False),
        (["?,20,a", *ROWS], False),
        (["oops,20,a", *ROWS], False),
        (["1.5,,", *ROWS], False),
        (["1.5,20,new", *ROWS * 5], False),
        (["red,big,yes", "red,small,no", "blue,big,no"], False),
        (["colour,size,ripe", "red,small,no", "blue,big,no"], True),
        (["colour,size,ripe", *["red,small,ripe", "blue,big,raw"] * 3], True),
        (["0,1,2", "0.5,0.1,1", "0.7,0.3,0"], True),
        (["0,1,2,label", "5,7,1,a", "7,3,0,b"], True),
        (["country,2019,2020", "Chad,1.5,2.5", "Peru,3.5,1"], True),
        (["#,name,power", "1,ant,5", "2,bee,7"], True),
        ([",x", "0,1.5", "1,2.5"], True),
        (["x", "1", "2"], True),
        (["1.5,20,a"], False),
    ],
    ids=str,
)
def test_header_or_data(lines, has_header):
    table = table_of(*lines)
    assert (table.has_header, table.rows) == (has_header, len(lines) - has_header)


def test_a_doubtful_header_offers_the_other_reading():
    text = "ant,bee\ncat,dog\neel,fox\n"
    (note,) = read_text(text, "pets").notes
    assert note.warning
    assert read_text(text, "pets", note.fix.options).rows == 3


def test_ids_that_start_with_a_hash_are_not_comments():
    assert table_of("colour,x", "#ff0000,1", "#00ff00,2", "blue,3").rows == 3


def test_options_override_what_would_be_guessed():
    assert list(contents(table_of(*ROWS, header=True))) == ["1.5", "20", "a"]
    assert table_of(HEADER, *ROWS, header=False).rows == 4
    assert contents(table_of("a,b,c", "7,8,9", HEADER, *ROWS, skip_rows=2)) == CLEAN
    assert contents(table_of("x:y", "1:2.5", delimiter=":")) == {"x": [1], "y": [2.5]}
    assert list(contents(table_of("a,b\tc", "1,2\t3", delimiter="tab"))) == ["a,b", "c"]


def test_the_reading_as_understood_reads_the_same_again():
    text = "Title\n\nx;y;kind\n1,5;20;a\n2,5;NA;b\n"
    first = read_text(text, "t")
    assert contents(read_text(text, "t", first.reading)) == contents(first)
