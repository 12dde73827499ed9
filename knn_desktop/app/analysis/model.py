"""A table under some settings: the bridge between names and text, and the core's arrays."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from knn_desktop.app.state.document import Document, Fields, Plan, Query
from knn_desktop.core.dataset import Dataset, FeatureKind
from knn_desktop.core.evaluate.cross_validation import scoring_classifier
from knn_desktop.core.holdout import Holdout, LastRows
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.settings import Settings
from knn_desktop.core.targets import NO_CLASS
from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.second_file.matching import match_columns, with_test_rows
from knn_desktop.data.table.table import Column, Table
from knn_desktop.data.table.to_dataset import dataset_of, features_by_column
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.errors import InputError

_PARTS_KEPT = 2
_SMALL = 50_000  # cells


@dataclass(frozen=True, eq=False)
class Model:
    table: Table
    excluded: frozenset[int]
    classifier: Classifier
    marked: tuple[str, ...]  # the classes in the order in which they got their colours
    _parts: dict[object, tuple[Classifier, int | None]] = field(default_factory=dict)

    @staticmethod
    def of(document: Document, previous: "Model | None" = None) -> "Model":
        """The document's model, sharing all that it can with `previous`."""
        table, excluded, settings = document.table, document.excluded, document.settings
        if previous is None or (previous.table, previous.excluded) != (table, excluded):
            classifier = Classifier(dataset_of(table, excluded), settings)
            classes = classifier.dataset.classes
            # A class that an edit adds or removes must not recolour the others.
            old = previous.marked if previous and previous.target == _target_of(table) else ()
            return Model(table, excluded, classifier, tuple(dict.fromkeys(old + classes)))
        if previous.classifier.settings == settings:
            return previous
        return Model(table, excluded, previous.classifier.with_settings(settings), previous.marked)

    @property
    def target(self) -> str:
        return _target_of(self.table)

    @property
    def dataset(self) -> Dataset:
        return self.classifier.dataset

    @property
    def is_small(self) -> bool:
        """Whether everything about it is quick enough to keep up with a drag."""
        return self.table.rows * len(self.dataset.features) < _SMALL

    @cached_property
    def positions(self) -> dict[str, int]:
        """Each feature's place in a query vector, by name."""
        return {feature.name: index for index, feature in enumerate(self.dataset.features)}

    @cached_property
    def _columns(self) -> list[Column]:
        return [column for column, parts in features_by_column(self.table) for _ in parts]

    def column(self, feature: int) -> Column:
        return self._columns[feature]

    def label(self, row: int) -> str | None:
        """The class of a row that trains."""
        dataset = self.dataset
        return dataset.classes[dataset.labels[row]] if dataset.trains[row] else None

    def mark(self, name: str | None) -> int:
        """The number of a class's colour and shape. NO_CLASS for one that the table lacks."""
        return self.marked.index(name) if name in self.marked else NO_CLASS

    def marks(self, labels: Ints) -> Ints:
        """The same for the dataset's labels."""
        by_label = np.array([*map(self.mark, self.dataset.classes), NO_CLASS], np.intp)
        return by_label[labels]

    def headline(self, label: str) -> str:
        """A class as a headline. A bare number or sign means little without its column's name."""
        if any(map(str.isalpha, label)):
            return label
        return f"{self.target} = {label}" if self.table.has_header else f"Class {label}"

    def row_name(self, row: int) -> str:
        return column.text(row) if (column := self.table.name_column) else ""

    def vector(self, query: Query) -> Floats:
        """The query as the core takes it: (features,)."""
        features = self.dataset.features
        blank = np.full(len(features), np.nan)
        vector = blank if query.row is None else self.dataset.record(query.row)
        for name, value in query.fields.items():
            if (index := self.positions.get(name)) is not None:
                vector[index] = self._encode(index, value)
        return vector

    def _encode(self, index: int, value: float | str | None) -> float:
        """A field keeps its meaning when its column's kind has changed since it was set."""
        feature = self.dataset.features[index]
        if value is None:
            return math.nan
        if feature.kind is not FeatureKind.NUMBER:
            level = value if isinstance(value, str) else f"{value:.15g}"
            return feature.levels.index(level) if level in feature.levels else len(feature.levels)
        try:
            return self.column(index).parse(value) if isinstance(value, str) else value
        except InputError:
            return math.nan

    def fields(self, vector: Floats) -> dict[str, float | str | None]:
        """The inverse of `vector`. A level that the table lacks is blank."""
        fields: dict[str, float | str | None] = {}
        for feature, value in zip(self.dataset.features, vector.tolist(), strict=True):
            if feature.kind is FeatureKind.NUMBER:
                fields[feature.name] = None if math.isnan(value) else value
            else:
                known = value < len(feature.levels)
                fields[feature.name] = feature.levels[int(value)] if known else None
        return fields

    def text(self, feature: int, value: float) -> str:
        """A value in the file's own units; empty where blank."""
        described = self.dataset.features[feature]
        if math.isnan(value):
            return ""
        if described.kind is FeatureKind.NUMBER:
            return self.column(feature).format(value)
        return described.levels[round(value)] if value < len(described.levels) else ""

    def brief(self, feature: int, value: float) -> str:
        """For reading: `text` without the noise that principal components leave in a number."""
        column = self.column(feature)
        if column.kind is ColumnKind.NUMBER and value and math.isfinite(value):
            own = round(-math.log10(column.step or 1))
            value = round(value, max(own, 2, 4 - math.floor(math.log10(abs(value)))))
        return self.text(feature, value)

    def parse(self, typed: Fields) -> Fields:
        """Typed values by feature or column name. A letters column takes its whole string."""
        fields: dict[str, float | str | None] = {}
        for name, value in typed.items():
            if name in self.positions:
                fields[name] = self._parse_field(self.positions[name], value)
                continue
            column = self.table.column(name)
            if column.role is not Role.FEATURE:
                why = f" ({column.reason})" if column.reason else ""
                raise InputError(
                    f"“{column.name}” is not a feature{why}, so a query cannot set it."
                )
            if column.kind is ColumnKind.LETTERS:
                fields.update(self.parse(self._spell_out(column, str(value or "").strip())))
            else:
                fields.update(self.parse({column.name: value}))
        return fields

    def _parse_field(self, index: int, value: float | str | None) -> float | str | None:
        feature = self.dataset.features[index]
        if value is None:
            return None
        if feature.kind is FeatureKind.NUMBER:
            number = self.column(index).parse(value) if isinstance(value, str) else float(value)
            if math.isinf(number):
                raise InputError(f"“{feature.name}” takes a finite number, not {value}.")
            return None if math.isnan(number) else number
        text = str(value).strip()
        if text in feature.levels:
            return text
        alike = [level for level in feature.levels if level.casefold() == text.casefold()]
        if len(alike) == 1:
            return alike[0]
        return None if text in ("", *(self.table.reading.blanks or ())) else text

    def parts_of(self, column: Column) -> list[str]:
        """The names of the features that come from a column."""
        return [name for name, index in self.positions.items() if self.column(index) is column]

    def _spell_out(self, column: Column, text: str) -> dict[str, str]:
        names = self.parts_of(column)
        if text and len(text) != len(names):
            raise InputError(f"“{column.name}” takes {len(names)} letters, not {len(text)}.")
        return dict(zip(names, text or [""] * len(names), strict=True))

    def evaluation_inputs(self, plan: Plan) -> tuple[Classifier, Holdout]:
        """What to evaluate for a plan. A test file becomes the last rows of a longer dataset."""
        if plan.test is None:
            return self.classifier, plan.holdout
        dataset = with_test_rows(self.dataset, match_columns(self.table, plan.test))
        if not dataset.trains[self.table.rows :].any():
            raise InputError(f"No row of {plan.test.name} has a class to check the answer against.")
        return Classifier(dataset, self.fixed_settings), LastRows(plan.test.rows)

    @property
    def fixed_settings(self) -> Settings:
        """The settings with the default k written out, so that other rows cannot move it."""
        return replace(self.classifier.settings, k=self.classifier.k)

    @cached_property
    def idle_settings(self) -> frozenset[str]:
        """The settings that have nothing to act on among these features."""
        kinds = {feature.kind for feature in self.dataset.features}
        needs = {"scaling": FeatureKind.NUMBER, "categories": FeatureKind.CATEGORY}
        return frozenset(name for name, kind in needs.items() if kind not in kinds)

    def predictor_for(self, query: Query | None) -> tuple[Classifier, int | None]:
        """The classifier that answers a query, and the row that it leaves out."""
        if query is None or query.plan is None:
            return self.classifier, query.row if query else None
        key = query.plan, query.row
        if (part := self._parts.get(key)) is None:
            classifier, holdout = self.evaluation_inputs(query.plan)
            last = int(classifier.dataset.training_rows()[-1])
            part = scoring_classifier(
                classifier,
                holdout,
                last if query.row is None else query.row,
                scale_on_all_rows=query.plan.scale_on_all_rows,
            )
            if len(self._parts) >= _PARTS_KEPT:
                self._parts.clear()
            self._parts[key] = part
        return part


def _target_of(table: Table) -> str:
    return table.target.name if table.target else ""
