"""Column names: comparing them, and keeping them apart."""

import re
import unicodedata
from collections.abc import Iterable

PROSE_WORDS = {"name", "title", "description", "text"}
PROSE_WORDS.update(word + end for word in ("comment", "note", "remark") for end in ("", "s"))

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+|#")


def name_key(name: str) -> str:
    """What is left of a name when letter case and spaces do not count."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def words_of(name: str) -> list[str]:
    """`PassengerId`, `passenger_id` and `Passenger ID` all give passenger, id."""
    return [word.lower() for word in _WORD.findall(name)]


def unique_names(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """Number the repeats, as in `size`, `size_2`, without taking another column's name."""
    wanted, used = list(names), set(taken)
    reserved = used.union(wanted)
    result = []
    for name in wanted:
        unique, number = name, 1
        while unique in used or (number > 1 and unique in reserved):
            number += 1
            unique = f"{name}_{number}"
        used.add(unique)
        result.append(unique)
    return result
