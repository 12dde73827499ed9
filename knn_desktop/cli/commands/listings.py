"""The commands that print a tab's list of rows, such as `knn review`."""

from collections.abc import Callable

from knn_desktop.app.state.tabs import Tab
from knn_desktop.cli.options import Input, Json
from knn_desktop.cli.terminal import progress_bar, say_json


def _list(tab: Tab, source: Input, json: bool) -> None:
    from knn_desktop.app.analysis.listings import listing_for
    from knn_desktop.cli.inputs import model_of, open_input
    from knn_desktop.cli.wording import say_listing

    model = model_of(open_input(source).document)
    with progress_bar(tab.caption):
        found = listing_for(tab, model)
    if json:
        say_json({"rows": found.records()})
    else:
        say_listing(found)


def listing_command(tab: Tab) -> Callable[..., None]:
    """Return the command that prints this tab's list."""

    def command(source: Input, json: Json = False) -> None:
        _list(tab, source, json)

    command.__name__ = tab.command
    command.__doc__ = tab.purpose
    return command
