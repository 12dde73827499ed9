"""The section on pictures, with a linear model on the same descriptions as the peer."""

import time
from functools import partial

import numpy as np
from sklearn.linear_model import RidgeClassifierCV
from sklearn.model_selection import StratifiedKFold, cross_val_score

from benchmarks.harness import reference_file
from benchmarks.quality.section import Line, Section, print_table
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.state.document import Document, Plan
from knn_desktop.core.settings import Settings
from knn_desktop.data.options import PictureModel, ReadOptions
from knn_desktop.data.pictures.model_files import local_file
from knn_desktop.data.read.reading import read_table

_FOLDS = 10  # as in the default plan


def scores_on(file: str, model: PictureModel) -> Line:
    if model is PictureModel.PHOTOS and local_file() is None:
        return {"Remark": "The model for photographs has not been downloaded."}
    start = time.process_time()
    table = read_table(reference_file(file), ReadOptions(picture_model=model))
    seconds = time.process_time() - start

    def accuracy(settings: Settings) -> float:
        return Model.of(Document(table, settings=settings)).score(Plan()).scores.accuracy

    pictures, classes = table.columns
    vectors = [pictures.descriptions.item(level) for level in pictures.level_indices()]
    folds = StratifiedKFold(_FOLDS, shuffle=True, random_state=0)
    linear = cross_val_score(RidgeClassifierCV(), np.array(vectors), classes.values, cv=folds)
    return {
        "Pictures": f"{table.rows:,}",
        "Learned": accuracy(Settings(auto=True)),
        "Textbook": accuracy(Settings()),
        "Linear": float(linear.mean()),
        "Pictures a CPU second": f"{table.rows / seconds:.0f}",
    }


PICTURES = Section(
    f"Pictures, by {_FOLDS} folds",
    {
        "TrashNet, photos": partial(scores_on, "trashnet.zip", PictureModel.PHOTOS),
        "TrashNet, simple": partial(scores_on, "trashnet.zip", PictureModel.SIMPLE),
        "Digits, simple": partial(scores_on, "digit_pictures.zip", PictureModel.SIMPLE),
    },
    partial(print_table, "Accuracy"),
)
