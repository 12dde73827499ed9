"""`knn profile`."""

from knn_desktop.cli.options import Input, Json
from knn_desktop.cli.terminal import say, say_json, say_table


def profile(source: Input, json: Json = False) -> None:
    """Give each column's blanks, and its range or its levels."""
    from knn_desktop.app.analysis.profiles import column_record, figures_text
    from knn_desktop.app.analysis.summary import summary_of
    from knn_desktop.cli.inputs import open_input

    table = open_input(source).document.table
    records = [column_record(table, column) for column in table.columns]
    if json:
        say_json({"rows": table.kept_count, "columns": records})
        return
    say(summary_of(table))
    lines = zip(table.columns, records, strict=True)
    say_table(
        ["column", "blanks", "values"],
        ((c.name, one["blanks"], figures_text(c, one)) for c, one in lines),
    )
