"""From the evaluation options to a plan, and back."""

from dataclasses import replace
from pathlib import Path

from knn_desktop.app.options.declarations import (
    WAYS_TO_HOLD_OUT,
    EvaluationOptions,
    GroupingOptions,
    SecondFileOptions,
)
from knn_desktop.app.options.request import OptionRequest
from knn_desktop.app.state.document import Plan
from knn_desktop.core.holdout import Folds, Holdout, LastRows, LeaveOneOut, RandomShare
from knn_desktop.data.options import ReadOptions
from knn_desktop.data.second_file.matching import read_second
from knn_desktop.data.table.table import Table
from knn_desktop.util.errors import InputError
from knn_desktop.util.text import listed


def planned(request: OptionRequest, plan: Plan, table: Table) -> Plan:
    """Return the plan with whatever the options say in place of its own choices."""
    options = request.read(EvaluationOptions)
    if len(request.given_among(EvaluationOptions) & set(WAYS_TO_HOLD_OUT)) > 1:
        ways = [request.label(name) for name in WAYS_TO_HOLD_OUT]
        raise InputError(f"Give only one of {listed(ways, len(ways))}.")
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
    if request.given_among(GroupingOptions):
        group = None if options.group is None else table.column(options.group).name
        plan = replace(plan, group=group, group_copies=options.group_copies)
    return plan


def with_holdout(plan: Plan, holdout: Holdout) -> Plan:
    """Return the plan with another way to hold rows out. Its grouping stays."""
    return replace(plan, holdout=holdout, test=None, test_source=None)


def second_table(request: OptionRequest, path: Path, training: Table) -> Table:
    """Read a file to classify or to test on."""
    options = request.read(SecondFileOptions)
    sheet = options.second_sheet or options.second_table
    return read_second(path, training, ReadOptions(sheet=sheet))


def _holdout(options: EvaluationOptions) -> Holdout | None:
    if options.folds is not None:
        return Folds(options.folds)
    if options.test_last is not None:
        return LastRows(options.test_last)
    if options.test_share is not None:
        return RandomShare(options.test_share)
    return LeaveOneOut() if options.leave_one_out else None


def grouping_options_for(plan: Plan) -> EvaluationOptions:
    """Return the options that give this plan's grouping, and no more."""
    return EvaluationOptions(group=plan.group, group_copies=plan.group_copies)


def evaluation_options_for(plan: Plan) -> EvaluationOptions:
    """Return the options that give this plan."""
    options = replace(grouping_options_for(plan), scale_on_all_rows=plan.scale_on_all_rows or None)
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
