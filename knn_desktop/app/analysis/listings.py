"""Results that are one table, which a tab shows and a command prints."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pkgutil import resolve_name
from typing import Any

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.wording import percent
from knn_desktop.app.state.tabs import Tab
from knn_desktop.core.explain.review import find_large_residuals, find_suspects
from knn_desktop.core.predict.regressor import Regressor
from knn_desktop.util.text import counted

_TITLES = {"total": "Rows", "mae": "Off by", "caught_interval": "Interval", "name": "Feature"}


@dataclass(frozen=True, eq=False)
class Listing:
    summary: str
    header: tuple[str, ...]  # also the JSON keys
    rows: Sequence[tuple[Any, ...]]
    formats: Mapping[str, Callable[[Any], str]] = field(default_factory=dict)  # by column

    def text(self, line: int, column: int) -> str:
        return self.formats.get(self.header[column], str)(self.rows[line][column])

    @property
    def titles(self) -> list[str]:
        return [_TITLES.get(key, key.replace("_", " ").capitalize()) for key in self.header]

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.header, row, strict=True)) for row in self.rows]

    def texts(self) -> list[list[str]]:
        columns = range(len(self.header))
        return [[self.text(line, column) for column in columns] for line in range(len(self.rows))]


def listing_for(tab: Tab, model: Model) -> Listing:
    listing: Listing = resolve_name(tab.listing)(model)
    return listing


def suspect_rows(model: Model) -> Listing:
    """List the training rows whose class or number may be wrong."""
    model.require_target()
    total = len(model.predictor.training_rows)
    if isinstance(regressor := model.predictor, Regressor):
        odd = find_large_residuals(regressor)
        columns = odd.rows + 1, regressor.targets[odd.rows], odd.estimates
        return Listing(
            f"{counted(len(odd.rows), 'row')} of {total:,} far from their estimates.",
            ("row", "value", "estimate"),
            list(zip(*(column.tolist() for column in columns), strict=True)),
            {"value": partial(model.amount, exact=True), "estimate": model.amount},
        )
    found = find_suspects(model.classifier)
    suspects = zip(found.rows.tolist(), found.suggested, found.suggested_shares, strict=True)
    classes = model.dataset.classes
    return Listing(
        f"{counted(len(found.rows), 'row')} of {total:,} outvoted.",
        ("row", "class", "suggested", "share"),
        [(row + 1, model.label(row), classes[label], share) for row, label, share in suspects],
        {"share": partial(percent, decimals=0)},
    )
