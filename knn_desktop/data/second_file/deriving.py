"""A second file is given the training table's derived columns. It is never filtered."""

from collections.abc import Collection, Mapping

from knn_desktop.data.expressions.new_rows import derive_for, operand_like
from knn_desktop.data.expressions.operands import Operand
from knn_desktop.data.parse.coding import MEASURED
from knn_desktop.data.second_file.recoding import recode, true_classes
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.steps import derivations
from knn_desktop.data.table.table import Table


def derive_columns(
    training: Table, pairs: Mapping[str, Column], rows: int, chosen: Collection[str]
) -> tuple[dict[str, Column], list[str]]:
    """Derive each column whose sources are paired, unless it is in `chosen`, and return notes."""
    made: dict[str, Column] = {}
    notes = []
    for name, applied in derivations(training.steps).items():
        known = {**pairs, **made}
        names = [source.name for source in applied.sources]
        if name not in chosen and all(source in known for source in names):
            sources = {n: _operand(known[n], training.column(n)) for n in names}
            made[name], note = derive_for(training, applied, sources, rows)
            notes += [note] if note else []
    return made, notes


def _operand(column: Column, like: Column) -> Operand:
    if like.kind in MEASURED:
        return operand_like(like, recode(column, like).values[:, 0])
    return operand_like(like, true_classes(column, like))


def missing_sources(training: Table, absent: list[str], settled: Collection[str]) -> list[str]:
    """Return the absent features, replacing each derived one by the sources that it lacks."""
    lacks: dict[str, list[str]] = {}
    for name, applied in derivations(training.steps).items():
        names = (source.name for source in applied.sources if source.name not in settled)
        lacks[name] = list(dict.fromkeys(n for one in names for n in lacks.get(one, [one])))
    return list(dict.fromkeys(one for name in absent for one in lacks.get(name, [name])))
