"""One case on one page: its values, its answer, the picture, the reasons and the neighbours."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from knn_desktop.app.analysis.case.answer import Answer
from knn_desktop.app.analysis.case.answering import with_chances
from knn_desktop.app.analysis.case.around import Around, around_of
from knn_desktop.app.analysis.case.context import Context, context_of
from knn_desktop.app.analysis.case.printed import PrintedNeighbours, printed_neighbours
from knn_desktop.app.analysis.case.resemblance import Resemblance
from knn_desktop.app.analysis.case.sentences import title_of
from knn_desktop.app.analysis.case.what_if import (
    ABOUT_THE_MODEL,
    Suggestion,
    has_changeable_values,
    none_found,
    suggestions_for,
)
from knn_desktop.app.analysis.case.why import Why, why_of
from knn_desktop.app.analysis.case.words import MarkedText
from knn_desktop.app.analysis.colours import class_mark, number_mark, page_colour, scale_of
from knn_desktop.app.analysis.conditions import model_conditions, query_conditions
from knn_desktop.app.analysis.pages import page_of
from knn_desktop.app.analysis.scores.headline import headline_of
from knn_desktop.app.analysis.summary import bad_lines_text
from knn_desktop.app.state.document import Plan
from knn_desktop.data.write.atomic import replacing

_PRINTER = "knn_desktop.ui.kit.offscreen:as_pdf"
_ROOM_FOR_TEXTS = 500  # characters
_RADIUS = 140  # of the picture, in its own units


@dataclass(frozen=True, eq=False)
class Case:
    context: Context
    why: Why | None
    suggestions: list[Suggestion] | None  # None where none were looked for

    @property
    def answer(self) -> Answer:
        return self.context.answer

    def title(self, index: int = 0) -> str:
        return title_of(self.answer.query, index, self.answer.model)

    @property
    def statements(self) -> list[str]:
        found = self.answer
        outside = "" if found.outside.makes_a_guess else found.outside.note
        verdicts = found.rule_text, found.likelier_text, found.doubts
        sentences = outside, *verdicts, found.truth_text, found.words_text
        skipped = bad_lines_text(found.model.table)
        return [text for text in (*sentences, found.basis, *found.vote_notes, skipped) if text]

    @property
    def warning(self) -> str:
        return self.context.guess

    @property
    def caveat(self) -> str:
        return ABOUT_THE_MODEL if self.suggestions else none_found(self.answer)

    @cached_property
    def values(self) -> list[tuple[str, str]]:
        """Return the values that the query has, the weightiest first."""
        return [
            (trait.column.name, trait.text + (" (assumed)" if trait.is_assumed else ""))
            for trait in Resemblance(self.answer).unpictured_traits
            if trait.text and not trait.is_text
        ]

    @cached_property
    def texts(self) -> list[tuple[str, MarkedText]]:
        """Return the query's texts, with the words that counted most."""
        found = Resemblance(self.answer)
        traits = [trait for trait in found.traits if trait.is_text and trait.text]
        return [
            (trait.column.name, found.marked(None, trait).excerpt(_ROOM_FOR_TEXTS // len(traits)))
            for trait in traits
        ]

    def neighbours(self, most: int) -> PrintedNeighbours:
        return printed_neighbours(self.answer, most)


def case_of(found: Answer) -> Case:
    found = with_chances(found)
    context = context_of(found)
    why = suggestions = None
    if found.voters and found.model.target and not found.predictor.settings.rote:
        why = why_of(found)
        toward = found.query.toward
        has_goal = found.vote is not None if toward is None else toward != found.prediction
        if has_goal and has_changeable_values(found):
            suggestions = suggestions_for(found)
    return Case(context, why, suggestions)


def is_pdf(path: Path) -> bool:
    return path.suffix.lower() == ".pdf"


def write_case(path: Path, found: Answer, plan: Plan) -> None:
    """Write the case's page as a PDF if the file's name asks for one, and otherwise as HTML."""
    page = case_page(found, plan, for_pdf=is_pdf(path))
    # Printing takes Qt, which nothing else in this layer may load.
    content = resolve_name(_PRINTER)(page) if is_pdf(path) else page.encode()
    with replacing(path) as file:
        file.write(content)


def case_page(found: Answer, plan: Plan, *, for_pdf: bool) -> str:
    case = case_of(found)
    model = found.model
    around = around_of(found)
    is_partial = bool(found.voters) and not found.given.all()
    only = found.given if is_partial else None
    score = headline_of(model, plan, model.score(plan, only)) if model.target else None
    return page_of(
        "case.html",
        for_pdf=for_pdf,
        case=case,
        around=around,
        drawing=_drawing(around) if around else None,
        score=score,
        is_partial=is_partial,
        conditions=f"{model_conditions(model)} {query_conditions(model, found.query)}",
    )


def _drawing(around: Around) -> dict[str, Any]:
    """Return the circle's radius, each spot's place and colour, and the key."""
    model = around.answer.model
    spots = around.spots
    scale = _RADIUS / (max(spots[-1].distance, around.radius) or 1)
    marks = [
        int(np.median(own) if model.estimates else np.bincount(own.clip(0)).argmax())
        for own in around.marks
    ]
    dots = [
        {
            "x": round(spot.x * scale, 1),
            "y": round(-spot.y * scale, 1),
            "colour": page_colour(mark),
            "votes": spot.votes,
            "rows": len(spot.rows),
        }
        for spot, mark in zip(spots, marks, strict=True)
    ]
    if numbers := scale_of(model.dataset):
        values = [numbers.value_at(place) for place in (0, 0.5, 1)]
        named = {model.amount(value): number_mark(model.dataset, value) for value in values}
    else:
        named = {name: class_mark(model, name) for name in model.dataset.classes}
        named = {name: mark for name, mark in named.items() if mark in marks}
    key = {name: page_colour(mark) for name, mark in named.items()}
    return {"radius": round(around.radius * scale, 1), "dots": dots, "key": key}
