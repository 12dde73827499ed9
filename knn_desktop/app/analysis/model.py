"""A table under some settings, with the predictor that they make."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from knn_desktop.app.analysis.amounts import AmountFormat
from knn_desktop.app.analysis.codec import QueryCodec
from knn_desktop.app.analysis.sketch import SKETCH_CLASSES
from knn_desktop.app.state.document import Document, Plan, Query
from knn_desktop.core.dataset import Dataset, FeatureKind
from knn_desktop.core.evaluate.copies import copy_groups
from knn_desktop.core.evaluate.splits import Split
from knn_desktop.core.holdout import Holdout, LastRows
from knn_desktop.core.learn.leave_one_out import FEWEST_TO_CALIBRATE
from knn_desktop.core.predict.choice import predictor_of
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.core.predict.suitability import suited
from knn_desktop.core.settings import Settings
from knn_desktop.data.options import Role
from knn_desktop.data.second_file.matching import match_columns, with_test_rows
from knn_desktop.data.table.table import Table
from knn_desktop.data.table.to_dataset import dataset_of
from knn_desktop.util.arrays import Ints
from knn_desktop.util.errors import InputError
from knn_desktop.util.sampling import sample

_PARTS_KEPT = 2
_SMALL = 50_000  # cells


class EvaluationInputs(NamedTuple):
    predictor: Predictor
    holdout: Holdout
    groups: Ints | None


class Model(QueryCodec):
    def __init__(self, document: Document, predictor: Predictor, marked: tuple[str, ...]) -> None:
        """`marked` has the classes in the order in which they got their colours."""
        super().__init__(document.table, predictor.dataset)
        self.predictor, self.marked = predictor, marked
        self.excluded, self.relabelled = document.excluded, document.relabelled
        self._asked = document.settings
        self._parts: dict[object, tuple[Predictor, int | None]] = {}

    @staticmethod
    def of(document: Document, previous: "Model | None" = None) -> "Model":
        """The document's model, sharing all that it can with `previous`."""
        table, rows = document.table, (document.table, document.excluded)
        if previous and (previous.table, previous.excluded) == rows:
            if (previous._asked, previous.relabelled) == (document.settings, document.relabelled):
                return previous
            predictor = previous.predictor.with_settings(
                _in_use(document.settings, previous.dataset)
            )
            return Model(document, predictor, previous.marked)
        dataset = dataset_of(*rows)
        predictor = predictor_of(dataset, _in_use(document.settings, dataset))
        if (saved := document.remembered) and (saved.table, saved.excluded) == rows:
            predictor.with_settings(_in_use(saved.settings, dataset)).restore(saved.learned)
        # A class that an edit adds or removes must not recolour the others.
        old = previous.marked if previous and previous.target == _target_of(table) else ()
        first = SKETCH_CLASSES if document.is_sketch else old
        return Model(document, predictor, tuple(dict.fromkeys(first + dataset.classes)))

    @property
    def target(self) -> str:
        return _target_of(self.table)

    @property
    def classifier(self) -> Classifier:
        """Return the classifier, or raise InputError unless the target is a class."""
        if not isinstance(self.predictor, Classifier):
            if self.target:
                raise InputError(f"This needs classes, but “{self.target}” is a number.")
            raise InputError(f"This needs classes, but {self.table.name} has no class column.")
        return self.predictor

    @property
    def estimates(self) -> bool:
        return self.table.estimates

    def require_target(self) -> None:
        if not self.target:
            raise InputError(
                f"{self.table.name} has no class column. Choose the column to predict."
            )

    @property
    def is_small(self) -> bool:
        """Return whether everything about the model is quick enough to keep up with a drag."""
        return self.table.rows * len(self.dataset.features) < _SMALL

    @property
    def is_learned(self) -> bool:
        """Return whether the model has nothing left to learn before it can answer."""
        predictor = self.predictor
        return not predictor.settings.auto or (
            predictor.known_k is not None and not predictor.has_weights_to_learn
        )

    @property
    def has_chances(self) -> bool:
        """Return whether the model has classes, and enough rows to calibrate chances."""
        return (
            bool(self.dataset.classes) and len(self.predictor.training_rows) >= FEWEST_TO_CALIBRATE
        )

    def label(self, row: int) -> str | None:
        """Return the class of a row that trains, or its number as text."""
        dataset = self.dataset
        if dataset.target is None or not dataset.trains[row]:
            return None
        value = dataset.target.values[row]
        return dataset.classes[value] if dataset.classes else self.amount(value, exact=True)

    @cached_property
    def amount(self) -> AmountFormat:
        """Return the function that writes a value of the number target."""
        assert self.table.target is not None and self.dataset.target is not None
        rows = sample(self.predictor.training_rows, 5_000)
        return AmountFormat(self.table.target, np.asarray(self.dataset.target.values[rows], float))

    def headline(self, answer: str) -> str:
        """Put the column's name before an answer, if the file gives it one."""
        if self.table.has_header or (self.table.target and self.table.target.expression):
            return f"{self.target}: {answer}"
        return answer if self.estimates or any(map(str.isalpha, answer)) else f"Class {answer}"

    def row_name(self, row: int) -> str:
        return column.text(row) if (column := self.table.name_column) else ""

    def row_id(self, row: int) -> str:
        """Return the row's name, or its id if it has none."""
        return column.text(row) if (column := self.table.id_column) else ""

    def evaluation_inputs(self, plan: Plan) -> EvaluationInputs:
        """What to evaluate for a plan. A test file becomes the last rows of a longer dataset."""
        self.require_target()
        if plan.test is None:
            return EvaluationInputs(self.predictor, plan.holdout, self._groups(plan))
        if plan.group or plan.group_copies:
            raise InputError("A test file is held out whole, so its rows cannot be grouped.")
        dataset = with_test_rows(self.dataset, match_columns(self.table, plan.test))
        if not dataset.trains[self.table.rows :].any():
            raise InputError(f"No row of {plan.test.name} has a class to check the answer against.")
        # With the default k written out, the test rows cannot move it.
        settings = replace(self.predictor.settings, k=self.predictor.fixed_k)
        return EvaluationInputs(predictor_of(dataset, settings), LastRows(plan.test.rows), None)

    def _groups(self, plan: Plan) -> Ints | None:
        if plan.group is None:
            return copy_groups(self.dataset) if plan.group_copies else None
        if plan.group_copies:
            raise InputError("Hold out either a column's groups or copies, not both.")
        values = self.table.column(plan.group).values
        return np.unique(values, return_inverse=True, equal_nan=False)[1]  # a blank is on its own

    @property
    def fixed_settings(self) -> Settings:
        """Return the settings with k written out, unless it has still to be learned."""
        return replace(self.predictor.settings, k=self.predictor.known_k)

    @cached_property
    def idle_settings(self) -> frozenset[str]:
        """Return the settings that have nothing to act on among these features."""
        kinds = {feature.kind for feature in self.dataset.features}
        needs = {"scaling": FeatureKind.NUMBER, "categories": FeatureKind.CATEGORY}
        idle = frozenset(name for name, kind in needs.items() if kind not in kinds)
        return idle if self.target else idle | {"votes", "coverage"}

    def predictor_for(self, query: Query | None) -> tuple[Predictor, int | None]:
        """The predictor that answers a query, and the row that it leaves out."""
        if query is None or query.plan is None:
            return self.predictor, query.row if query else None
        key = query.plan, query.row
        if (part := self._parts.get(key)) is None:
            predictor, holdout, groups = self.evaluation_inputs(query.plan)
            last = int(predictor.training_rows[-1])
            split = Split(predictor, holdout, query.plan.scale_on_all_rows, groups)
            part = split.scorer_of(last if query.row is None else query.row)
            if len(self._parts) >= _PARTS_KEPT:
                self._parts.clear()
            self._parts[key] = part
        return part


def _target_of(table: Table) -> str:
    return table.target.name if table.target else ""


def _in_use(settings: Settings, dataset: Dataset) -> Settings:
    """A document keeps the weight of a feature that is switched off, for when it comes back."""
    names = {feature.name for feature in dataset.features}
    weights = {name: by for name, by in dict(settings.weights).items() if name in names}
    return replace(settings, weights=weights)


def with_chances_on(document: Document, model: Model) -> Model:
    """Return the same classifier, giving chances. Raise InputError unless the target is a class."""
    settings = replace(model.classifier.settings, chances=True)
    return Model.of(replace(document, settings=settings), model)


def without_prediction(document: Document) -> Document:
    """Drop the target, unless the distance needs it, so that any row can be found as similar."""
    target = document.table.target
    settings = document.settings
    if target is None or suited(settings, has_target=False, has_classes=False) != settings:
        return document
    return document.with_table(document.table.with_role(target.name, Role.IGNORED))
