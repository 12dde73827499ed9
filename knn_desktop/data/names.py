"""This module compares column names, and keeps them apart."""

import re
import unicodedata
from collections.abc import Iterable
from typing import TypeVar

Choice = TypeVar("Choice")

PROSE_WORDS = {"name", "title", "description", "text"}
PROSE_WORDS.update(word + end for word in ("comment", "note", "remark") for end in ("", "s"))

SUMMARY_WORDS = {
    word: statistic
    for statistic, words in {
        "sum": "total totals subtotal subtotals sum sums overall all summe gesamt gesamtergebnis "
        "zwischensumme totaal totale totalt suma summa soma somme razem итого 合計 合计 总计",
        "mean": "average avg mean mittelwert durchschnitt moyenne promedio media média gemiddelde",
        "median": "median",
        "min": "min minimum",
        "max": "max maximum",
        "count": "count",
        "std": "std stdev sd deviation",
    }.items()
    for word in words.split()
}
"""These words label a row of totals and the like. Each maps to the statistic that it names."""

_CLASS_WORDS = {"class", "classes", "label", "labels", "category", "cluster", "species"}
_CODE_WORDS = {"id", "code", "no", "nr", "num", "number", "index", "idx"}
_LETTERS = re.compile(r"[^\W\d_]+")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+|#")


def name_key(name: str) -> str:
    """Return what is left of a name when letter case and spaces do not count."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def for_column(name: str, choices: Iterable[tuple[str, Choice]]) -> list[Choice]:
    """Return this column's choices, from pairs of a column's name and a choice."""
    return [choice for column, choice in choices if name_key(column) == name_key(name)]


def words_of(name: str) -> list[str]:
    """`PassengerId`, `passenger_id` and `Passenger ID` all give passenger, id."""
    return [word.lower() for word in _WORD.findall(name)]


def names_classes(name: str) -> bool:
    """Return whether a column's name says that it holds classes: `label`, `class_id`."""
    words = words_of(name)
    if len(words) > 1 and words[-1] in _CODE_WORDS:
        words.pop()
    # Unlike `true_label`, names such as `students_per_class` and `n_labels` are those of counts.
    is_count = not {"n", "num", "number", "per", "of", "in", "total"}.isdisjoint(words)
    is_plural = len(words) > 1 and words[-1] in ("classes", "labels", "species")
    return bool(words) and words[-1] in _CLASS_WORDS and not (is_count or is_plural)


def statistic_named(text: str) -> str | None:
    """`North Total` gives "sum", and `Avg.` gives "mean"."""
    named = {SUMMARY_WORDS.get(word) for word in _LETTERS.findall(text[:200].lower())} - {None}
    return min(filter(None, named), key=lambda statistic: statistic == "sum", default=None)


def unique_names(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """Number the repeats, as in `size`, `size_2`, without taking another column's name."""
    wanted = list(names)
    used = set(taken)
    reserved = used.union(wanted)
    result = []
    for name in wanted:
        unique = name
        number = 1
        while unique in used or (number > 1 and unique in reserved):
            number += 1
            unique = f"{name}_{number}"
        used.add(unique)
        result.append(unique)
    return result
