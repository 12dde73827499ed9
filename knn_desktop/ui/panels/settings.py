"""The settings panel is built from the settings' declarations. Every change applies at once."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFormLayout, QToolButton, QWidget

from knn_desktop.app.analysis.scores.headline import describe_learned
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
    row,
    scrolling,
    switch,
    toggle,
)
from knn_desktop.ui.panels.features import FeatureList
from knn_desktop.ui.panels.k_control import KControl
from knn_desktop.ui.panels.question import NEW_LABELS
from knn_desktop.ui.panels.score import Score, SuggestionLine
from knn_desktop.ui.pictures.model_line import PictureModelLine

_NEW_LABELS = ""  # No column has this name.
_PREDICT_TIP = "The column to predict."
_MOST = 1e9  # for a number field whose setting has no upper limit


class SettingsPanel(QWidget):
    def __init__(
        self,
        controller: Controller,
        show_value_tables: Callable[[], None],
        show_plan: Callable[[], None],
        offer_photo_model: Callable[[], None],
    ) -> None:
        super().__init__()
        self._controller = controller
        self.target = Choice("Predict", self._choose_target, tip=_PREDICT_TIP)
        self.target_kind = Choice(
            "Predict it as",
            self._set_target_kind,
            {False: "as classes", True: "as a number"},
            "Whether its values name classes, or are amounts to estimate.",
        )
        self.target.setPlaceholderText("Choose…")
        self.models = {
            True: toggle(
                "Learned", partial(self._use_learned, True), DECLARATIONS["auto"].tip, "first"
            ),
            False: toggle(
                "Textbook",
                partial(self._use_learned, False),
                "Plain kNN, with the settings that you choose.",
                "last",
            ),
        }
        self._switch = holder(row(*self.models.values(), gap=0))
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
        self.picture_model = PictureModelLine(controller, offer_photo_model)
        self.features = FeatureList(controller)
        self.score = Score(controller, show_plan)

        self.suggestion = SuggestionLine(controller)

        self._top = _form()
        self._top.addRow(label("Predict", "heading"), self.target)
        self._top.addRow("", self.target_kind)
        front = _form()
        rest = _form()
        self._forms = {
            name: front if DECLARATIONS[name].place is Place.MAIN else rest
            for name in self.controls
        }
        for name, control in self.controls.items():
            if isinstance(control, QCheckBox):
                self._forms[name].addRow(control)
            else:
                self._forms[name].addRow(DECLARATIONS[name].title, control)
        self._front = holder(front)
        self.advanced = holder(column(rest, self.value_tables))
        self.advanced.hide()
        self.expander = QToolButton()
        self.expander.setText("Advanced")
        self.expander.setIcon(icon("right"))
        describe(self.expander, "Advanced", "Settings that few jobs need.")
        self.expander.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.expander.clicked.connect(self._toggle_advanced)
        body = column(
            self._top,
            self.score,
            self._switch,
            self.k,
            self._front,
            self.picture_model,
            (self.features, 1),
            self.suggestion,
            self.expander,
            self.advanced,
            margin=10,
            gap=8,
        )
        self.setLayout(column(scrolling(holder(body))))
        self.setMinimumWidth(front.minimumSize().width() + 32)
        controller.watch(
            lambda: (
                controller.is_open and controller.document.table,
                controller.is_asking,
                controller.notices.get("input"),
            ),
            self._show_target,
        )
        controller.watch(
            lambda: (
                controller.is_open
                and (
                    controller.document.settings,
                    controller.is_asking,
                    controller.model,
                    controller.model and controller.model.is_learned,
                )
            ),
            self._show_settings,
        )

    def _set(self, name: str, value: object) -> None:
        self._controller.edits.settings(**{name: value})

    def _set_target_kind(self, is_number: bool) -> None:
        self._controller.edits.target(self.target.value, is_number)

    def _use_learned(self, auto: bool) -> None:
        self._controller.edits.learned(auto)
        self._show_settings()

    def _toggle_advanced(self) -> None:
        self.advanced.setVisible(self.advanced.isHidden())
        self.expander.setIcon(icon("right" if self.advanced.isHidden() else "down"))

    def _choose_target(self, name: str | None) -> None:
        if name == _NEW_LABELS:
            self._controller.edits.start_labelling()
        else:
            self._controller.edits.target(name)

    def _show_target(self) -> None:
        if self._controller.is_open:
            table = self._controller.document.table
            target = table.target
            names = {one.name: one.name for one in table.columns}
            self.target.offer({None: "Nothing: just explore", **names, _NEW_LABELS: NEW_LABELS})
            self.target.set_tips({one.name: one.description for one in table.columns})
            describe(self.target, "Predict", (target and target.description) or _PREDICT_TIP)
            self.target.show_value(target and target.name)
            if self._controller.is_asking:
                self.target.setCurrentIndex(-1)
            self.target_kind.show_value(table.estimates)
            self._top.setRowVisible(self.target_kind, bool(target and target.reads_both_ways))

    def _show_settings(self) -> None:
        if not self._controller.is_open:
            return
        settings = self._controller.document.settings
        model = self._controller.model
        used = in_effect(settings)
        idle = model.idle_settings if model else frozenset()
        for name, control in self.controls.items():
            if isinstance(control, QCheckBox):
                control.setChecked(getattr(used, name))
            elif isinstance(control, NumberBox):
                control.show_value(getattr(settings, name) or 0)
            else:
                control.show_value(getattr(settings if settings.rote else used, name))
        shown = {name for name in DECLARATIONS if applies(settings, name) and name not in idle}
        if self._controller.is_asking:  # The answer decides which model there is to set.
            shown = set()
        self.expander.setVisible(bool(shown))
        for name, control in self.controls.items():
            self._forms[name].setRowVisible(control, name in shown)
        self._front.setVisible(any(DECLARATIONS[name].place is Place.MAIN for name in shown))
        self.k.setVisible("k" in shown)
        for auto, choice in self.models.items():
            choice.setChecked(auto == settings.auto)
        self._switch.setVisible(bool(model and model.can_learn) or settings.auto)
        tip = DECLARATIONS["auto"].tip
        if settings.auto and model and model.is_learned:
            tip += f" {describe_learned(model)}"
        describe(self.models[True], "Learned", tip)
        binned = used.distance is Distance.PEBLS
        uses_mvdm = used.categories is Categories.MVDM and "categories" not in idle
        self.value_tables.setVisible(binned or uses_mvdm)


def _control(
    declared: Declaration, change: Callable[[Any], None]
) -> Choice | NumberBox | QCheckBox | None:
    """Make the control for a setting, unless one is written for it."""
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
    form.setContentsMargins(0, 0, 0, 0)
    return form
