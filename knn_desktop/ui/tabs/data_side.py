"""A pane beside the table shows one column's profile, or what sets the selected rows apart."""

from PySide6.QtWidgets import QWidget

from knn_desktop.app.analysis.profiles import figures_text
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.state.view import Selection
from knn_desktop.ui.kit.grid import Cell, Field, Grid
from knn_desktop.ui.kit.theme import theme
from knn_desktop.ui.kit.widgets import (
    STRETCH,
    Choice,
    OneLine,
    as_tooltip,
    column,
    icon_button,
    link,
    row,
)
from knn_desktop.ui.plot.charts.ranges import RangeChart
from knn_desktop.ui.tabs.data_header import bar_colours
from knn_desktop.util.text import counted


class ProfilePane(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._result = controller.exploring.profile
        self.column = Choice(
            "Column",
            lambda name: controller.show(profiled=name),
            tip="The column that is profiled.",
        )
        self.figures = OneLine("muted")
        self.chart = RangeChart(self._select)
        self.keep = link("Keep these", self._keep, "Filter the table to the selected bars.")
        self._chosen: tuple[Selection, int, int] | None = None
        close = icon_button("close", "Close the profile", lambda: controller.show(profiled=None))
        self.setLayout(
            column(row((self.column, 1), self.keep, close), self.figures, (self.chart, 1), gap=2)
        )
        self.setFocusProxy(self.column)
        controller.watch(
            lambda: (self._result.value, theme(), controller.view.selection), self._render
        )

    @property
    def _bars(self) -> tuple[int, int] | None:
        """Return the first and last bar that the selection came from, if it came from bars."""
        if self._chosen and self._chosen[0] is self._controller.view.selection:
            return self._chosen[1:]
        return None

    def _render(self) -> None:
        self.keep.setVisible(self._bars is not None)
        if self._result.value is None:
            return
        table, profile, record = self._result.value
        self.column.offer({column.name: column.name for column in table.columns})
        self.column.show_value(profile.column.name)
        blanks = f"; {counted(record['blanks'], 'blank')}" if record["blanks"] else ""
        self.figures.setText(figures_text(profile.column, record) + blanks)
        by_class = [
            f"{name}: {figures_text(profile.column, own)}"
            for name, own in record.get("by_class", {}).items()
        ]
        tip = ". ".join(["Drag over bars to select their rows", *by_class[:6]])
        self.chart.setToolTip(as_tooltip(f"{tip}."))
        self.chart.plot(profile, bar_colours(self._controller.model, table), self._bars)

    def _select(self, first: int, last: int) -> None:
        if current := self._result.current:
            self._chosen = Selection(current[1].rows_in(current[0], first, last)), first, last
            self._controller.show(selection=self._chosen[0])

    def _keep(self) -> None:
        current = self._result.current
        bars = self._bars
        if not (current and bars):
            return
        profile = current[1]
        steps = self._controller.steps
        if profile.edges is None:
            labels = map(profile.bar_name, range(bars[0], bars[1] + 1))
            steps.keep_levels(profile.column.name, labels)
        elif len(values := profile.column.values[self._controller.view.selection.rows]):
            steps.keep_range(profile.column.name, values.min(), values.max())


class SelectionPane(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._result = controller.exploring.selection
        self.title = OneLine("heading")
        self.grid = Grid("What sets the selection apart")
        self.grid.tighten()
        links = (
            link(
                "Keep only these",
                lambda: self._filter(True),
                "Filter the table to the selected rows.",
            ),
            link("Leave them out", lambda: self._filter(False), "Filter the selected rows away."),
        )
        close = icon_button("close", "Select nothing", controller.select_nothing)
        self.setLayout(
            column(row((self.title, 1), close), (self.grid, 1), row(*links, STRETCH, gap=0), gap=1)
        )
        controller.watch(lambda: self._result.state, self._render)

    def _filter(self, keep: bool) -> None:
        self._controller.steps.keep_rows(self._controller.view.selection.rows, keep)

    def _render(self) -> None:
        if found := self._result.value:
            self.title.setText(": ".join(filter(None, [found.count, found.mix])))
            fields = [
                Field("Differs most in", lambda at: found.contrasts[at].name, "n" * 13),
                Field(
                    "These against the rest",
                    lambda at: Cell(
                        found.contrasts[at].text, bar=min(found.contrasts[at].size / 2, 1)
                    ),
                ),
            ]
            self.grid.fill(fields, len(found.contrasts))
        self.grid.show_outdated(self._result.late)
