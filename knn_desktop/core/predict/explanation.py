"""Lists one query's neighbours, with notes in plain words."""

from collections.abc import Iterator, Sequence

import numpy as np

from knn_desktop.core.dataset import FeatureKind
from knn_desktop.core.learn.model import SearchResult
from knn_desktop.core.metric.fitted import FittedMetric
from knn_desktop.core.metric.probe import Probe
from knn_desktop.core.predict.results import Difference, NearestRows
from knn_desktop.core.search.neighbours import TIE
from knn_desktop.core.voting import (
    Voters,
    VoteRule,
    mean_distances,
    nearest_on_average,
    vote_weights,
)
from knn_desktop.util.arrays import Bools, Floats
from knn_desktop.util.text import listed

LEFT_OUT = "Left out for"  # starts a note on features that the model never uses


def nearest_rows(found: SearchResult, k: int, votes: VoteRule) -> NearestRows:
    """List the rows that a search `found`, with their weights in the vote."""
    metric, query, used, neighbours = found
    notes = list(_unused_features(metric, query, used))
    if neighbours is None or not neighbours.counts.any():
        nothing = np.empty(0)
        return NearestRows(
            reason=_reason(query, used),
            k=k,
            rows=np.empty(0, dtype=np.intp),
            distances=nothing,
            weights=nothing,
            exemplar_weights=None,
            used=used,
            notes=tuple(notes),
        )
    distances = neighbours.distances[0]
    # One sort of whole numbers orders tied rows quickly, even when they are a million.
    places = np.concatenate([[0], np.cumsum(distances[1:] > distances[:-1])])
    size = len(metric.dataset)
    rows = np.sort(places * size + neighbours.rows[0]) % size
    weights = vote_weights(neighbours, votes)[0]

    if len(rows) > k and not metric.settings.rote:
        tied = np.count_nonzero(distances * TIE >= neighbours.reach[0])
        if tied == len(rows):
            notes.append(f"The {tied:,} nearest rows are equally near, so they all vote.")
        else:
            notes.append(f"{tied:,} rows tie for {_ordinal(k)} place, so {len(rows):,} rows vote.")
    if len(rows) < k:
        notes.append(f"k is {k:,}, but only {len(rows):,} other rows are left to vote.")
    if not weights.all():
        exact = np.count_nonzero(weights)
        matches = (
            "1 row matches exactly and takes"
            if exact == 1
            else f"{exact:,} rows match exactly and share"
        )
        notes.append(f"{matches} the whole vote.")
    return NearestRows(
        reason="",
        k=k,
        rows=rows,
        distances=distances,
        weights=weights,
        exemplar_weights=None if metric.exemplar_weights is None else metric.exemplar_weights[rows],
        used=used,
        notes=tuple(notes),
    )


@np.errstate(all="ignore")
def differences_of(metric: FittedMetric, probe: Probe, query: Floats, row: int) -> list[Difference]:
    """Each used feature's part in the distance from `query` (F,) to `row`, largest first."""
    compared = metric.compare(probe, np.array([[row]]))
    parts = metric.formula.contributions(probe, *compared)[:, 0, 0]
    apart = metric.formula.distances(probe, *compared).item() > 0
    shares = parts / parts.sum() if apart else np.zeros_like(parts)
    fills = np.full(len(query), np.nan)
    fills[metric.training.numbers] = metric.scales.fill[:, 0]
    fills[metric.numbers[probe.numbers]] = probe.fills[:, 0]  # which differ if a row is left out
    if metric.ranks:
        fills[metric.source.numbers] = metric.source.statistics().median[:, 0]
    record = metric.source.dataset.record(row)
    filled = np.isnan(record) & ~np.isnan(fills)
    values = np.where(filled, fills, record)
    found = [
        Difference(
            feature, float(query[feature]), float(values[feature]), bool(filled[feature]), share
        )
        for feature, share in zip(metric.features_in(probe).tolist(), shares.tolist(), strict=True)
    ]
    return sorted(found, key=lambda difference: (-difference.share, difference.feature))


def _reason(query: Floats, used: Bools) -> str:
    if used.any():
        return "No training row matches the case exactly."
    if np.isnan(query).all():
        return "Every feature is blank, so there is nothing to compare."
    return "None of the case's values can be compared with the training rows."


def _unused_features(metric: FittedMetric, query: Floats, used: Bools) -> Iterator[str]:
    """Why features that the query has were left out."""
    varying = set(metric.training.numbers[np.isfinite(metric.scales.spread[:, 0])].tolist())
    names_by_note: dict[str, list[str]] = {}
    for index in np.flatnonzero(~used & ~np.isnan(query)).tolist():
        feature = metric.source.dataset.features[index]
        is_constant = feature.kind is not FeatureKind.CATEGORY and index not in varying
        if metric.weights[index] == 0 and not (is_constant and metric.settings.auto):
            note = LEFT_OUT + " a weight of 0: {}."
        elif feature.kind is not FeatureKind.NUMBER:
            note = "A value never seen in training counts as blank: {}."
        elif metric.binned and index in varying:
            note = "A value in a bin with no training rows counts as blank: {}."
        else:
            note = LEFT_OUT + " not varying in the training rows: {}."
        names_by_note.setdefault(note, []).append(feature.name)
    return (note.format(listed(names, most=5)) for note, names in names_by_note.items())


def tie_note(
    classes: Sequence[str], voters: Voters, shares: Floats, winner: int, votes: VoteRule
) -> str:
    leading = shares * TIE >= shares.max()
    nearest = nearest_on_average(leading[:, None], mean_distances(voters, votes))[:, 0]
    sizes = voters.class_sizes[nearest, 0]
    if len(sizes) == 1:
        why = "its voters are nearer on average"
    elif np.count_nonzero(sizes == sizes.max()) == 1:
        why = "the voters are equally near, and it has more training rows"
    else:
        why = "nothing else separates them, and its name sorts first"
    rivals = listed([classes[label] for label in np.flatnonzero(leading).tolist()], most=5)
    return f"The vote is a tie between {rivals}, and goes to {classes[winner]}: {why}."


def _ordinal(number: int) -> str:
    endings = {} if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}
    return f"{number:,}{endings.get(number % 10, 'th')}"
