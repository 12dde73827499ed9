"""These tests tell prose, whose words are worth comparing, from names, ids and labels."""

from collections.abc import Sequence
from statistics import fmean

from knn_desktop.core.contents.runs import is_spelled_out, unspaced_run
from knn_desktop.data.names import words_of

_SAMPLED = 100  # texts
_JUDGED_CHARACTERS = 400  # of each
# These are mean numbers of words.
_SENTENCE = 6
_PHRASE = 2.5
_SEVERAL = 1.5
_SIGNS_IN_A_WORD = 2  # of Chinese and Japanese
_LETTERS_IN_A_WORD = 4  # of Thai and the like

_PROSE_HEADINGS = (
    "text message msg sms tweet post comment note remark review description desc body content "
    "sentence utterance question query headline subject summary abstract feedback complaint "
    "narrative phrase prompt"
)
_NAME_HEADINGS = (
    "name surname id code key address street email url link path file filename author user "
    "customer client person employee patient student player company nom nombre nome naam"
)


def is_prose(heading: str, texts: Sequence[str]) -> bool:
    """Return whether a column's distinct `texts` are sentences or phrases."""
    some = _sample(texts)
    words = mean_words(texts)
    if words > _SENTENCE:
        return True
    if _ends_in(heading, _NAME_HEADINGS):
        return False
    if names_prose(heading):
        return words >= _SEVERAL
    is_title = _ends_in(heading, "title")
    return words >= _PHRASE and (is_title or not _look_like_names(some))


def is_plainly_prose(heading: str, texts: Sequence[str]) -> bool:
    """Return whether the texts are prose by their length or their heading, and so name no rows."""
    return mean_words(texts) > _SENTENCE or (names_prose(heading) and has_several_words(texts))


def names_prose(heading: str) -> bool:
    return _ends_in(heading, _PROSE_HEADINGS)


def has_several_words(texts: Sequence[str]) -> bool:
    return mean_words(texts) >= _SEVERAL


def mean_words(texts: Sequence[str]) -> float:
    return fmean(map(_count_words, _sample(texts))) if texts else 0


def _sample(texts: Sequence[str]) -> list[str]:
    return [text[:_JUDGED_CHARACTERS] for text in texts[:: len(texts) // _SAMPLED + 1]]


def _ends_in(heading: str, words: str) -> bool:
    last = "".join(words_of(heading)[-1:])
    return not {last, last.removesuffix("s")}.isdisjoint(words.split())


def _count_words(text: str) -> float:
    """Count the parts that have a letter. Where a script has no spaces, its length stands in."""
    unspaced = sum(
        len(run) / (_LETTERS_IN_A_WORD if is_spelled_out(run) else _SIGNS_IN_A_WORD)
        for run in unspaced_run.findall(text)
    )
    parts = unspaced_run.sub(" ", text).split()
    return float(unspaced + sum(any(map(str.isalpha, part)) for part in parts))


def _look_like_names(texts: Sequence[str]) -> bool:
    """Return whether most words have a capital, or nearly every text has just two parts."""
    parts = [text.split() for text in texts]
    initials = [word[0] for words in parts for word in words[1:] if word[0].isalpha()]
    has_capitals = sum(map(str.isupper, initials)) > len(initials) / 2
    return has_capitals or sum(len(words) == 2 for words in parts) > 0.9 * len(parts)
