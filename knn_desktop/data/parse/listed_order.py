"""A Parquet column's metadata can list its labels in order, as our exports and Polars do."""

import json
from collections.abc import Mapping, Sequence

_OWN_KEY = b"knn_desktop.order"
_POLARS_KEYS = b"_PL_ENUM_VALUES2", b"_PL_ENUM_VALUES"


def order_metadata(levels: Sequence[str]) -> dict[str, str]:
    return {_OWN_KEY.decode(): json.dumps(list(levels))}


def listed_order(metadata: Mapping[bytes, bytes]) -> list[str]:
    """Return the labels in order, or none if the metadata does not list them."""
    if _OWN_KEY in metadata:
        return [str(level) for level in json.loads(metadata[_OWN_KEY])]
    listing = next((metadata[key] for key in _POLARS_KEYS if key in metadata), b"")
    levels = []
    start = 0
    while start < len(listing):  # Each label follows its length in bytes and a semicolon.
        mark = listing.index(b";", start)
        start = mark + 1 + abs(int(listing[start:mark]))
        levels.append(listing[mark + 1 : start].decode())
    return levels
