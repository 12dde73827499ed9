"""These results say how good the model is and what might improve it. They follow every change."""

from functools import cached_property, partial

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.scores.advice import advise
from knn_desktop.app.analysis.scores.headline import (
    Headline,
    headline_of,
    learned_offer,
    learned_score,
    leaves_room,
    provisional_headline,
)
from knn_desktop.app.analysis.scores.text_offer import TextOffer, text_candidates, text_offer
from knn_desktop.app.analysis.scores.warnings import Advice, data_warnings
from knn_desktop.app.controller.results import QUICK_WAIT, Results, derive_from_model, key_for_any_k
from knn_desktop.app.controller.state import WindowState
from knn_desktop.app.runtime.jobs import Priority, publish_draft
from knn_desktop.app.runtime.reactive import Request, Result
from knn_desktop.core.evaluate.evaluations import AnyEvaluation
from knn_desktop.util.arrays import Bools

_OFFER_DELAY = 0.5  # seconds


class Quality:
    def __init__(self, state: WindowState, results: Results) -> None:
        self._state = state
        self._results = results

    @cached_property
    def score(self) -> Result[AnyEvaluation]:
        return derive_from_model(
            self._state, "Measuring the model", self._measure, Priority.SCORING
        )

    @cached_property
    def headline(self) -> Result[Headline]:
        def request(model: Model) -> Request[Headline] | None:
            plan = self._state.document.plan
            if draft := self.score.draft:
                work = partial(provisional_headline, model, plan, draft)
                return Request((model, draft), work, is_draft=True)
            if (score := self.score.current) is None:
                return None
            work = partial(headline_of, model, plan, score)
            return Request((model, score), work, wait=QUICK_WAIT)

        return derive_from_model(self._state, "", request)

    @cached_property
    def query_score(self) -> Result[AnyEvaluation]:
        """Score the model on just the features that the active query has, if it lacks some."""

        def request(model: Model) -> Request[AnyEvaluation] | None:
            active = self._results.answer
            if not active or active.model is not model or not active.voters:
                return None
            return None if active.given.all() else self._measure(model, active.given)

        return derive_from_model(self._state, "Measuring the model", request, Priority.SCORING)

    def _measure(self, model: Model, only: Bools | None = None) -> Request[AnyEvaluation] | None:
        """Request a score without the rule, so that moving a cut-off measures nothing again."""
        if not model.target:
            return None
        own = model.predictor.settings
        settings = own.without_rule(chances=own.wants_chances and not model.estimates)
        plan = self._state.document.plan
        key = model.dataset, settings, plan, None if only is None else only.tobytes()
        draft = publish_draft if only is None else None
        work = partial(model.with_settings(settings).score, plan, only, draft)
        return self._results.low_priority(model, key, work)

    @cached_property
    def _learned(self) -> Result[AnyEvaluation | None]:
        def request(model: Model) -> Request[AnyEvaluation | None] | None:
            settings = model.predictor.settings
            if settings.auto or not model.target or self.score.value is None or self.score.draft:
                return None
            if not leaves_room(model, self.score.value):
                return None
            plan = self._state.document.plan.without_winner
            key = model.dataset, plan, settings.weights
            return Request(key, partial(learned_score, model, plan), _OFFER_DELAY)

        return derive_from_model(self._state, "Trying the learned model", request, Priority.SPARE)

    @cached_property
    def offer(self) -> Result[str]:
        def request(model: Model) -> Request[str] | None:
            ours = self.score.current
            theirs = self._learned.current
            if ours is None or theirs is None:
                return None
            return Request((ours, theirs), partial(learned_offer, model, ours, theirs))

        return derive_from_model(self._state, "Trying the learned model", request)

    @cached_property
    def text_offer(self) -> Result[TextOffer | None]:
        """Find a column whose words would clearly help, once the model has its score."""

        def request(model: Model) -> Request[TextOffer | None] | None:
            if (score := self.score.current) is None or not text_candidates(model):
                return None
            return Request(score, partial(text_offer, model, score))

        return derive_from_model(self._state, "Trying the texts", request, Priority.SPARE)

    @cached_property
    def warnings(self) -> Result[tuple[Advice, ...]]:
        """Find the warnings that do not depend on the settings."""

        def request(model: Model) -> Request[tuple[Advice, ...]] | None:
            plan = self._state.document.plan.without_winner
            work = partial(data_warnings, model, plan)
            return self._results.low_priority(model, (model.dataset, plan), work)

        return derive_from_model(self._state, "Checking the rows", request, Priority.SCORING)

    @cached_property
    def advice(self) -> Result[tuple[Advice, ...]]:
        def request(model: Model) -> Request[tuple[Advice, ...]] | None:
            key = model.dataset, key_for_any_k(model.predictor.settings)
            return self._results.low_priority(model, key, partial(advise, model))

        return derive_from_model(self._state, "Checking the features", request, Priority.SCORING)
