"""Exporting and copying."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtGui import QGuiApplication

from knn_desktop.app.command import command_for, quoted_line
from knn_desktop.app.controller import Controller
from knn_desktop.app.jobs import Job
from knn_desktop.app.reasons import explanation_text, write_neighbours
from knn_desktop.app.report import Findings, gather, write_report
from knn_desktop.app.view import View
from knn_desktop.core.errors import InputError
from knn_desktop.data.atomic import replacing
from knn_desktop.data.export import write_table
from knn_desktop.ui.canvas.plot import Plot
from knn_desktop.ui.choosers import TABLES, Button, Choosers
from knn_desktop.ui.figures import Figures
from knn_desktop.ui.images import Panes, as_image, as_png, as_svg

if TYPE_CHECKING:
    from knn_desktop.ui.window import MainWindow


class Sharing:
    def __init__(
        self, window: "MainWindow", controller: Controller, choosers: Choosers, plot: Plot
    ) -> None:
        self._window, self._controller, self._choosers, self._plot = (
            window,
            controller,
            choosers,
            plot,
        )
        self._figures: list[Figures] = []

    @property
    def _panes(self) -> Panes:
        compare = self._plot.compare
        if self._controller.view.compare:
            return list(zip(compare.canvases, compare.captions, strict=True))
        return [(self._plot.canvas, "")]

    def copy_plot(self) -> None:
        QGuiApplication.clipboard().setImage(as_image(self._panes))
        self._controller.confirm("Copied the plot")

    def copy_explanation(self) -> None:
        def copy(text: str) -> None:
            QGuiApplication.clipboard().setText(text)
            self._controller.confirm("Copied the explanation")

        if answer := self._controller.results.answer:
            self._controller.run("copy", "Copying", lambda job: explanation_text(answer), copy)

    def copy_command(self) -> None:
        def copy(words: list[str]) -> None:
            QGuiApplication.clipboard().setText(line := quoted_line(words))
            self._controller.confirm(f"Copied: {line}")

        try:
            self._controller.run("copy", "Checking the file", command_for(self._controller), copy)
        except InputError as error:
            self._controller.complain(error)

    def export_plot(self) -> None:
        if path := self._choosers.to_write(
            "Export plot", "", {".png": "PNG image", ".svg": "SVG drawing"}
        ):
            content = (as_svg if path.suffix.lower() == ".svg" else as_png)(self._panes)

            def write(job: Job) -> None:
                with replacing(path) as file:
                    file.write(content)

            self._controller.files.export(path, write)

    def export_neighbours(self) -> None:
        answer = self._controller.results.answer
        if answer and (path := self._choosers.to_write("Export neighbours", "-neighbours", TABLES)):
            self._controller.files.export(path, partial(write_neighbours, path, answer))

    def export_table(self) -> None:
        document = self._controller.document
        if path := self._choosers.to_write("Export corrected table", "-corrected", TABLES):
            kept = np.delete(np.arange(document.table.rows), list(document.excluded))
            self._controller.files.export(
                path, lambda job: write_table(path, document.table, rows=kept, progress=job)
            )

    def export_report(self) -> None:
        controller, model = self._controller, self._controller.model
        if model and (
            path := self._choosers.to_write("Export report", "-report", {".html": "Web page"})
        ):
            work = partial(gather, controller.document, model, controller.view)
            controller.run(
                "report", "Preparing the report", work, partial(self._draw, path, controller.view)
            )

    def _draw(self, path: Path, view: View, findings: Findings) -> None:
        figures = Figures(findings, view, self._window.post)
        self._figures.append(figures)

        def write() -> None:
            if figures in self._figures:
                self._figures.remove(figures)
                pictures = figures.pictures()
                figures.close()
                self._controller.files.export(
                    path, lambda job: write_report(path, findings, pictures)
                )

        figures.when_drawn(lambda: self._window.bridge.post(write))

    def may_stop(self) -> bool:
        if not (self._figures or self._controller.jobs.is_busy("report")):
            return True
        question = "A report is still being prepared. Close without it?"
        return self._choosers.ask(question, Button.Yes | Button.Cancel) == Button.Yes

    def close(self) -> None:
        while self._figures:
            self._figures.pop().close()
