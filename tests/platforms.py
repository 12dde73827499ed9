"""What tests need to know of the system that they run on."""

import ctypes
import json
import shlex
import subprocess
import sys

import pytest

from knn_desktop.util.shells import STOP_PARSING

IS_WINDOWS = sys.platform == "win32"
IS_WINE = IS_WINDOWS and hasattr(ctypes.CDLL("ntdll"), "wine_get_version")
PRINT_ARGUMENTS = "import json, sys; print(json.dumps(sys.argv[1:]))"

windows_only = pytest.mark.skipif(not IS_WINDOWS, reason="Only Windows behaves so.")


def wine_lacks(what):
    return pytest.mark.skipif(IS_WINE, reason=f"Wine lacks {what}.")


def words_of(line):
    """Split a copied command into the words that `knn` acts on."""
    if not IS_WINDOWS:
        return shlex.split(line)
    printed = subprocess.check_output(f'"{sys.executable}" -c "{PRINT_ARGUMENTS}" {line}')
    return [word for word in json.loads(printed) if word != STOP_PARSING]
