"""These tests hold release 2.0.0 to its manual, so they use only documented names.

The tables in `fixtures` are made up, and that release wrote the projects beside them.
"""

import json
import shutil

import pytest

from tests.api.release_2.recording import FIXTURES


@pytest.fixture(autouse=True)
def _among_release_2_files(tmp_path):
    shutil.copytree(FIXTURES, tmp_path, dirs_exist_ok=True)


@pytest.fixture
def ask(run):
    """Runs a command, and returns its JSON."""
    return lambda command: json.loads(run(f"{command} --json").out)
