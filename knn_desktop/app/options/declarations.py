"""The column and evaluation options, and the list of all options.

A field here, in `ReadOptions` or in `Settings` is all that the command, `load` and the copied
command need in order to know an option.
"""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from knn_desktop.core.settings import DECLARATIONS
from knn_desktop.data.options import ColumnKind, ReadOptions
from knn_desktop.util.options import (
    Names,
    Option,
    Pairs,
    Repeated,
    Switch,
    declared_options,
    option,
)


class _Derivations(Pairs):
    """A new column's name is not known yet, so one with an equals sign goes in brackets."""

    def split(self, text: str, label: str, columns: Collection[str]) -> tuple[str, str]:
        from knn_desktop.data.expressions.editing import parse_derivation

        step = parse_derivation(text)
        return step.name, step.expression

    def words(self, value: Any) -> list[str]:
        from knn_desktop.data.expressions.writing import column_term

        return super().words(
            (column_term(name) if "=" in name or name.startswith("[") else name, expression)
            for name, expression in value
        )


@dataclass(frozen=True)
class ColumnOptions:
    """These options say which rows and columns are used, and as what."""

    target: str | None = option(None, Option("The column to predict.", metavar="NAME"))
    estimate: str | None = option(None, Option("Predict this column as a number.", metavar="NAME"))
    no_target: bool = option(False, Switch("Predict nothing; compare rows by every column."))
    features: tuple[str, ...] = option((), Names("Use only these columns."))
    ignore: tuple[str, ...] = option((), Names("Leave these columns out."))
    kinds: tuple[tuple[str, ColumnKind], ...] = option(
        (),
        Names("Read these as categories.", name="category", tag=ColumnKind.CATEGORY),
        Names("Read these as numbers.", name="number", tag=ColumnKind.NUMBER),
        Names("Read these as one feature per letter.", name="letters", tag=ColumnKind.LETTERS),
        Names("Read these as dates.", name="date", tag=ColumnKind.DATE),
        Names("Compare these by their words.", name="text", tag=ColumnKind.TEXT),
    )
    ordinal: tuple[tuple[str, tuple[str, ...]], ...] = option(
        (), Pairs("Order levels.", tuple, metavar="NAME=low,mid,high")
    )
    weight: tuple[tuple[str, float], ...] = option(
        (), Pairs("A feature's weight.", float, metavar="NAME=W")
    )
    row_weight: str | None = option(
        None, Option("Multiply each row's vote by this column.", metavar="COLUMN")
    )
    derive: tuple[tuple[str, str], ...] = option(
        (), _Derivations("Add a column.", metavar="NAME=EXPRESSION")
    )
    where: tuple[str, ...] = option((), Repeated("Use only these rows.", metavar="EXPRESSION"))
    drop_copies: bool = option(False, Switch("Use one of each set of identical rows."))


@dataclass(frozen=True)
class AppendOptions:
    """These files add their rows before any column option applies."""

    append: tuple[Path, ...] = option(
        (), Repeated("Add this file's rows to the table.", Path, metavar="FILE")
    )
    append_map: tuple[tuple[str, str], ...] = option(
        (), Pairs("Which column of the added files holds this one.", metavar="NAME=COLUMN")
    )


@dataclass(frozen=True)
class SecondFileOptions:
    """These options say how to read the file to classify or to test on."""

    second_sheet: str | None = option(None, Option("The sheet to classify or test on."))
    second_table: str | None = option(None, Option("The database table to classify or test on."))
    second_picture_folder: Path | None = option(
        None, Option("The folder of that file's pictures.", Path, metavar="DIR")
    )


@dataclass(frozen=True)
class GroupingOptions:
    """These options say which rows belong together, in learning and in tests. One may be given."""

    group: str | None = option(
        None, Option("Hold out the rows of one group together.", metavar="COLUMN")
    )
    group_copies: bool = option(False, Switch("Hold out only exact copies together."))
    time: str | None = option(
        None, Option("Test on later rows, by this date or number.", metavar="COLUMN")
    )
    independent_rows: bool = option(
        False, Switch("Deal rows out at random, whatever is found about copies, groups or time.")
    )


@dataclass(frozen=True)
class EvaluationOptions:
    """These options say how rows are held out. Whatever is None stays as the document has it."""

    folds: int | None = option(None, Option("Stratified folds; 10 by default.", int, least=2))
    leave_one_out: bool = option(False, Switch("Hold out each row."))
    test_last: int | None = option(None, Option("Hold out the last N rows.", int, least=1))
    test_share: float | None = option(None, Option("Hold out a random share, such as 0.3.", float))
    test_file: Path | None = option(None, Option("Test on the rows of this file.", Path))
    seed: int | None = option(None, Option("For folds and random shares.", int, least=0))
    scale_on_all_rows: bool | None = option(
        None, Option("Fit the scales on the test rows too, as textbooks do.", bool)
    )
    all_rows: bool | None = option(
        None, Option("Test every row of a large table, not a sample.", bool)
    )
    tuned_k: str | None = option(
        None, Option("Repeat in each fold the search that chose k by this aim.", metavar="AIM")
    )
    tuned_all: str | None = option(
        None, Option("Repeat in each fold the search of all settings by this aim.", metavar="AIM")
    )


WAYS_TO_HOLD_OUT = "folds", "leave_one_out", "test_last", "test_share", "test_file"


def options_of(*groups: type) -> dict[str, Option]:
    """Return the options that these dataclasses declare, by name."""
    return {one.name: one for group in groups for _, one in declared_options(group)}


# `Settings` checks these itself. Its weights are given by column, as a column option.
MODEL_OPTIONS = {
    name: Option(setting.tip, setting.kind, name=name)
    for name, setting in DECLARATIONS.items()
    if setting.kind is not dict
}
INPUT_OPTIONS = (
    options_of(ReadOptions)
    | MODEL_OPTIONS
    | options_of(AppendOptions, ColumnOptions, SecondFileOptions, GroupingOptions)
)
ALL_OPTIONS = INPUT_OPTIONS | options_of(EvaluationOptions)
