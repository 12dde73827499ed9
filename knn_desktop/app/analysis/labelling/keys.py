"""Each class has a key that labels a row with it."""

from collections.abc import Mapping, Sequence
from string import ascii_lowercase


def class_keys(classes: Sequence[str], earlier: Mapping[str, str]) -> dict[str, str]:
    """Return each class's key. With more classes than letters, some have none.

    A class keeps its `earlier` key, so that a new class never changes what a key does. Digit keys
    belong to the classes that are those digits, and any other class takes a letter of its name.
    """
    keys = {name: earlier[name] for name in classes if name in earlier}
    # A class that is one letter has the first claim on it, and then come the initials.
    for length in 1, None:
        for name in sorted(classes, key=lambda one: len(one) > 1):
            if name in keys:
                continue
            if is_digit(name):
                keys[name] = name
                continue
            wanted = name.lower()[:1] if length else name.lower() + ascii_lowercase
            free = (key for key in wanted if key.isalpha() and key not in keys.values())
            if key := next(free, None):
                keys[name] = key
    return {name: keys[name] for name in classes if name in keys}


def is_digit(text: str) -> bool:
    return len(text) == 1 and text in "0123456789"
