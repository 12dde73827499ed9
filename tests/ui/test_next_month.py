"""These tests cover coming back: recent files, added rows, and which rows a list has."""

import pytest
from PySide6.QtWidgets import QLabel

from knn_desktop.ui.dialogs.steps import StepsDialog
from knn_desktop.ui.shell.welcome import Welcome
from tests.ui.driver import column


@pytest.fixture
def members(app, user, write):
    """The rows of each of three plans are alike, so their chances tie."""
    leavers = {"basic": 18, "family": 10, "plus": 2}
    lines = [
        f"{plan},{'yes' if at < left else 'no'}\n"
        for plan, left in leavers.items()
        for at in range(20)
    ]
    user.file = write("plan,class\nbasic,yes\nplus,no\nplus,no\n", "june.csv")
    return app.open(write("plan,class\n" + "".join(lines), "may.csv"))


@pytest.mark.parametrize("ties_above", [0, 2])
def test_an_aim_of_so_many_rows_lists_just_those_despite_ties(members, ties_above):
    page = members.do("Decide").page("evaluation").decide
    tie_ends = [0, *members.controller.studies.decision.current.cut_offs.flagged.tolist()]
    count = next(rows for rows in range(tie_ends[ties_above], 60) if rows not in tie_ends)
    members.type(page.aim, f"{count} rows")
    assert " tie" in page.sentence.text()
    members.press("List them")
    assert members.page("predictions").grid.count == count
    if members.controller.document.settings.has_rule:
        assert members.controller.predictions.batch.current.flagged.sum() <= count


def test_a_new_file_is_listed_in_full(members):
    members.type(members.do("Decide").page("evaluation").decide.aim, "cut-off 60%")
    members.press("List them")
    assert members.do("Score a file").page("predictions").grid.count == 3


def test_added_rows_are_listed_before_the_other_steps(members):
    members.do("Add rows from a file").controller.steps.filter("plan != 'family'")
    members.press("2 steps")
    dialog = members.window.findChild(StepsDialog)
    assert column(dialog.grid, "Result")[0] == "3 rows added"
    assert not dialog.remove.isEnabled()
    members.click_cell(dialog.grid, 1)
    members.press("Remove", dialog)
    assert column(dialog.grid, "Step") == ["Add rows from june.csv"]


def test_a_recent_file_can_be_read_on_the_welcome_page(members, launch):
    welcome = launch().window.findChild(Welcome)
    name = next(one for one in welcome.findChildren(QLabel) if one.text() == "may.csv")
    assert name.isVisible() and name.height() >= name.fontMetrics().height()
