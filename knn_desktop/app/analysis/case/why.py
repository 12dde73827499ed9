"""Why an answer is as it is: each feature's contribution, in words."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from knn_desktop.app.analysis.case.answer import Answer
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.pictures.heat import heat_picture, picture_parts
from knn_desktop.app.analysis.wording import percent
from knn_desktop.core.explain.contributions import Contributions, contributions, quick_contributions
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.errors import InputError
from knn_desktop.util.text import listed

MAIN_REASONS = 3


def points(share: float) -> str:
    """Write a change in a share as percentage points, with its sign."""
    size = abs(100 * share)
    return f"{100 * share:+.{0 if size >= 0.95 else 1}f}".replace("-", "−") if size >= 0.05 else "0"


@dataclass(frozen=True)
class Reason:
    name: str
    value: str
    contribution: float  # to a class's share of the vote, or to the estimate
    adjustment: float = 0.0  # what adjusting a class's vote for this feature adds besides

    @property
    def total(self) -> float:
        return self.contribution + self.adjustment

    def amount(self, model: Model) -> str:
        return model.amount.signed(self.total) if model.estimates else points(self.total)

    def text(self, model: Model) -> str:
        part = self.adjustment_text
        adjusted = f", of which {part} by adjustment" if part else ""
        return f"{self.name}: {self.value} ({self.amount(model)}{adjusted})"

    @property
    def adjustment_text(self) -> str:
        """Write the adjustment, or nothing if it is too small to show."""
        text = points(self.adjustment)
        return "" if text == "0" else text


@dataclass(frozen=True, eq=False)
class Why:
    """`base` plus the contributions is `value`, and that plus the adjustments is `adjusted`."""

    answer: Answer = field(repr=False)
    label: str | None  # the class whose share is explained; None for an estimate
    base: float
    value: float
    features: tuple[Reason, ...]  # largest first
    error: float  # the standard error of the largest; 0 where they are exact
    heat: bytes | None = field(default=None, repr=False)  # a picture of the pixels that counted

    @property
    def adjusted(self) -> float:
        """The value once a class's vote is adjusted for how the neighbours differ."""
        return self.value + sum(reason.adjustment for reason in self.features)

    @property
    def is_adjusted(self) -> bool:
        return any(reason.adjustment_text for reason in self.features)

    @property
    def span(self) -> str:
        """Say where the contributions start and end."""
        model = self.answer.model
        if self.label is None:
            return f"From the mean of {model.amount(self.base)} to {model.amount(self.value)}"
        start, end = percent(self.base, 0), percent(self.value, 0)
        text = f"“{self.label}”: from {start} of all rows to {end} of this vote"
        return (
            f"{text}, and {percent(self.adjusted, 0)} once adjusted" if self.is_adjusted else text
        )

    @property
    def sentence(self) -> str:
        side = -1 if self.label is None and self.value < self.base else 1
        largest = max(abs(reason.total) for reason in self.features)
        pros, cons = (
            [reason for reason in self.features if reason.total / least > largest]
            for least in (0.1 * side, -0.3 * side)
        )
        if not pros:
            return "None of its values sets it apart from the other rows in that direction."
        outcome = f"“{self.label}”"
        if self.label is None:
            outcome = "Above the mean" if side > 0 else "Below the mean"
        elif self.label != self.answer.prediction:
            outcome += " is likeliest"
        against = f", although {self._clause(cons[0], is_for=False)}" if cons else ""
        clauses = [self._clause(reason, is_for=True) for reason in pros[:MAIN_REASONS]]
        return f"{outcome} mainly because {listed(clauses)}{against}."

    def _clause(self, reason: Reason, *, is_for: bool) -> str:
        """Word one reason. A text is told by its main words, and a picture not by its name."""
        model = self.answer.model
        feature = model.positions.get(reason.name)  # A part of a square of pixels is no feature.
        if feature is None or not model.dataset.has_contents[feature]:
            return f"{reason.name} is {reason.value}"
        match = self.answer.text_match(feature)
        is_only = model.dataset.has_contents.sum() == 1
        subject = f"its {'text' if match else 'picture'}" if is_only else reason.name
        if not is_for:
            return f"{subject} points the other way"
        if match and match.counted:
            return f"{subject} has {match.quoted_words()}"
        return f"{subject} resembles those of its neighbours"

    def record(self) -> dict[str, Any]:
        """Return the reasons as plain values, for JSON."""
        features = [vars(reason) for reason in self.features]
        return {
            "class": self.label,
            "base": self.base,
            "value": self.value,
            "adjusted": self.adjusted,
            "features": features,
            "error": self.error,
        }


def why_of(answer: Answer, draft: Callable[[Why], None] | None = None) -> Why:
    """Explain an answer by its features. `draft` gets rough results on the way."""
    model = answer.model
    model.require_target()
    if not answer.voters:
        raise InputError(f"There is no answer to explain. {answer.verdict}")

    output = _explained_class(answer)
    label = model.dataset.classes[output] if answer.vote else None

    def in_words(found: Contributions) -> Why:
        reasons = (
            replace(
                _reason(model, answer.vector, found.amounts, at),
                adjustment=float(found.adjustments[at]),
            )
            for at in found.largest_first().tolist()
        )
        why = Why(answer, label, found.base, found.value, tuple(reasons), found.error)
        return _in_pictures(why, found) if model.pixels else why

    found = contributions(
        answer.predictor,
        answer.vector,
        output,
        leave_out=answer.leave_out,
        draft=(lambda rough: draft(in_words(rough))) if draft else None,
    )
    return in_words(found)


def _explained_class(answer: Answer) -> int:
    """Return the answer's class, unless the likeliest one lost only to a high cut-off.

    The reasons for the other class would then be the few values that happen to favour it.
    """
    if not (vote := answer.vote):
        return 0
    if vote.rule and vote.chances is not None and vote.chances.argmax() == vote.rule.positive:
        return vote.rule.positive
    return vote.prediction


def _in_pictures(why: Why, found: Contributions) -> Why:
    """Give the pixels' reasons as a picture, and by the parts of the case's own."""
    vector = why.answer.vector
    pixels = why.answer.model.pixels
    assert pixels is not None
    parts = [
        Reason(name, looks, float(found.amounts[at].sum()), float(found.adjustments[at].sum()))
        for name, looks, at in picture_parts(pixels, vector)
    ]
    others = [reason for reason in why.features if reason.name not in pixels.features]
    reasons = sorted(parts + others, key=lambda reason: -abs(reason.total))
    heat = heat_picture(pixels, vector, found.totals) if parts else None
    return replace(why, features=tuple(reasons), heat=heat)


def main_reasons(
    model: Model,
    predictor: Predictor,
    vectors: Floats,
    outputs: Ints,
    left_out: Ints,
    in_full: Bools,
) -> list[tuple[Reason, ...]]:
    """Return what speaks most for the class in `outputs` (Q,) of each of `vectors` (Q, F).

    For a number it is what moves the estimate most. `left_out` (Q,) has -1 for no row.
    """
    found = quick_contributions(predictor, vectors, outputs, left_out, in_full)
    if model.pixels:
        return [_main_parts(model, *one) for one in zip(vectors, found, strict=True)]
    is_silent = np.isnan(vectors) | ~found.any(axis=1, keepdims=True)
    sizes = np.where(is_silent, np.nan, np.abs(found) if model.estimates else found)
    return [
        tuple(
            _reason(model, vector, amounts, at)
            for at in np.argsort(-own)[:MAIN_REASONS].tolist()
            if not np.isnan(own[at])
        )
        for vector, amounts, own in zip(vectors, found, sizes, strict=True)
    ]


def _main_parts(model: Model, vector: Floats, amounts: Floats) -> tuple[Reason, ...]:
    """Return one query's main reasons, where its pixels count by the parts of its picture."""
    pixels = model.pixels
    assert pixels is not None
    parts = picture_parts(pixels, vector)
    reasons = [Reason(name, looks, float(amounts[at].sum())) for name, looks, at in parts]
    others = np.setdiff1d(np.flatnonzero(~np.isnan(vector)), pixels.places).tolist()
    reasons += [_reason(model, vector, amounts, at) for at in others]
    reasons.sort(key=lambda one: -abs(one.total) if model.estimates else -one.total)
    return tuple(reasons[:MAIN_REASONS]) if amounts.any() else ()


def _reason(model: Model, vector: Floats, amounts: Floats, feature: int) -> Reason:
    name = model.dataset.features[feature].name
    return Reason(name, model.brief(feature, vector[feature]), float(amounts[feature]))
