"""What lies behind an answer: feature by feature, the nearest rival, and all of it as text."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from knn_desktop.app.analysis.case.answer import Answer
from knn_desktop.app.analysis.case.answering import answer as model_answer
from knn_desktop.app.analysis.case.resemblance import Resemblance, Trait
from knn_desktop.app.analysis.case.words import MOST_WORDS
from knn_desktop.app.analysis.wording import measure, percent
from knn_desktop.core.explain.advice import unfamiliar
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.data.notes import quoted
from knn_desktop.data.write.export import write_table
from knn_desktop.util.text import listed, shortened

_VALUES_IN_TEXT = 3
UNFAMILIAR = (
    "This answer is a guess: the case is farther from its neighbours "
    "than nearly all training rows are from theirs."
)


@dataclass(frozen=True)
class Part:
    """A part is what one feature adds to the distance to a row."""

    feature: str
    query_text: str
    row_text: str
    share: float
    has_contents: bool = False  # whether it is a text or a picture

    @property
    def difference(self) -> str:
        if self.has_contents:
            return f"{self.feature} ({self.row_text})"
        return f"{self.feature} ({self.row_text}, not {self.query_text})"


@dataclass(frozen=True)
class Rival:
    """The rival is the nearest row that is not of the predicted class."""

    row: int  # from 0
    name: str
    label: str
    distance: float
    parts: tuple[Part, ...]

    @property
    def summary(self) -> str:
        who = f"{self.name} (row {self.row + 1:,})" if self.name else f"row {self.row + 1:,}"
        differing = [part for part in self.parts[:2] if part.share > 0]
        how = listed(part.difference for part in differing)
        ending = f"It differs most in {how}." if how else "It does not differ from the case."
        where = f"{who}, “{self.label}”, at {measure(self.distance)}"
        return f"Nearest of another class: {where}. {ending if self.parts else ''}".strip()


@dataclass(frozen=True, eq=False)
class Context:
    """The context is what is worth knowing about an answer, but too slow to hold it up."""

    answer: Answer
    rival: Rival | None
    unchanged: Answer | None = None  # for a changed row, its answer as it really is

    @property
    def unfamiliar(self) -> bool:
        return self.answer.is_unfamiliar

    @property
    def guess(self) -> str:
        """Say why the answer is only a guess, if it is."""
        if self.answer.outside.makes_a_guess:
            return self.answer.outside.note
        return UNFAMILIAR if self.unfamiliar else ""


def _parts_of(answer: Answer, row: int) -> tuple[Part, ...]:
    model = answer.model
    return tuple(
        Part(
            model.dataset.features[part.feature].name,
            model.brief(part.feature, part.query_value),
            (model.brief(part.feature, part.row_value) or "(blank)")
            + (" (filled in)" if part.filled else ""),
            part.share,
            bool(model.dataset.has_contents[part.feature]),
        )
        for part in answer.predictor.differences(answer.vector, row, leave_out=answer.leave_out)
    )


def _rival_of(answer: Answer) -> Rival | None:
    predictor = answer.predictor
    if not (answer.vote and isinstance(predictor, Classifier)):
        return None
    nearest = predictor.nearest_of_other_class(
        answer.vector, answer.vote.prediction, leave_out=answer.leave_out
    )
    if nearest is None:
        return None
    row, distance = nearest
    label = answer.model.label(row) or ""
    parts = () if answer.model.compares_only_pictures else _parts_of(answer, row)
    return Rival(row, answer.model.row_name(row), label, distance, parts)


def context_of(answer: Answer) -> Context:
    if not answer.voters:
        return Context(answer, None)
    model = answer.model
    reach = answer.explanation.distances[-1:]
    far = unfamiliar(answer.predictor, answer.vector[np.newaxis], reach)
    unchanged = None
    if model.target and answer.query.changed and answer.query.row is not None:
        unchanged = model_answer(model, replace(answer.query, fields={}, changed=False))
    return Context(replace(answer, is_unfamiliar=bool(far[0])), _rival_of(answer), unchanged)


def write_neighbours(path: Path, answer: Answer, *, bom: bool = False) -> None:
    """Write the voters' own cells, nearest first, with their part in the vote."""
    found = answer.explanation
    extra = {
        "rank": list(range(1, answer.voters + 1)),
        "row": (found.rows + 1).tolist(),
        "distance": found.distances.tolist(),
        "vote": found.weights.tolist(),
    }
    if answer.estimation and answer.predictor.settings.auto:
        extra["adjusted"] = answer.estimation.adjusted.tolist()
    if found.exemplar_weights is not None:
        extra["exemplar_weight"] = found.exemplar_weights.tolist()
    write_table(path, answer.model.table, extra=extra, rows=found.rows, bom=bom)


def explanation_text(answer: Answer) -> str:
    """Give the answer, how sure it is, and a line for each neighbour."""
    if not answer.voters:
        return f"No answer. {answer.verdict}"
    model = answer.model
    if answer.vote:
        votes = (f"{label} {percent(part, 0)}" for label, part in answer.shares.items() if part)
        lines = [f"{answer.prediction}: {answer.verdict} ({', '.join(votes)})"]
    else:
        lines = [f"{answer.headline}, {answer.verdict}"]
    verdicts = answer.rule_text, answer.likelier_text, answer.doubts
    lines += filter(None, [answer.certainty, *verdicts, answer.words_text])
    if isinstance(truth := answer.truth, str):
        lines.append(f"True class: {truth}")
    elif truth is not None:
        lines.append(answer.truth_text)
    lines.append(answer.basis)
    found = Resemblance(answer)
    for rank in range(answer.voters):
        one = answer.neighbour(rank)
        parts = [one.label] if one.label else []
        if one.adjusted is not None and answer.predictor.settings.auto:
            parts.append(f"adjusted to {model.amount(one.adjusted)}")
        parts.append(f"distance {measure(one.distance)}")
        if model.target:
            parts.append(f"vote {one.weight:.3g}")
        if one.exemplar_weight is not None:
            parts.append(f"exemplar weight {one.exemplar_weight:.3g}")
        if one.filled:
            parts.append("with a filled-in value")
        name = f" ({one.name})" if one.name else ""
        values = ", ".join(
            f"{trait.column.name} = {_value_text(found, rank, trait) or '(blank)'}"
            for trait in found.traits[:_VALUES_IN_TEXT]
        )
        if words := answer.shared_words(rank):
            values += f"; shares {listed(map(quoted, words), most=MOST_WORDS)}"
        lines.append(f"{rank + 1}. row {one.row}{name}: {', '.join(parts)}; {values}")
    return "\n".join(lines)


def _value_text(found: Resemblance, rank: int, trait: Trait) -> str:
    text = found.text(rank, trait)
    return shortened(text) if trait.is_text else text
