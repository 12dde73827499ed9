"""The pane beside the scatterplot has a title, the picture, and what it shows in words."""

from PySide6.QtWidgets import QWidget

from knn_desktop.app.controller.controller import Controller
from knn_desktop.ui.kit.theme import icon
from knn_desktop.ui.kit.widgets import column, describe, icon_button, row
from knn_desktop.ui.plot.around.export import around_title
from knn_desktop.ui.plot.around.view import HELP, AroundView
from knn_desktop.ui.plot.captions import Caption, Surface


class AroundPane(Surface):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.view = AroundView(controller)
        self.title = Caption(1, "heading")
        self.summary = Caption(3)
        describe(self.title, "Title", f"Each row is at its true distance from the centre. {HELP}")
        self.enlarge = icon_button("enlarge", "", controller.overlays.toggle_scatter)
        self.dismiss = icon_button(
            "close", "Close this pane. Overlays opens it again.", controller.overlays.toggle_around
        )
        heading = row((self.title, 1), self.enlarge, self.dismiss, gap=0)
        heading.setContentsMargins(0, 2, 4, 0)
        self.setLayout(column(heading, (self.view, 1), self.summary, gap=0))
        self.setFocusProxy(self.view)
        QWidget.setTabOrder(self.view, self.enlarge)
        controller.watch(lambda: (self.view.around, controller.view.scatter), self._render)

    def _render(self) -> None:
        around = self.view.around
        beside = self._controller.view.scatter
        self.title.show_text(around_title(around) if around else "Around the query")
        self.summary.show_text(around.summary if around else "")
        tip = "Give this pane the whole space." if beside else "Show the scatterplot again."
        describe(self.enlarge, tip, tip)
        self.enlarge.setIcon(icon("enlarge" if beside else "split"))
