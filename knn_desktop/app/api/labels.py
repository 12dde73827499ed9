"""These methods of `Analysis` label the rows whose target is blank."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from knn_desktop.app.analysis.labelling.labels import typed_labels, with_labels, write_corrected
from knn_desktop.app.analysis.labelling.offers import SURE, next_listing, sure_labels
from knn_desktop.app.api.work import OpenWork, Records
from knn_desktop.data.write.atomic import no_more_open_than
from knn_desktop.util.options import Option


class LabelMethods(OpenWork):
    def label_next(self, top: int = 10) -> Records:
        """List the rows with a blank target that are most worth labelling.

        Parameters
        ----------
        top : int, default 10
            How many rows to list.

        Returns
        -------
        list of dict
            Each `row` with its `suggested` class or number, the most useful first.

        Examples
        --------
        >>> iris = load("iris.csv")
        >>> iris.label({1: None})
        >>> iris.label_next()
        [{'row': 1, 'suggested': 'setosa'}]
        """
        top = Option(kind=int, least=1).read(top, "top", ())
        return next_listing(self._document, self._model, top).records()

    def label(self, labels: Mapping[int, Any]) -> None:
        """Give rows their true classes or numbers. The analysis changes, but its file does not.

        Parameters
        ----------
        labels : mapping
            Each row's label, by the row's number. None makes it blank.

        Examples
        --------
        >>> foods = load("foods.csv")
        >>> foods.label({1: "sweet"})
        >>> foods.classify(row=1).truth
        'sweet'
        """
        self._adopt(with_labels(self._document, typed_labels(self._document.table, labels)))

    def accept_above(self, chance: float = SURE) -> Records:
        """Let the model label the blank rows of which it is sure. Its labels are never truth.

        Parameters
        ----------
        chance : float, default 0.95
            The calibrated chance that a row's class must exceed.

        Returns
        -------
        list of dict
            Each `row` that was labelled, with its `label`.

        Examples
        --------
        >>> iris = load("iris.csv")
        >>> iris.label({1: None})
        >>> iris.accept_above(0.95)
        [{'row': 1, 'label': 'setosa'}]
        """
        labels = sure_labels(self._document, self._model, chance)
        self._adopt(with_labels(self._document, labels, by_model=True))
        return [{"row": row + 1, "label": label} for row, label in labels.items()]

    def export_table(self, path: str | PathLike[str]) -> None:
        """Write the table with its labels. A column `labelled_by_model` marks the model's own.

        Parameters
        ----------
        path : str or path
            The CSV, .xlsx or Parquet file to write.

        Examples
        --------
        >>> from tempfile import TemporaryDirectory
        >>> with TemporaryDirectory() as folder:
        ...     load("foods.csv").export_table(f"{folder}/labelled.csv")
        """
        with no_more_open_than(self._project, *self._document.sources):
            write_corrected(Path(path), self._document, bom=False)
