"""This module works out what kind of values each column holds."""

import math
import re
from collections import Counter
from collections.abc import Mapping

import numpy as np

from knn_desktop.data.limits import MAX_CLASSES, MAX_FEATURES
from knn_desktop.data.names import PROSE_WORDS, words_of
from knn_desktop.data.options import ColumnKind
from knn_desktop.data.parse.blanks import is_non_value
from knn_desktop.data.parse.coding import Rules
from knn_desktop.data.parse.numerals import could_be_label
from knn_desktop.util.arrays import Floats

_FEW_LEVELS = 12
_NO_VALUES = np.empty(0)
_OPEN_ENDED = re.compile(r"[<>≤≥]=? ?\d+|\d+ ?(\+|(or ?)?more|plus)|more", re.IGNORECASE)
_SEQUENCE = re.compile(r"[A-Z*.-]+|[a-z*.-]+")


def holds_measures(
    kind: ColumnKind, counts: Mapping[str, int], rules: Rules, known: Floats = _NO_VALUES
) -> bool:
    """Return whether nearly all cells are numbers, or dates. `known` holds any already read."""
    measure = rules.measure(kind)
    values = set(known[:: len(known) // 1_000 + 1].tolist())
    strays = {}
    good = len(known)
    labels = []
    for text, count in counts.items():
        if rules.is_blank(text):
            continue
        value = measure(text)
        if not math.isnan(value):
            values.add(value)
            good += count
            if could_be_label(text):
                labels.append(text)
        else:
            strays[text] = count
    if len(values) > 1:  # beside a single number, `None` or `-` is as likely the other label
        strays = {text: count for text, count in strays.items() if not is_non_value(text)}
    bad = sum(strays.values())
    if not good or bad > max(good / 9, min(4, good / 2)):
        return False
    if len(values) > _FEW_LEVELS or any(value % 1 for value in values):
        return True
    # Among a few whole numbers, `5more`, `>50K` or any common word is a level like them.
    return not labels and not any(
        _OPEN_ENDED.fullmatch(text) or count > max(2, good / 20) for text, count in strays.items()
    )


def guess_kind(name: str, counts: Mapping[str, int], thinned: bool, rules: Rules) -> ColumnKind:
    """Guess a column's kind from its spellings' counts, which may be `thinned` from many more."""
    for kind in (ColumnKind.NUMBER, ColumnKind.DATE):
        if holds_measures(kind, counts, rules):
            return kind
    labels = {text: count for text, count in counts.items() if not rules.is_blank(text)}
    cells, distinct = sum(labels.values()), len(labels)
    if _are_sequences(labels):
        return ColumnKind.LETTERS
    mostly_distinct = distinct > cells / 2
    named_as_text = not PROSE_WORDS.isdisjoint(words_of(name)[-1:])
    is_like_text = mostly_distinct and (distinct > _FEW_LEVELS or named_as_text)
    if thinned or distinct > MAX_CLASSES or is_like_text or distinct == cells >= 5:
        return ColumnKind.TEXT
    return ColumnKind.CATEGORY


def _are_sequences(labels: Mapping[str, int]) -> bool:
    """Return whether the labels have one length and case, and are DNA or many long strings."""
    if len(labels) < 2:
        return False
    length = Counter(map(len, labels)).most_common(1)[0][0]
    usual = [text for text in labels if len(text) == length and _SEQUENCE.fullmatch(text)]
    if len(labels) - len(usual) > max(len(labels) / 20, 1 if len(labels) >= 5 else 0):
        return False
    letters = "".join(usual[:200]).upper()
    is_dna = sum(map(letters.count, "ACGTU")) >= 0.9 * len(letters)
    return 4 <= length <= MAX_FEATURES and (is_dna or (length >= 8 and len(usual) > _FEW_LEVELS))
