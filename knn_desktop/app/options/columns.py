"""From the column options to a table, and back."""

from dataclasses import replace

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.options.declarations import ColumnOptions
from knn_desktop.app.state.document import Document
from knn_desktop.core.settings import applies
from knn_desktop.data.expressions.editing import picked_condition, steps_from
from knn_desktop.data.expressions.shaping import as_first_derived, refreshed, steps_of, with_steps
from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.steps import LEAKS, Derive, DropCopies, Filter, PickRows
from knn_desktop.data.table.table import Table
from knn_desktop.data.table.to_dataset import features_by_column
from knn_desktop.util.errors import InputError


def with_columns(document: Document, options: ColumnOptions) -> Document:
    """Return the document with these steps, kinds, roles and weights added to its own."""
    if (options.target is not None) + (options.estimate is not None) + options.no_target > 1:
        raise InputError("Name one target: a column of classes, a number to estimate, or none.")
    table = _with_steps(document.table, options)
    table = _with_kinds(table, options)
    table = refreshed(_with_roles(table, options))
    document = document.with_table(table)
    weights = dict(document.settings.weights)
    for name, weight in options.weight:
        weights |= dict.fromkeys(_features_named(table, name), weight)
    return replace(document, settings=replace(document.settings, weights=weights))


def _with_steps(table: Table, options: ColumnOptions) -> Table:
    derived = [Derive(name, expression) for name, expression in options.derive]
    steps = steps_from(derived, filter(None, options.where), options.drop_copies)
    if not steps:
        return table
    # Expressions see the file's own columns in the kinds that were asked for.
    known = replace(
        options,
        target=options.target if table.find(options.target or "") else None,
        estimate=options.estimate if table.find(options.estimate or "") else None,
        kinds=tuple((name, kind) for name, kind in options.kinds if table.find(name)),
        ordinal=tuple((name, levels) for name, levels in options.ordinal if table.find(name)),
    )
    if (known.target, known.estimate) != (options.target, options.estimate):
        table = table.without_target()
    table = _with_kinds(table, known)
    # A column that is derived again takes its new expression, in its old place.
    again = {step.name: step for step in derived}
    old = (again.get(s.name, s) if isinstance(s, Derive) else s for s in steps_of(table))
    return with_steps(table, [*old, *steps])


def _with_kinds(table: Table, options: ColumnOptions) -> Table:
    if options.target is not None:
        column = table.column(options.target)
        if column is not table.target or (table.estimates and not column.class_problem()):
            table = table.with_target(options.target, column.is_quantity)
    if options.estimate is not None:
        table = table.with_target(options.estimate, is_number=True)
    if options.no_target:
        table = table.without_target()
    for name, kind in dict(options.kinds).items():
        column = table.column(name)
        is_numbered_target = column is table.target and column.own_kind is ColumnKind.NUMBER
        if is_numbered_target and kind is ColumnKind.CATEGORY:
            table = table.with_target(name, is_number=False)  # Expressions still see its numbers.
        else:
            table = table.with_kind(name, kind)
    for name, levels in dict(options.ordinal).items():
        table = table.with_kind(name, ColumnKind.ORDINAL, levels)
    return table


def _with_roles(table: Table, options: ColumnOptions) -> Table:
    wanted = [table.column(name).name for name in options.features]
    ignored = [table.column(name).name for name in options.ignore]
    target = table.target
    if target and target.name in wanted + ignored:
        raise InputError(
            f"“{target.name}” is the class column, so it cannot also be "
            f"{'a feature' if target.name in wanted else 'ignored'}. Name another target."
        )
    if options.row_weight is not None:
        weight = table.column(options.row_weight)
        if weight is target or weight.name in wanted + ignored:
            raise InputError(
                f"“{weight.name}” cannot weigh the rows while it is the target, a feature or "
                "ignored."
            )
        table = table.with_role(weight.name, Role.WEIGHT)
    if wanted:
        ignored += [name for name in _feature_columns(table) if name not in wanted]
    else:  # To give a column a kind is to ask for it to count.
        retyped = (table.column(name) for name, _ in (*options.kinds, *options.ordinal))
        free = (column for column in retyped if column.role not in (Role.TARGET, Role.WEIGHT))
        wanted = [column.name for column in free if column.reason not in LEAKS]
    for name in wanted:
        table = table.with_role(name, Role.FEATURE)
    for name in ignored:
        table = table.with_role(name, Role.IGNORED)
    return table


def _feature_columns(table: Table) -> tuple[str, ...]:
    return tuple(column.name for column in table.columns if column.role is Role.FEATURE)


def _features_named(table: Table, name: str) -> list[str]:
    """Return the feature of this name, or else all the features of the column of this name."""
    parts = {c.name: [f.name for f in features] for c, features in features_by_column(table)}
    if any(name in names for names in parts.values()):
        return [name]
    column = table.column(name)
    if column.name not in parts:
        raise InputError(f"“{column.name}” is not a feature, so it cannot have a weight.")
    return parts[column.name]


def column_options_for(model: Model, fresh: Table) -> ColumnOptions:
    """Return the options that turn a freshly read table into the model's, with its weights."""
    table = model.table
    options = _step_options(table)
    derived = (as_first_derived(column) for column in table.columns if column.expression)
    fresh = replace(fresh, columns=(*fresh.columns, *derived), steps=table.steps)
    if table.target is None:
        fresh = fresh.without_target()
        options = replace(options, no_target=True)
    else:
        fresh = fresh.with_target(table.target.name, table.estimates)
        if table.estimates:
            options = replace(options, estimate=table.target.name)
        else:
            options = replace(options, target=table.target.name)
            if fresh.column(table.target.name).is_quantity:
                options = replace(options, kinds=((table.target.name, ColumnKind.CATEGORY),))
    weight = table.weight_column
    declared = fresh.weight_column
    if weight and not (declared and declared.name == weight.name):
        fresh = fresh.with_role(weight.name, Role.WEIGHT)
        options = replace(options, row_weight=weight.name)
    elif declared and not weight and table.column(declared.name).role is not Role.FEATURE:
        options = replace(options, ignore=(declared.name,))

    features = _feature_columns(table)
    # The kind of a column that is not a feature still matters to an expression that names it.
    sources = (one.sources for one in table.steps if not isinstance(one.step, DropCopies))
    counted = {*features, *(source.name for some in sources for source in some)}
    used = [column for column in table.columns if column.name in counted]
    retyped = [column for column in used if _is_retyped(column, fresh.column(column.name))]
    ordered = [column for column in used if column.kind is ColumnKind.ORDINAL]
    ordered = [column for column in ordered if column.is_kind_chosen or not column.expression]
    is_guessed = not retyped and features == _feature_columns(fresh)
    if not is_guessed or any(column.name not in features for column in ordered):
        options = replace(options, features=features)
    settings = model.predictor.settings
    return replace(
        options,
        kinds=(*options.kinds, *((column.name, column.kind) for column in retyped)),
        ordinal=tuple((column.name, column.levels) for column in ordered),
        weight=tuple(dict(settings.weights).items()) if applies(settings, "weights") else (),
    )


def _is_retyped(column: Column, fresh: Column) -> bool:
    """A text that is switched on is named too, since it might otherwise become a category."""
    is_switched_on = column.role is Role.FEATURE and fresh.role is not Role.FEATURE
    return column.kind is not fresh.kind or (column.kind is ColumnKind.TEXT and is_switched_on)


def _step_options(table: Table) -> ColumnOptions:
    steps = [applied.step for applied in table.steps if not applied.problem]
    return ColumnOptions(
        derive=tuple((step.name, step.expression) for step in steps if isinstance(step, Derive)),
        where=tuple(
            step.expression if isinstance(step, Filter) else picked_condition(step)
            for step in steps
            if isinstance(step, Filter | PickRows)
        ),
        drop_copies=any(isinstance(step, DropCopies) for step in steps),
    )
