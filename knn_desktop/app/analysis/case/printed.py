"""The neighbours as a table that fits across a printed page."""

from collections.abc import Sequence
from dataclasses import dataclass
from unicodedata import east_asian_width

import numpy as np

from knn_desktop.app.analysis.case.answer import Answer
from knn_desktop.app.analysis.case.resemblance import Resemblance, Trait
from knn_desktop.app.analysis.case.words import MarkedText
from knn_desktop.app.analysis.colours import page_tint
from knn_desktop.app.analysis.wording import measure, percent
from knn_desktop.util.text import counted

_PAGE_WIDTH = 108  # characters
_GAP = 2  # characters between columns
_LONGEST_TEXT = 24
_MOST_LETTERS = 60
_LONGEST_PROSE = 72
_PROSE_BESIDE_OTHERS = 44
_PICTURE_WIDTH = 6  # characters
_LONGEST_CAPTION = 10
_CARDS_KEY = "The nearest come first, each with its row and its distance."


@dataclass(frozen=True)
class Entry:
    text: str
    remark: str = ""  # smaller, after the text
    tint: str = ""
    differing: frozenset[int] | None = None  # for letters, the places to mark
    marked: MarkedText | None = None  # for a text, with the words to print in bold
    picture: bytes | None = None  # shown in place of the text


@dataclass(frozen=True)
class PrintedColumn:
    title: str
    own: Entry  # the case's
    entries: list[Entry]
    rest: str = ""  # for all the neighbours that are not listed
    is_number: bool = True

    @property
    def width(self) -> int:
        """Return the width in characters. A title may wrap between its words."""
        cells = (len(one.text) + len(one.remark) for one in (self.own, *self.entries))
        return max(len(self.rest), *cells, *map(len, self.title.split())) + _GAP


@dataclass(frozen=True)
class PrintedCard:
    picture: bytes | None
    title: str
    details: tuple[str, ...] = ()


@dataclass(frozen=True)
class PrintedNeighbours:
    columns: list[PrintedColumn]
    summary: str
    key: str  # how to read the table
    cards: Sequence[PrintedCard] = ()  # shown in its place, where only pictures are compared


def printed_neighbours(answer: Answer, most: int) -> PrintedNeighbours:
    """List up to `most` neighbours, with as many of the weightiest columns as fit."""
    found = Resemblance(answer)
    count = min(most, answer.voters)
    if answer.model.compares_only_pictures:
        return PrintedNeighbours([], found.summary, _CARDS_KEY, _cards(found, count))
    columns = _vote_columns(found, count)
    room = _PAGE_WIDTH - sum(one.width for one in columns)
    if answer.model.thumbnails:
        pictures = [Entry("", picture=found.picture(rank)) for rank in range(count)]
        columns.insert(1, PrintedColumn("", Entry("", picture=answer.picture), pictures))
        room -= _PICTURE_WIDTH
    shown = 0
    for trait in found.unpictured_traits:
        if trait.is_text:
            most = _LONGEST_PROSE if len(found.traits) == 1 else _PROSE_BESIDE_OTHERS
            column = _text_column(found, trait, count, max(_LONGEST_TEXT, min(most, room - _GAP)))
        else:
            column = _trait_column(found, trait, count)
        room -= column.width
        if room < 0 and shown:
            break
        columns.append(column)
        shown += 1
    key = ["The weightiest columns come first, and a darker cell adds more to the distance."]
    if answer.texts:
        key = key if len(found.traits) > 1 else []
        key.append("A row's words are bold where the case has them too.")
    if left_out := len(found.unpictured_traits) - shown:
        key.append(f"The page has no room for {counted(left_out, 'more column')}.")
    if found.is_adjusted:
        key.append(
            f"“Adjusted” is a row's {answer.model.target} plus what each difference from this case "
            "is worth, which is the small figure beside the value. All figures are rounded."
        )
    if numbers := answer.estimation:
        averaged = "Adjusted" if found.is_adjusted else answer.model.target
        weighted = ", weighted by the votes" if found.has_unequal_votes else ""
        is_limited = not np.isclose(found.votes @ numbers.adjusted, numbers.estimate)
        limited = ", kept within the values of the training rows" if is_limited else ""
        key.append(f"The estimate is the average of “{averaged}”{weighted}{limited}.")
    return PrintedNeighbours(columns, found.summary, " ".join(key))


def _shortened(text: str, most: int = _LONGEST_TEXT) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def _cards(found: Resemblance, count: int) -> list[PrintedCard]:
    cards = [PrintedCard(found.answer.picture, "This case")]
    for rank in range(count):
        one = found.answer.neighbour(rank)
        details = f"Row {one.row:,}", measure(one.distance)
        title = _shortened(one.label, _LONGEST_CAPTION)
        cards.append(PrintedCard(found.picture(rank), title, details))
    return cards


def _vote_columns(found: Resemblance, count: int) -> list[PrintedColumn]:
    answer = found.answer
    model = answer.model
    listed = [answer.neighbour(rank) for rank in range(count)]
    others = found.votes[count:]
    columns: list[PrintedColumn] = []

    def add(
        title: str, texts: list[str], own: str = "", rest: str = "", *, is_number: bool = True
    ) -> None:
        entries = [Entry(_shortened(text)) for text in texts]
        columns.append(PrintedColumn(_shortened(title), Entry(own), entries, rest, is_number))

    rows = [f"{one.row:,}" for one in listed]
    add("Row", rows, "This case", f"{len(others):,} more" if len(others) else "", is_number=False)
    if ids := model.table.id_column:
        add(ids.name, [model.row_id(one.row - 1) for one in listed], is_number=False)
    mean = ""
    if (numbers := answer.estimation) and others.any():
        mean = model.amount(np.average(numbers.adjusted[count:], weights=others))
    if model.target:
        labels = [one.label for one in listed]
        add(model.target, labels, "?", "" if found.is_adjusted else mean, is_number=model.estimates)
    if numbers and found.is_adjusted:
        add("Adjusted", [model.amount(value) for value in numbers.adjusted[:count]], rest=mean)
    add("Distance", [("≈" if one.filled else "") + measure(one.distance) for one in listed])
    if model.target:
        votes = [found.vote_text(rank) for rank in range(count)]
        add("Vote", votes, rest=percent(others.sum()) if len(others) else "")
    return columns


def _text_column(found: Resemblance, trait: Trait, count: int, width: int) -> PrintedColumn:
    def entry(rank: int | None) -> Entry:
        whole = found.marked(rank, trait)
        is_wide = any(east_asian_width(one) == "W" for one in whole.text[:width])
        marked = whole.excerpt(width // 2 if is_wide else width)
        if rank is None:
            return Entry(marked.text, marked=marked)
        one = found.likeness(rank, trait)
        remark = found.answer.model.amount.signed(one.adjustment) if one.adjustment else ""
        # A lone text is the whole of every distance, so a tint would say nothing.
        tint = page_tint(one.strength) if one.strength and len(found.traits) > 1 else ""
        return Entry(marked.text, remark, tint, marked=marked)

    entries = [entry(rank) for rank in range(count)]
    return PrintedColumn(_shortened(trait.column.name), entry(None), entries, is_number=False)


def _trait_column(found: Resemblance, trait: Trait, count: int) -> PrintedColumn:
    def entry(rank: int) -> Entry:
        one = found.likeness(rank, trait)
        if trait.is_letters:
            return Entry(_shortened(one.text, _MOST_LETTERS), differing=one.differing)
        remark = found.answer.model.amount.signed(one.adjustment) if one.adjustment else ""
        return Entry(_shortened(one.text), remark, page_tint(one.strength) if one.strength else "")

    own = Entry(_shortened(trait.text))
    if trait.is_letters:
        own = Entry(_shortened(trait.text, _MOST_LETTERS), differing=frozenset())
    entries = [entry(rank) for rank in range(count)]
    return PrintedColumn(_shortened(trait.column.name), own, entries, is_number=False)
