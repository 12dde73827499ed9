"""The tabs under the plot. Which one shows is part of the view, since it decides what is run."""

from PySide6.QtWidgets import QTabWidget, QWidget

from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.state.tabs import Tab
from knn_desktop.ui.commands.export import ExportCommands
from knn_desktop.ui.commands.files import FileCommands
from knn_desktop.ui.kit.prompts import Prompts
from knn_desktop.ui.kit.widgets import as_caption, column, holder
from knn_desktop.ui.tabs.best_k import BestKTab
from knn_desktop.ui.tabs.data import DataTab
from knn_desktop.ui.tabs.evaluation import EvaluationTab
from knn_desktop.ui.tabs.listing import ListingTab
from knn_desktop.ui.tabs.predictions import PredictionsTab
from knn_desktop.ui.tabs.review import ReviewTab


class Tabs(QTabWidget):
    """A tab for each `Tab`. Pages other than Data are built when first shown, for a quick start."""

    def __init__(
        self, controller: Controller, prompts: Prompts, files: FileCommands, exports: ExportCommands
    ) -> None:
        super().__init__()
        self._controller, self._prompts = controller, prompts
        self._files, self._exports = files, exports
        self._pages: dict[Tab, QWidget] = {}
        self._frames = {tab: column() for tab in Tab}
        for tab, frame in self._frames.items():
            self.addTab(holder(frame), as_caption(tab.caption))
        self.data = DataTab(controller)
        self.setMinimumHeight(140)
        self.setCornerWidget(self.data.filters)
        self.currentChanged.connect(lambda index: controller.show(tab=list(Tab)[index]))
        controller.watch(lambda: (controller.view.tab, bool(controller.model)), self._render)

    def page(self, tab: Tab) -> QWidget:
        if tab not in self._pages:
            self._pages[tab] = self._build(tab)
            self._frames[tab].addWidget(self._pages[tab])
            self._controller.refresh()
        return self._pages[tab]

    def _build(self, tab: Tab) -> QWidget:
        match tab:
            case Tab.DATA:
                return self.data
            case Tab.EVALUATION:
                return EvaluationTab(self._controller, self._prompts)
            case Tab.BEST_K:
                return BestKTab(self._controller)
            case Tab.PREDICTIONS:
                return PredictionsTab(self._controller, self._prompts, self._files.choose_second)
            case Tab.REVIEW:
                return ReviewTab(self._controller, self._exports)
            case _:
                return ListingTab(self._controller, tab)

    def _render(self) -> None:
        tab = self._controller.view.tab
        self.page(tab).setEnabled(tab is Tab.DATA or self._controller.model is not None)
        self.setCurrentIndex(list(Tab).index(tab))
        self.data.filters.setVisible(tab is Tab.DATA)

    def go_to(self, tab: Tab) -> None:
        self._controller.show(tab=tab)
        self.page(tab).setFocus()

    def find_row(self) -> None:
        self.go_to(Tab.DATA)
        self.data.search.setFocus()
        self.data.search.selectAll()
