"""Words are quoted here so that a shell passes them on as they are."""

import os
import re
import shlex

from knn_desktop.util.errors import InputError

STOP_PARSING = "--%"
"""After this word, PowerShell leaves the line alone. cmd passes the word on, and `knn` skips it."""

_BARE = re.compile(r"[\w./:\\-]+")
# PowerShell expands these inside quotes, takes them for quotes, or loses them when it quotes anew.
# It would also cut a word in two at the quotes that protect %date% from cmd.
_CHANGED_BY_POWERSHELL = re.compile(r'[$`"“”„]|\\$|^$|%\w.*%')


def quoted_line(words: list[str]) -> str:
    """Return the words as one line, quoted for this system's shell."""
    return windows_line(words) if os.name == "nt" else shlex.join(words)


def windows_line(words: list[str]) -> str:
    """Return one line that gives a program these words in both cmd and PowerShell."""
    program, *arguments = words
    _check_quotable(" ".join(arguments))
    needs_stop = any(map(_CHANGED_BY_POWERSHELL.search, arguments))
    start = [program, STOP_PARSING] if needs_stop else [program]
    return " ".join([*start, *map(_quoted, arguments)])


def _check_quotable(text: str) -> None:
    """Refuse text of which a part would run as another command, however it was quoted."""
    if re.search(r"[\r\n]", text):
        raise InputError("A Windows command cannot hold a name or value with a line break.")
    if re.search("[“”„]", text) and re.search(r"\||&&", text):
        raise InputError("A Windows command cannot hold curly quotes together with | or &&.")


def _quoted(word: str) -> str:
    """Quote a word unless the shell would leave it alone. Unquoted, `>50K` would redirect."""
    if _BARE.fullmatch(word):
        return word
    # A doubled quote keeps the shell inside the quotes. Backslashes before a quote are doubled.
    inside = re.sub(r'(\\+)(?="|$)', r"\1\1", word).replace('"', '""')
    # Quotes around its first letter keep %date% from naming a variable, and the program drops them.
    inside = re.sub(r"%(\w)(?=.*%)", r'%"\1"', inside)
    return f'"{inside}"'
