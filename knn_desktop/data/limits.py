"""These limits bound what a table may hold, and the checks refuse anything larger."""

from knn_desktop.util.errors import InputError

MAX_BYTES = 1_000_000_000
MAX_ADDED_BYTES = 300_000_000
MAX_ROWS = 5_000_000
MAX_FEATURES = 5_000
MAX_COLUMNS = MAX_FEATURES + 100  # room for the class, ids and notes
MAX_CLASSES = 1_000
MAX_MAGNITUDE = 1e100  # so that squares, and sums of them, stay finite
FIRST_INEXACT = 2**53  # whole numbers from here on lose digits as floats


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"The file holds {size / 1e9:,.2f} GB of data; the limit is 1 GB.")


def check_added_bytes(size: int) -> None:
    if size > MAX_ADDED_BYTES:
        raise InputError(
            "The added rows would pass the limit of 300 MB. Join the files into one, and open that."
        )


def check_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise InputError(f"The table has more rows than the limit of {MAX_ROWS:,} (5 million).")


def check_columns(count: int) -> None:
    if count > MAX_COLUMNS:
        raise InputError(
            f"The table has {count:,} columns; the limit is {MAX_FEATURES:,} features."
        )


def check_features(count: int) -> None:
    if count > MAX_FEATURES:
        raise InputError(f"The table has {count:,} features; the limit is {MAX_FEATURES:,}.")
