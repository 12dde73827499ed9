"""Text that several commands print."""

from collections.abc import Sequence
from typing import Any

from knn_desktop.app.analysis.case.answer import Neighbour
from knn_desktop.app.analysis.listings import Listing
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.scores.warnings import Advice
from knn_desktop.app.analysis.wording import describe_settings
from knn_desktop.cli.terminal import say, say_table, warn
from knn_desktop.core.relations import Relation
from knn_desktop.core.settings import Settings


def settings_text(model: Model, settings: Settings) -> str:
    described = describe_settings(settings, model.idle_settings)
    return "; ".join(f"{title} = {text}" for title, text in described.items())


def report_warnings(warnings: Sequence[Advice], notes: Sequence[str]) -> dict[str, list[str]]:
    """Print the warnings and the notes, and return the JSON keys for both."""
    texts = [one.for_terminal for one in warnings]
    warn(*(f"Note: {note}" for note in notes), *(f"Warning: {text}" for text in texts))
    return {"notes": [*notes, *texts], "warnings": [one.topic for one in warnings]}


def held_out_record(relation: Relation) -> dict[str, Any]:
    """Return the JSON keys that say which rows were held out together."""
    return {"held_out_by": relation.kind, "held_out_column": relation.column}


def say_listing(listing: Listing) -> None:
    say(listing.summary)
    if listing.rows:
        say_table([title.lower() for title in listing.titles], listing.texts())


def neighbour_records(neighbours: Sequence[Neighbour], estimates: bool) -> list[dict[str, Any]]:
    """Return the neighbours for JSON, each with either its class or its number."""
    dropped = {"label"} if estimates else {"value", "adjusted"}
    return [
        {
            "class" if name == "label" else name: value
            for name, value in vars(one).items()
            if name not in dropped
        }
        for one in neighbours
    ]
