"""This module decides which spellings of a category are one label, and orders the labels."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from knn_desktop.data.notes import Fix, Note, quoted
from knn_desktop.data.options import ReadOptions
from knn_desktop.data.parse.numerals import HALF_WIDTH, could_be_label, is_numeral
from knn_desktop.util.arrays import Floats
from knn_desktop.util.progress import checkpoint
from knn_desktop.util.text import listed

_SLICE = 20_000
_NEEDLESS_DECIMALS = re.compile(r"^(-?\d++)[.,]00?$")
_FIRST_NUMBER = re.compile(r"(?:(?<!\w)-)?\d*[.,]?\d+(?:e[-+]?\d+)?")
_SCALE_WORDS = (
    "none never no false verylow vlow low poor bad small short cold cool rarely mild fair sometimes"
    " med medium mid middle moderate average normal warm often good large big long tall hot high"
    " severe verygood vgood veryhigh vhigh excellent always yes true"
)
_SCALE = {word: rank for rank, word in enumerate(_SCALE_WORDS.split())}


def plain_label(text: str) -> str:
    """Return one spelling for texts that look the same: composed accents and ordinary spaces."""
    return text if text.isascii() else unicodedata.normalize("NFC", text).replace("\xa0", " ")


def label_key(label: str) -> str:
    """Return a key that spellings of one label share: `Yes`, `yes` and `yes.`; `1` and `1.0`."""
    key = plain_label(label).translate(HALF_WIDTH).casefold()
    return _NEEDLESS_DECIMALS.sub(r"\1", key.removesuffix(".") or key)


def join_spellings(
    name: str, counts: Mapping[str, int], options: ReadOptions
) -> tuple[dict[str, str], list[Note]]:
    """Return which labels become another, and the notes that say so."""
    groups = defaultdict(list)
    for label in counts:
        groups[label_key(label)].append(label)
    joined: dict[str, str] = {}
    apart = []
    for group in (group for group in groups.values() if len(group) > 1):
        usual, *others = sorted(group, key=lambda label: (-counts[label], label))
        rare = all(counts[other] <= max(1, counts[usual] / 10) for other in others)
        only_decimals = is_numeral(usual) and not could_be_label(usual)
        is_likely = only_decimals or (rare and counts[usual] > 1)
        if options.join_case or (options.join_case is None and is_likely):
            joined.update(dict.fromkeys(others, usual))
        else:
            apart.append(" and ".join(map(quoted, [usual, *others])))
    notes = []
    if joined:
        pairs = (f"{quoted(old)} as {quoted(new)}" for old, new in joined.items())
        text = f"In {quoted(name)}, read {listed(pairs, len(joined), 5)}."
        notes.append(Note(text, fix=Fix("Keep them apart", replace(options, join_case=False))))
    if apart:
        text = f"In {quoted(name)}, {listed(apart, len(apart), 5)} are kept as different labels."
        notes.append(Note(text, fix=Fix("Join them", replace(options, join_case=True))))
    return joined, notes


def index_labels(labels: Sequence[str]) -> tuple[Floats, tuple[str, ...]]:
    """Return each label's index among the sorted levels (NaN if it is empty), and the levels.

    Unlike `sorted`, NumPy lets other threads run while it sorts a million names.
    """
    strings = np.empty(len(labels), np.dtypes.StringDType())
    for start in range(0, len(labels), _SLICE):
        strings[start : start + _SLICE] = labels[start : start + _SLICE]
    order = np.argsort(strings, kind="stable")
    is_new = np.empty(len(labels), bool)
    levels = [""]
    for start in range(0, len(labels), _SLICE):
        checkpoint()
        some = np.array([levels[-1], *strings[order[start : start + _SLICE]].tolist()], object)
        is_new[start : start + _SLICE] = new = some[1:] != some[:-1]
        levels += some[1:][new].tolist()
    indices = np.empty(len(labels))
    indices[order] = is_new.cumsum() - 1
    return np.where(indices < 0, np.nan, indices), tuple(levels[1:])


def natural_order(levels: Sequence[str]) -> list[str]:
    """Guess an ordinal's order from the number in each level, or from a usual scale of words."""

    def rank(level: str) -> tuple[int, float, int]:
        if number := _FIRST_NUMBER.search(level):
            return 0, float(number[0].replace(",", ".")), (">" in level) - ("<" in level)
        return 1, _SCALE.get(re.sub(r"[\W_]", "", level.lower()), len(_SCALE)), 0

    return sorted(sorted(levels), key=rank)
