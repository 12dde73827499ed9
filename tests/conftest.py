import os
import sys
from functools import cache
from pathlib import Path

import pytest
import typer.main
from hypothesis import settings

from tests.platforms import IS_WINE

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # The tests themselves fill the cores.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")
typer.main.get_command = cache(typer.main.get_command)  # It builds every command at each call.

if IS_WINE:
    # Wine 8 has no CopyFile2. Without it, shutil copies the tests' folders by itself.
    vars(sys.modules["_winapi"]).pop("CopyFile2", None)


def pytest_collection_modifyitems(items):
    """Start the longest tests first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: item.path.name != "test_rough_use.py")


@pytest.fixture(scope="session")
def reference():
    """The folder of public data files, which are not ours to ship."""
    folder = os.environ.get("KNN_REFERENCE_DATA")
    if not folder:
        pytest.skip("Set KNN_REFERENCE_DATA to the folder of reference data files.")
    return Path(folder)


@pytest.fixture
def write(tmp_path):
    """Writes a small file of the test's own, and returns its path."""

    def write_file(text, name="table.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8", newline="")
        return tmp_path / name

    return write_file


@pytest.fixture
def samples():
    return Path(__file__).parents[1] / "resources" / "samples"
