"""The API for scripts, which name tables by their files and values by their columns."""

from knn_desktop.app.api.analysis import Analysis, load

__all__ = ["Analysis", "load"]
