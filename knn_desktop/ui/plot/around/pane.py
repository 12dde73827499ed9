"""The Around view is the picture, with what it shows in words."""

from knn_desktop.app.controller.controller import Controller
from knn_desktop.ui.kit.widgets import column
from knn_desktop.ui.plot.around.export import around_caption
from knn_desktop.ui.plot.around.view import AroundView
from knn_desktop.ui.plot.captions import Caption, Surface


class AroundPane(Surface):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.view = AroundView(controller)
        self.summary = Caption(2, "muted")
        self.setLayout(column((self.view, 1), self.summary, gap=4))
        self.setFocusProxy(self.view)
        controller.watch(lambda: self.view.around, self._render)

    def _render(self) -> None:
        around = self.view.around
        self.summary.show_text(around_caption(around) if around else "")
