"""The options that several commands share, and how Typer is shown the declared ones.

Nothing heavy is imported here.
"""

import dataclasses
import functools
import inspect
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, get_args

from typer import Argument, Option

from knn_desktop.app.options.declarations import (
    INPUT_OPTIONS,
    EvaluationOptions,
    options_of,
)
from knn_desktop.app.options.request import OptionRequest
from knn_desktop.core.settings import Aim
from knn_desktop.util import options

# A parameter of one of these types stands for the file and for all the options beside it.
Input = Annotated[OptionRequest, INPUT_OPTIONS]
TestedInput = Annotated[OptionRequest, INPUT_OPTIONS | options_of(EvaluationOptions)]

_File = Annotated[Path, Argument(help="A table, a folder or zip of pictures, or a saved project.")]
Output = Annotated[Path, Option("-o", "--output", help="The file to write.")]
Values = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="A query's value. Repeatable.")
]
Name = Annotated[
    str | None, Option(metavar="TEXT", help="A name for the case, which titles its page.")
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


def with_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each option by itself, and hand the command a request or a dataclass of them."""

    @functools.wraps(command)
    def regrouped(**values: Any) -> None:
        _call(command, values)

    flat = [one.replace(kind=inspect.Parameter.KEYWORD_ONLY) for one in _flattened(command)]
    regrouped.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    regrouped.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return regrouped


def _flattened(function: Any) -> Iterator[inspect.Parameter]:
    for parameter in inspect.signature(function).parameters.values():
        if declared := _declared_by(parameter):
            yield parameter.replace(name="file", annotation=_File)
            for name, one in declared.items():
                yield parameter.replace(name=name, annotation=_annotation(one), default=None)
        elif dataclasses.is_dataclass(parameter.annotation):
            yield from _flattened(parameter.annotation)
        else:
            yield parameter


def _call(function: Any, values: Mapping[str, Any]) -> Any:
    arguments: dict[str, Any] = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if declared := _declared_by(parameter):
            given = {one: values[one] for one in declared if values[one] is not None}
            arguments[name] = OptionRequest(given, values["file"], is_command=True)
        elif dataclasses.is_dataclass(parameter.annotation):
            arguments[name] = _call(parameter.annotation, values)
        else:
            arguments[name] = values[name]
    return function(**arguments)


def _declared_by(parameter: inspect.Parameter) -> dict[str, options.Option]:
    """Return the options of a parameter that is a request. Any other has none."""
    arguments = get_args(parameter.annotation)
    return arguments[1] if arguments[:1] == (OptionRequest,) else {}


def _annotation(declared: options.Option) -> Any:
    """Return the type from which Typer builds a declared option."""
    kind: Any = declared.kind
    text = declared.help
    if isinstance(declared, options.Repeated):
        kind = list[str] if isinstance(declared, options.Pairs) else list[kind]
        text += "" if isinstance(declared, options.Names) else " Repeatable."
    flags = []  # Typer derives the flag from the name, and gives a bool its --no- form.
    if isinstance(declared, options.Switch):
        flags = [declared.flag]
    elif len(declared.name) == 1:
        flags = [declared.flag, f"--{declared.name}"]
    option = Option(*flags, help=text, metavar=declared.metavar, case_sensitive=False)
    return Annotated[kind | None, option]
