"""Which of a query's words make a stored text near to it."""

import unicodedata
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from knn_desktop.core.contents.terms import (
    MOST_CHARACTERS,
    as_word,
    occurrences_in,
    token_pattern,
    tokens_of,
    word_pattern,
    words_of,
)
from knn_desktop.core.contents.texts import TextSpace
from knn_desktop.util.arrays import Floats, Ints


@dataclass(frozen=True)
class SharedWords:
    """What a query and one stored text have in common."""

    credits: dict[str, float]  # for each of the query's words; they add up to the cosine
    words: tuple[str, ...]  # those that both texts have, with the most credit first


def shared_words(space: TextSpace, query: int, levels: Ints) -> list[SharedWords]:
    """Compare the text of the value `query` with each of some `levels`."""
    text = space.texts.item(query)
    tokens = tokens_of(text)
    owners = [word for word in words_of(text) for _ in token_pattern().findall(word)]
    by_place = np.zeros((len(tokens), len(levels)))
    blocks = space.vectors(np.r_[query, levels])
    for (keys, vectors), sources in zip(blocks, occurrences_in(tokens), strict=True):
        terms = np.searchsorted(keys, sources.keys)
        # A term's product is split evenly among the tokens that it came from.
        products = vectors[terms, :1] * vectors[terms, 1:] / np.bincount(terms)[terms, None]
        np.add.at(by_place, sources.tokens, products)
    return [
        _in_common(owners, credits, space.texts.item(level))
        for credits, level in zip(by_place.T, levels.tolist(), strict=True)
    ]


def words_that_counted(shared: list[SharedWords], votes: Floats) -> dict[str, float]:
    """Return each word's share of the neighbours' likeness, by their `votes`, largest first."""
    totals: dict[str, float] = defaultdict(float)
    for one, vote in zip(shared, votes.tolist(), strict=True):
        for token, credit in one.credits.items():
            totals[token] += vote * credit
    whole = sum(totals.values())
    words = [token for token, total in totals.items() if total > 0 and _is_word(token)]
    return {word: totals[word] / whole for word in sorted(words, key=lambda one: -totals[one])}


def places_of(words: tuple[str, ...], text: str) -> list[tuple[int, int]]:
    """Return where each of the `words` starts and ends in a text as it was written."""
    wanted = set(words)
    found = word_pattern().finditer(text[:MOST_CHARACTERS])
    return [token.span() for token in found if as_word(token[0]) in wanted]


def share_a_word(one: str, other: str) -> bool:
    return any(map(_is_word, set(words_of(one)).intersection(words_of(other))))


def _in_common(owners: list[str], by_place: Floats, other: str) -> SharedWords:
    """Credit each token to its owner, the word that it is part of."""
    credits: dict[str, float] = defaultdict(float)
    for word, credit in zip(owners, by_place.tolist(), strict=True):
        credits[word] += credit
    theirs = set(words_of(other))
    words = [word for word in credits if word in theirs and _is_word(word)]
    return SharedWords(dict(credits), tuple(sorted(words, key=lambda word: -credits[word])))


def _is_word(token: str) -> bool:
    """Tell a word, number or symbol from a punctuation mark, which is not worth showing."""
    return not unicodedata.category(token[0]).startswith("P") or len(token) > 1
