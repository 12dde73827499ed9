"""Warnings about a model that its data bears out, each with the change that would help."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.wording import percent
from knn_desktop.core.explain.advice import distance_contrast, dominant_feature
from knn_desktop.core.plane.axes import rank_axes
from knn_desktop.core.settings import Distance, Scaling, applies
from knn_desktop.data.options import Role
from knn_desktop.data.table.to_dataset import giveaway_features
from knn_desktop.util.progress import Progress, no_progress
from knn_desktop.util.text import listed

_FEATURES_KEPT = 8


@dataclass(frozen=True)
class Change:
    label: str
    settings: Mapping[str, object] = field(default_factory=dict)
    ignore: tuple[str, ...] = ()  # columns


@dataclass(frozen=True)
class Advice:
    topic: str
    text: str
    changes: tuple[Change, ...]


def advise(model: Model, progress: Progress = no_progress) -> tuple[Advice, ...]:
    found = giveaway(model), _dominance(model, progress), _curse(model, progress)
    return tuple(advice for advice in found if advice)


def giveaway(model: Model) -> Advice | None:
    names = giveaway_features(model.dataset)
    if not names or len(model.positions) == 1:
        return None
    columns = tuple(dict.fromkeys(model.column(model.positions[name]).name for name in names))
    one = len(names) == 1
    who = listed((f"“{name}”" for name in names), most=3)
    text = (
        f"{who} {'alone gives' if one else 'each give'} the class away. "
        f"If {'it is' if one else 'they are'} not known before the class is, the accuracy is false."
    )
    return Advice("giveaway", text, (Change(f"Leave {'it' if one else 'them'} out", {}, columns),))


def _dominance(model: Model, progress: Progress) -> Advice | None:
    if not (found := dominant_feature(model.classifier, progress)):
        return None
    settings, column = model.classifier.settings, model.column(found[0])
    name = model.dataset.features[found[0]].name
    text = f"“{name}” makes up {percent(found[1], 0)} of the distance, so the rest hardly count."
    if settings.scaling is Scaling.NONE and applies(settings, "scaling"):
        change = Change("Scale the features", {"scaling": Scaling.MINMAX})
    elif settings.weights:
        change = Change("Reset the weights", {"weights": ()})
    else:
        change = Change("Leave it out", {}, (column.name,))
    return Advice("dominance", text, (change,))


def _curse(model: Model, progress: Progress) -> Advice | None:
    if (ratio := distance_contrast(model.classifier, progress)) is None:
        return None
    pairs = rank_axes(model.dataset, progress=progress)
    ranked = dict.fromkeys(model.column(index).name for p in pairs for index in (p.x, p.y))
    kept = list(ranked)[:_FEATURES_KEPT]
    features = [column.name for column in model.table.columns if column.role is Role.FEATURE]
    changes = []
    if dropped := tuple(name for name in features if name not in kept):
        changes.append(Change(f"Keep the best {len(kept)} features", {}, dropped))
    if model.classifier.settings.distance is not Distance.COSINE:
        changes.append(Change("Try cosine", {"distance": Distance.COSINE}))
    text = (
        f"With {len(model.positions):,} features, a row's nearest neighbour is {percent(ratio, 0)} "
        "as far as its farthest, so “nearest” means little (the curse of dimensionality)."
    )
    return Advice("curse", text, tuple(changes))
