"""What release 2.0.0 saved, and what it left behind in a crash, opens with the same answers.

Its window wrote the folder `release-2.0` while it showed the work that is saved as `members.knn`.
"""

import re
import shutil
from pathlib import Path

import pytest

from tests.api.release_2.recording import FIXTURES, KEPT, LEARNED, class_answer, number_answer
from tests.ui.driver import text_of

QUERIES = {
    "whole": {"tenure": 30, "fee": 66, "calls": 2, "distance": 6.5, "plan": "monthly"},
    "blanks": {"tenure": 55, "calls": 4},
    "row": {},
}


@pytest.fixture
def after_a_crash(launch, preferences):
    shutil.copytree(Path(__file__).with_name("release-2.0"), preferences.folder, dirs_exist_ok=True)
    preferences.settings.sync()
    return launch()


def check_queries(app, recording, name, order):
    """Check the active query, and then each one that Next query moves to."""
    for case in order:
        assert app.fields == QUERIES[case]
        recording.check(f"{name}, {case}", class_answer(app.answer))
        (percent,) = set(re.findall(r"cut-off of (\d+)%", text_of(app.panel)))
        recording.check(f"{name}, cut-off in percent", int(percent))
        app.do("Next query")


def test_the_recovery_copy_has_its_learned_model_rule_and_queries(after_a_crash):
    app = after_a_crash
    app.workspace.recovery.offer()
    assert "members.csv" in app.settle().banners
    app.press("Recover")
    assert app.action("Learned model").isChecked()
    # The copy holds the settings and not what was learned, so its answers follow the recipe.
    check_queries(app, LEARNED, "recovered", ["blanks", "row", "whole"])


def test_the_preferences_still_open_files_with_the_learned_model(after_a_crash):
    app = after_a_crash.open(FIXTURES / "members.csv")
    assert app.action("Learned by default").isChecked()
    assert app.action("Learned model").isChecked()


def test_a_project_with_a_rule_opens_on_its_answers(app):
    check_queries(
        app.open(FIXTURES / "members.knn"), KEPT, "members.knn", ["whole", "blanks", "row"]
    )


def test_a_project_with_a_learned_number_opens_on_its_answer(app):
    KEPT.check("flats.knn, whole", number_answer(app.open(FIXTURES / "flats.knn").answer))
