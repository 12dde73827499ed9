"""The section on free text: the learned model beside a linear one on the same terms."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from statistics import fmean
from typing import Any

import numpy as np

import knn_desktop as knn
from benchmarks.harness import reference_file
from benchmarks.quality.peers import preparation
from benchmarks.quality.section import Section, print_table
from knn_desktop.core.contents.terms import tokens_of
from knn_desktop.core.evaluate.evaluations import Evaluation
from knn_desktop.core.evaluate.scores import r_squared
from knn_desktop.core.evaluate.splits import Procedure, Split
from knn_desktop.core.predict.choice import predictor_of
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.util.arrays import Floats, Ints

_FOLDS = knn.Folds(3)

# Each table has its file, and its options for `load`.
_TABLES = {
    "SMS": ("sms.csv", {"target": "type"}),
    "Banking": ("banking.csv", {"target": "category"}),
    "Salaries": (
        "salaries.csv",
        {"estimate": "current_annual_salary", "text": "employee_position_title"},
    ),
    "Chocolate": ("chocolate.csv", {"estimate": "rating", "text": "notes"}),
}


@dataclass(frozen=True)
class TextResult:
    """Each figure is an accuracy, or R²."""

    learned: float
    linear: float
    shuffled: float  # with the texts dealt out to the rows at random
    ignored: float  # without the text; with no other feature, by the commonest class


def text_contest(file: str, options: dict[str, Any]) -> TextResult:
    analysis = knn.load(reference_file(file), auto=True, **options)
    learned = analysis.regressor if "estimate" in options else analysis.classifier
    # Other features could show other relations, and so get other folds.
    dataset = replace(learned.dataset, relation=learned.data.relation())
    (text,) = (feature for feature in dataset.features if feature.contents)
    others = tuple(feature for feature in dataset.features if feature is not text)
    shuffled = replace(text, values=np.random.default_rng(0).permutation(text.values))

    def score(*features: Any) -> float:
        if not features:
            return np.bincount(dataset.labels).max() / len(dataset)
        model = predictor_of(replace(dataset, features=features), learned.settings)
        found = knn.evaluate(model, _FOLDS, baselines=False)
        return found.scores.accuracy if isinstance(found, Evaluation) else found.scores.r2

    return TextResult(
        learned=score(*dataset.features),
        linear=_linear_score(learned),
        shuffled=score(shuffled, *others),
        ignored=score(*others),
    )


def _linear_score(ours: Predictor) -> float:
    dataset = ours.dataset
    split = Split(ours, Procedure(_FOLDS))
    answers = np.zeros(len(split.rows))
    for trial in split.trials():
        answers[trial.positions] = _linear_answers(trial.predictor, trial.rows)
    truth = dataset.target.values[split.rows]
    return float((answers == truth).mean()) if dataset.classes else r_squared(truth, answers)


def _linear_answers(ours: Predictor, tested: Ints) -> Floats:
    """Fit scikit-learn's linear SVM or ridge regression to the terms and the other features."""
    from scipy.sparse import csr_array, hstack
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import Ridge
    from sklearn.svm import LinearSVC

    dataset = ours.dataset
    rows = ours.training_rows
    (text,) = (feature for feature in dataset.features if feature.contents)
    texts = np.array([*text.levels, ""], object)[np.fmax(text.values, -1).astype(np.intp)]
    blocks = [
        TfidfVectorizer(analyzer=terms, sublinear_tf=True).fit(texts[rows]).transform(texts)
        / np.sqrt(2)
        for terms in (_words_and_pairs, _pieces)
    ]
    if others := tuple(feature for feature in dataset.features if feature is not text):
        rest = replace(dataset, features=others)
        records = rest.records(np.arange(len(rest)))
        blocks.append(csr_array(preparation(rest).fit(records[rows]).transform(records)))
    table = hstack(blocks, format="csr")
    model = LinearSVC(random_state=0) if dataset.classes else Ridge()
    return model.fit(table[rows], dataset.target.values[rows]).predict(table[tested])


def _words_and_pairs(text: str) -> list[str]:
    tokens = tokens_of(text)
    return [*tokens, *map(" ".join, pairwise(tokens))]


def _pieces(text: str) -> list[str]:
    padded = (f" {token} " for token in tokens_of(text))
    return [one[at : at + n] for one in padded for n in (3, 4) for at in range(len(one) - n + 1)]


def report_texts(results: dict[str, TextResult]) -> None:
    lines = {
        table: {
            "Learned": one.learned,
            "Linear, on the same terms": one.linear,
            "Text shuffled": one.shuffled,
            "Text ignored": one.ignored,
        }
        for table, one in results.items()
    }
    titles = next(iter(lines.values()))
    means = {title: fmean(line[title] for line in lines.values()) for title in titles}
    print_table("Accuracy or R²", lines | {"Mean": means})


TEXT = Section(
    "Tables with free text, by 3 folds",
    {table: partial(text_contest, *one) for table, one in _TABLES.items()},
    report_texts,
)
