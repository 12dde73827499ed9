"""From the evaluation options to a plan, and back."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from knn_desktop.app.analysis.datasets import times_in
from knn_desktop.app.options.declarations import (
    WAYS_TO_HOLD_OUT,
    EvaluationOptions,
    GroupingOptions,
    SecondFileOptions,
    options_of,
)
from knn_desktop.app.options.request import OptionRequest
from knn_desktop.app.state.document import Plan, Winner
from knn_desktop.core.evaluate.tuning import Chooser
from knn_desktop.core.holdout import Folds, Holdout, LastRows, LeaveOneOut, RandomShare
from knn_desktop.core.settings import Aim, Settings
from knn_desktop.data.options import ReadOptions
from knn_desktop.data.second_file.matching import read_second
from knn_desktop.data.table.table import Table
from knn_desktop.util.errors import InputError
from knn_desktop.util.text import listed


def planned(request: OptionRequest, plan: Plan, table: Table, settings: Settings) -> Plan:
    """Return the plan with whatever the options say in place of its own choices."""
    options = request.read(EvaluationOptions)
    _allow_one(request, EvaluationOptions, WAYS_TO_HOLD_OUT)
    _allow_one(request, EvaluationOptions, ["tuned_k", "tuned_all"])
    _allow_one(request, GroupingOptions, options_of(GroupingOptions))
    seed = getattr(plan.holdout, "seed", 0) if options.seed is None else options.seed
    if holdout := _holdout(options):
        plan = with_holdout(plan, holdout)
    if isinstance(plan.holdout, Folds | RandomShare):
        plan = replace(plan, holdout=replace(plan.holdout, seed=seed))
    if options.test_file is not None:
        test = second_table(request, options.test_file, table)
        plan = replace(plan, test=test, test_source=options.test_file.absolute())
    if options.scale_on_all_rows is not None:
        plan = replace(plan, scale_on_all_rows=options.scale_on_all_rows)
    if options.all_rows is not None:
        plan = replace(plan, all_rows=options.all_rows)
    if aim := options.tuned_k or options.tuned_all:
        if aim not in list(Aim):
            raise InputError(f"“{aim}” is not an aim. The aims are {listed(Aim)}.")
        chooser = Chooser(Aim(aim), everything=options.tuned_all is not None)
        plan = replace(plan, winner=Winner(settings, chooser))
    if request.given_among(GroupingOptions):
        plan = replace(plan, **vars(_checked(request.read(GroupingOptions), table)))
    return plan


def _allow_one(request: OptionRequest, group: type, names: Collection[str]) -> None:
    if len(request.given_among(group).intersection(names)) > 1:
        raise InputError(f"Give only one of {listed(map(request.label, names))}.")


def _checked(options: GroupingOptions, table: Table) -> GroupingOptions:
    """Return the options with their column as the table spells it, or raise InputError."""
    if options.group is not None:
        return replace(options, group=table.column(options.group).name)
    if options.time is None:
        return options
    is_joined = times_in(table, options.time) is not None and not table.find(options.time)
    return options if is_joined else replace(options, time=table.column(options.time).name)


def with_holdout(plan: Plan, holdout: Holdout) -> Plan:
    """Return the plan with another way to hold rows out. Its grouping stays."""
    return replace(plan, holdout=holdout, test=None, test_source=None)


def second_table(request: OptionRequest, path: Path, training: Table) -> Table:
    """Read a file to classify or to test on."""
    options = request.read(SecondFileOptions)
    sheet = options.second_sheet or options.second_table
    return read_second(
        path, training, ReadOptions(sheet=sheet, picture_folder=options.second_picture_folder)
    )


def _holdout(options: EvaluationOptions) -> Holdout | None:
    if options.folds is not None:
        return Folds(options.folds)
    if options.test_last is not None:
        return LastRows(options.test_last)
    if options.test_share is not None:
        return RandomShare(options.test_share)
    return LeaveOneOut() if options.leave_one_out else None


def grouping_options_for(plan: Plan) -> GroupingOptions:
    """Return the options that give this plan's grouping."""
    return GroupingOptions(plan.group, plan.group_copies, plan.time, plan.independent_rows)


def evaluation_options_for(plan: Plan) -> EvaluationOptions:
    """Return the options that give the rest of this plan."""
    options = EvaluationOptions(
        scale_on_all_rows=plan.scale_on_all_rows or None, all_rows=plan.all_rows or None
    )
    if plan.winner and plan.winner.chooser.everything:
        options = replace(options, tuned_all=plan.winner.chooser.aim)
    elif plan.winner:
        options = replace(options, tuned_k=plan.winner.chooser.aim)
    if plan.test:
        return replace(options, test_file=plan.test_source or Path(plan.test.name))
    match plan.holdout:
        case Folds(count=count, seed=seed):
            return replace(options, folds=count, seed=seed)
        case RandomShare(share=share, seed=seed):
            return replace(options, test_share=share, seed=seed)
        case LastRows(count=count):
            return replace(options, test_last=count)
        case LeaveOneOut():
            return replace(options, leave_one_out=True)
