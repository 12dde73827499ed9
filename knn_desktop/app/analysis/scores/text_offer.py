"""Whether the words of a column would clearly improve the model's held-out answers.

No model is learned for this. The column's term scores, which are held out too, are blended with the
answers that the model gave, and the blend must beat those answers alone. D is the outputs.
"""

from dataclasses import dataclass

import numpy as np

from knn_desktop.app.analysis.model import Model
from knn_desktop.core.contents.term_scores import fit_scores
from knn_desktop.core.contents.texts import Texts
from knn_desktop.core.evaluate.evaluations import AnyEvaluation, Evaluation
from knn_desktop.core.evaluate.uncertainty import mean_margin
from knn_desktop.core.targets import ClassTarget, NumberTarget, Target
from knn_desktop.data.notes import quoted
from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.parse.labels import index_labels
from knn_desktop.data.parse.prose import has_several_words
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.text_features import is_unused_prose
from knn_desktop.util.arrays import Floats, Ints
from knn_desktop.util.sampling import sample

_FEWEST_ROWS, _MOST_ROWS = 50, 3_000
_MOST_COLUMNS = 6
_FOLDS = 5
_MOST_CHARACTERS = 1_000  # of each text
_MOST_CLASSES = 10  # More are merged, since each takes a fit.
_MANY_LEVELS = 50
_LEAST_GAIN = 0.05  # of the squared error
_LEVEL = 0.99  # of confidence, which is high since several columns are tried


@dataclass(frozen=True)
class TextOffer:
    column: str
    gain: float  # the share of the held-out squared error that its words remove
    text: str
    label: str  # for the button, which should call `Edits.use_as_text`


def text_offer(model: Model, found: AnyEvaluation) -> TextOffer | None:
    """Offer the column whose words help most, given the model's own evaluation."""
    columns = text_candidates(model)
    # The rows of a test file lie past the table's end.
    own = np.flatnonzero(found.answers.answered & (found.rows < model.table.rows))
    if not columns or len(own) < _FEWEST_ROWS:
        return None
    tested = sample(own, _MOST_ROWS)
    rows = found.rows[tested]
    groups = found.relation.groups_of(rows)
    target, truth, answers = _outputs(found, tested)
    gains = {
        column: _clear_gain(truth, answers, _term_scores(column, rows, target, groups), groups)
        for column in columns
    }
    best = max(gains, key=gains.__getitem__)
    if gains[best] < _LEAST_GAIN:
        return None
    state = "is compared as a whole" if best.role is Role.FEATURE else "is not used"
    text = (
        f"{quoted(best.name)} {state}, but its words clearly help to predict "
        f"{quoted(model.target)}."
    )
    return TextOffer(best.name, gains[best], text, "Use its words")


def text_candidates(model: Model) -> list[Column]:
    """Return the unused columns of prose, and then the categories with many wordy levels."""
    columns = model.table.columns
    unused = filter(is_unused_prose, columns)
    return [*unused, *filter(_is_wordy_category, columns)][:_MOST_COLUMNS]


def _is_wordy_category(column: Column) -> bool:
    is_category = column.role is Role.FEATURE and column.kind is ColumnKind.CATEGORY
    is_open = is_category and not column.is_kind_chosen and len(column.levels) >= _MANY_LEVELS
    return is_open and has_several_words(column.levels)


def _outputs(found: AnyEvaluation, tested: Ints) -> tuple[Target, Floats, Floats]:
    """Return the tested rows' target, and their truth and answers in a score's form: (n, D)."""
    if not isinstance(found, Evaluation):
        values = found.truth[tested]
        return NumberTarget(values), values[:, None], found.estimates[tested, None]
    count = min(len(found.classes), _MOST_CLASSES)
    merged = np.arange(len(found.classes)) % count
    codes = np.eye(count)[merged, : 1 if count == 2 else None]
    labels = found.truth[tested].astype(np.intp)
    target = ClassTarget(merged[labels], found.classes[:count])
    return target, codes[labels], found.answers.probabilities[tested] @ codes


def _term_scores(column: Column, rows: Ints, target: Target, groups: Ints | None) -> Floats:
    """Score each row's text by a fit that saw neither that row nor its group: (n, D)."""
    places = column.level_indices(rows).tolist()
    values, levels = index_labels(
        [column.levels[at][:_MOST_CHARACTERS] if at >= 0 else "" for at in places]
    )
    if len(levels) < 2:
        return np.zeros((len(rows), 1))
    texts = Texts(column.name, levels)
    cells = np.fmin(values, len(levels)).astype(np.intp)
    owners = np.arange(len(rows)) if groups is None else groups
    folds = np.random.default_rng(0).permutation(owners.max() + 1)[owners] % _FOLDS
    scores = []
    for fold in range(_FOLDS):
        training = np.flatnonzero(folds != fold)
        space = texts.space(np.bincount(cells[training], minlength=len(levels) + 1)[:-1])
        duals = fit_scores(texts, space, target, training, cells[training], None).duals
        by_level = space.gram_times(duals.astype(np.float32))
        scores.append(np.pad(by_level, ((0, 1), (0, 0))))  # A blank says nothing.
    return np.asarray(np.array(scores)[folds, cells], np.float64)


def _clear_gain(truth: Floats, answers: Floats, scores: Floats, groups: Ints | None) -> float:
    """Return the share of the squared error that the scores remove, or 0 if it may be luck."""
    before = _errors(truth, [answers])
    gains = before - _errors(truth, [answers, np.broadcast_to(scores, truth.shape)])
    is_clear = before.mean() > 1e-9 * truth.var() and gains.mean() > mean_margin(
        gains, groups, level=_LEVEL
    )
    return float(gains.mean() / before.mean()) if is_clear else 0


def _errors(truth: Floats, parts: list[Floats]) -> Floats:
    """Return each row's squared error (n,) under the best blend of the `parts`, each (n, D).

    No part may count against itself: held-out scores that know nothing lean the wrong way.
    """
    from scipy.optimize import nnls

    wanted, *given = ((one - one.mean(axis=0)).ravel() for one in (truth, *parts))
    terms = np.column_stack(given)
    missed = wanted - terms @ nnls(terms, wanted)[0]
    return np.asarray(np.square(missed).reshape(truth.shape).sum(axis=1))
