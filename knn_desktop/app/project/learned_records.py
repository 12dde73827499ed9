"""Between what a model has learned and the record that a project stores."""

import numpy as np

from knn_desktop.app.analysis.datasets import dataset_for
from knn_desktop.app.project.v3 import LearnedV3
from knn_desktop.app.state.document import Document
from knn_desktop.core.dataset import Dataset
from knn_desktop.core.learn.calibration.adjustment import Adjustment
from knn_desktop.core.learn.calibration.chances import ChanceCalibration
from knn_desktop.core.learn.calibration.ranges import RangeCalibration
from knn_desktop.core.learn.calibration.survey import VoteChoice
from knn_desktop.core.learn.model import Calibration
from knn_desktop.core.predict.stored import Learned


def learned_record(learned: Learned) -> LearnedV3:
    calibration = learned.calibration
    fields = {
        "weights": learned.weights,
        "held_out": learned.held_out,
        **vars(calibration),
        **calibration.choice._asdict(),
    }
    record = LearnedV3(
        **{
            name: value.tolist() if isinstance(value, np.ndarray) else value
            for name, value in fields.items()
            if name in LearnedV3.__struct_fields__
        }
    )
    if adjustment := calibration.adjustment:
        record.curves = {feature: curve.tolist() for feature, curve in adjustment.curves.items()}
        record.rates = adjustment.rates.ravel().tolist()
    return record


def learned_from(record: LearnedV3, document: Document) -> Learned:
    """Return what was learned. Raise IndexError for a record that does not fit the table."""
    dataset = dataset_for(document)
    classes = len(dataset.classes)
    calibration = _calibration(record, dataset)
    fits = (
        len(record.weights) == len(dataset.features) > max(record.curves, default=-1)
        and record.k <= dataset.trains.sum()
        and (len(record.offsets), len(record.labels)) == (classes, len(record.own_chances))
        and max(record.labels, default=-1) < classes
    )
    if not fits:
        raise IndexError("what it learned does not fit its table")
    held_out = None if record.held_out is None else np.array(record.held_out)
    return Learned(np.array(record.weights), calibration, held_out)


def _calibration(record: LearnedV3, dataset: Dataset) -> Calibration:
    choice = VoteChoice(record.k, record.taper)
    outputs = max(1, len(dataset.classes))
    if len(record.rates) % outputs:
        raise IndexError("its rates do not fit its classes")
    curves = {feature: np.array(curve) for feature, curve in record.curves.items()}
    adjustment = (
        Adjustment(curves, np.reshape(record.rates, (-1, outputs))) if any(record.rates) else None
    )
    if not dataset.classes:
        return RangeCalibration(choice, adjustment, record.floor, np.array(record.ratios))
    return ChanceCalibration(
        choice,
        adjustment,
        np.bincount(dataset.labels[dataset.trains], minlength=outputs),
        record.smoothing,
        record.slope,
        np.array(record.offsets),
        np.array(record.labels, np.intp),
        np.array(record.own_chances),
    )
