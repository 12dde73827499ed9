"""These methods of `Analysis` describe and check a table, which needs no target."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path

from knn_desktop.app.analysis.checks.duplicates import ClosePair, find_duplicates
from knn_desktop.app.analysis.checks.odd_rows import OddRow, find_odd_rows
from knn_desktop.app.analysis.plot.layouts import MapOfRows, final_layout, with_all_rows
from knn_desktop.app.analysis.profiles import column_record
from knn_desktop.app.api.work import OpenWork, Records
from knn_desktop.app.options.applying import drift_of_file


class TableMethods(OpenWork):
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
