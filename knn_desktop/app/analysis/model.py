"""A table under some settings, with the predictor that they make."""

from copy import copy
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from knn_desktop.app.analysis.amounts import AmountFormat
from knn_desktop.app.analysis.codec import QueryCodec
from knn_desktop.app.analysis.datasets import dataset_for
from knn_desktop.app.analysis.pictures.pixels import PixelSquare
from knn_desktop.app.analysis.pictures.thumbnails import (
    ColumnThumbnails,
    PixelThumbnails,
    Thumbnails,
)
from knn_desktop.app.analysis.sketch import SKETCH_CLASSES
from knn_desktop.app.state.document import Document, Plan, Query
from knn_desktop.core.dataset import Dataset, FeatureKind
from knn_desktop.core.evaluate.aims import aim_for
from knn_desktop.core.evaluate.cross_validation import Draft, cross_validate, rule_maker
from knn_desktop.core.evaluate.evaluations import AnyEvaluation
from knn_desktop.core.evaluate.splits import Procedure, Split
from knn_desktop.core.holdout import (
    DEFAULT_FOLDS,
    MOST_ROWS_TESTED_WHOLE,
    Folds,
    LastRows,
    LeaveOneOut,
)
from knn_desktop.core.learn.calibration.held_out import FEWEST_TO_CALIBRATE
from knn_desktop.core.learn.copies import rows_seen
from knn_desktop.core.predict.choice import predictor_of
from knn_desktop.core.predict.classifier import Classifier
from knn_desktop.core.predict.predictor import Predictor
from knn_desktop.core.predict.stored import restore
from knn_desktop.core.predict.suitability import suited
from knn_desktop.core.relations import INDEPENDENT, Relation
from knn_desktop.core.settings import Settings, square_root_k
from knn_desktop.data.options import Role
from knn_desktop.data.second_file.matching import match_columns
from knn_desktop.data.second_file.scored_rows import with_test_rows
from knn_desktop.data.table.table import Table
from knn_desktop.util.arrays import Bools, Floats, Ints
from knn_desktop.util.errors import InputError
from knn_desktop.util.memo import Memo
from knn_desktop.util.sampling import sample

_SMALL = 50_000  # cells


class Model(QueryCodec):
    def __init__(self, document: Document, predictor: Predictor, marked: tuple[str, ...]) -> None:
        """`marked` has the classes in the order in which they got their colours."""
        super().__init__(document.table, predictor.dataset)
        self.predictor = predictor
        self.marked = marked
        self.is_provisional = False  # whether it only stands in while another model learns
        # Until a table has enough labels, a model with no target stands for its document.
        self.stands_for: object = None
        self.lack_of_labels = ""
        self.by_model = document.by_model
        self.excluded = document.excluded
        self.relabelled = document.relabelled
        self._asked = document.settings
        self._flagging_plan = _flagging_plan(document)
        self._rows_key = document.rows_key, document.learns_as_version_2
        self._scorers: Memo[tuple[Predictor, int | None]] = Memo(2)
        self._stand_in: Memo[Model] = Memo()
        self._pixel_names = document.pixels
        self._pixels: Memo[PixelThumbnails] = Memo()
        # Models of the same rows share this, so that a test file's model is learned only once.
        self._with_test_file: Memo[tuple[Predictor, Ints]] = Memo()

    @staticmethod
    def of(document: Document, previous: "Model | None" = None) -> "Model":
        """Return the document's model, sharing all that it can with `previous`."""
        table = document.table
        if previous and previous._rows_key == (document.rows_key, document.learns_as_version_2):
            asked = document.settings, document.pixels, _flagging_plan(document)
            if (previous._asked, previous._pixel_names, previous._flagging_plan) == asked:
                return previous
            settings = settings_in_use(document.settings, previous.dataset)
            model = Model(document, previous.predictor.with_settings(settings), previous.marked)
            model._with_test_file = previous._with_test_file
            model._pixels = previous._pixels
            return model
        dataset = dataset_for(document)
        predictor = predictor_of(dataset, settings_in_use(document.settings, dataset))
        saved = document.remembered
        is_same = saved and (saved.rows_key, saved.as_version_2) == (
            document.rows_key,
            dataset.learns_as_version_2,
        )
        if saved and saved.learned and is_same:
            restore(
                predictor.with_settings(settings_in_use(saved.settings, dataset)), saved.learned
            )
        # A class that an edit adds or removes must not recolour the others.
        old = previous.marked if previous and previous.target == _target_of(table) else ()
        first = SKETCH_CLASSES if document.is_sketch else old
        return Model(document, predictor, tuple(dict.fromkeys(first + dataset.classes)))

    @property
    def target(self) -> str:
        return _target_of(self.table)

    @property
    def classifier(self) -> Classifier:
        """Return the classifier, or raise InputError unless the target is a class."""
        if not isinstance(self.predictor, Classifier):
            if self.target:
                raise InputError(f"This needs classes, but “{self.target}” is a number.")
            raise InputError(
                self.lack_of_labels
                or f"This needs classes, but {self.table.name} has no class column."
            )
        return self.predictor

    @property
    def estimates(self) -> bool:
        return self.table.estimates

    @cached_property
    def pixels(self) -> PixelThumbnails | None:
        """Return the square of pixels, if the user has chosen to see it as a picture."""
        names = self._pixel_names
        if not any(name in self.positions for name in names):
            return None
        return self._pixels.get(
            names, lambda: PixelThumbnails(PixelSquare(self.table, names), self.positions)
        )

    @cached_property
    def thumbnails(self) -> Thumbnails | None:
        """Return the source of the rows' pictures, if they have any."""
        for at in self.positions.values():
            if self.column(at).holds_pictures:
                return ColumnThumbnails(self.column(at), at)
        return self.pixels

    @property
    def compares_only_pictures(self) -> bool:
        return bool(self.thumbnails and len(self.thumbnails.features) == len(self.positions))

    def require_target(self) -> None:
        if not self.target:
            raise InputError(
                self.lack_of_labels
                or f"{self.table.name} has no class column. Choose the column to predict."
            )

    @property
    def is_small(self) -> bool:
        """Return whether everything about the model is quick enough to keep up with a drag."""
        return self.table.rows * len(self.dataset.features) < _SMALL

    @property
    def is_learned(self) -> bool:
        """Return whether the model has nothing left to learn before it can answer."""
        return self.predictor.ready_model is not None

    @property
    def known_weights(self) -> Floats | None:
        """Return each feature's weight, or None while the weights are being learned."""
        fitted = self.predictor.ready_model
        return fitted.weights if fitted else None

    @property
    def root_k(self) -> int:
        """Return the k that the square-root rule gives."""
        return square_root_k(len(self.predictor.training_rows), len(self.dataset.classes))

    @property
    def can_learn(self) -> bool:
        """Return whether there is a target, and enough rows for the learned model to be offered."""
        return bool(self.target) and len(self.predictor.training_rows) >= FEWEST_TO_CALIBRATE

    @property
    def has_chances(self) -> bool:
        """Return whether the model has classes, and enough rows to calibrate chances."""
        return (
            bool(self.dataset.classes) and len(self.predictor.training_rows) >= FEWEST_TO_CALIBRATE
        )

    def label(self, row: int) -> str | None:
        """Return the class of a row that trains, or its number as text."""
        dataset = self.dataset
        if dataset.target is None or not dataset.trains[row]:
            return None
        value = dataset.target.values[row]
        return dataset.classes[value] if dataset.classes else self.amount(value, exact=True)

    def scored_class(self, row: int) -> str | None:
        """Return the class that a row is scored on, even if it was excluded or relabelled."""
        dataset = self.dataset
        return dataset.classes[dataset.truth.values[row]] if dataset.tested[row] else None

    @cached_property
    def amount(self) -> AmountFormat:
        """Return the function that writes a value of the number target."""
        assert self.table.target is not None and self.dataset.target is not None
        rows = sample(self.predictor.training_rows, 5_000)
        return AmountFormat(self.table.target, np.asarray(self.dataset.target.values[rows], float))

    def headline(self, answer: str) -> str:
        """Put the column's name before an answer, if the file gives it one."""
        if self.table.has_header or (self.table.target and self.table.target.expression):
            return f"{self.target}: {answer}"
        return answer if self.estimates or any(map(str.isalpha, answer)) else f"Class {answer}"

    def row_name(self, row: int) -> str:
        return column.text(row) if (column := self.table.name_column) else ""

    def row_id(self, row: int) -> str:
        """Return the row's name, or its id if it has none."""
        return column.text(row) if (column := self.table.id_column) else ""

    def plan_in_effect(self, plan: Plan) -> Plan:
        """Return the plan as it applies to this model, whose settings may not be its winner's."""
        winner = plan.winner
        if winner is None:
            return plan
        winner = replace(winner, settings=settings_in_use(winner.settings, self.dataset))
        if not winner.is_in(self.predictor.settings):
            return plan.without_winner
        if isinstance(plan.holdout, LeaveOneOut):  # A search for each row would take too long.
            return replace(plan, holdout=DEFAULT_FOLDS)
        return plan

    def test_for(self, plan: Plan) -> tuple[Predictor, Procedure]:
        """Return what a plan tests, and how. A test file becomes a longer dataset's last rows."""
        self.require_target()
        plan = self.plan_in_effect(plan)
        procedure = Procedure(plan.holdout, plan.scale_on_all_rows, plan.all_rows)
        if plan.winner:
            aim_for(self.dataset, plan.winner.chooser.aim)  # This refuses an unsuitable one.
            procedure = replace(procedure, choose=plan.winner.chooser)
        if plan.test is None:
            return self.predictor, procedure
        predictor, twins = self._with_test_file.get(plan.test, partial(self._extended, plan.test))
        # With the default k written out, the test rows cannot move it.
        settings = replace(self.predictor.settings, k=self.predictor.fixed_k)
        holdout = LastRows(plan.test.rows)
        return predictor.with_settings(settings), replace(procedure, holdout=holdout, twins=twins)

    def _extended(self, test: Table) -> tuple[Predictor, Ints]:
        """Return a predictor with a test file's rows, and the training row that each repeats."""
        match = match_columns(self.table, test)
        relation = self.predictor.data.relation().extended(test.rows)
        dataset = replace(with_test_rows(self.dataset, match), relation=relation)
        if not dataset.trains[self.table.rows :].any():
            raise InputError(f"No row of {test.name} has a class to check the answer against.")
        twins = np.full(len(dataset), -1)
        if (seen := rows_seen(self.dataset, match.values)) is not None:
            twins[self.table.rows :] = seen
        return predictor_of(dataset, self.predictor.settings), twins

    def list_test_for(self, plan: Plan) -> tuple[Predictor, Procedure]:
        """Return the folds that answer every row of the table, for a ranked list."""
        predictor, procedure = self.test_for(list_plan(plan))
        return predictor, replace(procedure, all_rows=True, tests_every_time=True)

    def relation_for(self, plan: Plan) -> Relation:
        """Return the relation by which a plan holds rows out. Finding it can take a while."""
        return Split(*self.test_for(plan.without_winner)).relation

    def score(
        self, plan: Plan, only: Bools | None = None, draft: Draft | None = None
    ) -> AnyEvaluation:
        """Test the model under a plan, with `only` (F,) some features in the tested rows."""
        return cross_validate(*self.test_for(plan), only=only, draft=draft)

    def with_settings(self, settings: Settings) -> "Model":
        """Return a model of the same rows under other settings."""
        other = copy(self)
        other.predictor = self.predictor.with_settings(settings)
        other._asked = settings
        other._scorers = Memo(2)
        other._stand_in = Memo()
        return other

    @property
    def stand_in(self) -> "Model":
        """Return the textbook model of the same rows, which answers while this one learns."""

        def make() -> Model:
            textbook = self.with_settings(Settings(weights=self.predictor.settings.weights))
            textbook.is_provisional = True
            return textbook

        return self._stand_in.get(None, make)

    @property
    def fixed_settings(self) -> Settings:
        """Return the settings with k written out, unless it has still to be learned."""
        return replace(self.predictor.settings, k=self.predictor.known_k)

    @cached_property
    def idle_settings(self) -> frozenset[str]:
        """Return the settings that have nothing to act on among these features."""
        kinds = {feature.kind for feature in self.dataset.features if not feature.contents}
        needs = {"scaling": FeatureKind.NUMBER, "categories": FeatureKind.CATEGORY}
        idle = frozenset(name for name, kind in needs.items() if kind not in kinds)
        return idle if self.target else idle | {"votes", "coverage"}

    def plan_of(self, query: Query) -> Plan | None:
        """Return the plan whose training part answers a query, or None if all the rows do.

        Under a rule, a row is answered as the ranked list answers it, so that both flag alike.
        """
        if query.plan or query.row is None or not self.predictor.settings.has_rule:
            return query.plan
        # In a large table, every fold's model would keep a click waiting.
        is_quick = len(self.predictor.training_rows) <= MOST_ROWS_TESTED_WHOLE
        return self._flagging_plan if is_quick and self.dataset.tested[query.row] else None

    def predictor_for(self, query: Query | None) -> tuple[Predictor, int | None]:
        """Return the predictor that answers a query, and the row that it leaves out."""
        if query is None or (plan := self.plan_of(query)) is None:
            return self.predictor, query.row if query else None
        key = plan, query.row, query.is_from_evaluation
        return self._scorers.get(key, partial(self._scorer, *key))

    def _scorer(
        self, plan: Plan, row: int | None, is_from_evaluation: bool
    ) -> tuple[Predictor, int | None]:
        """Return the predictor of the part that scored a row, with that row's cut-off."""
        is_listed = isinstance(plan.holdout, Folds) and not (plan.test or is_from_evaluation)
        predictor, procedure = self.list_test_for(plan) if is_listed else self.test_for(plan)
        if plan.independent_rows and predictor.data.relation().groups is not None:
            predictor = predictor.with_relation(INDEPENDENT)  # It was scored before that was known.
        split = Split(predictor, procedure)
        scorer, leave_out = split.scorer_of(
            int(predictor.training_rows[-1]) if row is None else row
        )
        if not isinstance(scorer, Classifier) or not scorer.settings.has_rule:
            return scorer, leave_out
        # A list has one cut-off for all its rows, which is the model's own.
        rule = self.classifier.rule() if is_listed else rule_maker(scorer, split)(scorer.settings)
        assert rule is not None
        settings = scorer.settings.with_rule(scorer.settings.positive, threshold=rule.cut_off)
        return scorer.with_settings(settings), leave_out


def list_plan(plan: Plan) -> Plan:
    """Return the plan by which a list answers all the table's own rows, which takes folds."""
    folds = plan.holdout if isinstance(plan.holdout, Folds) else DEFAULT_FOLDS
    return replace(plan, holdout=folds, test=None, test_source=None)


def _flagging_plan(document: Document) -> Plan | None:
    """Return the ranked list's plan, if there is a rule. An older project keeps its own answers."""
    if document.settings.has_rule and not document.learns_as_version_2:
        return list_plan(document.plan)
    return None


def _target_of(table: Table) -> str:
    return table.target.name if table.target else ""


def settings_in_use(settings: Settings, dataset: Dataset) -> Settings:
    """A document keeps the weight of a feature that is switched off, for when it comes back."""
    names = {feature.name for feature in dataset.features}
    weights = {name: by for name, by in dict(settings.weights).items() if name in names}
    return replace(settings, weights=weights)


def with_chances_on(document: Document, model: Model) -> Model:
    """Return the same classifier, giving chances. Raise InputError unless the target is a class."""
    settings = replace(model.classifier.settings, chances=True)
    return Model.of(replace(document, settings=settings), model)


def without_prediction(document: Document) -> Document:
    """Drop the target, unless the distance needs it, so that any row can be found as similar."""
    target = document.table.target
    settings = document.settings
    document = replace(document, plan=Plan(independent_rows=True))  # A row's relations count too.
    if target is None or suited(settings, has_target=False, has_classes=False) != settings:
        return replace(document, settings=settings.with_rule(None))
    return document.with_table(document.table.with_role(target.name, Role.IGNORED))
