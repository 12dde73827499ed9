"""These tests cover Review's lists that need no target."""

from tests.ui.driver import column

NAMES = "name,street\nJon Smith,1 Elm Road\nAda King,9 Bay Walk\nJohn Smith,1 Elm Road\n"
NAMES += "Eve Stone,4 Mill Lane\nEve Stome,4 Mill Lane\nBo Chu,77 Park Way\n"


def test_pairs_are_settled_undone_and_saved(app, write, user, tmp_path):
    app.open(write(NAMES)).controller.edits.target(None)
    page = app.settle().do("Review").page("review").duplicates
    app.press("Near-duplicates")
    assert column(page.grid, "Row")[:4] == ["1", "3", "4", "5"]
    app.click_cell(page.grid, 1)
    app.press(page.keep_one)
    assert app.controller.document.excluded == {0}
    app.press(page.keep_both)
    assert column(page.grid, "Row")[:2] != ["4", "5"]
    assert column(app.do("Undo").page("review").duplicates.grid, "Row")[:2] == ["4", "5"]
    user.file = tmp_path / "work.knn"
    document = app.do("Redo").do("Save").open(user.file).controller.document
    assert (document.excluded, document.kept_pairs) == ({0}, {(3, 4)})


def test_the_oddest_row_is_lit_and_can_be_excluded(app, write):
    lines = [f"{at % 5}.5,{at % 7}.25" for at in range(30)]
    app.open(write("\n".join(["x,y", *lines, "2.5,90.1"]))).controller.edits.target(None)
    page = app.settle().do("Review").page("review").odd
    assert column(page.grid, "What sets it apart")[0].startswith("y is 90.1")
    assert app.controller.checks.lit_rows[0] == 30
    app.click_cell(page.grid, 0)
    app.press(page.exclude)
    assert "31" not in column(page.grid, "Row")
