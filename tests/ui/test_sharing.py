import json
import re
from xml.etree import ElementTree

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QLabel

from knn_desktop.cli import main
from knn_desktop.data.options import ColumnKind, Role
from tests.platforms import words_of

AWKWARD = """size "in",it's,"a,b",class
1,2,x,<b>
2,3.5,y,<b>
7,8,x,<=50K
9,6,y,<=50K
4,5,y,<=50K
3,1,x,<b>
"""


def test_the_plot_exports_as_png_and_svg(foods, user, tmp_path):
    user.file = tmp_path / "plot.png"
    assert QImage(str(user.file)).isNull()
    foods.do("Export plot")
    assert QImage(str(user.file)).width() == foods.canvas.width() * 2
    user.file = tmp_path / "plot.svg"
    foods.do("Export plot")
    texts = {text.strip() for text in ElementTree.parse(user.file).getroot().itertext()}
    assert {"tomato: fruit", "1.41", "sweetness", "vegetable"} <= texts
    assert any("k: 3" in text and "foods.csv" in text for text in texts)
    assert (
        not foods.do("Copy plot").window.isHidden()
        and not QApplication.clipboard().image().isNull()
    )


def test_the_neighbours_export_as_a_table(foods, user, tmp_path):
    user.file = tmp_path / "neighbours.csv"
    foods.do("Export neighbours")
    header, first, *rest = user.file.read_text(encoding="utf-8-sig").splitlines()
    assert header == "ingredient,sweetness,crunchiness,food_type,rank,row,distance,vote"
    assert first.startswith("orange,7,3,fruit,1,13,1.4142") and len(rest) == 2


def test_users_text_stays_text(launch, qtbot, user, write, tmp_path):
    app = launch(threads=True).open(write(AWKWARD))
    app.controller.queries.open_row(0)
    for shown in app.do("Evaluation").window.findChildren(QLabel):
        without_our_link = re.sub(r'<a href="plan"[^<>]*>([^<>]*)</a>', r"\1", shown.text())
        assert "<" not in without_our_link or shown.textFormat() == Qt.PlainText
    assert "&lt;b&gt;" in app.panel.brief.verdict.toolTip()
    user.file = tmp_path / "report.html"
    app.do("Export report")
    qtbot.waitUntil(user.file.exists, timeout=60_000)
    page = user.file.read_text(encoding="utf-8")
    assert ">&lt;b&gt;</td>" in page and ">&lt;=50K</td>" in page
    assert page.count('src="data:image/png') == 3 and "http:" not in page


def test_the_copied_command_repeats_the_answer(app, write, capsys):
    edits = app.open(write(AWKWARD, "my table.csv")).controller.edits
    edits.kind("a,b", ColumnKind.ORDINAL, ["y", "x"])
    edits.kind('size "in"', ColumnKind.CATEGORY)
    edits.roles({'size "in"': Role.FEATURE})
    edits.weight(["it's"], 2.5)
    edits.settings(k=2, distance="minkowski", power=1.5, votes="inverse")
    app.controller.queries.open_row(1)
    app.controller.queries.type({"it's": "-4", "a,b": "x"})
    app.do("Copy as command")
    with pytest.raises(SystemExit, match="0"):
        main([*words_of(QApplication.clipboard().text())[1:], "--json"])
    repeated = json.loads(capsys.readouterr().out)
    assert repeated["shares"] == app.answer.shares
    assert [
        one["distance"] for one in repeated["neighbours"]
    ] == app.answer.explanation.distances.tolist()


def test_the_command_follows_the_tab_and_needs_a_project_for_edits(foods, user, tmp_path):
    foods.do("Evaluation").do("Copy as command")
    assert words_of(QApplication.clipboard().text())[1:6:2] == ["evaluate", "--folds", "--seed"]
    foods.controller.edits.exclude([0])
    assert "Save the project first" in foods.do("Copy as command").banners
    user.file = tmp_path / "work.knn"
    foods.do("Save").do("Review").do("Copy as command")
    assert words_of(QApplication.clipboard().text()) == ["knn", "review", str(user.file)]


def test_no_command_is_given_for_a_file_that_has_changed(app, write):
    app.open(write(AWKWARD))
    write(AWKWARD.replace("3.5", "4.5"))
    assert "has changed on disk" in app.do("Copy as command").banners
