"""The options that several commands share, in groups. Nothing heavy is imported here."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from knn_desktop.core.settings import Categories, Distance, Scaling, Votes


def _names(help: str) -> Any:
    return Option(metavar="A,B", help=help)


Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Allow the output to replace an input.")]


@dataclass(frozen=True)
class Input:
    file: Annotated[Path, Argument(help="A table, or a saved project.")]
    delimiter: Annotated[str | None, Option(help="A character, or tab or space.")] = None
    decimal: Annotated[str | None, Option(help="The decimal mark: . or ,")] = None
    encoding: Annotated[str | None, Option(help="Such as utf-8 or cp1252.")] = None
    header: Annotated[bool | None, Option(help="Whether the first row names the columns.")] = None
    skip_rows: Annotated[int | None, Option(min=0, help="Lines to skip at the top.")] = None
    sheet: Annotated[str | None, Option(help="The sheet of a workbook.")] = None
    second_sheet: Annotated[str | None, Option(help="The sheet to classify or test on.")] = None
    blank: Annotated[list[str] | None, Option(help="Text that means blank. Repeatable.")] = None
    join_case: Annotated[bool | None, Option(help="Join spellings that differ in case.")] = None
    day_first: Annotated[bool | None, Option(help="Whether 01/02/2024 is in February.")] = None
    target: Annotated[str | None, Option(metavar="NAME", help="The class column.")] = None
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
    k: Annotated[int | None, Option("-k", "--k", help="How many neighbours vote.")] = None
    distance: Annotated[Distance | None, Option(case_sensitive=False)] = None
    power: Annotated[float | None, Option(help="Minkowski's p, 1 or more.")] = None
    scaling: Annotated[Scaling | None, Option(case_sensitive=False)] = None
    categories: Annotated[Categories | None, Option(case_sensitive=False)] = None
    votes: Annotated[Votes | None, Option(case_sensitive=False)] = None
    exemplar_weights: Annotated[bool | None, Option(help="PEBLS distrusts misleading rows.")] = None
    rote: Annotated[bool | None, Option(help="Answer only from exact matches.")] = None


@dataclass(frozen=True)
class Testing:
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
    groups: dict[str, Any] = {}
    flat: list[inspect.Parameter] = []
    for parameter in inspect.signature(command).parameters.values():
        if dataclasses.is_dataclass(parameter.annotation):
            groups[parameter.name] = parameter.annotation
            flat += inspect.signature(groups[parameter.name]).parameters.values()
        else:
            flat.append(parameter)

    @functools.wraps(command)
    def regrouped(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{f.name: values.pop(f.name) for f in dataclasses.fields(group)})
        command(**values)

    flat = [parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY) for parameter in flat]
    regrouped.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    regrouped.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return regrouped
