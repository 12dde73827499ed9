"""Between what a model has learned and the record that a project stores."""

import numpy as np

from knn_desktop.app.analysis.datasets import dataset_for
from knn_desktop.app.project.v3 import LearnedV3
from knn_desktop.app.state.document import Document
from knn_desktop.core.dataset import Dataset
from knn_desktop.core.learn.chances import ChanceCalibration
from knn_desktop.core.learn.model import Calibration
from knn_desktop.core.learn.ranges import RangeCalibration
from knn_desktop.core.predict.stored import Learned


def learned_record(learned: Learned) -> LearnedV3:
    fields = {"weights": learned.weights, "held_out": learned.held_out, **vars(learned.calibration)}
    return LearnedV3(
        **{
            name: value.tolist() if isinstance(value, np.ndarray) else value
            for name, value in fields.items()
            if name != "sizes"
        }
    )


def learned_from(record: LearnedV3, document: Document) -> Learned:
    """Return what was learned. Raise IndexError for a record that does not fit the table."""
    dataset = dataset_for(document)
    classes, calibration = len(dataset.classes), _calibration(record, dataset)
    fits = (
        len(record.weights) == len(dataset.features) >= len(record.rates)
        and record.k <= dataset.trains.sum()
        and (len(record.offsets), len(record.labels)) == (classes, len(record.own_chances))
        and max(record.labels, default=-1) < classes
    )
    if not fits:
        raise IndexError("what it learned does not fit its table")
    held_out = None if record.held_out is None else np.array(record.held_out)
    return Learned(np.array(record.weights), calibration, held_out)


def _calibration(record: LearnedV3, dataset: Dataset) -> Calibration:
    if not dataset.classes:
        return RangeCalibration(
            record.k, np.array(record.rates), record.floor, np.array(record.ratios)
        )
    sizes = np.bincount(dataset.labels[dataset.trains], minlength=len(dataset.classes))
    labels, own = np.array(record.labels, np.intp), np.array(record.own_chances)
    terms = record.smoothing, record.slope, np.array(record.offsets)
    return ChanceCalibration(record.k, sizes, *terms, labels, own)
