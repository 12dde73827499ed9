"""These commands export to files and copy to the clipboard."""

from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication

from knn_desktop.app.analysis.case.context import context_of, explanation_text, write_neighbours
from knn_desktop.app.analysis.case.report import case_page, is_pdf, write_case
from knn_desktop.app.analysis.labelling.labels import write_corrected
from knn_desktop.app.analysis.report import Findings, gather, write_report
from knn_desktop.app.analysis.scores.shortlist import export_ending, whose_rows
from knn_desktop.app.controller.command import command_for
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.controller.predictions import has_reasons
from knn_desktop.app.runtime.jobs import Lane, ResultLane
from knn_desktop.app.state.view import View
from knn_desktop.data.write.atomic import replacing
from knn_desktop.ui.commands.editors import OpenEditors
from knn_desktop.ui.kit.bridge import Bridge
from knn_desktop.ui.kit.offscreen import as_pdf
from knn_desktop.ui.kit.prompts import TABLES, Prompts
from knn_desktop.ui.plot.figures import Figures
from knn_desktop.ui.plot.images import as_file_for, as_image
from knn_desktop.ui.plot.plot import Plot
from knn_desktop.util.errors import InputError
from knn_desktop.util.shells import quoted_line

_PICTURES = {".png": "PNG image", ".svg": "SVG drawing"}
_PAGES = {".html": "Web page"}
_CASES = {".pdf": "PDF"} | _PAGES
_RETRY_MS = 20

_Command = Callable[["ExportCommands"], None]


def _after_editing(command: _Command) -> _Command:
    """Make a command apply any open editor first."""

    @wraps(command)
    def run(self: "ExportCommands") -> None:
        if self._editors.commit():
            command(self)

    return run


class ExportCommands:
    def __init__(
        self,
        controller: Controller,
        prompts: Prompts,
        editors: OpenEditors,
        plot: Plot,
        bridge: Bridge,
        *,
        threads: bool,
    ) -> None:
        self._controller = controller
        self._prompts = prompts
        self._editors = editors
        self._plot = plot
        self._bridge = bridge
        self._threads = threads
        self._figures: list[Figures] = []
        self.guards_formulas = True

    def _waits_for(self, current: object, again: Callable[[], None]) -> bool:
        """Return whether a result is still following the last edit. If so, try `again` soon."""
        waits = current is None and any(
            isinstance(job.lane, ResultLane) for job in self._controller.jobs.running
        )
        if waits:
            QTimer.singleShot(_RETRY_MS, self._bridge, again)
        return waits

    @_after_editing
    def copy_plot(self) -> None:
        QGuiApplication.clipboard().setImage(as_image(*self._plot.figure()))
        self._controller.notices.confirm("Copied the plot")

    @_after_editing
    def copy_explanation(self) -> None:
        def copy(text: str) -> None:
            QGuiApplication.clipboard().setText(text)
            self._controller.notices.confirm("Copied the explanation")

        if self._waits_for(self._controller.results.final_answers, self.copy_explanation):
            return
        if answer := self._controller.results.shown_answer:
            self._controller.run(
                Lane.COPY, "Copying", lambda: explanation_text(context_of(answer).answer), copy
            )

    @_after_editing
    def copy_command(self) -> None:
        def copy(line: str) -> None:
            QGuiApplication.clipboard().setText(line)
            self._controller.notices.confirm(f"Copied: {line}")

        try:
            words = command_for(self._controller)
            self._controller.run(Lane.COPY, "Checking the file", lambda: quoted_line(words()), copy)
        except InputError as error:
            self._controller.notices.report_error(error)

    @_after_editing
    def export_plot(self) -> None:
        if path := self._prompts.to_write("Export plot", "", _PICTURES):
            content = as_file_for(path, *self._plot.figure())
            self._write(path, content, self.export_plot)

    @_after_editing
    def export_neighbours(self) -> None:
        if self._waits_for(self._controller.results.final_answers, self.export_neighbours):
            return
        answer = self._controller.results.answer
        if answer and (path := self._prompts.to_write("Export neighbours", "-neighbours", TABLES)):
            write = partial(write_neighbours, path, answer, bom=True)
            self._controller.files.export(path, write, self.export_neighbours)

    @_after_editing
    def export_table(self) -> None:
        document = self._controller.document
        if path := self._prompts.to_write("Export the table", "-corrected", TABLES):
            write = partial(write_corrected, path, document, guard=self.guards_formulas, bom=True)
            self._controller.files.export(path, write, self.export_table)

    @_after_editing
    def export_predictions(self) -> None:
        batch = self._controller.predictions.listed.current
        guard = self.guards_formulas
        if self._waits_for(batch, self.export_predictions) or not batch:
            return
        title = f"Export the answers for {whose_rows(batch)}"
        path = self._prompts.to_write(title, export_ending(batch), TABLES, batch.table.name)
        if path is None:
            return

        def write() -> None:
            reasons = batch.reasons_by_row(batch.worth_explaining()) if has_reasons(batch) else None
            batch.write(path, guard, bom=True, reasons=reasons)

        self._controller.files.export(path, write, self.export_predictions)

    @_after_editing
    def export_case(self) -> None:
        if self._waits_for(self._controller.results.final_answers, self.export_case):
            return
        answer = self._controller.results.answer
        if answer and (path := self._prompts.to_write("Export this case", "-case", _CASES)):
            plan = self._controller.document.plan
            if is_pdf(path):  # The page is made in the background, but Qt prints it on this thread.
                work = partial(case_page, answer, plan, for_pdf=True)
                self._controller.run(
                    Lane.REPORT,
                    "Preparing the page",
                    work,
                    lambda page: self._write(path, as_pdf(page), self.export_case),
                )
            else:
                write = partial(write_case, path, answer, plan)
                self._controller.files.export(path, write, self.export_case)

    def _write(self, path: Path, content: bytes, ask_again: Callable[[], None]) -> None:
        def write() -> None:
            with replacing(path) as file:
                file.write(content)

        self._controller.files.export(path, write, ask_again)

    def toggle_guard(self) -> None:
        self.guards_formulas = not self.guards_formulas
        self._controller.refresh()

    @_after_editing
    def export_report(self) -> None:
        controller = self._controller
        model = self._controller.model
        if model and (path := self._prompts.to_write("Export report", "-report", _PAGES)):
            work = partial(gather, controller.document, model, controller.view)
            draw = partial(self._draw, path, controller.view)
            controller.run(Lane.REPORT, "Preparing the report", work, draw)

    def _draw(self, path: Path, view: View, findings: Findings) -> None:
        figures = Figures(findings, view, self._bridge.post if self._threads else None)
        self._figures.append(figures)

        def write() -> None:
            if figures in self._figures:
                self._figures.remove(figures)
                pictures = figures.pictures()
                figures.close()
                report = partial(write_report, path, findings, pictures)
                self._controller.files.export(path, report, self.export_report)

        figures.when_drawn(lambda: self._bridge.post(write))

    def may_close(self) -> bool:
        if not (self._figures or self._controller.jobs.is_busy(Lane.REPORT)):
            return True
        return self._prompts.confirms("A report is still being prepared. Close without it?")

    def close(self) -> None:
        while self._figures:
            self._figures.pop().close()
