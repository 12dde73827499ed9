"""Learning from many short texts, and answering new ones."""

import statistics
import time
from collections.abc import Iterator

import numpy as np
import pandas as pd

import knn_desktop as knn
from benchmarks.harness import Comparison, case, peak_megabytes, reference_file

_ROWS = 100_000
_QUERIES = 50


def spliced_messages(count: int) -> pd.DataFrame:
    """Make messages from the start of one real SMS and the end of another of its class."""
    real = pd.read_csv(reference_file("sms.csv"))
    words = [text.split() for text in real["text"]]
    types = real["type"].to_numpy()
    generator = np.random.default_rng(0)
    starts = generator.integers(len(real), size=count)
    ends = np.empty(count, np.intp)
    for name in np.unique(types):
        own = types[starts] == name
        ends[own] = generator.choice(np.flatnonzero(types == name), own.sum())
    pairs = zip(starts.tolist(), ends.tolist(), strict=True)
    spliced = [" ".join(words[start][:8] + words[end][-7:]) for start, end in pairs]
    return pd.DataFrame({"text": spliced, "type": types[starts]})


def learn_and_answer(rows: int) -> Iterator[Comparison]:
    messages = spliced_messages(rows + _QUERIES)
    analysis = knn.load(messages[:rows], target="type", auto=True)
    before = peak_megabytes()
    start = time.perf_counter()
    processor_start = time.process_time()
    analysis.classifier.prepare()
    seconds = time.perf_counter() - start
    processor = time.process_time() - processor_start
    check = f"{processor:.1f} CPU seconds; the peak rose by {peak_megabytes() - before:,.0f} MB"
    yield Comparison(f"Learn the model, {rows:,} short texts", seconds, check=check)

    times = []
    right = 0
    for text, truth in messages[rows:].itertuples(index=False):
        start = time.perf_counter()
        right += analysis.classify({"text": text}).prediction == truth
        times.append(time.perf_counter() - start)
    assert right >= 0.9 * _QUERIES, f"Only {right} of {_QUERIES} new texts got their class."
    work = "Answer a new text, with the words that counted"
    yield Comparison(work, statistics.median(times), check=f"{right} of {_QUERIES} right")


@case
def texts() -> Iterator[Comparison]:
    yield from learn_and_answer(_ROWS)
