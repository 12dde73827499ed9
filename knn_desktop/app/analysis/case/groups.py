"""Identical neighbours are gathered into groups, so that they are drawn and told of once."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from knn_desktop.app.analysis.wording import tally
from knn_desktop.core.dataset import Dataset
from knn_desktop.core.predict.results import NearestRows
from knn_desktop.util.arrays import Ints

MAX_GROUPS = 25


@dataclass(frozen=True, eq=False)
class Group:
    """A group holds neighbours that are identical on every feature that counted."""

    rows: Ints
    distance: float

    def tally(self, dataset: Dataset) -> dict[str, int]:
        """Count the rows of each class, the commonest first."""
        if not dataset.classes:
            return {}
        counts = Counter(dict(enumerate(np.bincount(dataset.labels[self.rows]).tolist())))
        return {dataset.classes[label]: number for label, number in counts.most_common() if number}

    def note(self, dataset: Dataset) -> str:
        """Describe the group as the nearest one."""
        how = "match the case" if self.distance == 0 else "are identical and nearest"
        counts = self.tally(dataset)
        if len(counts) > 1:
            how += f", of which {tally(counts)}"
        elif counts:
            how += f", all “{min(counts)}”"
        return f"{len(self.rows):,} rows {how}."


def nearest_groups(dataset: Dataset, explanation: NearestRows) -> tuple[Group, ...]:
    columns = [dataset.features[i].values for i in np.flatnonzero(explanation.used)]
    rows, distances = explanation.rows, explanation.distances
    free = np.ones(len(rows), bool)
    groups: list[Group] = []
    while free.any() and len(groups) < MAX_GROUPS:
        first = int(free.argmax())
        alike = np.flatnonzero(free & (distances == distances[first]))
        for values in columns:
            if len(alike) == 1:
                break
            own, others = values[rows[first]], values[rows[alike]]
            alike = alike[np.isnan(others) if np.isnan(own) else others == own]
        free[alike] = False
        groups.append(Group(rows[alike], float(distances[first])))
    return tuple(groups)
