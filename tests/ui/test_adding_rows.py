import pytest
from PySide6.QtWidgets import QInputDialog

from knn_desktop.app.controller.command import command_for
from knn_desktop.cli import main
from knn_desktop.util.errors import InputError

HEADER = "x,y,class\n"


@pytest.fixture
def longer(app, user, write):
    app.open(write(HEADER + "1,1,a\n2,1,a\n8,9,b\n9,9,b\n", "may.csv"))
    user.file = write(HEADER + "2,1,a\n5,20,c\n", "june.csv")
    return app.do("Add rows from a file")


def test_adding_rows_is_one_step(longer):
    controller = longer.controller
    said = "Added 2 rows from june.csv. 1 repeats an existing row. New in “class”: “c”."
    assert said in str(longer.banners)
    assert controller.model.dataset.classes == ("a", "b", "c")
    longer.keys("Ctrl+Z")
    assert (controller.document.table.rows, controller.document.added) == (4, 0)
    assert "Added" not in str(longer.banners)


def test_a_file_without_a_feature_waits_to_be_told_its_column(longer, user, write, monkeypatch):
    before = longer.controller.document
    user.file = write("x,z,class\n1,2,a\n", "july.csv")
    longer.do("Add rows from a file")
    assert longer.controller.document is before
    assert "july.csv has no column for “y”" in str(longer.banners)
    monkeypatch.setattr(QInputDialog, "getItem", lambda *asked, **_: (asked[-1][0], True))
    longer.press("Match the columns")
    assert longer.controller.document.table.column("y").values[-1] == 2
    assert "no column" not in str(longer.banners)
    assert "y=z" in command_for(longer.controller)()


def test_the_copied_command_appends_the_file_while_it_is_unchanged(longer, user, capsys):
    words = command_for(longer.controller)()
    assert words[words.index("--append") + 1] == str(user.file)
    with pytest.raises(SystemExit, match="0"):
        main(words[1:])
    assert "Added 2 rows from june.csv." in capsys.readouterr().err
    user.file.write_text(HEADER + "2,1,a\n6,20,c\n")
    with pytest.raises(InputError, match="Save the project first"):
        command_for(longer.controller)()


def test_reload_keeps_the_rows_until_the_source_has_them(longer):
    controller = longer.controller
    source = controller.document.source
    source.write_text(source.read_text() + "7,7,b\n")
    longer.do("Reload")
    assert controller.document.table.column("y").values.tolist() == [1, 1, 9, 9, 7, 1, 20]
    assert "--append" in command_for(controller)()
    source.write_text(source.read_text() + "2,1,a\n5,20,c\n")
    longer.do("Reload")
    assert (controller.document.table.rows, controller.document.added) == (7, 0)
    assert "--append" not in command_for(controller)()
