"""This module names the tabs and their pages. It imports no numpy, so `knn --help` can use it."""

from enum import StrEnum
from typing import Self


class Tab(StrEnum):
    """Each tab has a stored id, a title, and a command that repeats what it shows.

    A tab that shows one table needs nothing else but a `listing`: the name, as "module:function",
    of a function from a `Model` to a `Listing`. The window then makes its
    page, and `knn` its command, with `purpose` as the help.
    """

    DATA = "data", "Data", "classify"
    EVALUATION = "evaluation", "Evaluation", "evaluate"
    BEST_K = "best-k", "Tune", "tune"
    PREDICTIONS = "predictions", "Predictions", "predict"
    REVIEW = (
        "review",
        "Review",
        "review",
        "List the rows whose neighbours disagree with them.",
        "knn_desktop.app.analysis.listings:suspect_rows",
    )

    caption: str
    command: str
    purpose: str
    listing: str

    def __new__(
        cls, id: str, caption: str = "", command: str = "", purpose: str = "", listing: str = ""
    ) -> Self:
        tab = str.__new__(cls, id)
        tab._value_ = id
        tab.caption = caption
        tab.command = command
        tab.purpose = purpose
        tab.listing = listing
        return tab


# Projects store the values of these pages, so the values must not change.
class PlotKind(StrEnum):
    MAP = "map"
    FEATURES = "features"
    AROUND = "around"


class AnswerPage(StrEnum):
    WHY = "why"
    DRAW = "draw"
    PICTURE = "picture"
    VALUES = "values"

    @classmethod
    def _missing_(cls, value: object) -> "AnswerPage | None":
        """Older projects can name a page of neighbours, which the Data tab lists."""
        return cls.WHY if value == "neighbours" else None


class EvaluationPage(StrEnum):
    SCORES = ""
    CLASSES = "classes"
    DECIDE = "decide"
    GROUPS = "groups"


class TunePage(StrEnum):
    BEST_K = ""
    FEATURES = "features"
    PINNED = "pinned"


class ReviewPage(StrEnum):
    LABEL = "label"
    SUSPECTS = "suspects"
    ODD = "odd"
    DUPLICATES = "duplicates"
