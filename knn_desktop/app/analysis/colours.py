"""Which mark each row gets: its class's, or a step of one colour scale for a number target."""

import numpy as np

from knn_desktop.app.analysis.model import Model
from knn_desktop.core.dataset import Dataset
from knn_desktop.core.plane.number_scale import NumberScale
from knn_desktop.core.targets import NO_CLASS, NumberTarget
from knn_desktop.util.arrays import Floats, Ints

SCALE_STEPS = 64
LOWEST_MARK = NO_CLASS - SCALE_STEPS
"""The scale's marks run from here up to NO_CLASS, and the classes' marks from 0."""


# Okabe and Ito's colour-blind-safe hues, then four of Paul Tol's.
CLASSES_ON_LIGHT = "#0072b2 #e69f00 #009e73 #cc79a7 #d55e00 #56b4e9 #332288 #999933 #882255 #44aa99"
CLASSES_ON_DARK = "#3d9be0 #f0aa1e #1fb98c #dd8fbb #ec7128 #9bd7f7 #9384ec #c2c24e #c4538c #62cdbb"
# Points along viridis, which stays in order for colour-blind eyes, without the end that would
# vanish against the background.
SCALE_ON_LIGHT = "#440154 #46327e #365c8d #277f8e #1fa187 #4ac16d #a0da39 #e0d018"
SCALE_ON_DARK = "#5b4a9e #3f66a0 #277f8e #1fa187 #4ac16d #a0da39 #fde725"
TINT = "#f08a24"  # of a neighbour's cell that differs from the case


def tint_opacity(strength: float) -> float:
    """Return how much of the tint a cell gets. Small parts are enlarged, so that they show."""
    return float(0.5 * strength**0.75)


def page_tint(strength: float) -> str:
    """Return the tint on a white page."""
    channels = (255 - (255 - full) * tint_opacity(strength) for full in bytes.fromhex(TINT[1:]))
    return "#" + bytes(map(round, channels)).hex()


def page_colour(mark: int) -> str:
    """Return a mark's colour on a white page."""
    if mark >= 0:
        return CLASSES_ON_LIGHT.split()[mark % 10]
    stops = SCALE_ON_LIGHT.split()
    place = (min(mark, NO_CLASS - 1) - LOWEST_MARK) / (SCALE_STEPS - 1)
    return stops[round(place * (len(stops) - 1))]


def scale_of(dataset: Dataset) -> NumberScale | None:
    """Return the colour scale, or None unless the target is a number."""
    return NumberScale.of(dataset) if isinstance(dataset.target, NumberTarget) else None


def scale_marks(places: Floats) -> Ints:
    """Return the marks of places on the scale, from 0 to 1. A blank gets NO_CLASS."""
    steps = np.rint(places * (SCALE_STEPS - 1))
    return np.asarray(np.nan_to_num(LOWEST_MARK + steps, nan=NO_CLASS), np.intp)


def number_mark(dataset: Dataset, value: float) -> int:
    return int(scale_marks(NumberScale.of(dataset).place(np.array([value])))[0])


def class_mark(model: Model, name: str | None) -> int:
    """Return the number of a class's colour and shape, or NO_CLASS if the table lacks it."""
    return model.marked.index(name) if name in model.marked else NO_CLASS


def label_marks(model: Model, labels: Ints) -> Ints:
    marks = [class_mark(model, name) for name in model.dataset.classes]
    return np.array([*marks, NO_CLASS], np.intp)[labels]


def row_marks(model: Model, rows: Ints | slice) -> Ints:
    """Return the rows' marks: NO_CLASS if a row does not train, and 0 if there is no target."""
    dataset = model.dataset
    if dataset.target is None:
        return np.where(dataset.trains[rows], 0, NO_CLASS)
    if scale := scale_of(dataset):
        marks = scale_marks(scale.place(np.asarray(dataset.target.values[rows], float)))
    else:
        marks = label_marks(model, dataset.labels[rows])
    return np.where(dataset.trains[rows], marks, NO_CLASS)


def row_mark(model: Model, row: int) -> int:
    return int(row_marks(model, np.array([row]))[0])
