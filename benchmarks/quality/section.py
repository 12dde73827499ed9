"""What a section of the quality benchmark is, and how it prints a table."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

Line = Mapping[str, float | str]


@dataclass(frozen=True)
class Section:
    """A section has a task for each table, and a report of their results by the tables' names.

    A task runs in another process, so it is a module's function or a `partial` of one.
    """

    title: str
    tasks: Mapping[str, Callable[[], Any]]
    report: Callable[[dict[str, Any]], None]


def print_table(corner: str, lines: Mapping[str, Line]) -> None:
    """Print named lines as a Markdown table. A line may lack some of the columns."""
    columns = list(dict.fromkeys(column for line in lines.values() for column in line))
    print(f"\n| {corner} | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    for name, line in lines.items():
        values = (line.get(column, "") for column in columns)
        cells = (value if isinstance(value, str) else f"{value:.3f}" for value in values)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
