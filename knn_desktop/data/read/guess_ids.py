"""These tests know an id by a name that is run together, or by the form of its values."""

import re

import numpy as np

from knn_desktop.data.names import words_of
from knn_desktop.data.options import ColumnKind
from knn_desktop.data.table.column import Column

_RECORDS = (
    "client cust customer member emp employee student patient pat pt subj usubj subject person "
    "participant respondent resp user order invoice inv policy card ticket serial reference ref "
    "contract account acct loan claim case record rec row txn trans transaction visit encounter "
    "session sample specimen household hh app application booking passenger seq"
)
_RECORD = "|".join(_RECORDS.split())
_NUMBERING = "id|no|nr|nbr|num|number|key"
_RUN_TOGETHER = re.compile(rf"({_RECORD})({_NUMBERING})|(.{{3,}})(nbr|number)").fullmatch
_AMOUNTS = (
    "amount price cost value revenue sales income salary budget gross profit population pop gdp "
    "cap assets balance volume views count total size bytes area distance frequency time"
)
_CARD_WORDS = {"card", "cc", "ccn", "creditcard", "pan"}
_CARD = re.compile(r"[\d*xX•]{12,19}").fullmatch
_FEWEST_ROWS = 20
_FEWEST_CARDS = 5


def id_words(heading: str) -> list[str]:
    """Return the words of a name, in which `CLIENTNUM` and `SUBJID` count as two."""
    words = words_of(heading)
    if words and (parts := _RUN_TOGETHER(words[-1])):
        words[-1:] = [part for part in parts.groups() if part]
    return words


def names_a_record(words: list[str]) -> bool:
    """Return whether the words are like `client num` or `order key`."""
    return words[0] in _RECORDS.split() and words[-1] in _NUMBERING.split("|")


def has_a_level_per_row(column: Column) -> bool:
    """Return whether a category, or a text of digits, tells the rows apart."""
    is_declared_code = column.rules.is_declared and all(map(str.isdecimal, column.levels[:100]))
    is_coded_text = column.kind is ColumnKind.TEXT and is_declared_code
    if column.kind is not ColumnKind.CATEGORY and not is_coded_text:
        return False
    filled = len(column.values) - column.blanks
    return column.distinct == filled >= 5 or column.distinct > max(12, 0.9 * filled)


def holds_card_numbers(column: Column) -> bool:
    """Return whether the cells have a card's length, and its name, its mask or its check digit."""
    if column.kind is ColumnKind.DATE:
        return False
    if column.kind is ColumnKind.NUMBER and not (column.values[:100] >= 1e11).any():
        return False
    rows = np.flatnonzero(~np.isnan(column.values[:1_000]))[:40].tolist()
    cells = {re.sub("[ -]", "", column.text(row)) for row in rows}
    cards = [cell for cell in cells if _CARD(cell) and cell[-1].isdecimal()]
    if len(cards) <= 0.8 * len(cells):
        return False
    if not _CARD_WORDS.isdisjoint(id_words(column.heading)):
        return True
    checked = sum(not card.isdecimal() or _passes_luhn(card) for card in cards)
    return checked >= max(_FEWEST_CARDS, 0.9 * len(cards))


def _passes_luhn(card: str) -> bool:
    digits = [int(digit) for digit in reversed(card)]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def are_assigned_numbers(column: Column, is_first: bool) -> bool:
    """Return whether whole numbers are long, of one length, all different and not rounded."""
    some = column.values[:1_000]
    some = some[~np.isnan(some)]
    if len(some) < _FEWEST_ROWS or some.min() < (1e7 if is_first else 1e11):
        return False
    if column.rules.number.unit or set(words_of(column.heading)) & set(_AMOUNTS.split()):
        return False
    is_one_length = not np.ptp(np.floor(np.log10(some)))
    return is_one_length and len(set(some)) == len(some) and bool((some % 10 == 0).mean() < 0.5)
