"""The tabs under the plot. Which one shows is part of the view, since it decides what is run."""

from PySide6.QtWidgets import QTabWidget

from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.state.tabs import Tab
from knn_desktop.ui.commands.export import ExportCommands
from knn_desktop.ui.kit.prompts import Prompts
from knn_desktop.ui.tabs.best_k import BestKTab
from knn_desktop.ui.tabs.data import DataTab
from knn_desktop.ui.tabs.evaluation import EvaluationTab
from knn_desktop.ui.tabs.predictions import PredictionsTab
from knn_desktop.ui.tabs.review import ReviewTab


class Tabs(QTabWidget):
    def __init__(self, controller: Controller, prompts: Prompts, exports: ExportCommands) -> None:
        super().__init__()
        self._controller = controller
        self.data = DataTab(controller)
        self.evaluation = EvaluationTab(controller, prompts)
        self.best_k = BestKTab(controller)
        self.predictions: PredictionsTab = PredictionsTab(controller, prompts)
        self.review = ReviewTab(controller, exports)
        self.addTab(self.data, "Data")
        self.addTab(self.evaluation, "Evaluation")
        self.addTab(self.best_k, "Best k")
        self.addTab(self.predictions, "Predictions")
        self.addTab(self.review, "Review")
        self.setMinimumHeight(140)
        self.setCornerWidget(self.data.filters)
        self.currentChanged.connect(lambda index: controller.show(tab=list(Tab)[index]))
        controller.watch(lambda: (controller.view.tab, bool(controller.model)), self._render)

    def _render(self) -> None:
        tab = self._controller.view.tab
        self.setCurrentIndex(list(Tab).index(tab))
        self.data.filters.setVisible(tab is Tab.DATA)
        for index in range(1, self.count()):
            if page := self.widget(index):
                page.setEnabled(self._controller.model is not None)

    def go_to(self, tab: str) -> None:
        self._controller.show(tab=Tab(tab))
        self.currentWidget().setFocus()

    def find_row(self) -> None:
        self.go_to(Tab.DATA)
        self.data.search.setFocus()
        self.data.search.selectAll()
