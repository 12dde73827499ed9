"""This module decides what a variable with value labels is, and which codes mean no answer."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import TypeVar

import numpy as np
import pandas as pd

from knn_desktop.data.cells.grid import trim
from knn_desktop.data.options import ColumnKind
from knn_desktop.data.parse.labels import plain_label
from knn_desktop.data.parse.numerals import short_number
from knn_desktop.data.parse.typed import TypedValues
from knn_desktop.data.read.formats.typed import columns
from knn_desktop.data.read.formats.typed.columns import CodedTexts
from knn_desktop.util.arrays import Floats

_Code = TypeVar("_Code", bound=float | str)

# A label is matched in lower case, and with nothing but its letters.
_NO_ANSWER = re.compile(
    r"i?(?:dont|donot|doesnt|doesnot)(?:know|remember|recall)(?:notsure|unsure)?|dk|dkna|dkref"
    r"|notsuredontknow|cant(?:say|choose)|cannot(?:say|choose)|no(?:answer|response|reply|data)"
    r"|not(?:answered|asked|applicable|ascertained|stated|reported|recorded|inuniverse)"
    r"|doesnotapply|inapplicable|inap|iap|nap|niu|(?:prefer|rather)notto(?:say|answer)"
    r"|(?:refused|declined?)to(?:answer|say|state)|missing(?:value|data)|systemmissing"
    r"|(?:legitimate|valid)skip|weissnicht|keine(?:angabe|antwort)|trifftnichtzu|nesaitpas|nsp"
    r"|sansréponse|nonréponse|nosabe|nocontesta|noresponde|nsnc|nãosabe|nãorespondeu|nonsa"
    r"|nonrisponde|weetniet|geenantwoord|vetej|vetikke|vedikke|niewiem|незнаю|затрудняюсьответить"
).fullmatch
# These can be real outcomes too, as when a loan is refused.
_PERHAPS_NO_ANSWER = re.compile(
    r"refused|refusal|declined|missing|unknown|notknown|skipped|notsure|noopinion|na|nr|ns|nc"
    r"|verweigert|refus"
).fullmatch
_REMARK = re.compile(r"\(.*?\)|\[.*?\]")
_JOINER = re.compile(r"[/,;]| - | or ")
# A variable is a category if over this share of its values have labels.
_LABELLED_SHARE = {"nominal": 0.5}
_USUAL_SHARE = 0.74


def no_answer_codes(values: Floats, named: Mapping[float, str]) -> list[float]:
    """Return the codes whose labels say that there is no answer, in order."""
    sure = {code for code, label in named.items() if _means_no_answer(label)}
    doubtful = {code for code, label in named.items() if _may_mean_no_answer(label)} - sure
    if not sure and not doubtful:
        return []
    answers = {*pd.unique(values[~np.isnan(values)]).tolist(), *named} - sure - doubtful
    if not answers:
        return sorted(sure)
    low = min(answers)
    high = max(answers)
    for code in doubtful:
        stands_apart = code > high + 1 or code < low - 1 or code < 0 <= low
        if stands_apart or (not low < code < high and not sure.isdisjoint((code - 1, code + 1))):
            sure = sure | {code}
    return sorted(sure)


def _phrases(label: str) -> list[str]:
    """Return the whole label, and then its parts, as in “Don't know / Refused”."""
    text = label.casefold()
    text = _REMARK.sub("", text) if re.search(r"[^\W\d]", _REMARK.sub("", text)) else text
    return [re.sub(r"[\W\d_]", "", part) for part in (text, *_JOINER.split(text))]


def _means_no_answer(label: str) -> bool:
    whole, *parts = _phrases(label)
    are_all = all(_NO_ANSWER(part) or _PERHAPS_NO_ANSWER(part) for part in parts if part)
    return bool(_NO_ANSWER(whole)) or (are_all and any(map(_NO_ANSWER, parts)))


def _may_mean_no_answer(label: str) -> bool:
    whole, *parts = _phrases(label)
    return bool(_PERHAPS_NO_ANSWER(whole)) or all(map(_PERHAPS_NO_ANSWER, parts))


def coded_numbers(
    values: Floats, named: Mapping[float, str], measure: str, blanks: Collection[float]
) -> TypedValues:
    """Return a number, a category or an ordinal. The codes in `blanks` have no say in which."""
    rows, distinct = pd.factorize(values)
    used = distinct.tolist()
    answers = sorted(set(used).difference(blanks))
    share = sum(code in named for code in answers) / max(len(answers), 1)
    if measure in ("scale", "ordinal") and share == 1:
        steps = sorted(code for code in named if code not in blanks)
        if len(steps) <= 2:
            return _levels(rows, used, named, is_ordered=measure == "ordinal")
        steps = [code for code in steps if answers[0] <= code <= answers[-1]]
        gaps = np.diff(steps)
        # An ordinal's levels are evenly spaced, so a step that nobody chose keeps its place.
        if np.allclose(gaps, gaps[:1]):
            return _levels(rows, used, named, is_ordered=True, unused=steps)
    elif measure not in ("scale", "ordinal") and share > _LABELLED_SHARE.get(measure, _USUAL_SHARE):
        return _levels(rows, used, named, is_ordered=False)
    pairs = tuple((_spelled(code), label) for code, label in _labels(named, used).items())
    return TypedValues(ColumnKind.NUMBER, values, value_labels=pairs)


def coded_texts(cells: CodedTexts, named: Mapping[str, str], measure: str) -> TypedValues:
    return _levels(cells.codes, list(cells.texts), named, is_ordered=measure == "ordinal")


def _levels(
    rows: np.ndarray,
    used: list[_Code],
    named: Mapping[_Code, str],
    is_ordered: bool,
    unused: Collection[_Code] = (),
) -> TypedValues:
    """Return each value under its label, in the order of the codes."""
    labels = _labels(named, used)
    ordered = sorted({*used, *unused})
    place = {code: at for at, code in enumerate(ordered)}
    moved = np.array([*(place[code] for code in used), -1])
    texts = [labels.get(code) or _spelled(code) for code in ordered]
    pairs = tuple((_spelled(code), label) for code, label in labels.items())
    return replace(columns.labels(CodedTexts(moved[rows], texts), is_ordered), value_labels=pairs)


def _labels(named: Mapping[_Code, str], used: list[_Code]) -> dict[_Code, str]:
    """Return the labels in the order of their codes. One that names two values gains its code."""
    labels = {code: plain_label(trim(named[code])) for code in sorted(named)}
    counts = Counter(labels.values())
    counts.update(_spelled(code) for code in used if code not in named)
    return {
        code: label if counts[label] == 1 else f"{label} ({_spelled(code)})"
        for code, label in labels.items()
    }


def _spelled(code: float | str) -> str:
    return code if isinstance(code, str) else short_number(code)
