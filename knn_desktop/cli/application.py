"""The `knn` program: its list of commands, and its entry point."""

import io
import sys
from collections.abc import Callable
from typing import Annotated

import typer
from typer import Option

from knn_desktop import __version__
from knn_desktop.app.state.tabs import Tab
from knn_desktop.cli.commands.checks import duplicates, outliers
from knn_desktop.cli.commands.classify import classify, similar
from knn_desktop.cli.commands.evaluate import evaluate
from knn_desktop.cli.commands.inspect import inspect
from knn_desktop.cli.commands.label_next import label_next
from knn_desktop.cli.commands.listings import listing_command
from knn_desktop.cli.commands.map import draw_map
from knn_desktop.cli.commands.predict import predict, rank
from knn_desktop.cli.commands.profile import profile
from knn_desktop.cli.commands.report import report
from knn_desktop.cli.commands.save import save
from knn_desktop.cli.commands.tune import compare, features, tune
from knn_desktop.cli.options import with_options
from knn_desktop.cli.terminal import warn
from knn_desktop.util.errors import InputError
from knn_desktop.util.shells import STOP_PARSING

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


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
    """Nearest-neighbour prediction that shows its reasons. For the window, run knn-desktop."""


_COMMANDS: tuple[Callable[..., None], ...] = (
    inspect,
    profile,
    classify,
    similar,
    draw_map,
    predict,
    rank,
    evaluate,
    tune,
    features,
    compare,
    *(listing_command(tab) for tab in Tab if tab.listing),
    label_next,
    outliers,
    duplicates,
    report,
    save,
)
for _command in _COMMANDS:
    app.command()(with_options(_command))


def main(arguments: list[str] | None = None) -> None:
    """Run the command. A problem with the input ends it with one message and status 2."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    words = sys.argv[1:] if arguments is None else arguments
    if words[:1] == [STOP_PARSING]:
        words = words[1:]
    try:
        app(words, prog_name="knn", windows_expand_args=False)
    except InputError as error:
        warn(f"Error: {error}")
        sys.exit(2)
