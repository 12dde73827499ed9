"""These methods of `Analysis` answer one query, and explain the answer."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from knn_desktop.app.analysis.case.answer import Answer, Neighbour
from knn_desktop.app.analysis.case.answering import answer, labelled_neighbours
from knn_desktop.app.analysis.case.around import Around, around_of
from knn_desktop.app.analysis.case.filling import filled
from knn_desktop.app.analysis.case.pasting import pasted_queries
from knn_desktop.app.analysis.case.report import write_case
from knn_desktop.app.analysis.case.typed_fields import aimed, make_query
from knn_desktop.app.analysis.case.what_if import Suggestion, suggestions_for
from knn_desktop.app.analysis.case.why import Why, why_of
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.api.work import OpenWork
from knn_desktop.app.state.document import Query
from knn_desktop.data.write.atomic import no_more_open_than
from knn_desktop.util.options import as_text, names_in

Values = Mapping[Any, Any]


class CaseMethods(OpenWork):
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

    def _query(self, model: Model, values: Values | None, row: int | None) -> Query:
        if values is None and row is None and self._document.query:
            return self._document.query
        pairs = () if values is None else values.items()
        return make_query(model, {as_text(name): _field(value) for name, value in pairs}, row)


def _field(value: Any) -> Any:
    """Return a value as a query takes it. One from a DataFrame may be a date, or pandas' blank."""
    if pd.isna(value):
        return None
    if isinstance(value, date | np.datetime64):
        return pd.Timestamp(value).tz_localize(None).isoformat(" ")  # It keeps its clock.
    return value
