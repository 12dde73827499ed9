"""The package stays easy to find one's way in, and easy to extend."""

import ast
import doctest
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import grimp
import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

import knn_desktop

ROOT = Path(__file__).parents[1]
MODULES = sorted((ROOT / "knn_desktop").rglob("*.py"))


def test_no_folder_is_crowded():
    sizes = Counter(path.parent for path in MODULES if path.name != "__init__.py")
    assert {folder: size for folder, size in sizes.items() if size > 16} == {}


def test_a_class_name_has_one_meaning():
    bodies = (ast.parse(path.read_text(encoding="utf-8")).body for path in MODULES)
    names = Counter(n.name for body in bodies for n in body if isinstance(n, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and name[0] != "_"] == []


def test_no_pattern_repeats_a_group_possessively():
    """Python before 3.11.5, which Debian 12 has, matches those wrongly. Atomic groups are safe."""
    possessive = re.compile(r"\)[*+?]\+")
    assert [one.name for one in MODULES if possessive.search(one.read_text(encoding="utf-8"))] == []


def test_no_import_circle_passes_five_files():
    graph = grimp.build_graph("knn_desktop", cache_dir=None)
    names = sorted(graph.modules)
    links = [np.isin(names, list(graph.find_modules_directly_imported_by(n))) for n in names]
    _, circles = connected_components(np.array(links), connection="strong")
    largest = np.bincount(circles).argmax()
    assert len([name for name, at in zip(names, circles, strict=True) if at == largest]) <= 5


@pytest.mark.parametrize("name", knn_desktop.__all__)
def test_a_public_name_has_an_example_that_runs(name, samples, monkeypatch):
    monkeypatch.chdir(samples)
    public = {one: getattr(knn_desktop, one) for one in knn_desktop.__all__}
    runner = doctest.DocTestRunner()
    # `Analysis` inherits most of its methods, and doctest looks only at a class's own.
    for part in knn_desktop.Analysis.__mro__[:-1] if name == "Analysis" else [public[name]]:
        for example in doctest.DocTestFinder().find(part, name, globs=public):
            runner.run(example)
    assert runner.tries and not runner.failures


NEW_SETTING = """    patience: int = setting(3, int, "Patience", "For a test.", Stage.ANSWER)

    def __post_init__"""
NEW_TAB = """    SIZES = "sizes", "Sizes", "sizes", "A tab for a test.", "sizes:sizes"

    caption: str"""
LISTING = """
from knn_desktop.app.analysis.listings import Listing
def sizes(model):
    return Listing("Counted.", ("rows",), [(model.table.rows,)])
"""
USE = """
import sys
from pathlib import Path
from PySide6.QtWidgets import QApplication
from knn_desktop.cli import main
from knn_desktop.ui.kit.preferences import Preferences
from tests.ui.driver import Driver, column

qt = QApplication([])
app = Driver(Preferences(Path("preferences"))).sample("Foods")
app.settings.controls["patience"].setValue(7)
assert column(app.do("Sizes").page("sizes").grid, "Rows") == ["15"]
app.do("Copy as command")
print(qt.clipboard().text())
app.controller.files.save(Path("saved.knn"))
app.sample("Iris").open(Path("saved.knn"))
assert (app.controller.document.settings.patience, app.controller.view.tab) == (7, "sizes")
app.close()
main(["sizes", "saved.knn", "--patience", "2", "--json"])
"""


def test_a_setting_and_a_tab_are_each_declared_in_one_place(tmp_path):
    package = shutil.copytree(ROOT / "knn_desktop", tmp_path / "knn_desktop")
    shutil.copytree(ROOT / "resources", package / "resources")
    for file, old, new in [
        ("core/settings.py", "    def __post_init__", NEW_SETTING),
        ("app/state/tabs.py", "    caption: str", NEW_TAB),
    ]:
        text = (package / file).read_text(encoding="utf-8")
        (package / file).write_text(text.replace(old, new, 1), encoding="utf-8")
    (tmp_path / "sizes.py").write_text(LISTING)
    path = {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(ROOT)]), "PYTHONIOENCODING": "utf-8"}
    done = subprocess.run(
        [sys.executable, "-c", USE],
        cwd=tmp_path,
        env=os.environ | path,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    command, _, printed = done.stdout.partition("\n")
    assert command.startswith("knn sizes ") and "--patience 7" in command
    assert '"rows": 15' in printed
