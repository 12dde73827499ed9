"""Each of the window's dialogs is built when it is first opened, and then kept."""

from collections.abc import Iterable
from functools import cached_property

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDialog, QWidget

from knn_desktop.app.controller.controller import Controller
from knn_desktop.ui.commands.files import FileCommands
from knn_desktop.ui.dialogs.help import HelpDialog
from knn_desktop.ui.dialogs.importing import ImportDialog
from knn_desktop.ui.dialogs.lost_work import LostWorkDialog
from knn_desktop.ui.dialogs.pictures import PhotoModelDialog, SkippedDialog
from knn_desktop.ui.dialogs.plan import PlanDialog
from knn_desktop.ui.dialogs.value_tables import ValueTablesDialog
from knn_desktop.ui.kit.preferences import Preferences
from knn_desktop.ui.kit.prompts import Prompts
from knn_desktop.ui.kit.widgets import raise_dialog


class Dialogs:
    def __init__(
        self,
        parent: QWidget,
        controller: Controller,
        files: FileCommands,
        prompts: Prompts,
        preferences: Preferences,
        actions: Iterable[QAction],
    ) -> None:
        self._parent = parent
        self._controller = controller
        self._files = files
        self._prompts = prompts
        self._preferences = preferences
        self._actions = actions
        controller.watch(lambda: controller.files.bad_lines, self._show_bad_lines)

    def _show_bad_lines(self) -> None:
        if self._controller.files.bad_lines:
            self.show_import()

    @cached_property
    def _import(self) -> ImportDialog:
        return ImportDialog(self._parent, self._controller, self._files)

    @cached_property
    def _value_tables(self) -> ValueTablesDialog:
        return ValueTablesDialog(self._parent, self._controller)

    @cached_property
    def _help(self) -> HelpDialog:
        return HelpDialog(self._parent, self._preferences.log, self._actions)

    @cached_property
    def _photo_model(self) -> PhotoModelDialog:
        made = PhotoModelDialog(self._parent, self._controller, self._prompts, self._preferences)
        self._controller.refresh()  # It closes when other work opens, but not for this work.
        return made

    @cached_property
    def _skipped(self) -> SkippedDialog:
        return SkippedDialog(self._parent, self._controller)

    @cached_property
    def _lost_work(self) -> LostWorkDialog:
        return LostWorkDialog(self._parent, self._controller)

    @cached_property
    def _plan(self) -> PlanDialog:
        return PlanDialog(self._parent, self._controller, self._prompts)

    def show_plan(self) -> None:
        self._show(self._plan)

    def show_lost_work(self) -> None:
        self._show(self._lost_work)

    def show_photo_model(self) -> None:
        self._show(self._photo_model)

    def show_skipped(self) -> None:
        self._show(self._skipped)

    def show_import(self) -> None:
        self._show(self._import)

    def show_value_tables(self) -> None:
        self._show(self._value_tables)

    def show_help(self, page: str) -> None:
        self._help.show_page(page)
        self._show(self._help)

    def _show(self, dialog: QDialog) -> None:
        raise_dialog(dialog)
        self._controller.refresh()
