"""Two things go wrong mostly on Windows: names outside its code page, and files that are open."""

import errno
import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.platforms import IS_WINDOWS

OPEN = """
import json, sys
from pathlib import Path
from knn_desktop.ui.kit.preferences import Preferences
from knn_desktop.ui.shell import launch
launch.MainWindow.load_workspace = lambda _, path: print(json.dumps(str(path)))
launch.start(["knn-desktop", *sys.argv[2:]], Preferences(Path(sys.argv[1])))
"""


def test_a_file_of_any_name_is_opened_beside_options_for_qt(tmp_path):
    name = "данные 数据.csv"
    command = [sys.executable, "-c", OPEN, tmp_path, "-platform", "offscreen", name]
    assert json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[2])) == name


@pytest.fixture
def hold_open(monkeypatch):
    """Keep a file open as Excel does. Other systems do not mind, so their refusal is imitated."""
    files = []
    replace = Path.replace

    def refuse_if_open(source, target):
        if any(target.samefile(file.name) for file in files if target.exists()):
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(source, target)

    if not IS_WINDOWS:
        monkeypatch.setattr(Path, "replace", refuse_if_open)
    yield lambda path: files.append(path.open("rb"))
    for file in files:
        file.close()


@pytest.mark.parametrize(
    ("command", "suffix"), [("Save", ".knn"), ("Export table", ".csv"), ("Export plot", ".png")]
)
def test_another_name_is_offered_for_a_file_that_is_open(
    foods, user, write, hold_open, command, suffix
):
    user.file = held = write("old", f"held{suffix}")
    hold_open(held)
    assert "probably open in another program" in foods.do(command).banners
    user.file = held.with_stem("other")
    foods.press("Use another name")
    assert "probably open" not in foods.banners
    assert user.file.stat().st_size > 100 and held.read_text() == "old"
    assert not list(held.parent.glob("*.knn-tmp"))
