"""The options that several commands share, in groups. Nothing heavy is imported here."""

import dataclasses
import functools
import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from knn_desktop.cli.reading import Reading
from knn_desktop.core.declarations import Declaration
from knn_desktop.core.settings import DECLARATIONS, Aim


def _names(help: str) -> Any:
    return Option(metavar="A,B", help=help)


Output = Annotated[Path, Option("-o", "--output", help="The file to write.")]
Values = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="A query's value. Repeatable.")
]
Row = Annotated[int | None, Option(help="Take this row, from 1, as the query.")]
Bom = Annotated[
    bool, Option("--bom", help="Start a CSV with the mark that Excel needs for accents.")
]
Mapped = Annotated[
    list[str] | None,
    Option("--map", metavar="FEATURE=COLUMN", help="Where a feature is; nothing to go without."),
]
TableOutput = Annotated[Path | None, Option("-o", "--output", help="A CSV, .xlsx or Parquet file.")]
Guard = Annotated[bool, Option(help="Keep spreadsheets from running text.")]
AimOption = Annotated[Aim | None, Option(help="The score to aim at.", case_sensitive=False)]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Allow the output to replace an input.")]


def _option_for(declared: Declaration) -> tuple[str, Any, None]:
    flags = [f"-{declared.name}", declared.flag] if len(declared.name) == 1 else []
    option = Option(*flags, help=declared.tip, case_sensitive=False)
    return declared.name, Annotated[declared.kind | None, option], None


SettingOptions = dataclasses.make_dataclass(
    "SettingOptions",
    [_option_for(one) for one in DECLARATIONS.values() if one.kind is not dict],
    frozen=True,
)


@dataclass(frozen=True)
class Input:
    file: Annotated[Path, Argument(help="A table, or a saved project.")]
    reading: Reading
    settings: SettingOptions  # type: ignore[valid-type]
    second_sheet: Annotated[
        str | None,
        Option(
            "--second-sheet", "--second-table", help="The sheet or table to classify or test on."
        ),
    ] = None
    target: Annotated[str | None, Option(metavar="NAME", help="The class column.")] = None
    estimate: Annotated[
        str | None, Option(metavar="NAME", help="Predict this column as a number.")
    ] = None
    no_target: Annotated[
        bool, Option("--no-target", help="Predict nothing; compare rows by every column.")
    ] = False
    features: Annotated[list[str] | None, _names("Use only these columns.")] = None
    ignore: Annotated[list[str] | None, _names("Leave these columns out.")] = None
    category: Annotated[list[str] | None, _names("Read these as categories.")] = None
    number: Annotated[list[str] | None, _names("Read these as numbers.")] = None
    letters: Annotated[list[str] | None, _names("Read these as one feature per letter.")] = None
    date: Annotated[list[str] | None, _names("Read these as dates.")] = None
    ordinal: Annotated[
        list[str] | None, Option(metavar="NAME=low,mid,high", help="Order levels. Repeatable.")
    ] = None
    weight: Annotated[
        list[str] | None, Option(metavar="NAME=W", help="A feature's weight. Repeatable.")
    ] = None
    where: Annotated[
        list[str] | None, Option(metavar="EXPRESSION", help="Use only these rows. Repeatable.")
    ] = None
    derive: Annotated[
        list[str] | None, Option(metavar="NAME=EXPRESSION", help="Add a column. Repeatable.")
    ] = None
    drop_copies: Annotated[
        bool, Option("--drop-copies", help="Use one of each set of identical rows.")
    ] = False


@dataclass(frozen=True)
class Grouping:
    group: Annotated[
        str | None, Option(metavar="COLUMN", help="Hold out the rows of one group together.")
    ] = None
    group_copies: Annotated[
        bool, Option("--group-copies", help="Hold out exact copies together.")
    ] = False


@dataclass(frozen=True)
class Testing(Grouping):
    folds: Annotated[int | None, Option(min=2, help="Stratified folds; 10 by default.")] = None
    leave_one_out: Annotated[bool, Option("--leave-one-out", help="Hold out each row.")] = False
    test_last: Annotated[int | None, Option(min=1, help="Hold out the last N rows.")] = None
    test_share: Annotated[float | None, Option(help="Hold out a random share, such as 0.3.")] = None
    test_file: Annotated[Path | None, Option(help="Test on the rows of this file.")] = None
    seed: Annotated[int | None, Option(min=0, help="For folds and random shares.")] = None
    scale_on_all_rows: Annotated[
        bool | None, Option(help="Fit the scales on the test rows too, as textbooks do.")
    ] = None


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each parameter that is a group, and hand the command the group."""

    @functools.wraps(command)
    def regrouped(**values: Any) -> None:
        _call(command, values)

    flat = [one.replace(kind=inspect.Parameter.KEYWORD_ONLY) for one in _flattened(command)]
    regrouped.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    regrouped.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return regrouped


def _flattened(function: Any) -> Iterator[inspect.Parameter]:
    for parameter in inspect.signature(function).parameters.values():
        if dataclasses.is_dataclass(parameter.annotation):
            yield from _flattened(parameter.annotation)
        else:
            yield parameter


def _call(function: Any, values: Mapping[str, Any]) -> Any:
    arguments = {
        name: _call(one.annotation, values)
        if dataclasses.is_dataclass(one.annotation)
        else values[name]
        for name, one in inspect.signature(function).parameters.items()
    }
    return function(**arguments)
