"""`knn inspect`."""

from knn_desktop.cli.options import Input, Json
from knn_desktop.cli.terminal import say, say_json, say_table, warn
from knn_desktop.data.options import ReadOptions
from knn_desktop.util.errors import InputError


def inspect(source: Input, json: Json = False) -> None:
    """Show how a file was read, and each column's kind and role."""
    from knn_desktop.app.analysis.model import Model
    from knn_desktop.app.analysis.scores.warnings import leak
    from knn_desktop.app.analysis.summary import (
        COLUMN_HEADER,
        class_counts,
        column_rows,
        summary_of,
    )
    from knn_desktop.app.analysis.wording import tally
    from knn_desktop.cli.inputs import open_input
    from knn_desktop.data.read.reading import pictures_at
    from knn_desktop.data.table.picture_columns import picture_columns

    document = open_input(source).document
    table = document.table
    try:
        model = Model.of(document)
        model.require_target()
        advice = leak(model)
        warnings = [advice.text] if advice else []
    except InputError as error:
        warnings = [str(error)]
    warn(*(f"Warning: {warning}" for warning in warnings))
    pictures = {
        column.name: {"count": len(column.levels), "model": column.album.model}
        for column in picture_columns(table)
        if column.album
    }
    if json:
        columns = [
            {"name": c.name, "kind": c.kind, "role": c.role, "blanks": c.blanks, "reason": c.reason}
            | ({"description": c.description} if c.description else {})
            for c in table.columns
        ]
        say_json(
            {
                "rows": table.rows,
                "has_header": table.has_header,
                "target": table.target.name if table.target else None,
                "classes": class_counts(table),
                "notes": [note.text for note in table.notes] + warnings,
                "columns": columns,
                **({"pictures": pictures} if pictures else {}),
            }
        )
        return
    say(summary_of(table))
    if not (document.source and pictures_at(document.source)[1]):
        say(_reading_text(table.reading))
    for name, one in pictures.items():
        say(f"Pictures in {name}: {one['count']:,}, compared by the {one['model']} model")
    if table.estimates and table.target:
        say(f"Number to estimate: {table.target.name}")
    elif table.target:
        say(f"Class column {table.target.name}: {tally(class_counts(table), most=30)}")
    say()
    lines = column_rows(table)
    if any(column.description for column in table.columns):
        described = zip(lines, table.columns, strict=True)
        say_table(
            (*COLUMN_HEADER, "description"), [(*line, c.description) for line, c in described]
        )
    else:
        say_table(COLUMN_HEADER, lines)


def _reading_text(reading: ReadOptions) -> str:
    delimiter = {"\t": "tab", " ": "spaces"}.get(reading.delimiter or "", reading.delimiter)
    parts = {
        "sheet": reading.sheet,
        "table": reading.table,
        "encoding": reading.encoding,
        "delimiter": delimiter and f"“{delimiter}”",
        "decimal mark": reading.decimal and f"“{reading.decimal}”",
        "header": "yes" if reading.header else "no",
        "lines skipped": reading.skip_rows,
        "blank": " ".join(reading.blanks or ()),
    }
    return "Read with " + "; ".join(f"{name}: {value}" for name, value in parts.items() if value)
