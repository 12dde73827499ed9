"""These methods of `Analysis` rank many rows, and measure the model on held-out ones."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path

from knn_desktop.app.analysis.model import with_chances_on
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
from knn_desktop.app.api.work import OpenWork, Records
from knn_desktop.app.options.aims import records_with_aim
from knn_desktop.app.options.applying import answers_for_file
from knn_desktop.app.options.plans import with_holdout
from knn_desktop.app.state.document import Pinned
from knn_desktop.core.evaluate.aims import aim_for
from knn_desktop.core.evaluate.evaluations import AnyEvaluation
from knn_desktop.core.holdout import MOST_ROWS_TESTED_WHOLE, Holdout
from knn_desktop.core.settings import Settings
from knn_desktop.util.options import Option, as_text


class ScoreMethods(OpenWork):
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

    def _measured(self, holdout: Holdout | None) -> Measurement:
        plan = self._document.plan
        return measure_model(self._model, plan if holdout is None else with_holdout(plan, holdout))
