"""Encodings, ARFF, Orange files and workbooks."""

import os
import subprocess
import sys
import threading
import zipfile
from datetime import date
from pathlib import Path

import pytest
import xlsxwriter

from knn_desktop.data.options import ColumnKind, ReadOptions, Role
from knn_desktop.data.read.reading import preview_table, read_table
from knn_desktop.util.errors import InputError
from tests.data.helpers import contents, roles, said, table_of, write_workbook

ACCENTED = "température °C;café\n1,5;crème\n2,5;thé – €\n"
READ = {"température °C": [1.5, 2.5], "café": ["crème", "thé – €"]}


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_encodings_and_line_endings(saved, encoding, ending):
    text = "\ufeff" * (encoding == "utf-16-be") + ACCENTED.replace("\n", ending)
    assert contents(read_table(saved(text.encode(encoding)))) == READ


@pytest.mark.parametrize("cell", ["−1", "µ", "№ 27 ℃", "差毁", "✅", "Ã"])
def test_valid_utf8_is_never_read_as_windows_text(saved, cell):
    assert read_table(saved(f"x\tkind\n1\t{cell}\n2\tb\n")).column("kind").text(0) == cell


def test_one_accent_at_the_end_of_a_long_file(saved):
    table = read_table(saved(("x,kind\n" + "1.5,tea\n" * 50_000 + "2,café\n").encode("cp1252")))
    assert table.target.levels == ("café", "tea")
    assert "Windows-1252" in said(table)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("block", range(40, 52, 2))
def test_the_encoding_is_told_wherever_a_block_ends(saved, monkeypatch, encoding, block):
    monkeypatch.setattr("knn_desktop.data.read.formats.source.BLOCK_BYTES", block)
    path = saved(("x,kind\n" + "1.5,tea\n" * 9 + "2,crème brûlée à 5 €\n" * 9).encode(encoding))
    assert read_table(path).target.levels == ("crème brûlée à 5 €", "tea")


def test_cyrillic_text_needs_no_option():
    table = read_table(Path(__file__).with_name("inputs") / "cp1251.csv")
    assert "город" in contents(table)
    assert "Windows-1251" in said(table)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be"])
def test_unicode_is_told_from_a_part_of_the_file(saved, encoding):
    labels = [chr(0x4E00 + n) + "😀" * (n % 3) for n in range(900)]
    text = "\ufeff" * (encoding == "utf-16-be") + "x,name\n" + "".join(f"1,{a}\n" for a in labels)
    table = read_table(saved(text.encode(encoding)), ReadOptions(header=True))
    assert [table.column("name").text(row) for row in range(900)] == labels


def test_a_named_encoding(saved):
    path = saved("x,вид\n1,да\n".encode("cp1251"))
    assert contents(read_table(path, ReadOptions(encoding="cp1251")))["вид"] == ["да"]
    assert "--encoding" in said(read_table(path, ReadOptions(encoding="utf-8")))


@pytest.mark.parametrize("locale", ["C", "de_DE.UTF-8"])
def test_the_system_locale_changes_nothing(saved, locale):
    path = saved("é;when;x;class\n1,5;3 Mar 2024;1.234,5;İ\n2,5;4 May 2024;2;i\n")
    script = (
        "import contextlib, locale, pathlib, sys\n"
        "with contextlib.suppress(locale.Error): locale.setlocale(locale.LC_ALL, '')\n"
        "from knn_desktop.data.read.reading import read_table\n"
        "table = read_table(pathlib.Path(sys.argv[1]))\n"
        "print(ascii([(c.name, c.values.tolist(), c.levels) for c in table.columns]))"
    )
    settings = {"LC_ALL": locale, "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "TZ": "XYZ-9"}
    printed = subprocess.check_output(
        [sys.executable, "-c", script, path], env=os.environ | settings, text=True
    )
    here = [(c.name, c.values.tolist(), c.levels) for c in read_table(path).columns]
    assert printed.strip() == ascii(here)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_preview_reads_only_the_start(saved, encoding):
    text = "x,kind\n" + "1.5,thé\n2.5,b\n" * 160_000
    for source in (saved(text.encode(encoding)), text):
        table = preview_table(source, ReadOptions()).table
        assert (table.rows, table.target.levels, table.notes) == (20_000, ("b", "thé"), ())


ARFF = r"""% It's a comment
@RELATION plants
@ATTRIBUTE 'leaf width' REAL
@attribute petals {3, 05}
@attribute note string
@attribute seen date "yyyy-MM-dd"
@attribute class{'a, b',café}

@DATA
% Another comment
1.234, 05, 'it\'s 5% red', 1970-01-02, 'a, b'
?,3,"plain",?,café % and one more
7,3,café
"""


def test_arff(saved):
    table = read_table(saved(ARFF, "plants.txt"), ReadOptions(skip_bad_lines=True))
    assert contents(table) == {
        "leaf width": [1.234, None],
        "petals": ["05", "3"],
        "note": ["it's 5% red", "plain"],
        "seen": [1, None],
        "class": ["a, b", "café"],
    }
    assert (table.target.name, table.column("note").kind) == ("class", ColumnKind.TEXT)
    assert "line 13 has 3" in said(table)


def test_sparse_arff():
    header = ["@attribute x real", "@attribute y real", "@attribute kind {no, 'y, es'}", "@data"]
    table = table_of(*header, "{0 1.5, 2 'y, es'}", "{}", "{9 1}", "{1 ?}", skip_bad_lines=True)
    assert contents(table) == {"x": [1.5, 0, 0], "y": [0, 0, None], "kind": ["y, es", "no", "no"]}
    assert "line 7" in said(table)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["@attribute x real"], "no @data line"),
        (["@attribute x real", "@data"], "no rows"),
        (["@relation r", "@attribute bag relational", "@data"], "Line 2 declares"),
    ],
)
def test_unusable_arff(lines, message):
    with pytest.raises(InputError, match=message):
        table_of(*lines)


@pytest.mark.parametrize("delimiter", ["\t", ","])
@pytest.mark.parametrize(
    "header",
    [
        ["kind|size|legs|tag|town", "a b|continuous|d|s|d", "class|||meta|ignore"],
        ["cD#kind|C#size|D#legs|mS#tag|i#town"],
    ],
)
def test_orange_declarations(header, delimiter):
    lines = [*header, "a|1.5|4|t1|p", "b|?|2|t2|q", "a|2|4|t3|q"]
    table = table_of(*(line.replace("|", delimiter) for line in lines))
    assert list(roles(table).values()) == ["target", "feature", "feature", "name", "ignored"]
    assert contents(table)["size"] == [1.5, None, 2]
    assert table.column("legs").kind is ColumnKind.CATEGORY


def test_orange_header_without_flags():
    assert contents(table_of("x\tkind", "c\td", "\t", "1\ta")) == {"x": [1], "kind": ["a"]}


def test_an_orange_column_of_unknown_type_is_guessed():
    table = table_of("x\tkind\tmore", "c\td\tbasket", "\tclass\t", "1\ta\t2.5")
    assert contents(table) == {"x": [1], "kind": ["a"], "more": [2.5]}


def test_single_letters_are_not_an_orange_header():
    assert table_of("c,d,s", "d,c,t", "m,w,i", "c,d,s").rows == 4
    assert table_of("language,C#", "a,1", "b,2").columns[1].name == "C#"


SHEET = [["x", "code", "when", "ok", "class"], [1.234, "01", date(1970, 1, 2), True, 1]]
SHEET += [[2, "A2", date(1970, 1, 3), False, 2]]


def test_a_workbook_opens_on_its_table_and_offers_the_rest(tmp_path):
    prose = [["About these data"]] * 30
    path = write_workbook(tmp_path / "b.csv", About=prose, Empty=[], Data=[["Title"], [], *SHEET])
    table = read_table(path)
    assert contents(table) == {
        "x": [1.234, 2],
        "code": ["01", "A2"],
        "when": [1, 2],
        "ok": ["TRUE", "FALSE"],
        "class": ["1", "2"],
    }
    assert (table.sheets, table.reading.sheet) == (("About", "Empty", "Data"), "Data")
    assert table.notes[0].fix.options.sheet == "About"
    assert contents(read_table(path, ReadOptions(sheet="data", decimal=","))) == contents(table)
    with pytest.raises(InputError, match="Its sheets are “About”"):
        read_table(path, ReadOptions(sheet="Other"))
    with pytest.raises(InputError, match="empty"):
        read_table(path, ReadOptions(sheet="Empty"))


def test_a_sheet_with_errors_merges_and_a_margin_note(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "b.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("B3", ["x", 1.5, 2.5, 0, 4.5])
        sheet.write_formula("B6", "=1/0", None, "#DIV/0!")
        sheet.write_column("C3", ["kind", "", "", "b", "b"])
        sheet.merge_range("C4:C5", "a")
        sheet.write("E5", "check")
    table = read_table(path)
    assert contents(table)["x"] == [1.5, 2.5, None, 4.5]
    assert contents(table)["kind"] == ["a", "a", "b", "b"]
    assert list(roles(table).values()) == [Role.FEATURE, Role.TARGET, Role.IGNORED]
    assert "row 3 “#DIV/0!”" in said(table)


def test_opendocument(tmp_path):
    def cell(value):
        kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        opening = f"<table:table-cell office:value-type={kind}>"
        return f"{opening}<text:p>{value}</text:p></table:table-cell>"

    rows = "".join(
        f"<table:table-row>{''.join(map(cell, row))}</table:table-row>"
        for row in (["x", "kind"], [1.5, "a"], [2, "b"])
    )
    with zipfile.ZipFile(path := tmp_path / "b.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="S">{rows}</table:table>')
    assert contents(read_table(path)) == {"x": [1.5, 2], "kind": ["a", "b"]}


def test_a_level_that_arff_declares_is_never_blank():
    head = "@relation r", "@attribute a numeric", "@attribute class {None,NA}", "@data"
    assert contents(table_of(*head, "1,None", "2,NA", "3,?"))["class"] == ["None", "NA", None]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_reads_as_a_file_does(saved, tmp_path):
    text = "x,kind\n1,café\n2,b\n3,b\n"
    os.mkfifo(pipe := tmp_path / "pipe.csv")
    writer = threading.Thread(target=pipe.write_bytes, args=(text.encode(),))
    writer.start()
    assert contents(read_table(pipe)) == contents(read_table(saved(text)))
    writer.join()
