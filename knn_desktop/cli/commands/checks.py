"""`knn outliers` and `knn duplicates`, which check a table's rows and need no target."""

from typing import Annotated

from typer import Option

from knn_desktop.cli.options import Input, Json
from knn_desktop.cli.terminal import progress_bar, say, say_json, say_table, warn
from knn_desktop.util.text import counted, listed, shortened

_Top = Annotated[int, Option(min=1, metavar="N", help="How many to list.")]
_DISTANCE_OPTIONS = "auto", "k", "distance", "scaling", "categories"


def _note_idle(source: Input, *others: str) -> None:
    if idle := [name for name in (*_DISTANCE_OPTIONS, *others) if name in source.given]:
        warn(f"Note: This check has its own distance, so it goes without {listed(idle)}.")


def outliers(source: Input, top: _Top = 20, json: Json = False) -> None:
    """List the rows that are least like any others, and why. It needs no target."""
    from knn_desktop.app.analysis.checks.odd_rows import find_odd_rows
    from knn_desktop.app.analysis.wording import measure
    from knn_desktop.cli.inputs import open_input

    document = open_input(source).document
    _note_idle(source)
    with progress_bar("Finding odd rows"):
        found = find_odd_rows(document, top)
    warn(*(f"Note: {note}" for note in found.notes))
    if json:
        say_json({"rows": found.rows, "notes": found.notes})
        return
    say(found.summary)
    lines = (
        (f"{one.row} {shortened(one.name, 30)}", measure(one.score), "; ".join(one.reasons))
        for one in found.rows
    )
    say_table(("row", "score", "what sets it apart"), lines)


def duplicates(
    source: Input,
    top: _Top = 20,
    near_only: Annotated[bool, Option("--near-only", help="Leave out exact copies.")] = False,
    json: Json = False,
) -> None:
    """List the closest pairs of rows, and how they differ. It needs no target."""
    from knn_desktop.app.analysis.checks.duplicates import find_duplicates
    from knn_desktop.app.analysis.wording import measure
    from knn_desktop.cli.inputs import open_input

    document = open_input(source).document
    _note_idle(source, "weight")
    with progress_bar("Finding near-duplicates"):
        found = find_duplicates(document, top, near_only)
    compared = [column.name for column in found.search.columns]
    if json:
        say_json({"pairs": found.pairs, "copies": found.copies, "columns": compared})
        return
    others = [one.name for one in document.table.columns if one.name not in compared]
    if others:
        warn(f"Note: Not compared: {listed(others)}.")
    say(found.summary)
    lines = []
    for pair in found.pairs:
        more = f" and {counted(len(pair.copies), 'more row')}" if pair.copies else ""
        rows = f"{pair.rows[0]}, {pair.rows[1]}{more}"
        lines.append((rows, measure(pair.distance), _differences_text(pair.differences)))
    if lines:
        say_table(("rows", "distance", "differences"), lines)


def _differences_text(differences: dict[str, list[str]]) -> str:
    texts = [
        f"{name}: {' / '.join(shortened(cell, 40) or 'blank' for cell in cells)}"
        for name, cells in differences.items()
    ]
    return listed(texts, most=4) or "none"
