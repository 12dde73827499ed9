"""This module guesses what each column is: the class, the rows' names, a feature, or unused."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from knn_desktop.data.limits import MAX_MAGNITUDE
from knn_desktop.data.names import words_of
from knn_desktop.data.notes import Note, quoted
from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.parse.numerals import is_numeral, is_plain
from knn_desktop.data.parse.prose import is_plainly_prose
from knn_desktop.data.read.formats.source import Declared
from knn_desktop.data.read.guess_class import (
    CLASS_NAMES,
    guess_class,
    is_constant,
    is_named_as_class,
)
from knn_desktop.data.read.guess_ids import (
    are_assigned_numbers,
    has_a_level_per_row,
    holds_card_numbers,
    id_words,
    names_a_record,
)
from knn_desktop.data.table.column import A_DATE, AN_ID, FREE_TEXT, UNREAD_NUMBERS, Column
from knn_desktop.data.table.identities import is_repeating_id
from knn_desktop.data.table.model_labels import MARKS
from knn_desktop.data.table.roles import as_role
from knn_desktop.data.table.text_features import prose_by_default
from knn_desktop.util.arrays import Floats
from knn_desktop.util.errors import InputError

ID_WORDS = {"id", "uuid", "guid", "identifier"}
ID_NAMES = {"index", "idx", "row", "rowid", "rownames", "unnamed0", "key", "serial", "obs", "case"}
ID_NAMES |= {"seqn", "recno", "rownum", "sno", "slno"}
_NUMBERING_WORDS = {"no", "nr", "nbr", "num", "number", "#", "code"}
_WORD_IN_ID = re.compile(r"(?:paid|oid|acid|lipid|fluid|liquid|solid|humid|\b(?:aid|bid|mid))$")
_DATE_WORDS = {"date", "datetime", "timestamp"}
ROW_NUMBER = "a running number"
ROW_NAMES = "row names"
_NAME = "a name or id"
A_CODE = "a code, not a quantity"
_CODE_DIGITS = {  # the words that name a code, and the fewest digits that it has
    **dict.fromkeys(["zip", "zipcode", "postal", "postcode", "postalcode", "plz"], 3),
    **dict.fromkeys(["phone", "telephone", "tel", "mobile", "fax", "ssn", "isbn", "ean"], 7),
    **dict.fromkeys(["account", "acct", "iban", "sku", "barcode"], 5),
}
_NUMBERED_THINGS = (
    "customer client member employee student patient order invoice policy card ticket serial "
    "reference contract product item"
)
# Digits with a sign, a currency or a unit around them, such as 5ft 10in or ~12.
_LIKE_A_NUMBER = re.compile(
    r"(?:[^\w#]{0,4}|[^\W\d]{1,6}\.? ?(?=\d+[.,]\d))\d[\d.,'’ ]*+"
    r"(?:[^\W\d]{0,7}[^\w]{0,3}|[^\d]{1,6}[\d.,]++[^\d]{0,6})"
).fullmatch


def with_roles(
    columns: Sequence[Column], declared: Mapping[str, Declared], has_header: bool
) -> tuple[list[Column], list[Note]]:
    """Give every column its default role. `declared` holds those that the file itself gives."""
    judged = []
    for position, column in enumerate(columns):
        head = declared.get(column.name)
        if column.holds_pictures:
            reason = ""
        elif column.name == MARKS:
            reason = "a mark"
        elif head is None or head.role is Role.TARGET:
            reason = _reason(column, position == 0, has_header)
        elif head.role is Role.FEATURE:
            reason = _text_reason(column) if column.kind is ColumnKind.TEXT else ""
            reason = _NAME if has_a_level_per_row(column) else reason
        elif head.role is Role.WEIGHT:
            reason = "the rows' weights"
        else:
            reason = head.reason or "marked so in the file"
        if not reason and is_repeating_id(column) and not (head and head.role):
            # Without a header, codes such as C001 in the last place are the classes.
            is_class = not has_header and column is columns[-1] and bool(column.levels)
            reason = "" if is_class or is_named_as_class(column) else AN_ID
        judged.append(replace(column, reason=reason, role=Role.IGNORED) if reason else column)
    marked = [c for c in judged if c.name in declared and declared[c.name].role is Role.TARGET]
    open_to_guess = [c for c in judged if c.name not in declared and c.name != MARKS]
    target = marked[0] if marked else guess_class(open_to_guess)
    notes = [_unread_note(c) for c in judged if c.reason == UNREAD_NUMBERS and c is not target]
    if target and not target.is_quantity and (problem := target.class_problem()):
        notes.append(Note(problem, warning=True))
    elif target:
        chosen = replace(as_role(target, Role.TARGET), is_declared_target=bool(marked))
        judged[judged.index(target)] = chosen
    if not target:
        notes += [_constant_note(c) for c in judged if is_named_as_class(c) and c.distinct == 1]
    for other in marked[1:]:
        judged[judged.index(other)] = replace(other, role=Role.IGNORED, reason="another class")
    weights = [c for c in judged if c.name in declared and declared[c.name].role is Role.WEIGHT]
    if weights:
        weight, note = _as_weight(weights[0])
        judged[judged.index(weights[0])] = weight
        notes.append(note)
    prose = {column.name: column for column in prose_by_default(judged)}
    judged = [prose.get(column.name, column) for column in judged]
    names = (column for column in judged if column.can_name_rows)
    name = max(names, key=lambda column: "name" in words_of(column.heading), default=None)
    if name:
        judged[judged.index(name)] = replace(name, role=Role.NAME)
    return judged, notes


def _as_weight(column: Column) -> tuple[Column, Note]:
    text = f"The file gives its rows weights, {quoted(column.name)}, which multiply their votes."
    try:
        return as_role(column, Role.WEIGHT), Note(text)
    except InputError as error:
        return column, Note(str(error), warning=True)


def _constant_note(column: Column) -> Note:
    text = f"{quoted(column.name)} has only one class, so there is nothing to predict from it."
    return Note(text, warning=True)


def _unread_note(column: Column) -> Note:
    examples = column.levels[0], column.levels[-1]
    text = (
        f"{quoted(column.name)} is not used: its cells, such as {quoted(examples[0])} and "
        f"{quoted(examples[1])}, look like numbers but cannot be read as numbers of one kind."
    )
    if any(is_plain(cell, ".") and abs(float(cell)) > MAX_MAGNITUDE for cell in examples):
        text += f" The limit on a number's size is {MAX_MAGNITUDE:g}."
    return Note(text, warning=True)


def _reason(column: Column, is_first: bool, has_header: bool) -> str:
    """Return why the column should not be a feature, or an empty text if it should be one."""
    known = column.known_values()
    words = id_words(column.heading)
    if not len(known):
        return "empty"
    is_whole = column.kind is not ColumnKind.NUMBER or column.step == 1
    named_id = ID_WORDS.intersection(words[-1:]) or (words[:1] == ["id"] and is_first)
    if named_id and is_whole and words[0] not in CLASS_NAMES:
        return AN_ID
    if is_whole and holds_card_numbers(column):
        return AN_ID
    if is_whole and _is_code(column, known, words):
        return A_CODE
    if has_header and not column.heading and len(known) < len(column.values) / 2:
        return "unnamed and mostly empty"
    # A spreadsheet's serial numbers, or 20240131, are dates as well.
    is_dated = column.kind is ColumnKind.NUMBER and not _DATE_WORDS.isdisjoint(words[-1:])
    if column.kind is ColumnKind.DATE or (is_dated and known.min() > 10_000):
        return A_DATE
    if has_a_level_per_row(column):
        return _NAME
    if column.kind is ColumnKind.TEXT:
        return _text_reason(column)
    # In a category, blank is one more level; and a table of a few rows proves nothing.
    is_flag = column.blanks and column.kind is not ColumnKind.NUMBER
    if len(column.values) > 3 and not is_flag and is_constant(column):
        return "the same in every row"
    if is_first and has_header and not column.heading and is_whole and _share_distinct(known) == 1:
        return ROW_NAMES
    if column.kind is ColumnKind.NUMBER and is_whole:
        if are_assigned_numbers(column, is_first and has_header):
            return AN_ID
        return _numbering_reason(known, words, is_first)
    return ""


def _is_code(column: Column, known: Floats, words: list[str]) -> bool:
    """Return whether the name and the even length suggest a phone, postal or account number."""
    is_numbered = not _NUMBERING_WORDS.isdisjoint(words[-1:])
    thing = "".join(words[-2:-1] if is_numbered else words[-1:])
    fewest = _CODE_DIGITS.get(thing, 3 if is_numbered and thing in _NUMBERED_THINGS.split() else 0)
    if not fewest:
        return False
    if column.kind is not ColumnKind.NUMBER:
        return column.kind is ColumnKind.TEXT and bool(_LIKE_A_NUMBER(column.levels[0][:40]))
    low, high = np.percentile(known[:20_000], [10, 90])
    is_written_plainly = not column.rules.number.unit and known.min() >= 0
    is_one_length = is_numbered or fewest == 3 or high < 100 * low
    return bool(is_written_plainly and low >= 10 ** (fewest - 1) and is_one_length)


def _text_reason(column: Column) -> str:
    some = column.levels[:: len(column.levels) // 100 + 1]
    if not some:
        return "empty"
    is_long = sum(len(text.split()) for text in some) > 6 * len(some)
    if is_long or is_plainly_prose(column.heading, some):
        return FREE_TEXT
    numeric = sum(is_numeral(text) or bool(_LIKE_A_NUMBER(text[:100])) for text in some) / len(some)
    is_named = not ID_NAMES.union(["name"], _NUMBERING_WORDS).isdisjoint(words_of(column.heading))
    # Many ids are whole numbers or nearly so, but an id with a fraction or a unit is rare.
    measured = sum(is_numeral(text) and not text.isdecimal() for text in some) / len(some)
    if (numeric > 0.85 or (column.is_distinct and measured > 0.3)) and not is_named:
        return UNREAD_NUMBERS
    if len(column.levels) > 0.9 * (len(column.values) - column.blanks):
        return _NAME
    is_mixed = sum(map(is_numeral, some)) > len(some) / 2
    return "a mix of numbers and text" if is_mixed else "too many different values"


def _share_distinct(values: Floats) -> float:
    some = values[:20_000]
    return len(pd.unique(some)) / len(some)


def _numbering_reason(values: Floats, words: list[str], is_first: bool) -> str:
    """Whole numbers are not ids just for being all different: that takes a name or a pattern."""
    count = len(values)
    share = _share_distinct(values)
    if share < 0.9:
        return ""
    rises = bool((np.diff(values) > 0).all())
    span = values.max() - values.min() + 1
    counts_rows = share == 1 and span == count and values.min() in (0, 1)
    name = "".join(words)
    last = "".join(words[-1:])
    if len(words) == 2 and names_a_record(words) and count >= 20:
        return AN_ID
    if name in ID_NAMES and (counts_rows or is_first or count >= 20):
        return AN_ID
    ends_in_id = name.endswith("id") and not _WORD_IN_ID.search(last)
    if ends_in_id and (counts_rows or (is_first and count >= 20)):
        return AN_ID
    # "cell number" may as well be a measurement, so its place or its values must agree.
    is_assigned = counts_rows or (count >= 20 and (rises or np.median(values) >= 1_000_000))
    if last in _NUMBERING_WORDS and (is_first or is_assigned):
        return AN_ID
    if values.min() >= 1e15:  # too long for a float to hold exactly, so hardly a measurement
        return AN_ID
    if is_first and not words:
        if (counts_rows and rises and count >= 5) or (rises and count >= 20):
            return ROW_NUMBER
        if count >= 50 and np.median(values) >= 100_000:
            return AN_ID
    is_dense = rises and span <= 1.1 * count and is_first and count >= 100
    fewest = 20 if is_first else 100
    return ROW_NUMBER if is_dense or (counts_rows and count >= fewest) else ""
