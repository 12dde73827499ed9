"""Between a query's names and text, and the core's vectors."""

import math
from functools import cached_property

import numpy as np

from knn_desktop.app.analysis.pictures.fields import parse_picture, picture_value
from knn_desktop.app.state.document import Fields, Query
from knn_desktop.core.contents.pictures import Descriptions
from knn_desktop.core.contents.texts import Texts
from knn_desktop.core.dataset import Dataset, Feature, FeatureKind
from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.table.cell_edits import typed_value
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.table import Table
from knn_desktop.data.table.text_features import typed_text
from knn_desktop.data.table.to_dataset import features_by_column
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.errors import InputError
from knn_desktop.util.text import shortened


class QueryCodec:
    def __init__(self, table: Table, dataset: Dataset) -> None:
        self.table = table
        self.dataset = dataset

    @cached_property
    def positions(self) -> dict[str, int]:
        """Return each feature's place in a query vector, by name."""
        return {feature.name: index for index, feature in enumerate(self.dataset.features)}

    @cached_property
    def plottable(self) -> list[str]:
        """Return the features that can be an axis of a plot, which texts and pictures cannot."""
        return [feature.name for feature in self.dataset.features if not feature.contents]

    @cached_property
    def _columns(self) -> list[Column]:
        return [column for column, parts in features_by_column(self.table) for _ in parts]

    def column(self, feature: int) -> Column:
        return self._columns[feature]

    @cached_property
    def column_features(self) -> dict[str, list[int]]:
        """Return the places of each column's features. Only letters have several."""
        places: dict[str, list[int]] = {}
        for at, column in enumerate(self._columns):
            places.setdefault(column.name, []).append(at)
        return places

    def row_values(self, rows: Ints) -> list[dict[str, float | str | None]]:
        """Return the rows' features by column, as numbers or else as text. A blank is None."""
        columns = [self._values(self.column(at[0]), rows) for at in self.column_features.values()]
        lines = zip(*columns, strict=True)
        return [dict(zip(self.column_features, line, strict=True)) for line in lines]

    @staticmethod
    def _values(column: Column, rows: Ints) -> list[float | str | None]:
        write = float if column.kind is ColumnKind.NUMBER else column.format
        values = column.values[rows].tolist()
        return [None if math.isnan(value) else write(value) for value in values]

    def vector(self, query: Query) -> Floats:
        """Return the query as the core takes it: (features,)."""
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
        if isinstance(feature.contents, Descriptions):
            return picture_value(self.column(index), value)
        if isinstance(feature.contents, Texts):
            spelled = value if isinstance(value, str) else f"{value:.15g}"
            text = typed_text(self.column(index), spelled)
            return math.nan if text is None else feature.contents.add(text)
        if feature.kind is not FeatureKind.NUMBER:
            codebook = self.column(index).codebook
            if isinstance(value, str):
                level = codebook.as_label(value)
            else:
                level = codebook.label_of(f"{value:.15g}") or f"{value:.15g}"
            return feature.levels.index(level) if level in feature.levels else len(feature.levels)
        try:
            return typed_value(self.column(index), value) if isinstance(value, str) else value
        except InputError:
            return math.nan

    def fields(self, vector: Floats) -> dict[str, float | str | None]:
        """Turn a vector back into fields. A level that the table lacks is blank."""
        fields: dict[str, float | str | None] = {}
        for feature, value in zip(self.dataset.features, vector.tolist(), strict=True):
            if feature.kind is FeatureKind.NUMBER:
                fields[feature.name] = None if math.isnan(value) else value
            else:
                fields[feature.name] = None if math.isnan(value) else _level(feature, int(value))
        return fields

    def text(self, feature: int, value: float) -> str:
        """Write a value in the file's own units. A blank is empty."""
        described = self.dataset.features[feature]
        if math.isnan(value):
            return ""
        if described.kind is FeatureKind.NUMBER:
            return self.column(feature).format(value)
        return str(_level(described, round(value)) or "")

    def brief(self, feature: int, value: float) -> str:
        """Write a value for reading, with no more digits than it needs, and a long text cut."""
        column = self.column(feature)
        if self.dataset.has_contents[feature]:
            return shortened(self.text(feature, value))
        if column.kind is ColumnKind.NUMBER and value and math.isfinite(value):
            own = round(-math.log10(column.step or 1))
            value = round(value, max(own, 2, 4 - math.floor(math.log10(abs(value)))))
        return self.text(feature, value)

    def parse(self, typed: Fields) -> Fields:
        """Read typed values by feature or column name. A letters column takes its whole string."""
        fields: dict[str, float | str | None] = {}
        for name, value in typed.items():
            if name in self.positions:
                fields[name] = self._parse_field(self.positions[name], value)
                continue
            column = self.table.column(name)
            if column.role is not Role.FEATURE:
                why = f" ({column.reason})" if column.reason else ""
                raise InputError(f"“{column.name}” is not a feature{why}, so a case cannot set it.")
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
            number = (
                typed_value(self.column(index), value) if isinstance(value, str) else float(value)
            )
            if math.isinf(number):
                raise InputError(f"“{feature.name}” takes a finite number, not {value}.")
            return None if math.isnan(number) else number
        if isinstance(feature.contents, Descriptions):
            return parse_picture(self.column(index), value)
        if isinstance(feature.contents, Texts):
            return typed_text(self.column(index), str(value))
        text = str(value).strip()
        if text in feature.levels:
            return text
        alike = [level for level in feature.levels if level.casefold() == text.casefold()]
        if len(alike) == 1:
            return alike[0]
        column = self.column(index)
        if column.codebook:
            return None if column.rules.is_blank(text) else column.codebook.as_label(text)
        return None if text in ("", *(self.table.reading.blanks or ())) else text

    def parts_of(self, column: Column) -> list[str]:
        """Return the names of the features that come from a column."""
        return [name for name, index in self.positions.items() if self.column(index) is column]

    def _spell_out(self, column: Column, text: str) -> dict[str, str]:
        names = self.parts_of(column)
        if text and len(text) != len(names):
            raise InputError(f"“{column.name}” takes {len(names)} letters, not {len(text)}.")
        return dict(zip(names, text or [""] * len(names), strict=True))


def _level(feature: Feature, value: int) -> str | None:
    """Return the level, new text or new picture's name that a value stands for, if any."""
    if value < len(feature.levels):
        return feature.levels[value]
    if value == len(feature.levels):
        return None
    if isinstance(feature.contents, Descriptions):
        return feature.contents.name_of_added(value)
    return feature.contents.item(value) if isinstance(feature.contents, Texts) else None
