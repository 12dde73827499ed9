"""What is said of a list of answered rows: whose they are, and how many hits to expect."""

from typing import Any

from knn_desktop.app.analysis.scores.batch import Batch
from knn_desktop.util.text import counted


class RankedRows(list[dict[str, Any]]):
    """These are the records of a ranked list, with what holds for the list as a whole."""

    def __init__(self, records: list[dict[str, Any]], batch: Batch) -> None:
        super().__init__(records)
        self.expected = batch.expected
        self.drift = batch.drift.records() if batch.drift else []


def whose_rows(batch: Batch) -> str:
    name = batch.table.name
    if batch.match:
        return f"the rows of {name}"
    return f"the table's own rows ({name})" if batch.plan else f"the blank rows of {name}"


def export_ending(batch: Batch) -> str:
    """Return what follows the name of the rows' file in the name of their export."""
    whose = "-own-rows" if batch.plan else ""
    if batch.top is not None:
        return f"{whose}-top-{len(batch)}"
    return whose + ("-flagged" if batch.is_shortlist else "-predicted")


def shortlist_text(batch: Batch, total: int) -> str:
    """Say which of `total` ranked rows are listed, and how many should be of the class."""
    rows = counted(total, "row")
    name = batch.table.name
    among = f"the table's own {rows}" if batch.plan else f"{rows} in {name}"
    if not len(batch):
        return f"Flags none of {among}."
    which = f"{len(batch):,} flagged" if batch.top is None else f"top {len(batch):,}"
    text = f"The {which} of {among}: expect about {batch.expected:,.0f} to be “{batch.positive}”."
    if batch.drift and batch.drift.matters:
        return f"{text} That may be well off, since columns have shifted."
    if batch.drift and batch.drift.columns:
        return f"{text} That may be off, though the model hardly uses what has shifted."
    if not batch.model.has_chances:
        return f"{text} That is rough, since too few rows train to calibrate the chances."
    return text
