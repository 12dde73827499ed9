"""A case is shown at first sight by its title and a few sentences."""

from knn_desktop.app.analysis.case.answer import Answer
from knn_desktop.app.analysis.case.why import Why
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.state.document import Query

MOST_SENTENCES = 3
_FAR = "This answer is a guess, since the case is unlike the training rows."


def title_of(query: Query, index: int, model: Model | None = None) -> str:
    """Return a query's title. With a `model`, a row is given its name or id too."""
    if query.title:
        return query.title
    changed = ", changed" if query.changed else ""
    if query.row is None:
        return query.name + changed if query.name else f"Case {index + 1}"
    name = model.row_id(query.row) if model else ""
    if model and name.isdigit() and (ids := model.table.id_column):
        name = f"{ids.name} {name}"  # A bare number would read as the answer.
    return f"Row {query.row + 1:,}" + (f": {name}" if name else "") + changed


def warning_of(answer: Answer) -> str:
    """Say in one sentence why the answer is only a guess, if it is."""
    if answer.outside.makes_a_guess:
        return f"This answer is a guess. {answer.outside.brief}"
    return _FAR if answer.is_unfamiliar else ""


def gives_reasons(answer: Answer) -> bool:
    """Return whether the main reason is worth a sentence. With two features, the plot shows it."""
    return bool(answer.model.target and answer.explanation.used.sum() > 2)


def sentences_of(answer: Answer, why: Why | None, *, awaits_why: bool) -> list[str]:
    """Return all else that could be said of an answer, the most important first."""
    if not answer.voters:
        return [answer.verdict, *answer.vote_notes]
    reason = answer.words_text
    if gives_reasons(answer) and (why or awaits_why):
        # Its place is kept meanwhile, so that no other sentence comes and goes.
        reason = why.sentence if why else "Finding the reasons…"
    given = int(answer.given.sum())
    total = len(answer.given)
    sentences = [
        answer.likelier_text,
        "" if answer.outside.makes_a_guess else answer.outside.brief,
        answer.rule_text,
        reason,
        answer.truth_text,
        f"It rests on {given:,} of the {total:,} features." if given < total else "",
        answer.doubts,
        *answer.remarks,
    ]
    return [text for text in sentences if text]
