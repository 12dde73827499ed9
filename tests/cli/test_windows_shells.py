"""The copied command means the same in cmd and in PowerShell."""

import base64
import json
import subprocess
import sys

import pytest

from knn_desktop.util.errors import InputError
from knn_desktop.util.shells import STOP_PARSING, windows_line
from tests.platforms import PRINT_ARGUMENTS, windows_only, wine_lacks

TAME = ["C:\\my tables\\данные.csv", "class=>50K", "a|b & c", "it's", "x=5%", "(a^b)"]
WILD = [*TAME, "%OS%", "price=$12", 'size "in" & out', "a`b", "", "a b\\", 'a\\"b', '%O"%']
CURLY = ["“a b” c", "5”"]


@pytest.mark.parametrize(
    ("word", "line"),
    [
        ("C:\\a.csv", "knn C:\\a.csv"),
        ("class=>50K", 'knn "class=>50K"'),
        ("x=5%", 'knn "x=5%"'),
        ("%date%", 'knn --% "%"d"ate%"'),
        ("price=$12", 'knn --% "price=$12"'),
        ("a`b", 'knn --% "a`b"'),
        ('5" nail', 'knn --% "5"" nail"'),
        ("a b\\", 'knn --% "a b\\\\"'),
        ("", 'knn --% ""'),
    ],
)
def test_powershell_is_stopped_where_it_would_change_a_word(word, line):
    assert windows_line(["knn", word]) == line


@pytest.mark.parametrize("word", ["a\nb", "“a|b"])
def test_a_word_that_would_start_another_command_is_refused(word):
    with pytest.raises(InputError, match="cannot hold"):
        windows_line(["knn", word])


def test_knn_skips_the_word_that_is_meant_for_powershell(knn, samples):
    words = "inspect", samples / "foods.csv", "--json"
    plain = knn(*words)
    assert plain.status == 0 and knn(STOP_PARSING, *words) == plain


@pytest.fixture
def echo(tmp_path):
    (script := tmp_path / "echo.py").write_text(PRINT_ARGUMENTS)
    return f'"{sys.executable}" "{script}"'


@windows_only
@pytest.mark.parametrize(
    ("words", "start"), [(TAME, []), (WILD, [STOP_PARSING]), (CURLY, [STOP_PARSING])]
)
def test_cmd_passes_the_words_on(echo, words, start):
    printed = subprocess.check_output(windows_line([echo, *words]), shell=True)
    assert json.loads(printed) == start + words


@windows_only
@wine_lacks("PowerShell")
@pytest.mark.parametrize("words", [TAME, WILD, CURLY])
def test_powershell_passes_the_words_on(echo, words):
    line = base64.b64encode(windows_line([f"& {echo}", *words]).encode("utf-16-le")).decode()
    printed = subprocess.check_output(["powershell", "-NoProfile", "-EncodedCommand", line])
    assert json.loads(printed) == words
