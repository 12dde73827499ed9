"""These limits guard the formats in which a few bytes can stand for a great many cells."""

from knn_desktop.util.errors import InputError

MAX_CELLS = 100_000_000

_ALWAYS_ALLOWED = 20_000_000  # cells, or bytes of text
_MOST_TIMES = 20


def check_cells(count: int, stored_bytes: int) -> None:
    if count > MAX_CELLS:
        raise InputError(
            f"The file stands for {count:,} cells; the limit is {MAX_CELLS // 10**6} million."
        )
    if count > max(_ALWAYS_ALLOWED, _MOST_TIMES * stored_bytes):
        raise InputError(
            f"The file stands for {count:,} cells, which is over the limit of {_MOST_TIMES} for "
            "each of its bytes. Remove the columns that hardly vary, or save the table as CSV."
        )


def check_expansion(text_bytes: int, stored_bytes: int) -> None:
    if text_bytes > max(_ALWAYS_ALLOWED, _MOST_TIMES * stored_bytes):
        raise InputError(
            f"The file repeats its cells into more than {_MOST_TIMES} times its own size, "
            "which is the limit. Remove the repeated cells, or save the table as CSV."
        )
