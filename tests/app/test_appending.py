"""A table with a file's rows appended is the table of one file that holds them all."""

import numpy as np
import pytest
from PIL import Image

from knn_desktop import InputError, load

MAY = """id,paid,day,plan,class
a1,1.5,25/04/2024,basic,no
a2,20,26/04/2024,family,yes
a3,3.25,01/05/2024,basic,no
a4,40,02/05/2024,family,yes
"""
JUNE = """Class;plan;PAID;day;id;agent
maybe;gold;1.234,5;06/13/2024;b1;x
no;Basic;1,5;04/25/2024;a1;x
;;;06/02/2024;b2;x
"""
BOTH = f"""{MAY}b1,1234.5,13/06/2024,gold,maybe
a1,1.5,25/04/2024,basic,no
b2,,02/06/2024,,
"""


@pytest.fixture
def may(write):
    return write(MAY, "may.csv")


@pytest.fixture
def june(write):
    return write(JUNE, "june.csv")


def table_of(analysis):
    return analysis._document.table


def contents(analysis):
    table = table_of(analysis)
    cells = {c.name: [c.format(value) for value in c.values] for c in table.columns}
    return cells, table.kept_rows().tolist()


@pytest.mark.parametrize(
    "options",
    [{}, {"derive": {"twice": "paid * 2"}, "where": "paid > 2"}, {"estimate": "paid"}],
)
def test_the_rows_keep_their_meaning_in_another_spelling(may, june, write, options):
    longer = load(may, append=june, **options)
    assert contents(longer) == contents(load(write(BOTH, "both.csv"), **options))
    assert "Added 3 rows from june.csv. 1 repeats an existing row." in longer.notes
    assert any("left out: “agent”" in note for note in longer.notes)
    for column in table_of(longer).columns:
        again = column.reread(column.kind)
        assert np.array_equal(again.values, column.values, equal_nan=True)


@pytest.mark.parametrize("used_only", [False, True])
def test_a_project_holds_the_rows_without_their_file(may, june, tmp_path, used_only):
    longer = load(may, append=[june, june], features=["paid", "plan"])
    assert "Added 3 rows from june.csv. 3 repeat existing rows." in longer.notes
    longer.save(tmp_path / "work.knn", used_only=used_only)
    june.unlink()
    reopened = load(tmp_path / "work.knn")
    cells, rows = contents(reopened)
    assert cells.items() <= contents(longer)[0].items() and {"paid", "class"} <= cells.keys()
    assert len(rows) == 10 and reopened._document.added == 6


def test_only_a_feature_must_be_in_the_file(may, write):
    other = write("cost,plan\n7,basic\n", "other.csv")
    with pytest.raises(InputError, match=r"no column for “paid”. Its unmatched .* “cost”"):
        load(may, append=other, features=["paid", "plan"])
    cells, _ = contents(load(may, append=other, features=["plan"]))
    assert [texts[-1] for texts in cells.values()] == ["", "", "", "basic", ""]


def test_a_renamed_column_is_mapped_in_the_files_that_have_it(may, write):
    renamed = write("cost,plan\n7,basic\n", "renamed.csv")
    usual = write("paid,plan\n8,basic\n", "usual.csv")
    options = {"append": [renamed, usual], "features": ["paid", "plan"]}
    cells, _ = contents(load(may, append_map={"paid": "cost"}, **options))
    assert cells["paid"][-2:] == ["7", "8"]
    cells, _ = contents(load(may, append_map="paid=", **options))
    assert cells["paid"][-2:] == ["", "8"]
    with pytest.raises(InputError, match="no column “price”"):
        load(may, append_map={"paid": "price"}, **options)


def test_another_unit_is_refused(write):
    kilos = write("mass,class\n1 kg,a\n2 kg,b\n3 kg,a\n", "kilos.csv")
    with pytest.raises(InputError, match="Units are not converted"):
        load(kilos, append=write("mass,class\n4 lb,a\n5 lb,b\n", "pounds.csv"))


def test_a_cell_that_cannot_be_read_keeps_its_text(may, write):
    longer = load(may, append=write(MAY.replace("3.25", "3..25"), "slip.csv"))
    paid = table_of(longer).column("paid")
    assert np.isnan(paid.values[6]) and paid.text(6) == "3..25"
    assert any("“3..25”" in note for note in longer.notes)


def test_an_added_text_is_found_by_its_words(write):
    old = write("note,class\nthe parcel came late,bad\nlovely warm coat,good\n", "old.csv")
    new = write("note,class\nZips broke at once,broken\n", "new.csv")
    assert load(old, append=new, text="note", k=1).classify({"note": "zips"}).prediction == "broken"


def test_pictures_of_the_same_name_stay_apart(tmp_path):
    rng = np.random.default_rng(0)
    for name in ("old/cat/1", "old/dog/1", "new/cat/1", "more/fox/1", "more/owl/1"):
        path = tmp_path / f"{name}.png"
        path.parent.mkdir(parents=True)
        Image.fromarray(rng.integers(0, 255, (16, 16, 3), np.uint8)).save(path)
    folders = [tmp_path / name for name in ("new", "more", "old")]
    longer = load(tmp_path / "old", append=folders, k=1)
    assert "Added 2 rows from old. 2 repeat existing rows." in longer.notes
    longer.save(tmp_path / "work.knn")
    pictures, classes = table_of(load(tmp_path / "work.knn")).columns
    assert classes.texts(0, 7) == ["cat", "dog", "cat", "fox", "owl", "cat", "dog"]
    assert len({pictures.thumbnail(row) for row in range(7)}) == 5
