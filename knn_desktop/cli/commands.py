"""Each command's name, options and help. The work is imported only when a command runs."""

import io
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from knn_desktop import __version__
from knn_desktop.app.state.tabs import Tab
from knn_desktop.cli.options import Input, Json, Overwrite, Testing, with_groups
from knn_desktop.cli.terminal import warn
from knn_desktop.util.errors import InputError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)

Output = Annotated[Path, Option("-o", "--output", help="The file to write.")]
Values = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="A query's value. Repeatable.")
]
Row = Annotated[int | None, Option(help="Take this row, from 1, as the query.")]


def _show_version(asked: bool) -> None:
    if asked:
        print(f"knn {__version__}")
        raise typer.Exit


@app.callback()
def knn(
    version: Annotated[
        bool, Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Nearest-neighbour classification that shows its reasons. For the window, run knn-desktop."""


@app.command()
@with_groups
def inspect(source: Input, json: Json = False) -> None:
    """Show how a file was read, and each column's kind and role."""
    from knn_desktop.cli import analyses

    analyses.inspect(source, json)


@app.command()
@with_groups
def classify(
    source: Input, testing: Testing, values: Values = None, row: Row = None, json: Json = False
) -> None:
    """Answer one query, and explain the answer."""
    from knn_desktop.cli import analyses

    analyses.classify(source, testing, values or [], row, json)


@app.command()
@with_groups
def predict(
    source: Input,
    new_file: Annotated[
        Path | None, Argument(help="The rows to classify; by default, those with a blank class.")
    ] = None,
    output: Annotated[Path | None, Option("-o", "--output", help="A .csv or .xlsx file.")] = None,
    mapping: Annotated[
        list[str] | None,
        Option(
            "--map", metavar="FEATURE=COLUMN", help="Where a feature is; nothing to go without."
        ),
    ] = None,
    formula_guard: Annotated[bool, Option(help="Keep spreadsheets from running text.")] = True,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Classify every row of a second file."""
    from knn_desktop.cli import outputs

    outputs.predict(source, new_file, output, mapping or [], formula_guard, overwrite, json)


@app.command()
@with_groups
def evaluate(
    source: Input,
    testing: Testing,
    positive: Annotated[str | None, Option(help="With two classes, the one screened for.")] = None,
    json: Json = False,
) -> None:
    """Measure the model on rows that it did not learn from."""
    from knn_desktop.cli import analyses

    analyses.evaluate(source, testing, positive, json)


@app.command()
@with_groups
def tune(
    source: Input,
    testing: Testing,
    max_k: Annotated[int | None, Option(min=1, help="The largest k to try.")] = None,
    everything: Annotated[bool, Option("--all", help="Also try distance, scaling, votes.")] = False,
    balanced: Annotated[bool, Option("--balanced", help="Aim at balanced accuracy.")] = False,
    json: Json = False,
) -> None:
    """Find the best k."""
    from knn_desktop.cli import analyses

    analyses.tune(source, testing, max_k, everything, balanced, json)


def _add_listing(tab: Tab) -> None:
    @app.command(tab.command, help=tab.purpose)
    @with_groups
    def listing(source: Input, json: Json = False) -> None:
        from knn_desktop.cli import analyses

        analyses.listing(tab, source, json)


for _tab in Tab:
    if _tab.listing:
        _add_listing(_tab)


@app.command()
@with_groups
def report(
    source: Input,
    testing: Testing,
    output: Output,
    values: Values = None,
    row: Row = None,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Write a self-contained HTML report."""
    from knn_desktop.cli import outputs

    outputs.report(source, testing, values or [], row, output, overwrite, json)


@app.command()
@with_groups
def save(
    source: Input,
    testing: Testing,
    output: Output,
    values: Values = None,
    row: Row = None,
    json: Json = False,
) -> None:
    """Write a .knn project with these settings."""
    from knn_desktop.cli import outputs

    outputs.save(source, testing, values or [], row, output, json)


def main(arguments: list[str] | None = None) -> None:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    try:
        app(arguments, prog_name="knn", windows_expand_args=False)
    except InputError as error:
        warn(f"Error: {error}")
        sys.exit(2)
