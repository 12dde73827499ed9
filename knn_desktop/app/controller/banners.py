"""This module lists every banner that the state calls for, most urgent first."""

from functools import partial
from math import isqrt

import numpy as np

from knn_desktop.app.analysis.scores.warnings import Change
from knn_desktop.app.analysis.summary import class_counts
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.controller.notices import Notice, Remedy
from knn_desktop.app.project.reloading.fingerprints import change_text
from knn_desktop.data.expressions.editing import describe_step
from knn_desktop.data.notes import quoted
from knn_desktop.data.options import Role
from knn_desktop.data.table.picture_columns import skipped_in
from knn_desktop.util.text import counted

_NOTES_SHOWN = 2


def notices_of(controller: Controller) -> list[Notice]:
    notices = list(controller.notices)
    if controller.is_open:
        sources = (
            _problem,
            _changed_source,
            _added,
            _overlay,
            _failed_steps,
            _pixels,
            _reading,
            _advice,
            _filtered,
        )
        found = [notice for source in sources for notice in source(controller)]
        notices += sorted(found, key=lambda notice: notice.level == "info")
    notices.sort(key=lambda notice: (notice.level != "error", notice.topic != "problem"))
    return [notice for notice in notices if notice.text not in controller.notices.dismissed]


def _problem(controller: Controller) -> list[Notice]:
    is_being_painted = controller.shows_sketch and len(class_counts(controller.document.table)) < 2
    if not controller.problem or is_being_painted:
        return []
    document = controller.document
    remedies: tuple[Remedy, ...] = ()
    if target := document.table.target:
        rows = np.setdiff1d(document.table.kept_rows(), list(document.excluded), True)
        training = np.count_nonzero(~np.isnan(target.values[rows]))
        if (document.settings.k or 0) > training:
            remedies = (Remedy("Use the default k", lambda: controller.edits.settings(k=None)),)
    if document.settings.positive not in (None, *class_counts(document.table)):
        remedies = (Remedy("Remove the rule", lambda: controller.edits.rule(None)),)
    return [Notice("problem", controller.problem, "warning", remedies)]


def _changed_source(controller: Controller) -> list[Notice]:
    source = controller.document.source
    if not (source and controller.files.is_outdated):
        return []
    reload = Remedy("Reload", controller.files.reread)
    return [Notice("source", change_text(source), "warning", (reload,))]


def _added(controller: Controller) -> list[Notice]:
    """Tell what came of the last file that added rows. Undo takes the banner away with them."""
    if not controller.document.still_appended:
        return []
    added = controller.document.still_appended[-1]
    text = " ".join([added.summary, *added.notes])
    return [Notice("added", text, "warning" if added.repeats or added.notes else "info")]


def _pixels(controller: Controller) -> list[Notice]:
    if controller.document.pixels or not (names := controller.pixels.available):
        return []
    side = isqrt(len(names))
    text = f"Each row looks like a picture of {side} by {side} pixels."
    show = Remedy("Show rows as pictures", controller.pixels.toggle)
    return [Notice("pixels", text, "info", (show,))]


def _filtered(controller: Controller) -> list[Notice]:
    if (table := controller.document.table).kept is None:
        return []
    rows = f"{table.kept_count:,} of the {counted(table.rows, 'row')}"
    return [Notice("filter", f"The model now learns from these {rows} alone.", "info")]


def _failed_steps(controller: Controller) -> list[Notice]:
    failed = next((one for one in controller.document.table.steps if one.problem), None)
    if failed is None:
        return []
    text = f"The step {quoted(describe_step(failed.step))} no longer applies. {failed.problem}"
    remove = Remedy("Remove the step", partial(controller.steps.remove, failed.step))
    return [Notice("step", text, "warning", (remove,))]


def _overlay(controller: Controller) -> list[Notice]:
    if not (error := controller.overlays.voronoi.error):
        return []
    hide = Remedy("Hide it", lambda: controller.show(voronoi=False))
    return [Notice("voronoi", str(error), "warning", (hide,))]


def _reading(controller: Controller) -> list[Notice]:
    """Tell of what was lost or has another reading. The import options list the plain readings."""
    notes = [note for note in controller.document.table.notes if note.warning or note.fix]
    notes.sort(key=lambda note: not note.warning)
    if not notes:
        return []
    shown = notes[:_NOTES_SHOWN]
    more = len(notes) - _NOTES_SHOWN
    text = " ".join(note.text for note in shown) + (f" And {more} more." if more > 0 else "")
    fixes = [note.fix for note in shown if note.fix and controller.files.can_reread]
    remedies = (Remedy(fix.label, partial(controller.files.reread, fix.options)) for fix in fixes)
    topic = "skipped" if skipped_in(controller.document.table) else "reading"
    return [Notice(topic, text, "warning" if notes[0].warning else "info", tuple(remedies))]


def remedy_for(controller: Controller, change: Change) -> Remedy:
    def apply() -> None:
        if change.ignore:
            controller.edits.roles(dict.fromkeys(change.ignore, Role.IGNORED))
        elif change.plan:
            controller.edits.plan(**change.plan)
        elif change.view:
            controller.show(**change.view)
        else:
            controller.edits.settings(**change.settings)

    return Remedy(change.label, apply)


def _advice(controller: Controller) -> list[Notice]:
    quality = controller.quality
    if controller.shows_sketch:  # Painted points leak nothing, and a banner would move the plot.
        return []
    if controller.is_asking:  # The advice depends on the answer.
        return []
    notices = []
    for advice in (*(quality.warnings.current or ()), *(quality.advice.current or ())):
        remedies = tuple(remedy_for(controller, change) for change in advice.changes)
        notices.append(Notice(advice.topic, advice.text, "warning", remedies))
    return notices
