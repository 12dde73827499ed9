"""This module answers a query: with a class, with a number, or with the similar rows alone."""

from dataclasses import replace
from functools import partial

from knn_desktop.app.analysis.case.answer import Answer, Neighbour
from knn_desktop.app.analysis.case.basis import relations_left_out
from knn_desktop.app.analysis.case.groups import nearest_groups
from knn_desktop.app.analysis.case.words import (
    NO_SHARED_WORD,
    is_wordless,
    text_matches,
)
from knn_desktop.app.analysis.colours import number_mark
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.outside import Outside, outside_of
from knn_desktop.app.analysis.wording import chance, percent, short_percent
from knn_desktop.app.state.document import Query
from knn_desktop.core.learn import cache
from knn_desktop.core.predict import classification
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.predict.results import Estimation, Explanation, NearestRows
from knn_desktop.core.settings import Votes
from knn_desktop.data.table.table import Table
from knn_desktop.util.text import counted


class ClassAnswer(Answer):
    """This is the answer where some rows voted for a class."""

    explanation: Explanation

    @property
    def verdict(self) -> str:
        share = float(self.explanation.shares[self.explanation.prediction])
        tie = ", a tie" if self.explanation.tie else ""
        if self.predictor.votes is Votes.EQUAL:
            return f"{round(share * self.voters):,} of {counted(self.voters, 'vote')}{tie}"
        return f"{percent(share, 0)} of the weighted vote{tie}"

    @property
    def certainty(self) -> str:
        if (own := self.own_chance) is None:
            return "Chance unknown" if self.is_guess and self.model.has_chances else ""
        sizes = self.predictor.training.class_sizes
        base_rate = sizes[self.explanation.prediction] / sizes.sum()
        return f"{chance(own)} chance ({chance(base_rate)} of all rows)"

    @property
    def rule_text(self) -> str:
        rule = self.explanation.rule
        if rule is None:
            return ""
        name = self.predictor.dataset.classes[rule.positive]
        own, cut_off = chance(self.chances[name]), short_percent(rule.cut_off)
        if abs(self.chances[name] - rule.cut_off) < 0.01:
            own, cut_off = percent(self.chances[name], 2), percent(rule.cut_off, 2)
        if self.flagged:
            side = "at" if own == cut_off else "over"
            return f"Flagged: {own} is {side} the cut-off of {cut_off}."
        return f"Not flagged: {own} for “{name}” is under the cut-off of {cut_off}."


class NumberAnswer(Answer):
    """This is the answer where some comparables gave an estimate."""

    explanation: Estimation

    @property
    def text(self) -> str:
        return self.model.amount(self.explanation.estimate)

    @property
    def mark(self) -> int:
        return number_mark(self.model.dataset, self.explanation.estimate)

    @property
    def verdict(self) -> str:
        noun = "adjusted comparable" if self.predictor.settings.auto else "comparable"
        return f"from {counted(self.voters, noun)}"

    @property
    def certainty(self) -> str:
        if self.range is None:
            return ""
        if self.is_guess:
            return "Range unknown"
        low, high = map(self.model.amount, self.range)
        return f"{short_percent(self.predictor.settings.coverage)} range: {low} to {high}"

    def neighbour(self, rank: int) -> Neighbour:
        value = float(self.explanation.values[rank])
        adjusted = float(self.explanation.adjusted[rank])
        return replace(super().neighbour(rank), value=value, adjusted=adjusted)


_KINDS: dict[type[NearestRows], type[Answer]] = {Explanation: ClassAnswer, Estimation: NumberAnswer}


def answer(model: Model, query: Query) -> Answer:
    """Find a query's neighbours, and return the kind of answer that they give."""
    predictor, leave_out = model.predictor_for(query)
    vector = model.vector(query)
    explanation = predictor.explain(vector, leave_out=leave_out)
    groups = nearest_groups(model.dataset, explanation)
    kind = _KINDS.get(type(explanation), Answer) if len(explanation.rows) else Answer
    relations = relations_left_out(predictor, leave_out)
    outside = outside_of(model, predictor, vector) if len(explanation.rows) else Outside()
    texts = text_matches(predictor, vector, explanation)
    if texts and model.target and is_wordless(predictor, vector, explanation.rows):
        note = f"{NO_SHARED_WORD} This answer is a guess."
        outside = outside if outside.makes_a_guess else Outside(note, NO_SHARED_WORD, True)
    return kind(
        model, query, predictor, leave_out, vector, explanation, groups, relations, outside, texts
    )


def with_chances(found: Answer, *, if_ready: bool = False) -> Answer:
    """Add chances to a plain vote. With `if_ready`, add them only if that takes no work."""
    vote = found.vote
    classifier = found.predictor
    lacks_chances = vote is not None and vote.chances is None and found.model.has_chances
    if not (vote and lacks_chances and isinstance(classifier, Classifier)):
        return found
    add = partial(
        classification.with_chances, classifier.model, classifier.settings, found.vector, vote
    )
    calibrated = cache.if_ready(add) if if_ready else add()
    return replace(found, explanation=calibrated) if calibrated else found


def labelled_neighbours(found: Answer, table: Table) -> list[Neighbour]:
    """Return the similar rows, each labelled with its cell of the target that they ignored."""
    if table.target is None:
        return found.neighbours
    labels = found.model.table.column(table.target.name)  # It has none of the model's own labels.
    return [replace(one, label=labels.text(one.row - 1)) for one in found.neighbours]
