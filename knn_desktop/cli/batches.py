"""Printing or writing the answers for many rows."""

import sys
from pathlib import Path

from knn_desktop.app.analysis.scores.batch import FIRST_EXPLAINED, Batch
from knn_desktop.app.analysis.scores.warnings import data_warnings, leak
from knn_desktop.cli.terminal import progress_bar, say_json, warn
from knn_desktop.cli.wording import held_out_record, report_warnings
from knn_desktop.core.holdout import MOST_ROWS_TESTED_WHOLE
from knn_desktop.core.predict.results import Predictions


def finish(
    batch: Batch, output: Path | None, *, why: bool, guard: bool, bom: bool, json: bool
) -> None:
    """Print the batch's notes and warnings, and write its rows to a file or to standard output."""
    model = batch.model
    found = data_warnings(model, batch.plan) if batch.plan else tuple(filter(None, [leak(model)]))
    warn(*batch.notes)
    if batch.drift:
        warn(*(column.text for column in batch.drift.columns))
    explained = batch.worth_explaining(all_up_to=MOST_ROWS_TESTED_WHOLE)
    notes = []
    if why and len(explained) < len(batch):
        notes.append(
            f"Only the first {FIRST_EXPLAINED:,} rows and the flagged ones have reasons. "
            "With --top, every row that is listed has them."
        )
    warnings = report_warnings((*batch.warnings, *found), notes)
    reasons = None
    if why:
        with progress_bar("Explaining"):
            reasons = batch.reasons_by_row(explained)
    if output or not json:
        with progress_bar("Writing"):
            batch.write(output or sys.stdout, guard, bom=bom, reasons=reasons)
    if json:
        content: dict[str, object] = {
            "rows": batch.records(reasons),
            **warnings,
            "notes": [*batch.notes, *warnings["notes"]],
        }
        if batch.drift:
            content["drift"] = batch.drift.records()
        if batch.positive:
            content["expected"] = batch.expected
        if batch.plan:
            content |= held_out_record(model.predictor.data.relation())
        rule = batch.answers.rule if isinstance(batch.answers, Predictions) else None
        say_json(content | ({"threshold": rule.cut_off} if rule else {}))
