"""Saving a project, whole or with only what is used, for the window, the command and scripts."""

from pathlib import Path

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.project.file import SUFFIX, is_project, write_project
from knn_desktop.app.project.opening import Opened
from knn_desktop.app.project.privacy.used_only import idle_columns, only_used
from knn_desktop.core.predict.stored import learned_by
from knn_desktop.data.notes import quoted_list
from knn_desktop.data.write.atomic import no_more_open_than
from knn_desktop.util.errors import InputError


def check_project_name(path: Path) -> None:
    if not is_project(path):
        raise InputError(f"A project's name ends in {SUFFIX}, and “{path.name}” does not.")


def replaces_project(path: Path, work: Opened) -> bool:
    """Return whether `path` is the project from which the work was opened."""
    project = work.project
    return bool(project and project.exists() and path.exists() and path.samefile(project))


def save_work(path: Path, work: Opened, *, used_only: bool = False) -> str:
    """Write a project. Return a sentence on the ignored columns that a used-only copy keeps."""
    check_project_name(path)
    if used_only and replaces_project(path, work):
        raise InputError(
            f"{path.name} is the project itself, which would lose its unused rows and columns. "
            "Give the copy another name."
        )
    stored = work.document, work.view, learned_by(work.model.predictor) if work.model else None
    if used_only:
        stored = only_used(*stored)
    with no_more_open_than(work.project, *work.document.sources):
        write_project(path, *stored)
    kept = idle_columns(stored[0].table) if used_only else []
    if not kept:
        return ""
    return f"{path.name} keeps {quoted_list(kept, 5)}, on which answers or scores depend."


def learn_for_saving(model: Model) -> None:
    """Let a learned model learn now, so that the project opens ready to answer."""
    if model.predictor.settings.auto:
        model.predictor.prepare()
