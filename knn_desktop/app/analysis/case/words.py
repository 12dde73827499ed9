"""The words that a case's text shares with its neighbours, and those that counted most."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from unicodedata import category

import numpy as np

from knn_desktop.core.contents.runs import Span, shared_runs, unspaced_run
from knn_desktop.core.contents.shared_words import (
    SharedWords,
    places_of,
    share_a_word,
    shared_words,
    words_that_counted,
)
from knn_desktop.core.contents.terms import tokens_of
from knn_desktop.core.contents.texts import Texts, TextSpace
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.core.predict.results import Explanation, NearestRows
from knn_desktop.data.notes import quoted
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.progress import checkpoint
from knn_desktop.util.text import listed

MOST_WORDS = 5
NO_SHARED_WORD = "The text has no word in common with these rows."

_AT_ONCE = 32  # neighbours; the nearest so many also decide which words counted
_LEAST_PART = 1 / 3  # of the share of the word that counted most
_WORDS_IN_A_PHRASE = 3
_SPACES = re.compile(r"\s+")


@dataclass(frozen=True)
class MarkedText:
    """A text, with the places of the words that should stand out in it."""

    text: str
    spans: tuple[Span, ...] = ()  # each a start and an end; in order, and never overlapping

    def pieces(self) -> list[tuple[str, bool]]:
        """Return the whole text in parts, each with whether it is marked."""
        cuts = [0, *(place for span in self.spans for place in span), len(self.text)]
        parts = (self.text[start:end] for start, end in pairwise(cuts))
        return [(part, at % 2 == 1) for at, part in enumerate(parts) if part]

    def excerpt(self, most: int) -> "MarkedText":
        """Return one line of at most so many characters, which shows the first marked word."""
        text = ""
        spans = []
        for part, is_marked in self.pieces():
            if is_marked:
                spans.append((len(text), len(text) + len(part)))
            text += _SPACES.sub(" ", part)
        if len(text) <= most:
            return MarkedText(text, tuple(spans))
        start = 0
        if spans and spans[0][1] >= most:
            start = max(0, min(spans[0][0] - most // 4, len(text) - most + 1))
        lead = "…" if start else ""
        end = start + most - len(lead)
        tail = "…" if end < len(text) else ""
        end -= len(tail)
        shift = len(lead) - start
        kept = ((first + shift, min(last, end) + shift) for first, last in spans if first < end)
        return MarkedText(lead + text[start:end] + tail, tuple(kept))


@dataclass(frozen=True)
class CountedWord:
    word: str  # in lower case
    share: float  # of what the voters for the answer have in common with the text
    spans: tuple[Span, ...]  # where the case's text has it


class TextMatch:
    """A match compares one text of a case with that of each neighbour, by the neighbour's rank."""

    def __init__(
        self, feature: int, name: str, space: TextSpace, value: int, levels: Ints, votes: Floats
    ) -> None:
        """Take each neighbour's level, with -1 for a blank, and its vote for the answer."""
        self.feature = feature
        self.name = name
        self.text = space.texts.item(value)
        self._space = space
        self._value = value
        self._levels = levels
        self._found: dict[int, SharedWords] = {}
        self.counted = self._counted(votes[:_AT_ONCE])  # the largest share first

    @property
    def marked(self) -> MarkedText:
        """Return the case's text, with the words that counted most."""
        return MarkedText(self.text, _merged(span for one in self.counted for span in one.spans))

    def neighbour(self, rank: int) -> MarkedText:
        """Return a neighbour's text, with the words that it shares with the case."""
        text = self._text_of(rank)
        spans = places_of(_spaced(self._shared(rank).words), text) + shared_runs(text, self.text)
        return MarkedText(text, _merged(spans))

    def shared(self, rank: int) -> list[str]:
        """Return the words that a neighbour shares with the case, the most telling first."""
        found = self._shared(rank)
        credits = {word: found.credits[word] for word in _spaced(found.words)} | self._runs(rank)
        return sorted(credits, key=lambda word: -credits[word])

    def quoted_words(self) -> str:
        """List the words that counted most, for a sentence. It is empty if none did."""
        return listed(quoted(one.word) for one in self.counted[:_WORDS_IN_A_PHRASE])

    def _text_of(self, rank: int) -> str:
        level = int(self._levels[rank])
        return self._space.texts.item(level) if level >= 0 else ""

    def _shared(self, rank: int) -> SharedWords:
        level = int(self._levels[rank])
        if level < 0:
            return SharedWords({}, ())
        if level not in self._found:
            checkpoint()
            some = self._levels[rank : rank + _AT_ONCE]
            some = np.unique(some[some >= 0])
            found = shared_words(self._space, self._value, some)
            self._found.update(zip(some.tolist(), found, strict=True))
        return self._found[level]

    def _runs(self, rank: int) -> dict[str, float]:
        """Return the shared runs of a script without spaces, each with its characters' credit."""
        runs: dict[str, float] = defaultdict(float)
        if spans := shared_runs(self.text, self._text_of(rank)):
            credits = self._shared(rank).credits
            counts = Counter(tokens_of(self.text))
            for start, end in spans:
                tokens = tokens_of(run := self.text[start:end])
                runs[run] += sum(credits.get(one, 0) / (counts[one] or 1) for one in tokens)
        return runs

    def _counted(self, votes: Floats) -> tuple[CountedWord, ...]:
        found = [self._shared(rank) for rank in range(len(votes))]
        whole = float(votes @ [sum(one.credits.values()) for one in found])
        if not whole:
            return ()
        by_token = words_that_counted(found, votes)
        shares = Counter[str]()
        shares.update({word: by_token[word] for word in _spaced(by_token)})
        for rank in np.flatnonzero(votes).tolist():
            shares.update({run: votes[rank] * by / whole for run, by in self._runs(rank).items()})
        least = _LEAST_PART * max(shares.values(), default=0)
        counted: list[CountedWord] = []
        for word, share in shares.most_common():
            if share < least or len(counted) == MOST_WORDS:
                break
            spans = self._places(word)
            if not any(_overlap(spans, one.spans) for one in counted):
                counted.append(CountedWord(word, float(share), spans))
        return tuple(counted)

    def _places(self, word: str) -> tuple[Span, ...]:
        if unspaced_run.match(word):
            return tuple(found.span() for found in re.finditer(re.escape(word), self.text))
        return tuple(places_of((word,), self.text))


def text_matches(predictor: Predictor, vector: Floats, found: NearestRows) -> tuple[TextMatch, ...]:
    """Return a match for each text that counted in an answer."""
    dataset = predictor.dataset
    features = np.flatnonzero(dataset.has_contents & found.used).tolist()
    if not (features and len(found.rows)):
        return ()
    votes = found.weights
    if isinstance(found, Explanation):
        is_for = dataset.labels[found.rows] == found.prediction
        votes = votes * is_for if is_for.any() else votes
    matches = []
    for at in features:
        feature = dataset.features[at]
        if isinstance(space := predictor.training.space(at), TextSpace):
            levels = np.fmax(feature.values[found.rows], -1).astype(np.intp)
            matches.append(TextMatch(at, feature.name, space, int(vector[at]), levels, votes))
    return tuple(matches)


def is_wordless(predictor: Predictor, vector: Floats, rows: Ints) -> bool:
    """Tell whether a case is compared mostly by texts that share no word with any of some rows."""
    weights = predictor.model.weights * ~np.isnan(vector)
    unshared = 0.0
    for at, feature in enumerate(predictor.dataset.features):
        if isinstance(texts := feature.contents, Texts) and weights[at]:
            own = texts.item(int(vector[at]))
            levels = feature.values[rows[:_AT_ONCE]]
            others = (texts.item(int(level)) for level in levels[~np.isnan(levels)])
            if not any(other == own or share_a_word(own, other) for other in others):
                unshared += weights[at]
    return bool(unshared > weights.sum() / 2)


def lack_words(predictor: Predictor, vectors: Floats, nearest: Ints) -> Bools:
    """Tell which cases (Q, F) share no word with their neighbours, given each one's `nearest`."""
    lacking = np.zeros(len(vectors), np.bool_)
    if any(isinstance(feature.contents, Texts) for feature in predictor.dataset.features):
        for at in np.flatnonzero(nearest >= 0).tolist():
            checkpoint()
            # The nearest row clears nearly every case, which spares it a search of its own.
            if is_wordless(predictor, vectors[at], nearest[[at]]):
                voters = predictor.explain(vectors[at]).rows
                lacking[at] = is_wordless(predictor, vectors[at], voters)
    return lacking


def words_sentence(matches: tuple[TextMatch, ...]) -> str:
    """Say which words counted most. It is empty for a case without a text."""
    if not matches:
        return ""
    words = list(dict.fromkeys(one.word for match in matches for one in match.counted))
    if not words:
        return NO_SHARED_WORD
    lead = "The word that counted most is" if len(words) == 1 else "The words that counted most are"
    return f"{lead} {listed(map(quoted, words[:MOST_WORDS]))}."


def _spaced(words: Iterable[str]) -> tuple[str, ...]:
    """Keep the words of scripts with spaces. Signs such as < and = are as mute as commas."""
    return tuple(
        word for word in words if not unspaced_run.match(word) and category(word[0]) != "Sm"
    )


def _overlap(some: tuple[Span, ...], others: tuple[Span, ...]) -> bool:
    return any(start < stop and begin < end for start, end in some for begin, stop in others)


def _merged(spans: Iterable[Span]) -> tuple[Span, ...]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return tuple(merged)
