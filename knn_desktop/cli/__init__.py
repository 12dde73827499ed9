"""The `knn` command: the window's analyses with no display."""

from knn_desktop.cli.application import main

__all__ = ["main"]
