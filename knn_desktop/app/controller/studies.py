"""Studies are the longer analyses. Each follows the document while its tab is showing."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import TypeVar

from knn_desktop.app.analysis.listings import Listing, listing_for
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.scores.comparing import comparison_listing, importance_listing
from knn_desktop.app.analysis.scores.deciding import Decision
from knn_desktop.app.analysis.scores.groups import group_scores
from knn_desktop.app.analysis.scores.measuring import (
    ClassMeasurement,
    Measurement,
    measure_model,
    positive_class,
    window_aim,
)
from knn_desktop.app.analysis.scores.searching import (
    WinnerScore,
    curve_winner,
    score_winner,
    tune_all,
    tune_k,
)
from knn_desktop.app.controller.results import (
    QUICK_WAIT,
    derive_from_model,
    key_for_any_k,
    wait_for,
)
from knn_desktop.app.controller.review.pages import ReviewPages
from knn_desktop.app.controller.state import WindowState
from knn_desktop.app.runtime.reactive import Request, Result
from knn_desktop.app.state.document import Winner
from knn_desktop.app.state.tabs import EvaluationPage, ReviewPage, Tab, TunePage
from knn_desktop.core.declarations import Stage
from knn_desktop.core.evaluate.tuning import Candidate, Chooser, KCurve
from knn_desktop.core.explain.review import (
    LargeResiduals,
    Suspects,
    find_large_residuals,
    find_suspects,
)
from knn_desktop.core.holdout import LeaveOneOut
from knn_desktop.core.learn.decisions import Rule
from knn_desktop.core.predict.regressor import Regressor
from knn_desktop.core.settings import DECLARATIONS, Aim

T = TypeVar("T")
_SEARCHED = "auto", "k", "distance", "scaling", "votes"


class Studies:
    def __init__(self, state: WindowState, review: ReviewPages) -> None:
        self._state = state
        self._review = review
        self._searched: object = None
        self._k_beyond_curve = 0
        state.watch(lambda: state.history, self._forget)

    def _forget(self) -> None:
        self._searched = None
        self._state.refresh()

    def _in_tab(
        self, tab: Tab, label: str, request: Callable[[Model], Request[T] | None]
    ) -> Result[T]:
        state = self._state
        return derive_from_model(
            state, label, lambda model: request(model) if state.view.tab is tab else None
        )

    @cached_property
    def _without_rule(self) -> Result[Measurement]:
        def request(model: Model) -> Request[Measurement]:
            document = self._state.document
            settings = model.predictor.settings
            chances = bool(model.dataset.classes) and settings.wants_chances
            # Chances come anyway, so making or moving a rule need not measure again.
            is_free = model.has_chances and not isinstance(document.plan.holdout, LeaveOneOut)
            plain = replace(document.settings.with_rule(None), chances=chances and not is_free)
            without_rule = Model.of(replace(document, settings=plain), model)
            key = model.dataset, plain, document.plan
            work = partial(measure_model, without_rule, document.plan, with_chances=True)
            return Request(key, work)

        return self._in_tab(Tab.EVALUATION, "Evaluating", request)

    @cached_property
    def _with_rule(self) -> Result[Measurement]:
        def request(model: Model) -> Request[Measurement] | None:
            if (measured := self._without_rule.current) is None:
                return None

            def work() -> Measurement:
                ruled = measured
                if isinstance(measured, ClassMeasurement):
                    ruled = measured.with_rule_of(model)
                ruled.warnings  # noqa: B018 - worked out here, and not on the window's thread
                return ruled

            return Request((measured, model), work, wait=wait_for(model))

        return self._in_tab(Tab.EVALUATION, "Evaluating", request)

    @property
    def evaluation(self) -> Result[Measurement]:
        """Return the model's evaluation, under the decision rule if there is one."""
        return self._without_rule if self._without_rule.error else self._with_rule

    @cached_property
    def decision(self) -> Result[Decision]:
        def request(model: Model) -> Request[Decision] | None:
            if not isinstance(measured := self._without_rule.current, ClassMeasurement):
                return None
            positive = positive_class(model, self._state.view.positive)

            work = partial(Decision.of, measured, positive)
            return Request((measured, positive), work, wait=QUICK_WAIT)

        return self._in_tab(Tab.EVALUATION, "Evaluating", request)

    @cached_property
    def rule(self) -> Result[Rule | None]:
        """Work out the model's own cut-off, which its answers and its ranked list go by."""

        def request(model: Model) -> Request[Rule | None] | None:
            if not model.predictor.settings.has_rule:
                return None
            return Request(model, model.classifier.rule, wait=QUICK_WAIT)

        return self._in_tab(Tab.EVALUATION, "Setting the cut-off", request)

    @cached_property
    def groups(self) -> Result[Listing]:
        def request(model: Model) -> Request[Listing] | None:
            view = self._state.view
            measured = self._with_rule.current
            if measured is None or view.by is None or view.evaluation_page != EvaluationPage.GROUPS:
                return None
            inputs = measured, view.by, view.positive
            return Request(inputs, partial(group_scores, *inputs))

        return self._in_tab(Tab.EVALUATION, "Splitting the scores", request)

    def _on_tune_page(
        self, page: TunePage, label: str, request: Callable[[Model], Request[T] | None]
    ) -> Result[T]:
        return self._in_tab(
            Tab.BEST_K,
            label,
            lambda model: request(model) if self._state.view.tune_page == page else None,
        )

    @cached_property
    def importance(self) -> Result[Listing]:
        def request(model: Model) -> Request[Listing]:
            key = model.dataset, model.predictor.settings.key(Stage.VOTE)
            return Request(key, partial(importance_listing, model))

        return self._on_tune_page(TunePage.FEATURES, "Measuring the features", request)

    @cached_property
    def comparison(self) -> Result[Listing]:
        def request(model: Model) -> Request[Listing]:
            document = self._state.document
            aim = self._aim(model)
            key = model, document.plan, document.pinned, aim
            return Request(key, partial(comparison_listing, document, model, aim))

        return self._on_tune_page(TunePage.PINNED, "Comparing the models", request)

    def _aim(self, model: Model) -> Aim:
        return window_aim(model, self._state.view.aim)

    @cached_property
    def curve(self) -> Result[KCurve]:
        def request(model: Model) -> Request[KCurve]:
            plan = self._state.document.plan.without_winner
            aim = self._aim(model)
            if result.value and model.predictor.k > len(result.value.ks):
                self._k_beyond_curve = model.predictor.k  # A new key extends the curve.
            voting = key_for_any_k(model.predictor.settings)
            key = model.dataset, voting, plan, aim, self._k_beyond_curve
            return Request(key, partial(tune_k, model, plan, aim))

        result = self._on_tune_page(TunePage.BEST_K, "Trying every k", request)
        return result

    def _search_inputs(self, model: Model) -> object:
        """Return all that the search depends on, leaving out the settings that it varies."""
        settings = model.predictor.settings
        fixed = [getattr(settings, name) for name in DECLARATIONS if name not in _SEARCHED]
        return model.dataset, fixed, self._state.document.plan.without_winner, self._aim(model)

    @cached_property
    def candidates(self) -> Result[list[Candidate]]:
        def request(model: Model) -> Request[list[Candidate]] | None:
            if (key := self._search_inputs(model)) != self._searched:
                return None
            plan = self._state.document.plan
            return Request(key, partial(tune_all, model, plan, self._aim(model)))

        return derive_from_model(self._state, "Searching the settings", request)

    @property
    def winner(self) -> Winner | None:
        """Return the winner of the search of all settings, or else of the search for k."""
        model = self._state.model
        if model and (candidates := self.candidates.current):
            return Winner(candidates[0].settings, Chooser(self._aim(model), everything=True))
        curve = self.curve.current
        return curve_winner(model, self._state.document.plan, curve) if model and curve else None

    @cached_property
    def winner_score(self) -> Result[WinnerScore]:
        """Test the winner. That takes a search in every fold, so the curve does not wait for it."""

        def request(model: Model) -> Request[WinnerScore] | None:
            if (winner := self.winner) is None:
                return None
            plan = self._state.document.plan.without_winner
            return Request(
                (model.dataset, plan, winner), partial(score_winner, model, plan, winner)
            )

        return self._on_tune_page(TunePage.BEST_K, "Testing the winner", request)

    def winner_for(self, candidate: Candidate) -> Winner | None:
        """Return a candidate with the search that its score must repeat.

        One that is worse than the whole search's true score owes only its k to the search.
        """
        if (best := self.winner) is None:
            return None
        found = self.winner_score.current
        is_among_best = found.caps(candidate) if found else candidate.settings == best.settings
        return Winner(candidate.settings, replace(best.chooser, everything=is_among_best))

    def search_settings(self) -> None:
        if model := self._state.model:
            self._searched = self._search_inputs(model)
            self._state.show(tab=Tab.BEST_K, tune_page=TunePage.BEST_K)
            if self.candidates.cancelled:
                self.candidates.retry()

    @cached_property
    def suspects(self) -> Result[tuple[Model, Suspects | LargeResiduals]]:
        def request(model: Model) -> Request[tuple[Model, Suspects | LargeResiduals]] | None:
            if not self._review.shows(ReviewPage.SUSPECTS):
                return None

            def work() -> tuple[Model, Suspects | LargeResiduals]:
                model.require_target()
                if isinstance(model.predictor, Regressor):
                    return model, find_large_residuals(model.predictor)
                return model, find_suspects(model.classifier)

            return Request(model, work)

        return self._in_tab(Tab.REVIEW, "Reviewing the rows", request)

    def listing(self, tab: Tab) -> Result[Listing]:
        """Derive a new result for a tab that declares a listing."""

        def request(model: Model) -> Request[Listing]:
            return Request(model, partial(listing_for, tab, model))

        return self._in_tab(tab, f"Working on {tab.caption}", request)
