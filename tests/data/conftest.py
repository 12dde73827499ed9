import pytest

from knn_desktop.data.read.formats import source


@pytest.fixture
def saved(tmp_path):
    """Return a function that writes text or bytes to a file, exactly as given."""

    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def small_blocks(monkeypatch):
    """Make a short file take the path of a long one, in many blocks."""
    monkeypatch.setattr(source, "BLOCK_BYTES", 1_000)
