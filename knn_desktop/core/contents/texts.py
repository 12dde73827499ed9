"""Texts as vectors of their terms, in which a term counts for more the rarer it is."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from copy import copy
from functools import cached_property
from typing import Any, Self

import numpy as np

from knn_desktop.core.contents.items import Contents
from knn_desktop.core.contents.terms import (
    MOST_CHARACTERS,
    TermBlock,
    count_terms,
    folded,
    hashes_of,
)
from knn_desktop.util.arrays import Bools, Floats, Ints, Keys, Singles
from knn_desktop.util.errors import InputError
from knn_desktop.util.memo import Memo
from knn_desktop.util.parallel import CHUNK, spans
from knn_desktop.util.progress import checkpoint

MOST_CHARACTERS_IN_ALL = 40_000_000  # of one feature's distinct texts

_MOST_QUERIES = 128  # at once; each is multiplied by the terms of all


class Texts(Contents[str]):
    """The texts are cut into terms once, and all the folds of a table share the counts."""

    def __init__(self, name: str, levels: Sequence[str]) -> None:
        """Take the distinct texts of the feature `name`, in code-point order."""
        super().__init__(len(levels))
        self._name = name
        self._levels = levels
        self._blocks: Memo[list[TermBlock]] = Memo()

    def __reduce__(self) -> tuple[type[Self], tuple[str, Sequence[str]]]:
        """A copy holds neither the counted terms nor the texts that queries have brought."""
        return type(self), (self._name, self._levels)

    def add(self, text: str) -> int:
        """Return the value that stands for any text in a query."""
        place = bisect_left(self._levels, text)
        if place < self.size and self._levels[place] == text:
            return place
        return self._add(text, text) if text.strip() else self.size

    def space(self, counts: Ints) -> "TextSpace":
        return TextSpace(self, self._blocks.get(None, self._count_terms), counts)

    @cached_property
    def keys(self) -> Keys:
        return hashes_of(" ".join(folded(text[:MOST_CHARACTERS]).split()) for text in self._levels)

    def _stored(self, level: int) -> str:
        return self._levels[level]

    def _count_terms(self) -> list[TermBlock]:
        characters = sum(min(len(text), MOST_CHARACTERS) for text in self._levels)
        if characters > MOST_CHARACTERS_IN_ALL:
            raise InputError(
                f"“{self._name}” holds {characters:,} characters of text, and the limit is "
                f"{MOST_CHARACTERS_IN_ALL:,}. Open a file with fewer rows, or leave it out."
            )
        return count_terms(self._levels)


class TextSpace:
    """Each block of a text's terms has length 1 / sqrt(2). Only training rows say what is rare."""

    def __init__(self, texts: Texts, blocks: list[TermBlock], counts: Ints) -> None:
        self.texts = texts
        self._blocks = [_WeighedBlock(block, counts) for block in blocks]

    def __len__(self) -> int:
        return len(self._blocks[0].scales)

    def vectors(self, values: Ints) -> list[tuple[Keys, Floats]]:
        """Return each block's terms in the texts of some `values` (Q,), and them: (terms, Q)."""
        counted = count_terms([self.texts.item(value) for value in values.tolist()])
        return [
            (own.keys, block.vectors(own)) for block, own in zip(self._blocks, counted, strict=True)
        ]

    def cosines(self, values: Ints) -> Floats:
        cosines = np.zeros((len(self), len(values)))
        for span in spans(len(values), _MOST_QUERIES):
            for block, vectors in zip(self._blocks, self.vectors(values[span]), strict=True):
                cosines[:, span] += block.products(*vectors)
        return cosines

    def gram_times(self, columns: Singles) -> Singles:
        words, pieces = (block.gram_times(columns) for block in self._blocks)
        return words + pieces

    def among(self, levels: Ints) -> Self:
        other = copy(self)
        other._blocks = [block.among(levels) for block in self._blocks]
        return other


class _WeighedBlock:
    """The weights are applied as products are taken, so that no fold copies the counts."""

    def __init__(self, block: TermBlock, counts: Ints) -> None:
        self._keys = block.keys
        self._amounts = block.amounts
        rows = float(counts.sum())
        self._rarest = 1 + np.log(1 + rows)
        self._rarities = np.empty(len(block.keys))
        squares = np.zeros(len(counts))
        for terms, some in self._slices():
            self._rarities[terms] = self._rarest - np.log1p(some.sign() @ counts)
            squares += some.power(2).T @ np.square(self._rarities[terms])
        self.scales = _scales(squares)  # (L,)

    def vectors(self, counted: TermBlock) -> Floats:
        places, is_known = self._find(counted.keys)
        rarities = np.full(len(places), self._rarest)
        rarities[is_known] = self._rarities[places[is_known]]
        vectors = counted.amounts.toarray() * rarities[:, None]
        return np.asarray(vectors * _scales(np.square(vectors).sum(axis=0)))

    def products(self, keys: Keys, vectors: Floats) -> Floats:
        """Return the product of each level with each of the `vectors` (terms, Q): (L, Q)."""
        places, is_known = self._find(keys)
        terms = places[is_known]
        products = self._amounts[terms].T @ (vectors[is_known] * self._rarities[terms, None])
        products *= self.scales[:, None]
        return np.asarray(products)

    def gram_times(self, columns: Singles) -> Singles:
        scales = self.scales[:, None].astype(np.float32)
        by_term = self._amounts @ (columns * scales)
        by_term *= np.square(self._rarities[:, None], dtype=np.float32)
        return np.asarray(scales * (self._amounts.T @ by_term))

    def among(self, levels: Ints) -> Self:
        other = copy(self)
        other._amounts = self._amounts[:, levels]
        other.scales = self.scales[levels]
        return other

    def _find(self, keys: Keys) -> tuple[Ints, Bools]:
        places = np.searchsorted(self._keys, keys)
        is_known = places < len(self._keys)
        is_known[is_known] = self._keys[places[is_known]] == keys[is_known]
        return places, is_known

    def _slices(self) -> Iterator[tuple[slice, Any]]:
        """Yield the amounts in float64, a few terms at a time, which keeps the copies small."""
        size = 4 * CHUNK * len(self._keys) // max(1, self._amounts.nnz)
        for terms in spans(len(self._keys), size):
            checkpoint()
            some = self._amounts[terms]
            some.data = some.data.astype(np.float64)
            some.has_canonical_format = True  # There are no duplicates, and sorting takes long.
            yield terms, some


def _scales(squares: Floats) -> Floats:
    """Return the factors that give blocks with these sums of squares a length of 1 / sqrt(2)."""
    return np.asarray(1 / np.sqrt(2 * np.where(squares > 0, squares, np.inf)))
