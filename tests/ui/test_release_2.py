"""What release 2.0.0 saved, and what it left behind in a crash, opens with the same answers.

Its window wrote the folder `release-2.0` while it showed the work that is saved as `members.knn`.
"""

import re
import shutil
from pathlib import Path

from knn_desktop.app.state.first_model import FirstModel
from tests.api.release_2.recording import FIXTURES, KEPT, class_answer
from tests.ui.driver import text_of

QUERIES = {
    "whole": {"tenure": 30, "fee": 66, "calls": 2, "distance": 6.5, "plan": "monthly"},
    "blanks": {"tenure": 55, "calls": 4},
    "row": {},
}


def check_queries(app, recording, name, order):
    """Check the active query, and then each one that Next case moves to."""
    for case in order:
        assert app.fields == QUERIES[case]
        recording.check(f"{name}, {case}", class_answer(app.answer))
        (percent,) = set(re.findall(r"cut-off of (\d+)%", text_of(app.panel)))
        recording.check(f"{name}, cut-off in percent", int(percent))
        app.do("Next case")


def test_the_recovery_copy_has_its_learned_model_rule_and_queries(launch, preferences):
    left = Path(__file__).with_name("release-2.0")
    shutil.copytree(left, preferences.folder, dirs_exist_ok=True)
    preferences.settings.sync()
    app = launch()
    assert app.controller.files.first_model is FirstModel.LEARNED
    assert [path.name for path in preferences.recent] == ["members.csv"]
    app.workspace.recovery.offer()
    assert "members.csv" in app.settle().banners
    app.press("Recover")
    assert app.action("Learned model").isChecked()
    # The copy holds the settings and not what was learned, so its answers follow the recipe.
    check_queries(app, KEPT, "recovered", ["blanks", "row", "whole"])


def test_a_project_with_a_rule_opens_on_its_answers(app):
    check_queries(
        app.open(FIXTURES / "members.knn"), KEPT, "members.knn", ["whole", "blanks", "row"]
    )
