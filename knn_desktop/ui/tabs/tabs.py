"""The tabs stand under the plot. The one showing is part of the view, as it decides what runs."""

from PySide6.QtWidgets import QSizePolicy, QTabWidget, QWidget

from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.state.tabs import Tab, TunePage
from knn_desktop.data.options import Role
from knn_desktop.ui.commands.export import ExportCommands
from knn_desktop.ui.commands.files import FileCommands
from knn_desktop.ui.kit.preferences import Preferences
from knn_desktop.ui.kit.prompts import Prompts
from knn_desktop.ui.kit.widgets import as_caption, column, holder, inset, row
from knn_desktop.ui.panels.filter_bar import StepCommands
from knn_desktop.ui.tabs.data import DataTab
from knn_desktop.ui.tabs.evaluation import EvaluationTab
from knn_desktop.ui.tabs.listing import ListingPage
from knn_desktop.ui.tabs.predictions import PredictionsTab
from knn_desktop.ui.tabs.review.tab import ReviewTab
from knn_desktop.ui.tabs.tune import TuneTab
from knn_desktop.util.text import shortened


class Tabs(QTabWidget):
    """Each `Tab` has a page. All but Data are built when first shown, for a quick start."""

    def __init__(
        self,
        controller: Controller,
        prompts: Prompts,
        files: FileCommands,
        exports: ExportCommands,
        steps: StepCommands,
        preferences: Preferences,
    ) -> None:
        super().__init__()
        self._controller = controller
        self._prompts = prompts
        self._files = files
        self._exports = exports
        self._pages: dict[Tab, QWidget] = {}
        self._frames = {tab: column() for tab in Tab}
        for tab, frame in self._frames.items():
            page = holder(frame)
            # A page that asked for more height would move the tabs as it came up.
            page.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            self.addTab(page, as_caption(tab.caption))
        self.data = DataTab(controller, steps, preferences)
        self.setMinimumHeight(200)
        self.setCornerWidget(holder(row(self.data.filters)))
        self.currentChanged.connect(lambda index: controller.show(tab=list(Tab)[index]))
        controller.watch(lambda: (controller.view.tab, self._offered), self._render)
        controller.watch(lambda: self._predictions_caption, self._name_predictions)

    @property
    def _predictions_caption(self) -> str:
        """With a second file open, the tab says whose rows it lists."""
        controller = self._controller
        if not (controller.is_open and controller.document.second):
            return Tab.PREDICTIONS.caption
        second = controller.predictions.second
        whose = shortened(second.table.name, 22) if second else "own rows"
        return f"{Tab.PREDICTIONS.caption}: {whose}"

    def _name_predictions(self) -> None:
        self.setTabText(list(Tab).index(Tab.PREDICTIONS), as_caption(self._predictions_caption))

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
                return EvaluationTab(self._controller)
            case Tab.BEST_K:
                return TuneTab(self._controller)
            case Tab.PREDICTIONS:
                return PredictionsTab(
                    self._controller,
                    self._files.choose_second,
                    self._files.pictures.choose_folder_to_score,
                    self._exports.export_predictions,
                )
            case Tab.REVIEW:
                return ReviewTab(self._controller, self._exports, self._prompts)
            case _:
                listing = self._controller.studies.listing(tab)
                return inset(ListingPage(self._controller, listing, tab.caption), 6, 6, 6, 6)

    @property
    def _offered(self) -> tuple[Tab, ...]:
        model = self._controller.model
        if model and model.target:
            return tuple(Tab)
        has_second = model and self._controller.document.second
        return (Tab.DATA, Tab.PREDICTIONS, Tab.REVIEW) if has_second else (Tab.DATA, Tab.REVIEW)

    def _render(self) -> None:
        offered = self._offered
        if (tab := self._controller.view.tab) not in offered:
            tab = Tab.DATA
            self._controller.show(tab=tab)
        self.page(tab)
        self.blockSignals(True)
        for index, one in enumerate(Tab):
            self.setTabVisible(index, one in offered)
        self.setCurrentIndex(list(Tab).index(tab))
        self.blockSignals(False)
        self.data.filters.setVisible(tab is Tab.DATA)

    def go_to(self, tab: Tab, **view: object) -> None:
        self._controller.show(tab=tab, **view)
        self.page(tab).setFocus()

    def pin_model(self) -> None:
        self._controller.edits.pin()
        self.go_to(Tab.BEST_K, tune_page=TunePage.PINNED)

    def profile_column(self) -> None:
        table = self._controller.document.table
        first = next((one for one in table.columns if one.role is Role.FEATURE), table.columns[0])
        self.go_to(Tab.DATA, profiled=self._controller.view.profiled or first.name)
        self.data.profile.setFocus()

    def find_row(self) -> None:
        self.go_to(Tab.DATA, all_rows=True)
        self.data.search.setFocus()
        self.data.search.selectAll()
