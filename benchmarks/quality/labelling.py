"""The section on labelling: rows that the product chooses, against rows drawn at random."""

from dataclasses import replace
from functools import partial
from statistics import fmean

import numpy as np

from benchmarks.harness import reference_file
from benchmarks.quality.section import Section, print_table
from knn_desktop.app.analysis.labelling.labels import with_labels
from knn_desktop.app.analysis.labelling.offers import BATCH, next_rows, sure_labels
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.state.document import Document
from knn_desktop.core.settings import Settings
from knn_desktop.data.read.reading import read_table

_CHOSEN = 150
_RANDOM = 300
_SEEDS = 3


def scores_on_digits(seed: int) -> dict[str, float]:
    """Label the training file from ten random rows on, and score the other writers' file."""
    table = read_table(reference_file("optdigits.tra"))
    name = table.columns[-1].name
    table = table.with_target(name, is_number=False)
    truth = table.column(name).texts(0, table.rows)
    test = np.loadtxt(reference_file("optdigits.tes"), delimiter=",")
    blank = Document(table.with_cells(name, dict.fromkeys(range(table.rows), "")))

    def labelled(document: Document, rows: np.ndarray) -> Document:
        return with_labels(document, {row: truth[row] for row in rows.tolist()})

    def accuracy(model: Model) -> float:
        names = [column.name for column in table.columns]
        queries = test[:, [names.index(feature) for feature in model.positions]]
        answers = np.array(model.dataset.classes, int)[model.classifier.predict(queries).labels]
        return float(np.mean(answers == test[:, -1]))

    shuffled = np.random.default_rng(seed).permutation(table.rows)
    chosen = labelled(blank, shuffled[:BATCH])
    for _ in range(_CHOSEN // BATCH - 1):
        chosen = labelled(chosen, next_rows(chosen, BATCH))
    documents = {
        f"{_CHOSEN} chosen": chosen,
        f"{_CHOSEN} random": labelled(blank, shuffled[:_CHOSEN]),
        f"{_RANDOM} random": labelled(blank, shuffled[:_RANDOM]),
    }
    scores = {}
    for title, settings in ("Textbook", Settings()), ("Learned", Settings(auto=True)):
        models = {
            labels: Model.of(replace(document, settings=settings))
            for labels, document in documents.items()
        }
        scores |= {f"{title}, {labels}": accuracy(model) for labels, model in models.items()}
        sure = sure_labels(chosen, models[f"{_CHOSEN} chosen"])
        right = sum(label == truth[row] for row, label in sure.items())
        scores[f"{title}, share accepted"] = len(sure) / (table.rows - _CHOSEN)
        scores[f"{title}, right among those"] = right / len(sure) if sure else np.nan
    return scores


def report(results: dict[str, dict[str, float]]) -> None:
    titles = next(iter(results.values()))
    lines = {title: {seed: one[title] for seed, one in results.items()} for title in titles}
    print_table("Digits", {t: line | {"Mean": fmean(line.values())} for t, line in lines.items()})


LABELLING = Section(
    "Labelling",
    {f"Seed {seed}": partial(scores_on_digits, seed) for seed in range(_SEEDS)},
    report,
)
