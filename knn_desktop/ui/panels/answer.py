"""The Answer panel has the answer in brief, and then its reasons and values."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QLineEdit, QTabWidget, QWidget

from knn_desktop.app.analysis.case.sentences import title_of
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.state.tabs import AnswerPage
from knn_desktop.ui.kit.widgets import (
    Choice,
    OneLine,
    column,
    holder,
    icon_button,
    inset,
    keep_room_when_hidden,
    muted_label,
    row,
)
from knn_desktop.ui.panels.brief import Brief
from knn_desktop.ui.panels.query_form import QueryForm
from knn_desktop.ui.panels.reasons import Changes, WhyPage
from knn_desktop.ui.panels.text_box import LeadingTextBox, leading_text
from knn_desktop.ui.pictures.case_page import PicturePage
from knn_desktop.ui.pictures.pad import DrawPage

_INVITATION = "Click on the plot, double-click a row, or paste or type a case's values."


class _NameField(QLineEdit):
    """`finish` gets the typed name, or None if the user pressed Esc."""

    def __init__(self, finish: Callable[[str | None], None]) -> None:
        super().__init__(placeholderText="A name for this case")
        self.setAccessibleName("Name of the case")
        self._finish = finish
        self.editingFinished.connect(lambda: self._close(self.text()))

    def _close(self, name: str | None) -> None:
        if not self.isHidden():  # Hiding takes the focus away, which finishes the editing again.
            self.hide()
            self._finish(name)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() is not Qt.FocusReason.PopupFocusReason:
            self._close(self.text())

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            event.accept()  # It is not the window's shortcut here.
            if event.type() is QEvent.Type.KeyPress:
                self._close(None)
            return True
        return super().event(event)


class AnswerPanel(QWidget):
    def __init__(self, controller: Controller, choose_picture: Callable[[str], None]) -> None:
        super().__init__()
        self._controller = controller
        self.title = OneLine("heading")
        self.queries = Choice(
            "Active case", controller.queries.activate, tip="The case that is explained here."
        )
        add = icon_button("add", "Add a case (or Shift+click on the plot)", controller.queries.add)
        self._remove = icon_button("close", "Remove this case", controller.queries.remove)
        self._rename = icon_button("rename", "Name this case", self.rename)
        self.name = _NameField(self._finish_naming)
        self._invitation = muted_label(_INVITATION)
        self.text_box = LeadingTextBox(controller)
        self.why = WhyPage(controller)
        self.form = QueryForm(controller)
        self.brief = Brief(controller, self.form)
        self.changes = Changes(controller)
        values = holder(column((self.form, 1), self.changes))
        values.setFocusProxy(self.form)
        self.drawing = DrawPage(controller)
        self.pictures = PicturePage(controller, choose_picture)
        self._by_id = {
            AnswerPage.WHY: self.why,
            AnswerPage.DRAW: self.drawing,
            AnswerPage.PICTURE: self.pictures,
            AnswerPage.VALUES: values,
        }
        self.pages = QTabWidget()
        for name, page in self._by_id.items():
            self.pages.addTab(inset(page, 0, 6, 0, 0), name.capitalize())
        self.pages.currentChanged.connect(
            lambda at: controller.show(answer_page=list(self._by_id)[at])
        )
        heading = row(
            (self.title, 1),
            (self.queries, 1),
            (self.name, 1),
            self._rename,
            add,
            self._remove,
            gap=2,
        )
        self.setLayout(
            column(heading, self.text_box, self._invitation, self.brief, (self.pages, 1), gap=4)
        )
        self.setContentsMargins(10, 4, 10, 6)
        keep_room_when_hidden(self.pages)  # so that the rest stays at the top
        self.setMinimumWidth(25 * self.fontMetrics().horizontalAdvance("m"))
        controller.watch(
            lambda: (self._titles, controller.is_open and controller.document.active),
            self._show_queries,
        )
        controller.watch(lambda: (self._offered, controller.view.answer_page), self._show_page)

    @property
    def _titles(self) -> list[str] | None:
        if (model := self._controller.model) is None:
            return None
        queries = self._controller.document.queries
        return [title_of(query, index, model) for index, query in enumerate(queries)]

    @property
    def _offered(self) -> tuple[AnswerPage, ...]:
        model = self._controller.model
        is_all_in_the_box = model and len(model.positions) == 1 and leading_text(model)
        pictures = len(self._controller.pictures.features) if model else 0
        is_all_pictures = model and len(model.positions) == pictures
        has_reasons = model and model.target and not (is_all_pictures and pictures == 1)
        applies = {
            AnswerPage.WHY: has_reasons and self._controller.document.queries,
            AnswerPage.VALUES: not (is_all_in_the_box or is_all_pictures),
            AnswerPage.PICTURE: pictures,
            AnswerPage.DRAW: self._controller.pixels.can_draw,
        }
        return tuple(name for name in self._by_id if applies[name])

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.brief.fit()

    def go_to(self, page: AnswerPage) -> None:
        if page in self._offered:
            self._controller.show(answer_page=page)
        is_for_text = page is AnswerPage.VALUES and self.text_box.isVisible()
        first = self.text_box if is_for_text else self._by_id[page]
        first.setFocus(Qt.FocusReason.TabFocusReason)

    def rename(self) -> None:
        if query := self._controller.document.query:
            self.title.hide()
            self.queries.hide()
            self.name.setText(query.title)
            self.name.show()
            self.name.setFocus()
            self.name.selectAll()

    def _finish_naming(self, name: str | None) -> None:
        if name is not None and self._controller.document.query:
            self._controller.queries.rename(name)
        self._show_queries()

    def _show_queries(self) -> None:
        self.name.hide()
        titles = self._titles or []
        self.setEnabled(self._titles is not None)
        self._invitation.setVisible(not titles)
        for widget in self.brief, self._rename, self._remove:
            widget.setVisible(bool(titles))
        self.title.setVisible(len(titles) < 2)
        self.title.setText(titles[0] if titles else "Answer")
        self.queries.setVisible(len(titles) > 1)
        if titles:
            self.queries.offer(dict(enumerate(titles)))
            self.queries.show_value(self._controller.document.active)

    def _show_page(self) -> None:
        offered = self._offered
        self.pages.setVisible(bool(offered))
        if not offered:
            return
        wanted = self._controller.view.answer_page
        had_no_query = self.pages.tabBar().isHidden()
        is_typing = self.form.isAncestorOf(self.window().focusWidget())
        if had_no_query and len(offered) > 1 and is_typing:
            wanted = AnswerPage.VALUES
            self._controller.show(answer_page=wanted)
        self.pages.blockSignals(True)
        for at, name in enumerate(self._by_id):
            self.pages.setTabVisible(at, name in offered)
        self.pages.setCurrentWidget(self._by_id[wanted if wanted in offered else offered[0]])
        self.pages.blockSignals(False)
        self.pages.tabBar().setVisible(len(offered) > 1)
        self.brief.fit()
