"""What a reader must be told to take a picture for what it is."""

import numpy as np

from knn_desktop.app.analysis.case.filling import assumed_note
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.plot.scene import FeatureScene
from knn_desktop.app.analysis.wording import describe_settings
from knn_desktop.app.state.document import Query
from knn_desktop.util.text import counted, listed


def unplotted(model: Model, scene: FeatureScene, query: Query | None) -> list[str]:
    """Return the features that count in the plot's regions but that its two axes do not show."""
    if model.dataset is not scene.dataset:
        return []
    vector = scene.plane.place(model.vector(query or Query()), np.zeros(1), np.zeros(1))[0]
    names = [name for name, index in model.positions.items() if not np.isnan(vector[index])]
    return [name for name in names if name not in (scene.x.feature, scene.y.feature)]


def slice_caption(model: Model, scene: FeatureScene, query: Query | None) -> str:
    """Say what the plot holds fixed, if it is a slice through more features than it shows."""
    others = unplotted(model, scene, query)
    if not others:
        return ""
    source = "this case"
    if query and query.row is not None:
        source = f"row {query.row + 1:,}" + (" as changed" if query.changed else "")
    rest = f"{others[0]} stays" if len(others) == 1 else f"{len(others):,} others stay"
    return f"The answer if only these two changed; {rest} as in {source}."


def model_conditions(model: Model, without: tuple[str, ...] = ()) -> str:
    """Describe the table and the settings, apart from those titled in `without`."""
    settings = describe_settings(model.fixed_settings, model.idle_settings)
    parts = [f"{title}: {text}" for title, text in settings.items() if title not in without]
    rows = counted(len(model.predictor.training_rows), "row")
    return f"{model.table.name}, {rows}. {'; '.join(parts)}."


def query_conditions(model: Model, query: Query | None, plotted: tuple[str, ...] = ()) -> str:
    """Say which features the answers rest on, and which values were set or assumed."""
    query = query or Query()
    vector = model.vector(query)
    given = {name for name, index in model.positions.items() if not np.isnan(vector[index])}
    used = len(given.union(plotted))
    parts = [f"Uses {used:,} of {counted(len(vector), 'feature')}."]
    if query.row is not None:
        parts.append(f"Row {query.row + 1:,} does not vote.")
    if model.plan_of(query) is not None:
        parts.append("Only the training part that scored the case votes.")
    if model.pixels:  # Their picture says more than their values.
        given -= model.pixels.features
    typed = [name for name in query.fields if name in given and name not in query.assumed]
    values = [f"{n} = {model.brief(model.positions[n], vector[model.positions[n]])}" for n in typed]
    if values:
        parts.append(f"The case has {listed(values, most=6)}.")
    if given & query.assumed:
        parts.append(assumed_note(model, query))
    return " ".join(parts)
