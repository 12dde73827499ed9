"""What it means for a result to be the same: keys may be added, and wording may change."""

import math

import numpy as np
import pytest

WORDING = {"notes", "note", "reason", "verdict"}
KEYED_BY_CLASS = {"shares", "classes", "confusion"}


def plain(value, key=None):
    """The value as JSON, with floats shortened and wording replaced by an empty text or list."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if key == "notes":
        assert isinstance(value, list | tuple)
        return []
    if key in WORDING and isinstance(value, str):
        return ""
    if isinstance(value, dict):
        return {name: plain(item, name) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return float(f"{value:.8g}") if math.isfinite(value) else str(value)
    return value


def assert_keeps(result, released, path=("result",)):
    where = "/".join(map(str, path))
    if isinstance(released, dict):
        assert result.keys() >= released.keys(), where
        if path[-1] in KEYED_BY_CLASS:
            assert result.keys() == released.keys(), where
        for key, item in released.items():
            assert_keeps(result[key], item, (*path, key))
    elif isinstance(released, list):
        assert isinstance(result, list), where
        assert len(result) == len(released), where
        for index, item in enumerate(released):
            assert_keeps(result[index], item, (*path, index))
    elif isinstance(released, float):
        assert result == pytest.approx(released, rel=1e-6, abs=1e-9), where
    else:
        assert (type(result), result) == (type(released), released), where
