"""`load` opens a table as an `Analysis`, which takes most of its methods from four parts."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from knn_desktop.app.api.cases import CaseMethods
from knn_desktop.app.api.labels import LabelMethods
from knn_desktop.app.api.scores import ScoreMethods
from knn_desktop.app.api.tables import TableMethods
from knn_desktop.app.options.applying import applied, notes_on
from knn_desktop.app.options.declarations import ALL_OPTIONS
from knn_desktop.app.options.pictures import open_requested
from knn_desktop.app.options.request import OptionRequest
from knn_desktop.app.project.opening import Opened
from knn_desktop.app.project.reloading.fingerprints import change_notes
from knn_desktop.app.project.saving import learn_for_saving, save_work
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.predict.regressor import Regressor
from knn_desktop.util.errors import InputError


class Analysis(CaseMethods, ScoreMethods, TableMethods, LabelMethods):
    """An analysis is a table with a model on it. `load` makes one, and its rows count from 1.

    Examples
    --------
    >>> foods = load("foods.csv", k=3, scaling="none")
    >>> foods.classify({"sweetness": 6, "crunchiness": 4})
    <Answer 'food_type: fruit' from 3 neighbours>
    """

    @property
    def classifier(self) -> Classifier:
        """The classifier works on arrays, for `evaluate` and `k_curve`. It needs a class target.

        Examples
        --------
        >>> load("foods.csv").classifier.dataset.classes
        ('fruit', 'protein', 'vegetable')
        """
        return self._model.classifier

    @property
    def regressor(self) -> Regressor:
        """The regressor works on arrays, for `evaluate` and `k_curve`. It needs a number target.

        Examples
        --------
        >>> load("cars.csv", estimate="mpg", k=7).regressor.k
        7
        """
        if not isinstance(self._model.predictor, Regressor):
            raise InputError("The target is not a number. Name one with estimate=.")
        return self._model.predictor

    @property
    def notes(self) -> list[str]:
        """The notes tell of a changed source, assumptions in reading, and options with no effect.

        Examples
        --------
        >>> load("foods.csv", power=4).notes
        ['power has no effect without distance minkowski.']
        """
        reading = [note.text for note in self._document.table.notes]
        return change_notes(self._document) + reading + notes_on(self._request, self._document)

    def save(self, path: str | PathLike[str], used_only: bool = False) -> None:
        """Write a project, which holds the whole table unless `used_only` is true.

        Parameters
        ----------
        path : str or path
            The file to write, whose name ends in ``.knn``.
        used_only : bool, default False
            Whether to leave out the filtered-out rows, and the columns on which no answer or
            score depends. The remaining rows are numbered anew.

        Examples
        --------
        >>> from tempfile import TemporaryDirectory
        >>> with TemporaryDirectory() as folder:
        ...     load("foods.csv").save(f"{folder}/foods.knn", used_only=True)
        ...     [column["name"] for column in load(f"{folder}/foods.knn").profile()]
        ['sweetness', 'crunchiness', 'food_type']
        """
        learn_for_saving(self._model)
        work = Opened(self._document, self._view, self._project, self._model)
        save_work(Path(path), work, used_only=used_only)


def load(path: str | PathLike[str] | pd.DataFrame, **options: Any) -> Analysis:
    """Open a table, a folder of pictures, a project or a DataFrame, with a model on it.

    Parameters
    ----------
    path : str, path or pandas.DataFrame
        The file or folder to open, or a DataFrame to copy.
    **options
        Any reading, column, model or evaluation option of the `knn` command, under the same
        name: ``--skip-rows 2`` is ``skip_rows=2``. A list stands for ``A,B`` or for a repeated
        option, and a dictionary for ``NAME=VALUE``. The usual ones are `target`, `estimate`,
        `features`, `ignore`, `where`, `group`, `time`, `folds`, and the fields of `Settings`.
        They override what a project has saved.

    Returns
    -------
    Analysis

    Raises
    ------
    InputError
        If the table cannot be read, or an option cannot apply. The message names the cause.

    Examples
    --------
    >>> long = load("iris.csv", where="[petal length (cm)] > 3", auto=True)
    >>> long.classifier.dataset.classes
    ('versicolor', 'virginica')
    """
    if "weights" in options:  # This is the name that `Settings` has for the option.
        if "weight" in options:
            raise InputError("Give either weight or weights, which are the same option.")
        options["weight"] = options.pop("weights")
    if unknown := options.keys() - ALL_OPTIONS.keys():
        raise TypeError(f"load() got an unexpected keyword argument {min(unknown)!r}")
    request = OptionRequest(options)
    source = path if isinstance(path, pd.DataFrame) else Path(path)
    opened = open_requested(request, source)
    return Analysis(replace(opened, document=applied(request, opened.document)), request)
