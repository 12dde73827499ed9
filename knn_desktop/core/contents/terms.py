"""Cuts texts into the terms by which they are compared.

There are two blocks of terms: tokens with their adjacent pairs, and the pieces of 3 and 4
characters of each token. A term is known by a 64-bit hash, so no vocabulary of strings is kept.
"""

import re
import unicodedata
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np

from knn_desktop.util.arrays import MIXER, Ints, Keys
from knn_desktop.util.progress import checkpoint

MOST_CHARACTERS = 10_000
"""Only so many of a text's first characters are compared."""

_PIECE_LENGTHS = 3, 4
# Thai, Lao, Tibetan, Burmese, Khmer, kana and Chinese characters. Each is a token of its own.
UNSPACED = (
    "\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f"
    "\U00020000-\U0003ffff"
)


class Occurrences(NamedTuple):
    """Some terms, each with the place of a token that it came from."""

    keys: Keys
    tokens: Ints


@dataclass(frozen=True, eq=False)
class TermBlock:
    """One block of the terms in N texts."""

    keys: Keys  # (terms,) ascending
    amounts: Any  # a sparse matrix (terms, N) of 1 + ln count


@cache
def token_pattern() -> re.Pattern[str]:
    """Return the pattern of a run of word characters, or of any other single character."""
    # Python's \w lacks combining marks, without which the words of Indian scripts fall apart.
    characters = map(chr, range(0x300, 0x10000))
    marks = "".join(one for one in characters if unicodedata.category(one).startswith("M"))
    letters = rf"[^\W{UNSPACED}]++"
    return re.compile(rf"{letters}(?>(?:[{marks}]++(?:{letters})?)*)|\S[{marks}]*+")


@cache
def word_pattern() -> re.Pattern[str]:
    """Return the pattern of a word as people read it, which may be several tokens: "hasn't"."""
    token = token_pattern().pattern
    letter = rf"[^\W{UNSPACED}]"
    return re.compile(rf"(?:{token})(?>(?:(?<={letter})['’](?={letter})(?:{token}))*)")


def as_word(text: str) -> str:
    """Return one spelling for a word, whatever its case and its kind of apostrophe."""
    return folded(text).replace("’", "'")


def words_of(text: str) -> list[str]:
    return word_pattern().findall(as_word(text[:MOST_CHARACTERS]))


def folded(text: str) -> str:
    """Return one spelling for texts that differ only in case or in how they were typed."""
    return unicodedata.normalize("NFKC", text).casefold()


def tokens_of(text: str) -> list[str]:
    return token_pattern().findall(folded(text[:MOST_CHARACTERS]))


def hashes_of(texts: Iterable[str]) -> Keys:
    digests = (blake2b(text.encode(errors="replace"), digest_size=8).digest() for text in texts)
    return np.frombuffer(b"".join(digests), np.uint64)


def count_terms(texts: Sequence[str]) -> list[TermBlock]:
    """Return both blocks of the terms in these texts."""
    places: dict[str, int] = {}
    found = array("i")
    lengths = np.empty(len(texts), np.intp)
    for at, text in enumerate(texts):
        if at % 1_000 == 0:
            checkpoint()
        tokens = tokens_of(text)
        lengths[at] = len(tokens)
        found.extend([places.setdefault(token, len(places)) for token in tokens])
    used = np.asarray(found, np.int32)  # each token's place among the distinct ones
    owners = np.repeat(np.arange(len(texts), dtype=np.int32), lengths)

    words = hashes_of(places)[used]
    is_pair = owners[1:] == owners[:-1]
    word_keys, word_counts = _tally(
        np.concatenate([words, _pair_keys(words)[is_pair]]),
        np.concatenate([owners, owners[1:][is_pair]]),
        len(texts),
    )
    checkpoint()
    # Each distinct token is cut only once, and a product hands its pieces to the texts.
    piece_keys, in_tokens = _tally(*_pieces(list(places)), len(places))
    piece_counts = in_tokens @ _counts(used, owners, (len(places), len(texts)))
    return [_damped(word_keys, word_counts), _damped(piece_keys, piece_counts)]


def occurrences_in(tokens: Sequence[str]) -> list[Occurrences]:
    """Return every term of one text, block by block. A pair comes once from each of its tokens."""
    words = hashes_of(tokens)
    pairs = _pair_keys(words)
    places = np.arange(len(tokens))
    whole = Occurrences(np.hstack([words, pairs, pairs]), np.r_[places, places[:-1], places[1:]])
    return [whole, _pieces(tokens)]


def _pair_keys(words: Keys) -> Keys:
    return words[:-1] * MIXER + words[1:]


def _pieces(tokens: Sequence[str]) -> Occurrences:
    places: dict[str, int] = {}
    found = array("i")
    lengths = np.empty(len(tokens), np.intp)
    for at, token in enumerate(tokens):
        if at % 10_000 == 0:
            checkpoint()
        padded = f" {token} "
        pieces = [padded[i : i + n] for n in _PIECE_LENGTHS for i in range(len(padded) - n + 1)]
        lengths[at] = len(pieces)
        found.extend([places.setdefault(piece, len(places)) for piece in pieces])
    keys = hashes_of(places)[np.asarray(found, np.int32)]
    return Occurrences(keys, np.repeat(np.arange(len(tokens)), lengths))


def _tally(keys: Keys, owners: Any, owner_count: int) -> tuple[Keys, Any]:
    """Return the distinct keys, and how often each owner has each: (keys, owners)."""
    distinct, places = np.unique(keys, return_inverse=True)
    return distinct, _counts(places, owners, (len(distinct), owner_count))


def _counts(rows: Any, columns: Any, shape: tuple[int, int]) -> Any:
    from scipy.sparse import csr_array

    places = rows.astype(np.int32, copy=False), columns.astype(np.int32, copy=False)
    return csr_array((np.ones(len(rows), np.float32), places), shape=shape)


def _damped(keys: Keys, counts: Any) -> TermBlock:
    np.log(counts.data, out=counts.data)
    counts.data += 1
    return TermBlock(keys, counts)
