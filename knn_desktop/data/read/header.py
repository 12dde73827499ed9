"""These tests decide whether a row names the columns or is the first row of data."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from knn_desktop.data.names import name_key
from knn_desktop.data.parse.numerals import is_numeral, is_plain
from knn_desktop.data.parse.prose import is_prose, names_prose
from knn_desktop.data.read.row_fit import (
    Fit,
    Row,
    RowTest,
    are_measures,
    is_measure,
    is_outside,
    is_word,
    usual_range,
)

_COLUMNS_JUDGED = 60
_ANSWER_CAPTION = re.compile(
    r"(?:open[- ]ended )?(?:response|answer)|other \(please specify\)", re.IGNORECASE
).fullmatch


@dataclass(frozen=True)
class TrainingHints:
    """The training table gives these hints for a second file, each as its `name_key`."""

    names: frozenset[str]
    labels: frozenset[str]
    delimiter: str | None
    decimal: str | None

    def is_header(self, row: Row) -> bool | None:
        keys = [name_key(cell) for cell in row]
        names = sum(key in self.names and not is_measure(key) for key in keys)
        labels = sum(key in self.labels and not is_measure(key) for key in keys)
        if names == labels:
            return True if len(keys) > 1 and self.names.issuperset(keys) else None
        return names > labels


def _columns(row: Row, body: Sequence[Row]) -> list[tuple[str, list[str]]]:
    """Return each cell with the filled cells below it, for just the ends of a wide table."""
    half = _COLUMNS_JUDGED // 2
    others = [other for other in body if other != row]
    if len(body) - len(others) > max(1, len(body) / 10):
        others = list(body)  # a header may be repeated further down, but not that often

    def below(at: int) -> list[str]:
        return [one[at] for one in others if at < len(one) and one[at] not in ("", "?", "NA")]

    return [(cell, below(at)) for at, cell in enumerate(row) if at < half or at >= len(row) - half]


def words_over_measures(row: Row, body: Sequence[Row]) -> int:
    """Count the columns of numbers that have a word in this row, or 0 if any has a number."""
    tops = [cell for cell, below in _columns(row, body) if are_measures(below)]
    return 0 if any(map(is_measure, tops)) else sum(map(is_word, tops))


def gives_units(row: Row, body: Sequence[Row]) -> bool:
    """Return whether a row under the header describes the columns: `cm`, `kg`, `-`."""
    columns = _columns(row, body)
    if len(body) < 2 or any(is_measure(cell) or cell in below for cell, below in columns):
        return False
    words = words_over_measures(row, body)
    return words > 1 or sum(bool(cell.strip("-:=")) for cell, _ in columns) <= words


def header_score(row: Row, body: Sequence[Row]) -> float:
    """Score a row above 0 as a header or below 0 as data, by whether each cell fits its column."""
    if all(other == row for other in body):
        return -sum(map(is_measure, row))
    numbered = _is_numbering(row) and not _is_numbering(body[0])
    is_series = _is_series(row) and not any(map(_is_series, body[:5]))
    score = 0.0
    for cell, below in _columns(row, body):
        if not cell or not below:
            continue
        if cell in ("?", "NA", "NaN", "nan"):
            score -= 0.5
        elif not are_measures(below):
            score += _label_score(cell, below)
        elif is_word(cell):
            score += -1 if below.count(cell) > 1 else 1
        elif is_measure(cell) and not numbered:
            # Evenly spaced or far from their columns, numbers may be names such as wavelengths.
            score -= not (is_series or is_outside(cell, usual_range(below)))
    if numbered and score == 0:
        return -1 if len(row) <= 4 and row[0] == "1" else 1
    return score


def _label_score(cell: str, below: list[str]) -> float:
    counts = Counter(map(str.casefold, below))
    if cell.casefold() in counts:
        return -1
    if len(cell.split()) == 1 and names_prose(cell) and is_prose(cell, below):
        return 1
    lengths = set(map(len, below))
    if len(below) > 2 and len(lengths) == 1 and min(lengths) >= 10:
        return -1 if len(cell) in lengths else 1
    # The share of labels seen only once estimates how often a real label is new.
    once = sum(count == 1 for count in counts.values())
    return 0.9 if len(below) >= 4 and once <= len(below) / 10 else 0


def _is_numbering(row: Row) -> bool:
    """Return whether the row's numbers could be names: 0, 1, 2; years; or wavelengths."""
    try:
        numbers = [float(cell) for cell in row if is_numeral(cell)]
    except ValueError:
        return False
    steps = {after - before for before, after in pairwise(numbers)}
    if len(numbers) >= 12:
        return min(steps) > 0 or max(steps) < 0
    are_years = all(1900 <= number <= 2100 and number.is_integer() for number in numbers)
    counts_up = len(numbers) >= 3 and steps == {1} and numbers[0] in (0, 1)
    return counts_up or (are_years and min(steps, default=1) > 0 and bool(numbers))


def _is_series(row: Row) -> bool:
    numbers = [float(cell) for cell in row if is_plain(cell, ".")]
    steps = {round(after - before, 9) for before, after in pairwise(numbers)}
    return len(numbers) >= 3 and len(steps) == 1 and steps != {0}


def echoes(row: Row, header: Row) -> bool:
    """Return whether a row repeats several of the header's names, as a subheading does."""
    same = sum(cell == name and is_word(cell) for cell, name in zip(row, header, strict=False))
    return same >= max(2, len(header) / 3)


def continues_header(row: Row, header: Row, body: Sequence[Row]) -> bool:
    """Return whether the row under a `header` is more of it, such as units or questions."""
    others = [other for other in body if other != row]
    if len(others) < 2:
        return False
    fit = RowTest(others, len(row)).fit(row)
    if echoes(row, header) and fit.misfits and not fit.labels:
        return True
    if gives_units(row, body) or _describes_answers(row, others, fit):
        return True
    # Under a name that spans several columns, a tick box has the label that its cells have.
    first = next((at for at, name in enumerate(header) if name), len(header))
    spanned = [cell for name, cell in zip(header[first:], row[first:], strict=True) if not name]
    lacks_a_number = any(
        not cell and len(below) == len(others) and are_measures(below)
        for cell, below in _columns(row, body)
    )
    fills_the_gaps = sum(map(is_word, spanned)) > len(spanned) / 2
    return fills_the_gaps and not fit.measures and (fit.misfits > 0 or lacks_a_number)


def _describes_answers(row: Row, body: Sequence[Row], fit: Fit) -> bool:
    """Return whether a row of words says what the columns hold, as a survey's second row does."""
    if fit.measures:
        return False
    columns = _columns(row, body)
    new_words = [cell for cell, below in columns if is_word(cell) and cell not in below]
    captions = sum(_ANSWER_CAPTION(cell) is not None for cell in new_words)
    if captions > min(fit.labels, 1):
        return True
    if fit.labels or len(body) < 8 or not fit.misfits:
        return False
    has_numbers = any(below and are_measures(below) for _, below in columns)
    is_repeated = len(set(new_words)) < len(new_words)
    return is_repeated or fit.misfits >= (2 if has_numbers else 3)


def completes_header(above: Row, header: Row) -> bool:
    """Return whether the row over a `header` names what that leaves blank or repeats."""
    if len(above) != len(header) or sum(map(bool, above)) < 2 or any(map(is_measure, above)):
        return False
    counts = Counter(header)
    return any(
        top and (not name or counts[name] > 1) for top, name in zip(above, header, strict=True)
    )


def joined_names(rows: Sequence[Row]) -> list[str]:
    """Name each column from as many of the header's rows as it takes to tell them apart."""
    names = [""] * len(rows[0])
    for level, row in enumerate(rows):
        counts = Counter(names)
        cell_before = ""
        for at, cell in enumerate(row):
            if not cell and any(lower[at] for lower in rows[level + 1 :]):
                cell = cell_before  # which spans this column too
            cell_before = cell
            if cell and cell != names[at] and (not names[at] or counts[names[at]] > 1):
                names[at] = f"{names[at]}: {cell}" if names[at] else cell
    return names
