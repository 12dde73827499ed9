"""The Review tab switches between lists of the rows that deserve a second look."""

from PySide6.QtWidgets import QWidget

from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.state.tabs import ReviewPage
from knn_desktop.ui.commands.export import ExportCommands
from knn_desktop.ui.kit.pages import SidePages
from knn_desktop.ui.kit.prompts import Prompts
from knn_desktop.ui.kit.widgets import column
from knn_desktop.ui.tabs.review.duplicates import DuplicatesPage
from knn_desktop.ui.tabs.review.labelling import LabellingPage
from knn_desktop.ui.tabs.review.odd import OddRowsPage
from knn_desktop.ui.tabs.review.suspects import SuspectsPage


class ReviewTab(QWidget):
    def __init__(self, controller: Controller, exports: ExportCommands, prompts: Prompts) -> None:
        super().__init__()
        self._review = controller.review
        self.suspects = SuspectsPage(controller, exports, prompts)
        self.labelling = LabellingPage(controller, exports)
        self.odd = OddRowsPage(controller)
        self.duplicates = DuplicatesPage(controller, exports)
        pages: dict[ReviewPage, tuple[str, QWidget]] = {
            ReviewPage.LABEL: ("Label the rest", self.labelling),
            ReviewPage.SUSPECTS: ("Suspect rows", self.suspects),
            ReviewPage.ODD: ("Odd rows", self.odd),
            ReviewPage.DUPLICATES: ("Near-duplicates", self.duplicates),
        }
        self.pages = SidePages(pages, lambda page: controller.show(review_page=page))
        self.setLayout(column(self.pages))
        self.setFocusProxy(self.pages)
        controller.watch(lambda: (self._review.page, self._review.pages), self._render)

    def _render(self) -> None:
        hidden = [page for page in ReviewPage if page not in self._review.pages]
        self.pages.present(self._review.page, hidden)
