"""A table written in any of many forms reads back as the same table."""

import csv
import io
import random
from unittest.mock import patch

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from knn_desktop.data.cells.cutting import Cutter
from knn_desktop.data.cells.grid import Block, join_row
from knn_desktop.data.options import Role
from knn_desktop.data.read.formats import source
from knn_desktop.data.read.formats.splitting import Dialect
from knn_desktop.data.read.reading import read_table, read_text
from knn_desktop.util.errors import InputError
from tests.data.helpers import contents, write_workbook

LABELS = ["red", "None", "+", "-", "<=50K", "café", "a, b", 'say "hi"', "x;y", "two words", "it's"]
seeds = st.integers(0, 2**32).map(random.Random)


def random_table(draw):
    """Return columns of numbers and labels with a few blanks, and then the class."""
    rows = draw.randint(8, 120)
    columns = {"x": [draw.randint(-(10**6), 10**6) / 4 for _ in range(rows - 1)] + [0.25]}
    for name in draw.sample(["größe", "body mass", "n", "town"], draw.randint(1, 4)):
        pool = draw.choice([range(-9, 5_000), [0, 1], [0.435, 1e-07, 12.5], draw.sample(LABELS, 3)])
        cells = [*draw.choices(pool, k=rows - 6), *pool[:3], *pool[:3]][:rows]
        cells += pool[: rows - len(cells)]
        columns[name] = [
            None if 0 < at < rows - 6 and at % 7 == 3 else c for at, c in enumerate(cells)
        ]
    classes = draw.choice([["01", "02"], ["0", "1"], draw.sample(LABELS, 2)])
    return columns | {"class": [classes[row % 2] for row in range(rows)]}


def as_text(columns, draw, has_header):
    delimiter = draw.choice(",;\t| ")
    mark = draw.choice(".,")
    blank = draw.choice(["?", "NA"] + [""] * (delimiter != " "))
    group = draw.choice(["", ","])
    quote_all = draw.random() < 0.3
    gap = delimiter + draw.choice(["", "", " "])

    def spell(cell):
        if isinstance(cell, int | float):
            cell = format(cell, group).translate(str.maketrans(".,", ".," if mark == "." else ",."))
        cell = blank if cell is None else cell
        must = delimiter in cell or (delimiter == " " and ";" in cell) or '"' in cell
        return '"' + cell.replace('"', '""') + '"' if must or quote_all else cell

    end = delimiter * (draw.random() < 0.2)
    header = gap.join(map(spell, columns)) + end
    lines = [gap.join(map(spell, row)) + end for row in zip(*columns.values(), strict=True)]
    for extra in ("", header * has_header, "# checked"):
        if draw.random() < 0.3:
            lines.insert(draw.randint(1, len(lines)), extra)
    above = draw.choice([[], [], ["Survey"], ["# made by hand, in May", ""]])
    ending = draw.choice(["\n", "\r\n", "\r"])
    return ending.join(above + [header] * has_header + lines) + ending * draw.randint(0, 2)


@settings(max_examples=150)
@given(seeds, st.booleans(), st.sampled_from([2_000, 1 << 20]))
def test_delimited_text_in_any_form(tmp_path_factory, draw, has_header, block_bytes):
    columns = random_table(draw)
    path = tmp_path_factory.getbasetemp() / "any.txt"
    text = as_text(columns, draw, has_header)
    path.write_bytes(text.encode(draw.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])))
    with patch.object(source, "BLOCK_BYTES", block_bytes):
        table = read_table(path)
    table = table.with_role(table.columns[-1].name, Role.TARGET)
    assert list(contents(table).values()) == list(columns.values())
    assert table.has_header == has_header
    assert list(contents(table)) == list(columns) or not has_header


@given(seeds)
def test_a_workbook_with_a_margin(tmp_path_factory, draw):
    columns = random_table(draw)
    margin = [None] * draw.randint(0, 2)
    rows = [[*margin, *row] for row in (columns, *zip(*columns.values(), strict=True))]
    above = draw.choice([[], [[]], [["Survey"], []]])
    path = write_workbook(tmp_path_factory.getbasetemp() / "any.xlsx", Data=above + rows)
    assert contents(read_table(path)) == columns


cells = st.text('ab ,;"\n\r\\é', max_size=5)


@settings(max_examples=300)
@given(
    st.lists(st.lists(cells, min_size=2, max_size=3), min_size=1), st.integers(1, 30), st.booleans()
)
def test_splitting_agrees_with_the_csv_module(rows, piece, quote_all):
    written = io.StringIO()
    csv.writer(written, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL).writerows(rows)
    data = written.getvalue().encode()
    blocks = Dialect(",").blocks(data[at : at + piece] for at in range(0, len(data), piece))
    assert [row.split("\x1f") for row in b"".join(blocks).decode().split("\x1e")[:-1]] == rows


@settings(max_examples=200)
@given(st.integers(1, 4), seeds)
def test_cutting_a_column_agrees_with_splitting_the_rows(width, draw):
    longest = draw.choice([1, 4, 7, 8, 20])
    rows = [
        ["".join(draw.choices("a1é ", k=draw.randint(0, longest))) for _ in range(width)]
        for _ in range(draw.randint(1, 9))
    ]
    cutter = Cutter(Block.joined([Block.of(join_row(row)) for row in rows]), width)
    some = np.flatnonzero([draw.random() < 0.7 for _ in rows])
    for position in range(width):
        codes, texts = cutter.spellings(some, position)
        assert [texts[code] for code in codes] == [rows[at][position] for at in some]
        assert texts == list(dict.fromkeys(rows[at][position] for at in some))
        assert cutter.filled(some, position).tolist() == [at for at in some if rows[at][position]]


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from([*",,,;\t \"'\n\n\n\r#%.-01", "a", "class", "NA", "2.5", "\0", "é"]))
)
def test_any_text_is_read_or_refused_with_a_message(pieces):
    try:
        table = read_text("".join(pieces), "noise")
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert {len(column.texts(0, table.rows)) for column in table.columns} == {table.rows}
