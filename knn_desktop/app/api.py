"""The API for scripts, which name tables by their files and values by their columns."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from knn_desktop.app.analysis.case.answer import Answer, Neighbour, answer
from knn_desktop.app.analysis.case.around import Around, around_of
from knn_desktop.app.analysis.case.filling import filled
from knn_desktop.app.analysis.case.pasting import pasted_queries
from knn_desktop.app.analysis.case.report import write_case
from knn_desktop.app.analysis.case.typed_fields import aimed, make_query
from knn_desktop.app.analysis.case.what_if import Suggestion, suggestions_for
from knn_desktop.app.analysis.case.why import Why, why_of
from knn_desktop.app.analysis.checks.columns import is_only_for_duplicates
from knn_desktop.app.analysis.checks.duplicates import ClosePair, find_duplicates
from knn_desktop.app.analysis.checks.odd_rows import OddRow, find_odd_rows
from knn_desktop.app.analysis.labelling.labels import typed_labels, with_labels, write_corrected
from knn_desktop.app.analysis.labelling.offers import SURE, next_listing, sure_labels, working_model
from knn_desktop.app.analysis.model import Model, with_chances_on, without_prediction
from knn_desktop.app.analysis.plot.layouts import MapOfRows, final_layout, with_all_rows
from knn_desktop.app.analysis.profiles import column_record
from knn_desktop.app.analysis.scores.comparing import (
    comparison_listing,
    importance_listing,
    pin_of,
    with_plain_rivals,
)
from knn_desktop.app.analysis.scores.groups import group_scores
from knn_desktop.app.analysis.scores.measuring import Measurement, measure_model
from knn_desktop.app.analysis.scores.predicting import held_out_rows, ranked_list
from knn_desktop.app.analysis.scores.shortlist import RankedRows
from knn_desktop.app.options.aims import records_with_aim
from knn_desktop.app.options.applying import answers_for_file, applied, drift_of_file, notes_on
from knn_desktop.app.options.declarations import ALL_OPTIONS
from knn_desktop.app.options.pictures import open_requested
from knn_desktop.app.options.plans import with_holdout
from knn_desktop.app.options.request import OptionRequest
from knn_desktop.app.project.opening import Opened
from knn_desktop.app.project.reloading.fingerprints import change_notes
from knn_desktop.app.project.saving import learn_for_saving, save_work
from knn_desktop.app.state.document import Document, Pinned, Query
from knn_desktop.core.evaluate.aims import aim_for
from knn_desktop.core.evaluate.evaluations import AnyEvaluation
from knn_desktop.core.holdout import MOST_ROWS_TESTED_WHOLE, Holdout
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.predict.regressor import Regressor
from knn_desktop.core.settings import Settings
from knn_desktop.data.table.table import Table
from knn_desktop.data.write.atomic import no_more_open_than
from knn_desktop.util.errors import InputError
from knn_desktop.util.options import Option, as_text, names_in

Values = Mapping[Any, Any]
Records = list[dict[str, Any]]


class Analysis:
    """An analysis is a table with a model on it. `load` makes one, and its rows count from 1.

    Examples
    --------
    >>> foods = load("foods.csv", k=3, scaling="none")
    >>> foods.classify({"sweetness": 6, "crunchiness": 4})
    <Answer 'food_type: fruit' from 3 neighbours>
    """

    def __init__(self, opened: Opened, request: OptionRequest) -> None:
        self._document = opened.document
        self._view = opened.view
        self._project = opened.project
        self._request = request
        if not is_only_for_duplicates(opened.document.table):
            self._model = working_model(opened.document)

    @cached_property
    def _model(self) -> Model:
        return working_model(self._document)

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

    def classify(
        self,
        values: Values | None = None,
        *,
        row: int | None = None,
        fill: bool = False,
        name: str | None = None,
    ) -> Answer:
        """Answer one query. With neither values nor a row, it is a project's saved query.

        Parameters
        ----------
        values : mapping, optional
            The query's values, by column name. One that is absent or None is blank. A picture is
            given by its file's path or bytes.
        row : int, optional
            A row to take as the query, which then does not vote. `values` change it.
        fill : bool, default False
            Whether blanks get the values that are typical of the query's own neighbours.
        name : str, optional
            A name for the case, which titles its page.

        Returns
        -------
        Answer
            The `prediction` or the `estimate`, with the `neighbours` behind it.

        Examples
        --------
        >>> load("foods.csv").classify(row=4).truth
        'vegetable'
        """
        self._model.require_target()
        query = self._query(self._model, values, row).titled(None if name is None else str(name))
        return answer(self._model, filled(self._model, query) if fill else query)

    def similar(self, values: Values | None = None, *, row: int | None = None) -> list[Neighbour]:
        """Find the rows most like a query. The table needs no target.

        Parameters
        ----------
        values, row : optional
            The query, as for `classify`.

        Returns
        -------
        list of Neighbour
            The nearest rows, the nearest first.

        Examples
        --------
        >>> foods = load("foods.csv", k=1, scaling="none")
        >>> [(one.name, one.label) for one in foods.similar({"sweetness": 6, "crunchiness": 4})]
        [('orange', 'fruit')]
        """
        model = self._similarity_model
        return labelled_neighbours(
            answer(model, self._query(model, values, row)), self._model.table
        )

    def paste(self, text: str) -> list[Answer]:
        r"""Answer a few rows as a spreadsheet copies them.

        Parameters
        ----------
        text : str
            The rows, with or without their header.

        Returns
        -------
        list of Answer
            An answer for each row.

        Examples
        --------
        >>> load("foods.csv").paste("sweetness\tcrunchiness\n9\t2")[0].prediction
        'fruit'
        """
        return [answer(self._model, query) for query in pasted_queries(self._model, text)]

    def around(self, found: Answer) -> Around | None:
        """Lay out the rows near a query, at their true distances from (0, 0).

        Parameters
        ----------
        found : Answer
            An answer from `classify`.

        Returns
        -------
        Around or None
            The `radius` and the `spots`, or None if there is nothing to lay out.

        Examples
        --------
        >>> foods = load("foods.csv", k=3, scaling="none")
        >>> around = foods.around(foods.classify({"sweetness": 6, "crunchiness": 4}))
        >>> round(min(spot.distance for spot in around.spots), 2)
        1.41
        """
        return around_of(found)

    def map(self) -> MapOfRows:
        """Place every row on a map, on which similar rows lie together. It needs no target.

        Returns
        -------
        MapOfRows
            The `rows`, each with its `row`, `x` and `y`, and the share of neighbours `kept`.

        Examples
        --------
        >>> found = load("wine.csv").map()
        >>> len(found.rows), found.kept > 0.9
        (178, True)
        """
        layout = final_layout(self._document, self._model, self._view.layout)
        layout = with_all_rows(self._model, layout)
        self._view = replace(self._view, layout=layout)  # A project that is saved now keeps it.
        return MapOfRows.of(layout)

    def outliers(self, top: int = 20) -> list[OddRow]:
        """Find the rows that are least like any others. The table needs no target.

        Parameters
        ----------
        top : int, default 20
            How many rows to list.

        Returns
        -------
        list of OddRow
            The oddest first, each with its `row`, `name`, `score`, `features` and `reasons`.
            Past 20,000 rows, the scores are measured against a sample of that many.

        Examples
        --------
        >>> [(one.row, one.features[0]) for one in load("wine.csv").outliers(1)]
        [(122, 'flavanoids')]
        """
        return find_odd_rows(self._document, top).rows

    def duplicates(self, top: int = 20, *, near_only: bool = False) -> list[ClosePair]:
        """Find the closest pairs of rows. Names count, and the table needs no target or feature.

        Parameters
        ----------
        top : int, default 20
            How many pairs to list.
        near_only : bool, default False
            Whether to leave out exact copies.

        Returns
        -------
        list of ClosePair
            The closest first, each with its `rows`, `distance`, `differences` and `copies`.

        Examples
        --------
        >>> [(pair.rows, pair.distance) for pair in load("iris.csv").duplicates(1)]
        [([102, 143], 0.0)]
        """
        return find_duplicates(self._document, top, near_only).pairs

    def why(self, found: Answer) -> Why:
        """Work out each feature's contribution to an answer.

        Parameters
        ----------
        found : Answer
            An answer from `classify`.

        Returns
        -------
        Why
            The `features`, whose contributions lead from `base` to `value`, and a `sentence`.

        Examples
        --------
        >>> foods = load("foods.csv")
        >>> foods.why(foods.classify({"sweetness": 10, "crunchiness": 5})).features[0].name
        'sweetness'
        """
        return why_of(found)

    def what_if(
        self, found: Answer, *, toward: str | float | None = None, lock: Sequence[str] = ()
    ) -> list[Suggestion]:
        """Find the smallest changes to a query that get another answer.

        Parameters
        ----------
        found : Answer
            An answer from `classify`.
        toward : str or float, optional
            The class or the number to reach. By default, any other class will do.
        lock : list of str, optional
            The features that must not change.

        Returns
        -------
        list of Suggestion
            Up to three suggestions, each with its `changes` and its `prediction`.

        Examples
        --------
        >>> foods = load("foods.csv")
        >>> foods.what_if(foods.classify(row=1), toward="protein")[0].prediction
        'protein'
        """
        locked = names_in(lock, self._model.positions)
        query = aimed(self._model, found.query, toward, locked)
        return suggestions_for(replace(found, query=query))

    def write_case(self, found: Answer, path: str | PathLike[str]) -> None:
        """Write an answer's one-page report.

        Parameters
        ----------
        found : Answer
            An answer from `classify`.
        path : str or path
            The file to write: a PDF if its name ends in ``.pdf``, and otherwise HTML.

        Examples
        --------
        >>> from tempfile import TemporaryDirectory
        >>> foods = load("foods.csv")
        >>> with TemporaryDirectory() as folder:
        ...     foods.write_case(foods.classify(row=4), f"{folder}/case.html")
        """
        with no_more_open_than(self._project, *self._document.sources):
            write_case(Path(path), found, self._document.plan)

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

    def rank(
        self,
        positive: str,
        path: str | PathLike[str] | None = None,
        *,
        top: int | None = None,
        flagged: bool = False,
        mapping: Mapping[str, str | None] | None = None,
        why: bool = False,
    ) -> RankedRows:
        """List rows by their chance of one class, the likeliest first.

        Parameters
        ----------
        positive : str
            The class to find.
        path : str or path, optional
            A file of rows to rank. By default they are the table's own, held out by folds.
        top : int, optional
            How many rows to list.
        flagged : bool, default False
            Whether to list only the rows that are flagged.
        mapping : mapping, optional
            The column of that file which holds a feature, or None to go without the feature.
        why : bool, default False
            Whether to give each row's three main `reasons`. Of over 20,000 rows, only the first
            500 and the flagged ones get them, unless `top` is given.

        Returns
        -------
        list of dict
            Each row's `row`, `chance`, `flagged` and `note`. The list's `expected` is how many of
            its rows should be of the class, and its `drift` is as `drift` gives it.

        Examples
        --------
        >>> [row["flagged"] for row in load("iris.csv").rank("setosa", top=2)]
        [True, True]
        """
        if top is not None:
            top = Option(kind=int, least=1).read(top, "top", ())
        model = with_chances_on(self._document, self._model)
        if path is None:
            batch = held_out_rows(model, self._document.plan)
        else:
            batch = answers_for_file(self._request, model, Path(path), mapping or {})
        ranked = ranked_list(batch, as_text(positive), top, flagged)
        explained = ranked.worth_explaining(all_up_to=MOST_ROWS_TESTED_WHOLE)
        return RankedRows(ranked.records(ranked.reasons_by_row(explained) if why else None), ranked)

    def drift(
        self, path: str | PathLike[str], *, mapping: Mapping[str, str | None] | None = None
    ) -> Records:
        """Find the columns in which a second file differs from the table. It needs no target.

        Parameters
        ----------
        path, mapping
            The file, and where its absent features are, as for `rank`.

        Returns
        -------
        list of dict
            Each shifted column's `name`, `text` and `leaned_on`, the weightiest first.

        Examples
        --------
        >>> load("wine.csv").drift("wine.csv")
        []
        """
        return drift_of_file(self._request, self._model, Path(path), mapping or {}).records()

    def evaluate(self, holdout: Holdout | None = None) -> AnyEvaluation:
        """Measure the model on rows that it did not learn from.

        Parameters
        ----------
        holdout : Folds, LeaveOneOut, RandomShare or LastRows, optional
            How to hold rows out, in place of the way that the options or the project give.
            Their groups are still held out together.

        Returns
        -------
        Evaluation
            The held-out answers and their `scores`.

        Examples
        --------
        >>> load("wine.csv", k=1, scaling="zscore", leave_one_out=True).evaluate().scores.correct
        170
        """
        return self._measured(holdout).evaluation

    def warnings(self, holdout: Holdout | None = None) -> dict[str, str]:
        """Find the reasons to doubt the held-out score.

        Parameters
        ----------
        holdout : optional
            How to hold rows out, as for `evaluate`.

        Returns
        -------
        dict
            The text of each warning, by its id.

        Examples
        --------
        >>> load("wine.csv").warnings()
        {}
        """
        return {one.topic: one.text for one in self._measured(holdout).warnings}

    def scores_by(self, column: str, holdout: Holdout | None = None) -> Records:
        """Split the held-out scores by the levels or the ranges of a column.

        Parameters
        ----------
        column : str
            The column, which need not be a feature.
        holdout : optional
            How to hold rows out, as for `evaluate`.

        Returns
        -------
        list of dict
            Each `group`, with its `total` of rows and its scores.

        Examples
        --------
        >>> [one["group"] for one in load("penguins.csv", target="species").scores_by("island")]
        ['Biscoe', 'Dream', 'Torgersen']
        """
        measured = self._measured(holdout)
        return group_scores(measured, as_text(column), self._view.positive).records()

    def importance(self) -> Records:
        """Measure how much each feature matters, on held-out rows.

        Returns
        -------
        list of dict
            Each feature's `name`, `importance`, `alone` and `weight`, the most important first.

        Examples
        --------
        >>> sorted(one["name"] for one in load("mixture.csv").importance())
        ['x', 'y']
        """
        return importance_listing(self._model).records()

    def compare(self, *others: Settings, aim: str | None = None) -> Records:
        """Score this model beside others, all on the same held-out rows.

        Parameters
        ----------
        *others : Settings
            The models to score after a project's pinned ones. If there are none of either, the
            textbook and the learned model are scored.
        aim : {"accuracy", "balanced", "auc", "brier", "r2"}, optional
            The score. By default it is R² for a number, the area under the ROC curve where one
            class has 80% of the rows, and otherwise accuracy.

        Returns
        -------
        list of dict
            Each `model`, `aim`, `score`, `difference` and `interval`, with this model first.

        Examples
        --------
        >>> [one["aim"] for one in load("iris.csv").compare(Settings(k=1))]
        ['accuracy', 'accuracy']
        """
        self._model.require_target()
        columns = pin_of(self._document).columns
        pinned = (*self._document.pinned, *(Pinned(settings, columns) for settings in others))
        document = with_plain_rivals(replace(self._document, pinned=pinned))
        chosen = aim_for(self._model.dataset, aim)
        return records_with_aim(comparison_listing(document, self._model, chosen), chosen)

    def profile(self) -> Records:
        """Describe every column.

        Returns
        -------
        list of dict
            Each column's `name` and `blanks`, with its range or its `levels`.

        Examples
        --------
        >>> load("foods.csv").profile()[1]["name"]
        'sweetness'
        """
        return [column_record(self._model.table, column) for column in self._model.table.columns]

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

    def _adopt(self, document: Document) -> None:
        self._model = working_model(document, self._model)
        self._document = document
        vars(self).pop("_similarity_model", None)

    @cached_property
    def _similarity_model(self) -> Model:
        return Model.of(without_prediction(self._document), self._model)

    def _query(self, model: Model, values: Values | None, row: int | None) -> Query:
        if values is None and row is None and self._document.query:
            return self._document.query
        pairs = () if values is None else values.items()
        return make_query(model, {as_text(name): _field(value) for name, value in pairs}, row)

    def _measured(self, holdout: Holdout | None) -> Measurement:
        plan = self._document.plan
        return measure_model(self._model, plan if holdout is None else with_holdout(plan, holdout))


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


def labelled_neighbours(found: Answer, table: Table) -> list[Neighbour]:
    """Return the similar rows, each labelled with its cell of the target that they ignored."""
    if table.target is None:
        return found.neighbours
    labels = found.model.table.column(table.target.name)  # It has none of the model's own labels.
    return [replace(one, label=labels.text(one.row - 1)) for one in found.neighbours]


def _field(value: Any) -> Any:
    """Return a value as a query takes it. One from a DataFrame may be a date, or pandas' blank."""
    if pd.isna(value):
        return None
    if isinstance(value, date | np.datetime64):
        return pd.Timestamp(value).tz_localize(None).isoformat(" ")  # It keeps its clock.
    return value
