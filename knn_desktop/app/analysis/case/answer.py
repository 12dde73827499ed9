"""A query's answer, with the names and words that explain it."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from knn_desktop.app.analysis.case.basis import values_used
from knn_desktop.app.analysis.case.groups import Group
from knn_desktop.app.analysis.case.words import (
    NO_SHARED_WORD,
    TextMatch,
    words_sentence,
)
from knn_desktop.app.analysis.colours import class_mark
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.outside import Outside
from knn_desktop.app.analysis.wording import chance
from knn_desktop.app.state.document import Query
from knn_desktop.core.dataset import FeatureKind
from knn_desktop.core.predict.explanation import LEFT_OUT
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.core.predict.results import Estimation, Explanation, NearestRows
from knn_desktop.core.targets import NumberTarget
from knn_desktop.util.arrays import Bools, Floats
from knn_desktop.util.text import counted

_SLIGHT_CHANCE = 0.01


@dataclass(frozen=True)
class Neighbour:
    row: int  # from 1, as users count
    name: str
    label: str
    distance: float
    weight: float
    exemplar_weight: float | None
    filled: bool  # a number that counted was blank in this row, so the median stood in
    value: float | None = None  # of a number target
    adjusted: float | None = None  # for how the row differs from the query
    values: dict[str, float | str | None] = field(default_factory=dict, compare=False)  # by column
    shared_words: list[str] = field(default_factory=list, compare=False)  # the most telling first


@dataclass(frozen=True, eq=False)
class Answer:
    """An answer holds the nearest rows. Subclasses add the words for a class or a number."""

    model: Model
    query: Query
    predictor: Predictor
    leave_out: int | None
    vector: Floats
    explanation: NearestRows
    groups: tuple[Group, ...]  # the nearest few
    relations: str  # which rows are left out along with the query's own
    outside: Outside
    texts: tuple[TextMatch, ...] = ()  # one for each text that counted
    is_unfamiliar: bool = False  # which is known only once its context has been looked at

    def __repr__(self) -> str:
        return f"<Answer {self.headline!r} from {counted(self.voters, 'neighbour')}>"

    @property
    def vote(self) -> Explanation | None:
        """Return the explanation if the answer is a class."""
        found = self.explanation
        return found if isinstance(found, Explanation) and self.voters else None

    @property
    def estimation(self) -> Estimation | None:
        found = self.explanation
        return found if isinstance(found, Estimation) and self.voters else None

    @property
    def prediction(self) -> str | None:
        return self.predictor.dataset.classes[self.vote.prediction] if self.vote else None

    @property
    def estimate(self) -> float | None:
        return self.estimation.estimate if self.estimation else None

    @property
    def range(self) -> tuple[float, float] | None:
        found = self.estimation
        return (found.low, found.high) if found and not math.isnan(found.low) else None

    def _by_class(self, values: Floats) -> dict[str, float]:
        pairs = zip(self.predictor.dataset.classes, values.tolist(), strict=True)
        return dict(sorted(pairs, key=lambda pair: (pair[0] != self.prediction, -pair[1])))

    @property
    def shares(self) -> dict[str, float]:
        """Return every class's share of the vote: the answer, then the others, largest first."""
        no_votes = np.zeros(len(self.predictor.dataset.classes))
        return self._by_class(self.vote.shares if self.vote else no_votes)

    @property
    def chances(self) -> dict[str, float]:
        """Return every class's chance in the order of `shares`, if the settings ask for them."""
        chances = self.vote.chances if self.vote else None
        return {} if chances is None else self._by_class(chances)

    @property
    def plausible(self) -> list[str]:
        """Return the classes that cannot be ruled out, the answer first."""
        if self.vote is None or self.vote.plausible is None:
            return []
        kept = self._by_class(self.vote.plausible.astype(float))
        return [name for name in self.chances if kept[name] or name == self.prediction]

    @property
    def flagged(self) -> bool | None:
        """Return whether a decision rule flags the query, or None if there is no rule."""
        if not (self.vote and self.vote.rule):
            return None
        return self.vote.prediction == self.vote.rule.positive

    @property
    def rule_text(self) -> str:
        return ""

    @property
    def truth(self) -> str | float | None:
        query, model = self.query, self.model
        if query.changed:
            return None
        if query.row is None:
            return query.truth
        if isinstance(target := model.dataset.target, NumberTarget):
            return float(target.values[query.row]) if target.known[query.row] else None
        return model.label(query.row) if query.plan is None else model.scored_class(query.row)

    @property
    def truth_text(self) -> str:
        truth = self.truth
        if truth is None or not self.voters:
            return ""
        if isinstance(truth, str):
            return self._class_truth_text(truth)
        text = f"True value: {self.model.amount(truth, exact=True)}"
        if self.range is None:
            return f"{text}."
        low, high = self.range
        return f"{text}, {'within' if low <= truth <= high else 'outside'} the range."

    def _class_truth_text(self, truth: str) -> str:
        row = self.query.row
        first = None if row is None else self.model.scored_class(row)
        if first not in (None, truth):  # A label that the model suggested cannot prove it right.
            return f"It was relabelled from “{first}” to “{truth}”, as suggested."
        if truth == self.prediction:
            return f"True class: {truth}, so this answer is right."
        # A training row that its own neighbours outvote is what Review calls suspect.
        if row is not None and self.query.plan is None and self.flagged is None:
            return f"It is labelled “{truth}”, so either that label or this answer is wrong."
        return f"True class: {truth}, so this answer is wrong."

    @property
    def text(self) -> str:
        """Return the class or the estimate as text, which is empty where there is neither."""
        return self.prediction or ""

    @property
    def mark(self) -> int:
        """Return the number of the answer's colour."""
        return class_mark(self.model, self.prediction)

    @property
    def headline(self) -> str:
        if not self.voters:
            return "No answer"
        return self.model.headline(self.text) if self.model.target else "The most similar rows"

    @property
    def certainty(self) -> str:
        """Say how sure the answer is, where that is known."""
        return ""

    @property
    def is_guess(self) -> bool:
        """Return whether no training row is like the case, so that none can vouch for a chance."""
        return self.outside.makes_a_guess or self.is_unfamiliar

    @property
    def own_chance(self) -> float | None:
        """Return the chance to show beside the class, unless it would mislead or contradict it."""
        if not self.model.has_chances or self.is_guess or self.likelier:
            return None
        return self.chances.get(self.text)

    @property
    def likeliest(self) -> str | None:
        """Return the class with the highest chance. Without one, it is the answer."""
        chances = self.chances
        if not (chances and self.model.has_chances):
            return self.prediction
        best = max(chances, key=chances.__getitem__)
        return self.prediction if chance(chances[best]) == chance(chances[self.text]) else best

    @property
    def likelier(self) -> str | None:
        """Return the class that lost the vote but has a higher chance, unless a rule decides."""
        is_overtaken = self.flagged is None and self.likeliest != self.prediction
        return self.likeliest if is_overtaken else None

    @property
    def likelier_text(self) -> str:
        if (name := self.likelier) is None:
            return ""
        figure = "" if self.is_guess else f" ({chance(self.chances[name])})"
        return (
            f"“{self.text}” wins the vote, but “{name}” is likelier{figure}, "
            "going by how such votes turned out in training."
        )

    @property
    def doubts(self) -> str:
        others = self.plausible[1:] if self.model.has_chances else []
        others = [name for name in others if name != self.likelier and not self._is_remote(name)]
        names = [f"“{name}”" for name in others[:3]]
        if len(others) > len(names):
            names.append("another")
        return f"It could also be {' or '.join(names)}." if others else ""

    def _is_remote(self, name: str) -> bool:
        """Tell whether a class's chance is slight, and lower than its share of all the rows."""
        sizes = self.predictor.training.class_sizes
        base_rate = sizes[self.predictor.dataset.classes.index(name)] / sizes.sum()
        return bool(self.chances[name] < min(_SLIGHT_CHANCE, base_rate))

    @property
    def voters(self) -> int:
        return len(self.explanation.rows)

    @property
    def neighbours(self) -> list[Neighbour]:
        values = self.model.row_values(self.explanation.rows)
        return [
            replace(self.neighbour(rank), values=own, shared_words=self.shared_words(rank))
            for rank, own in enumerate(values)
        ]

    def shared_words(self, rank: int) -> list[str]:
        """Return the words that one neighbour's texts share with the case's."""
        return list(dict.fromkeys(word for match in self.texts for word in match.shared(rank)))

    def text_match(self, feature: int) -> TextMatch | None:
        """Return the words of one feature, if it is a text that counted."""
        return next((match for match in self.texts if match.feature == feature), None)

    @property
    def words(self) -> dict[str, float]:
        """Return the words that counted most, each with its share, the largest first."""
        if self._is_wordless:  # Only pieces of words matched.
            return {}
        counted = (one for match in self.texts for one in match.counted)
        return {one.word: one.share for one in sorted(counted, key=lambda one: -one.share)}

    @property
    def words_text(self) -> str:
        """Say which words counted most, unless the note on a guess says that none did."""
        return "" if self._is_wordless else words_sentence(self.texts)

    @property
    def _is_wordless(self) -> bool:
        return self.outside.brief == NO_SHARED_WORD

    def neighbour(self, rank: int) -> Neighbour:
        """Return one neighbour, without its values and its words."""
        found = self.explanation
        row = int(found.rows[rank])
        return Neighbour(
            row + 1,
            self.model.row_name(row),
            self.model.label(row) or "",
            float(found.distances[rank]),
            float(found.weights[rank]),
            None if found.exemplar_weights is None else float(found.exemplar_weights[rank]),
            any(np.isnan(values[row]) for values in self._fillable),
        )

    @cached_property
    def _fillable(self) -> list[Floats]:
        features = (self.model.dataset.features[i] for i in np.flatnonzero(self.explanation.used))
        return [feature.values for feature in features if feature.kind is not FeatureKind.CATEGORY]

    @cached_property
    def picture(self) -> bytes | None:
        """Return the query's own thumbnail, if it has one."""
        thumbnails = self.model.thumbnails
        return thumbnails.of_case(self.query, self.vector) if thumbnails else None

    @property
    def given(self) -> Bools:
        """Return which features the query has: (features,)."""
        return ~np.isnan(self.vector)

    @property
    def features_used(self) -> list[str]:
        return [self.model.dataset.features[i].name for i in np.flatnonzero(self.explanation.used)]

    @property
    def verdict(self) -> str:
        """Give the vote in a few words, or the reason why there was none."""
        return f"the nearest {self.voters:,}" if self.voters else self.explanation.reason

    @property
    def basis(self) -> str:
        """Say which values the answer rests on."""
        query = self.query
        text = values_used(self.model.dataset, self.vector, query.row)
        if query.row is not None:
            text = f"{text} {self.relations}".strip()
        if self.model.plan_of(query) is not None:
            learned = "neighbours and cut-off" if self.vote and self.vote.rule else "neighbours"
            text += f" Its {learned} come from the training part that scored it."
        elif query.row is not None and self.predictor.settings.auto:
            text += " The weights were learned with it."
        return text

    @property
    def notes(self) -> list[str]:
        return [*filter(None, [self.outside.note]), *self.vote_notes]

    @property
    def remarks(self) -> list[str]:
        """Return the notes that are about this case, and not about the model."""
        return [note for note in self.vote_notes if not note.startswith(LEFT_OUT)]

    @property
    def vote_notes(self) -> list[str]:
        """Return the notes on the search and the vote."""
        notes = list(self.explanation.notes)
        if self.groups and len(self.groups[0].rows) > 1:
            notes.insert(0, self.groups[0].note(self.model.dataset))
        return notes
