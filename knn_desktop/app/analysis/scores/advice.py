"""Warnings about a model that its data bears out, each with the change that would help."""

from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.scores.warnings import TRY_LEARNED, Advice, Change
from knn_desktop.app.analysis.wording import percent
from knn_desktop.core.explain.advice import distance_contrast, dominant_feature
from knn_desktop.core.settings import Distance, Scaling, applies


def advise(model: Model) -> tuple[Advice, ...]:
    return tuple(filter(None, [_dominance(model), _curse(model)]))


def _dominance(model: Model) -> Advice | None:
    if not (found := dominant_feature(model.predictor)):
        return None
    feature, share = found
    settings = model.predictor.settings
    name = model.dataset.features[feature].name
    text = f"“{name}” makes up {percent(share, 0)} of the distance, so the rest hardly count."
    if settings.scaling is Scaling.NONE and applies(settings, "scaling"):
        change = Change("Scale the features", settings={"scaling": Scaling.MINMAX})
    elif settings.weights:
        change = Change("Reset the weights", settings={"weights": ()})
    else:
        change = Change("Leave it out", ignore=(model.column(feature).name,))
    return Advice("dominance", text, (change,))


def _curse(model: Model) -> Advice | None:
    if model.predictor.settings.auto or (ratio := distance_contrast(model.predictor)) is None:
        return None
    # Features picked on all the rows would flatter the score. The learner weighs them in each fold.
    changes = [TRY_LEARNED] if model.can_learn else []
    if model.predictor.settings.distance is not Distance.COSINE:
        changes.append(Change("Try cosine", settings={"distance": Distance.COSINE}))
    text = (
        f"With {len(model.positions):,} features, a row's nearest neighbour is {percent(ratio, 0)} "
        "as far as its farthest, so “nearest” means little (the curse of dimensionality)."
    )
    return Advice("curse", text, tuple(changes))
