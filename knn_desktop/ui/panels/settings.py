"""The settings panel, built from the settings' declarations. Every change applies at once."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFormLayout, QToolButton, QWidget

from knn_desktop.app.analysis.wording import percent
from knn_desktop.app.controller.controller import Controller
from knn_desktop.core.declarations import Declaration, Place
from knn_desktop.core.settings import DECLARATIONS, Categories, Distance, applies, in_effect
from knn_desktop.ui.kit.theme import icon
from knn_desktop.ui.kit.widgets import (
    Choice,
    NumberBox,
    button,
    column,
    describe,
    holder,
    label,
    scrolling,
    switch,
)
from knn_desktop.ui.panels.features import FeatureList
from knn_desktop.ui.panels.k_control import KControl
from knn_desktop.util.text import counted

_MOST = 1e9  # for a number field whose setting has no upper limit


class SettingsPanel(QWidget):
    def __init__(self, controller: Controller, show_value_tables: Callable[[], None]) -> None:
        super().__init__()
        self._controller = controller
        self.target = Choice("Class", controller.edits.target, tip="The column to predict.")
        self.target.setPlaceholderText("Choose a column")
        self.k = KControl(controller)
        self.controls = {
            name: control
            for name, declaration in DECLARATIONS.items()
            if (control := _control(declaration, partial(self._set, name)))
        }
        self.value_tables = button(
            "Value differences…",
            show_value_tables,
            "See how each feature's values divide among the classes.",
        )
        self.features = FeatureList(controller)
        self.accuracy, self._method = label(scale=1.25), label(role="muted", wrap=True)

        front, rest = _form(), _form()
        front.addRow("Class", self.target)
        front.addRow("k", self.k)
        for name, control in self.controls.items():
            form = front if DECLARATIONS[name].place is Place.MAIN else rest
            if isinstance(control, QCheckBox):
                form.addRow(control)
            else:
                form.addRow(DECLARATIONS[name].title, control)
        weights = button(
            "Feature weights…", self.features.edit, "Make some features count for more than others."
        )
        self.advanced = holder(column(rest, weights, self.value_tables))
        self.advanced.hide()
        self.expander = QToolButton()
        self.expander.setText("Advanced")
        self.expander.setIcon(icon("right"))
        describe(self.expander, "Advanced", "Categories, weights and the rote learner.")
        self.expander.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.expander.clicked.connect(self._toggle_advanced)
        body = column(
            label("Settings", "heading"),
            front,
            (self.features, 1),
            self.expander,
            self.advanced,
            margin=10,
            gap=8,
        )
        footer = column(self.accuracy, self._method, gap=0)
        footer.setContentsMargins(10, 0, 10, 10)
        self.setLayout(column((scrolling(holder(body)), 1), footer, gap=0))
        self.setMinimumWidth(front.minimumSize().width() + 32)
        controller.watch(
            lambda: (
                controller.is_open and (controller.document.table, controller.notices.get("input"))
            ),
            self._show_target,
        )
        controller.watch(
            lambda: controller.is_open and (controller.document.settings, controller.model),
            self._show_settings,
        )
        controller.watch(lambda: controller.results.accuracy.state, self._show_accuracy)

    def _set(self, name: str, value: object) -> None:
        self._controller.edits.settings(**{name: value})

    def _toggle_advanced(self) -> None:
        self.advanced.setVisible(self.advanced.isHidden())
        self.expander.setIcon(icon("right" if self.advanced.isHidden() else "down"))

    def _show_target(self) -> None:
        if self._controller.is_open:
            table = self._controller.document.table
            self.target.offer({column.name: column.name for column in table.columns})
            self.target.show_value(table.target and table.target.name)

    def _show_settings(self) -> None:
        if not self._controller.is_open:
            return
        settings, model = self._controller.document.settings, self._controller.model
        used = in_effect(settings)
        idle = model.idle_settings if model else frozenset()
        for name, control in self.controls.items():
            if isinstance(control, QCheckBox):
                control.setChecked(getattr(used, name))
            elif isinstance(control, NumberBox):
                control.show_value(getattr(settings, name) or 0)
            else:
                control.show_value(getattr(settings if settings.rote else used, name))
        for name, widget in (*self.controls.items(), ("k", self.k)):
            widget.setEnabled(applies(settings, name) and name not in idle)
        binned = used.distance is Distance.PEBLS
        self.value_tables.setEnabled(
            binned or (used.categories is Categories.MVDM and "categories" not in idle)
        )

    def _show_accuracy(self) -> None:
        result, model = self._controller.results.accuracy, self._controller.model
        estimate = result.value
        self.accuracy.setText(f"Accuracy {percent(estimate.accuracy if estimate else None)}")
        self.accuracy.setEnabled(not result.late)
        if estimate and model:
            features = len(model.positions)
            which = f"All {features:,} features" if features > 2 else counted(features, "feature")
            text = f"{which}, {describe_estimate(estimate)}"
            if model.predictor.k >= estimate.total * (1 - 1 / estimate.folds):
                text += ". At this k all rows vote, so the largest class always wins."
            self._method.setText(text)
        else:
            self._method.setText(str(result.error or " "))


def _control(
    declared: Declaration, change: Callable[[Any], None]
) -> Choice | NumberBox | QCheckBox | None:
    """The control for a setting, unless it has one that is written for it."""
    if declared.place is Place.OWN:
        return None
    if declared.choices:
        return Choice(declared.title, change, declared.choices, declared.tip)
    if declared.kind is bool:
        return switch(declared.title, change, declared.tip)
    return NumberBox(
        declared.title,
        lambda value: change(declared.kind(value)),
        (declared.least, min(declared.most, _MOST)),
        0 if declared.kind is int else 2,
        declared.tip,
    )


def _form() -> QFormLayout:
    form = QFormLayout(horizontalSpacing=8, verticalSpacing=6)
    form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return form
