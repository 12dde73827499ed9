"""These tests hold release 1.0.0 to its manual, so they use only documented names.

`fixtures/results.jsonl` and the projects beside it were written by that release. To pin a new
case, run this folder against the release with KNN_RECORD=1, which adds only what is missing.
"""

import json
import os
import shlex
import shutil
import sys
from importlib.metadata import entry_points
from pathlib import Path

import pytest

from tests.api.comparison import assert_keeps, plain

FIXTURES = Path(__file__).parent / "fixtures"
RESULTS = FIXTURES / "results.jsonl"
SAMPLES = Path(__file__).parents[2] / "resources" / "samples"


@pytest.fixture(autouse=True)
def _among_copies(tmp_path, monkeypatch):
    for path in [*FIXTURES.iterdir(), *SAMPLES.glob("*.csv")]:
        if path != RESULTS:
            shutil.copy(path, tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def pinned():
    """Checks a result against the one that the release gave for the same case."""
    released = dict(map(json.loads, RESULTS.read_text(encoding="utf-8").splitlines()))

    def check(case, result):
        result = plain(result)
        if case not in released and os.environ.get("KNN_RECORD"):
            released[case] = result
            with RESULTS.open("a", encoding="utf-8", newline="\n") as file:
                print(json.dumps([case, result], separators=(",", ":")), file=file)
        assert_keeps(result, released[case])

    return check


@pytest.fixture(scope="session")
def main():
    (script,) = entry_points(group="console_scripts", name="knn")
    return script.load()


@pytest.fixture
def run(main, capsys, monkeypatch):
    """Runs `knn` in this process, checks its exit status, and returns what it printed."""

    def run_command(command, status=0):
        monkeypatch.setattr(sys, "argv", ["knn", *shlex.split(command)])
        try:
            code = main()
        except SystemExit as stop:
            code = stop.code
        printed = capsys.readouterr()
        assert (code or 0) == status, printed.err
        return printed

    return run_command
