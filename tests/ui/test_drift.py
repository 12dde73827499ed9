import html
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtWidgets import QFileDialog

from knn_desktop import load
from knn_desktop.app.analysis.case.answering import with_chances
from knn_desktop.app.analysis.case.sentences import sentences_of
from tests.ui.driver import column, text_of
from tests.ui.test_studies import rows_of


@pytest.fixture
def scored(app, user, write):
    """In March's 90 rows the ages are 20 higher, and a plan has another name."""
    rng = np.random.default_rng(0)
    ages = rng.integers(20, 60, 120)
    plans = ["basic", "basic", "<b>family"] * 40
    left = np.where(ages + rng.normal(0, 8, 120) > 45, "yes", "no")
    lines = [f"{a},{plan},{end}\n" for a, plan, end in zip(ages, plans, left, strict=True)]
    app.open(write("age,plan,class\n" + "".join(lines), "members.csv"))
    later = [f"{ages[at] + 20},{plans[at].replace('family', 'home')}\n" for at in range(90)]
    user.file = write("age,plan\n" + "".join(later), "march.csv")
    return app.do("Score a file")


def test_the_shifted_columns_are_named_and_charted(scored):
    tab = scored.page("predictions")
    assert tab.summary.text().startswith("2 columns have shifted: age and plan.")
    scored.press("Shifts (2)")
    assert not tab.grid.isVisible() and tab.shifts.before.isVisible()
    tab.shifts.list.setFocus()
    scored.keys("Down")
    text = tab.shifts.list.currentItem().text()
    assert "“<b>home” is new, in 30 rows, and probably renames “<b>family”" in text
    assert tab.shifts.before.shares == pytest.approx([0, 100 / 3, 200 / 3])
    assert tab.shifts.after.shares == pytest.approx([100 / 3, 0, 200 / 3])
    scored.press("List")
    assert tab.grid.isVisible()


def test_a_count_of_rows_is_the_files_own_top(scored, tmp_path, monkeypatch):
    asked = []

    def save_as(parent, title, name, kinds):
        asked.append((title, Path(name).name))
        return str(tmp_path / "out.csv"), ""

    monkeypatch.setattr(QFileDialog, "getSaveFileName", save_as)
    page = scored.do("Decide").page("evaluation").decide
    scored.type(page.aim, "100 rows")
    assert "From 1 to 90 rows" in text_of(page)
    scored.type(page.aim, "15 rows")
    promised = page.sentence.text()
    scored.press("List them")
    tab = scored.page("predictions")
    assert tab.summary.text().startswith(promised) and "A tie at the end" in tab.summary.text()
    assert scored.tabs.tabText(scored.tabs.currentIndex()) == "Predictions: march.csv"
    assert tab.grid.viewport().height() > 3 * tab.grid.line_height
    scored.press("Export…")
    chances = [float(row["chance"]) for row in rows_of(tmp_path / "out.csv")]
    assert len(chances) == 15
    assert promised.startswith(
        f"The top 15 of 90 rows in march.csv: expect about {sum(chances):.0f}"
    )
    scored.choose(tab.source, "The table's own rows")
    assert scored.tabs.tabText(scored.tabs.currentIndex()) == "Predictions: own rows"
    scored.press("Export…")
    assert asked == [
        ("Export the answers for the rows of march.csv", "march-top-15.csv"),
        (
            "Export the answers for the table's own rows (members.csv)",
            "members-own-rows-top-15.csv",
        ),
    ]


def test_a_rule_lists_the_files_flagged_rows_until_the_user_switches(scored):
    page = scored.do("Decide").page("evaluation").decide
    scored.type(page.aim, "15 rows")
    scored.type(page.aim, "cut-off 40%")
    promised = page.sentence.text()
    scored.press("List them")
    grid = scored.page("predictions").grid
    assert promised.startswith(f"The {grid.count} flagged of 90 rows in march.csv")
    assert set(column(grid, "Predicted")) == {"yes"}
    scored.do("Decide").choose(page.source, "its own rows")
    assert "of 120 rows" in page.sentence.text()
    scored.press("List them")
    assert column(grid, "True class")


def test_a_project_keeps_the_list_and_its_report_has_the_shifts(scored, user, tmp_path):
    scored.type(scored.do("Decide").page("evaluation").decide.aim, "15 rows")
    scored.press("List them")
    texts = [one.text for one in scored.controller.predictions.shown.drift.columns]
    scored.controller.files.save(tmp_path / "all.knn")
    scored.settle()
    load(tmp_path / "all.knn").save(tmp_path / "used.knn", used_only=True)
    assert scored.open(tmp_path / "used.knn").page("predictions").grid.count == 15
    user.file = tmp_path / "report.html"
    scored.do("Export report")
    report = html.unescape(user.file.read_text(encoding="utf-8"))
    assert all(text in report for text in [*texts, "The top 15 of 90 rows", 'class="shift-1"'])


def test_an_answer_says_when_the_votes_winner_is_not_the_likeliest(reference):
    found = with_chances(load(reference / "promoters.data").classify(row=6))
    assert found.prediction == "+" and found.chances["-"] > found.chances["+"]
    first, *others = sentences_of(found, None, awaits_why=False)
    assert first.startswith("“+” wins the vote, but “-” is likelier (52%)")
    assert not any("could also be" in text for text in others)
