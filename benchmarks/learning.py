"""Learning the model, and finding the reasons for an answer."""

import time
import tracemalloc
from collections.abc import Iterator
from importlib.util import find_spec

import numpy as np

import knn_desktop as knn
from benchmarks.harness import Comparison, Skipped, case, reference_file, timed
from benchmarks.workloads import gaussians, prepared, scikit_learn
from knn_desktop.core.explain.contributions import contributions
from knn_desktop.util.arrays import Floats


def telco() -> knn.Dataset:
    return knn.load(reference_file("Telco-Customer-Churn.csv")).classifier.dataset


@case
def learn() -> Iterator[Comparison]:
    """The quality benchmark times smaller tables, beside boosting."""
    dataset = knn.Dataset.from_arrays(*gaussians(1_000_000, 30))
    seconds, _ = timed(lambda: prepared(dataset, auto=True), 1)
    tracemalloc.start()
    prepared(dataset, auto=True)
    check = f"{tracemalloc.get_traced_memory()[1] / 1e6:,.0f} MB beyond the data's 240 MB"
    yield Comparison("Learn the model, 1M rows x 30", seconds, check=check)


@case
def reasons() -> Iterator[Comparison]:
    """Each is judged against a long run of itself, since a peer cannot leave a feature out."""
    if not find_spec("shap"):  # It is not locked, since it would hold numpy back.
        raise Skipped("add --with shap")
    import shap

    dataset, row = telco(), 5
    learned, query, drafts = prepared(dataset, auto=True), dataset.record(row), []

    def ours(**options: float) -> Floats:
        start = time.perf_counter()

        def note_time(_: object) -> None:
            drafts.append(time.perf_counter() - start)

        drafts.clear()
        return contributions(learned, query, 1, leave_out=row, draft=note_time, **options).amounts

    exact = ours(tolerance=0)
    seconds, amounts = timed(ours)
    error = np.abs(amounts - exact).max()

    table = np.nan_to_num(dataset.records(range(len(dataset))))
    table /= np.ptp(table, axis=0)
    peer = scikit_learn(table, dataset.labels, learned.k, metric="manhattan")

    def theirs(orders: int, seed: int) -> Floats:
        explainer = shap.PermutationExplainer(
            lambda x: peer.predict_proba(x)[:, 1], table, seed=seed
        )
        return explainer(table[[row]], max_evals=orders * 39, silent=True).values[0]

    reference, orders = theirs(128, seed=0), 1
    while np.abs(theirs(orders, seed=1) - reference).max() > error and orders < 64:
        orders *= 2
    peer_seconds, _ = timed(lambda: theirs(orders, seed=1), 3)
    check = f"both within {100 * error:.1f} points; our first bars after {drafts[0]:.2f} s"
    yield Comparison("Contributions for a Telco row", seconds, "shap", peer_seconds, check)
