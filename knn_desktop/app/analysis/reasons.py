"""What lies behind an answer: feature by feature, the nearest rival, and all of it as text."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from knn_desktop.app.analysis.answer import Answer
from knn_desktop.app.analysis.answer import answer as answer_to
from knn_desktop.app.analysis.wording import measure, percent
from knn_desktop.core.explain.advice import unfamiliar
from knn_desktop.data.write.export import write_table
from knn_desktop.util.progress import Progress, no_progress
from knn_desktop.util.text import listed

UNFAMILIAR = (
    "This answer is a guess: the query is farther from its neighbours "
    "than nearly all training rows are from theirs."
)


@dataclass(frozen=True)
class Part:
    """One feature's part in the distance to a row."""

    feature: str
    query_text: str
    row_text: str
    share: float

    @property
    def share_text(self) -> str:
        return percent(self.share, 1 if 0 < self.share < 0.01 else 0)


@dataclass(frozen=True)
class Rival:
    """The nearest row that is not of the predicted class."""

    row: int  # from 0
    name: str
    label: str
    distance: float
    parts: tuple[Part, ...]

    @property
    def summary(self) -> str:
        who = f"{self.name} (row {self.row + 1:,})" if self.name else f"row {self.row + 1:,}"
        differing = [part for part in self.parts[:2] if part.share > 0]
        how = listed(f"{p.feature} ({p.row_text}, not {p.query_text})" for p in differing)
        ending = f"It differs most in {how}." if how else "It does not differ from the query."
        where = f"{who}, “{self.label}”, at {measure(self.distance)}"
        return f"Nearest of another class: {where}. {ending}"


@dataclass(frozen=True, eq=False)
class Context:
    """What is worth knowing about an answer, but too slow to hold it up."""

    answer: Answer
    rival: Rival | None
    unfamiliar: bool
    unchanged: Answer | None = None  # for a changed row, its answer as it really is


def parts_of(answer: Answer, row: int) -> tuple[Part, ...]:
    model = answer.model
    return tuple(
        Part(
            model.dataset.features[part.feature].name,
            model.brief(part.feature, part.query_value),
            (model.brief(part.feature, part.row_value) or "(blank)")
            + (" (filled in)" if part.filled else ""),
            part.share,
        )
        for part in answer.classifier.differences(answer.vector, row, leave_out=answer.leave_out)
    )


def context_of(answer: Answer, progress: Progress = no_progress) -> Context:
    if answer.prediction is None:
        return Context(answer, None, False)
    classifier, model, found = answer.classifier, answer.model, answer.explanation
    rival = None
    if nearest := classifier.nearest_of_other_class(
        answer.vector, found.prediction, leave_out=answer.leave_out, progress=progress
    ):
        row, distance = nearest
        label = model.label(row) or ""
        rival = Rival(row, model.row_name(row), label, distance, parts_of(answer, row))
    far = unfamiliar(classifier, answer.vector[np.newaxis], found.distances[-1:], progress)
    unchanged = None
    if answer.query.changed and answer.query.row is not None:
        unchanged = answer_to(model, replace(answer.query, fields={}, changed=False), progress)
    return Context(answer, rival, bool(far[0]), unchanged)


def write_neighbours(
    path: Path, answer: Answer, progress: Progress = no_progress, *, bom: bool = False
) -> None:
    """The voters' own cells, nearest first, with their part in the vote."""
    found = answer.explanation
    extra = {
        "rank": list(range(1, answer.voters + 1)),
        "row": (found.rows + 1).tolist(),
        "distance": found.distances.tolist(),
        "vote": found.weights.tolist(),
    }
    if found.exemplar_weights is not None:
        extra["exemplar_weight"] = found.exemplar_weights.tolist()
    write_table(path, answer.model.table, extra=extra, rows=found.rows, bom=bom, progress=progress)


def explanation_text(answer: Answer) -> str:
    """The class, the votes and a line per neighbour."""
    if answer.prediction is None:
        return f"No answer. {answer.verdict}"
    votes = ", ".join(
        f"{label} {percent(part, 0)}" for label, part in answer.shares.items() if part
    )
    lines = [f"{answer.prediction}: {answer.verdict} ({votes})"]
    if answer.truth is not None:
        lines.append(f"True class: {answer.truth}")
    lines.append(answer.basis)
    for rank, one in enumerate(answer.neighbours, 1):
        name = f" ({one.name})" if one.name else ""
        line = f"{rank}. row {one.row}{name}: {one.label}, distance {measure(one.distance)}"
        line += f", vote {one.weight:.3g}"
        if one.exemplar_weight is not None:
            line += f", exemplar weight {one.exemplar_weight:.3g}"
        lines.append(line + (", with a filled-in value" if one.filled else ""))
    return "\n".join(lines)
