"""Which class each picture has, by the subfolder that it lies in."""

from collections.abc import Sequence

_SPLITS = {"train", "training", "test", "testing", "val", "valid", "validation", "dev", "eval"}


def classes_of(names: Sequence[str]) -> list[str]:
    """Return each picture's class, which is empty for a loose one.

    A folder that wraps all the pictures names no class. Nor do folders such as `train` and `test`.
    """
    folders = [name.split("/")[:-1] for name in names]
    while True:
        firsts = {parts[0] for parts in folders if parts}
        is_wrapper = len(firsts) == 1 and all(folders)
        is_split = bool(firsts) and all(first.casefold() in _SPLITS for first in firsts)
        if not (is_wrapper or (is_split and any(len(parts) > 1 for parts in folders))):
            return [parts[0] if parts else "" for parts in folders]
        folders = [parts[1:] for parts in folders]
