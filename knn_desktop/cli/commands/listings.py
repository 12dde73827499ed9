"""The commands that print a tab's list of rows, such as `knn review`."""

from collections.abc import Callable

from knn_desktop.app.state.tabs import Tab
from knn_desktop.cli.options import Input, Json
from knn_desktop.cli.terminal import progress_bar, say, say_json, say_table


def _list(tab: Tab, source: Input, json: bool) -> None:
    from knn_desktop.app.analysis.listings import listing_for
    from knn_desktop.cli.inputs import model_of, open_input

    model = model_of(open_input(source).document)
    with progress_bar(tab.caption) as progress:
        found = listing_for(tab, model, progress)
    if json:
        say_json({"rows": [dict(zip(found.header, row, strict=True)) for row in found.rows]})
        return
    say(found.summary)
    if found.rows:
        columns, lines = range(len(found.header)), range(len(found.rows))
        say_table(found.header, ([found.text(line, at) for at in columns] for line in lines))


def listing_command(tab: Tab) -> Callable[..., None]:
    def command(source: Input, json: Json = False) -> None:
        _list(tab, source, json)

    command.__name__, command.__doc__ = tab.command, tab.purpose
    return command
