"""The window on a million rows: opening, clicking, and how long the event loop stalls."""

import gc
import statistics
import time
from collections.abc import Callable, Iterator

import numpy as np

from benchmarks.driver import ROWS, Window, csv_file
from benchmarks.harness import Comparison, case, peak_megabytes, reference_file, timed
from benchmarks.workloads import K
from knn_desktop.app.runtime.jobs import Lane


@case
def open_file() -> Iterator[Comparison]:
    import pandas as pd

    path, window = csv_file(), Window()
    times = [window.open(path)]
    window.settle()
    megabytes = path.stat().st_size / 1e6
    multiple = peak_megabytes() / megabytes
    for _ in range(2):
        times.append(window.open(path))
        window.settle()
    ours = window.controller.document.table
    window.close()
    peer, theirs = timed(lambda: pd.read_csv(path), runs=3)
    assert np.allclose(ours.column("f7").values, theirs["f7"], rtol=1e-15, atol=0)
    memory = f"{multiple:.1f}x the {megabytes:.0f} MB file"
    check = f"same values; the first opening peaks at {memory}"
    yield Comparison(
        "1M x 30 CSV to the first plot", statistics.median(times), "read_csv", peer, check
    )


@case
def click() -> Iterator[Comparison]:
    from sklearn.neighbors import NearestNeighbors

    window = Window()
    window.open(csv_file())
    controller = window.controller
    controller.queries.remove()  # The opening example is a row, which the peer would find too.
    controller.edits.settings(k=K)
    rows = controller.model.dataset.records(np.arange(ROWS))
    low, extent = rows.min(axis=0), np.ptp(rows, axis=0)
    rows = (rows - low) / extent
    query = rows[:1] + 0.01
    peer = NearestNeighbors(n_neighbors=K).fit(rows)
    peer_seconds, _ = timed(lambda: peer.kneighbors(query), runs=15)
    for work in "2 features", "all 30 features":
        window.settle()
        times = []
        for at in window.clicks(15):
            window.settle()
            times.append(window.click(at))
        plot, whole = np.median(times, axis=0)
        answer = controller.results.answer
        given = answer.given
        scaled = ((answer.vector - low) / extent)[None, given]
        expected = (
            NearestNeighbors(n_neighbors=K, algorithm="brute")
            .fit(rows[:, given])
            .kneighbors(scaled)[1]
        )
        assert set(expected[0]) <= set(answer.explanation.rows)
        yield Comparison(
            f"Click to painted neighbours, 1M rows, {work}",
            plot,
            "scikit-learn's bare query",
            peer_seconds,
            f"same neighbours; the whole window takes {whole * 1000:.0f} ms",
        )
        controller.queries.fill()

    for work, fields in ("all 30 features", None), ("2 features", {}):
        medians = []
        for auto in False, True:
            controller.edits.settings(auto=auto, k=None)
            if fields is not None:
                controller.queries.remove()
                window.settle()
                window.click(window.spots(1)[0])
            window.settle()
            times = []
            for at in window.clicks(15):
                window.pause(0.3)
                times.append(window.click(at)[0])
            medians.append(np.median(times))
        yield Comparison(
            f"A click with the learned model, {work}", medians[1], "the default model", medians[0]
        )
    window.close()


@case
def headline() -> Iterator[Comparison]:
    from knn_desktop.app.state.first_model import FirstModel

    path = reference_file("adult_full.csv")
    window = Window()
    window.controller.files.first_model = FirstModel.BY_SIZE
    result = window.controller.quality.headline
    start = time.perf_counter()
    window.open(path)
    window.controller.question.answer("income_bracket")
    window.until(lambda: result.value)
    first = time.perf_counter() - start
    window.until(lambda: result.current)
    seconds = time.perf_counter() - start
    assert window.controller.document.settings.auto, "the model is not the learned one"
    check = f"{result.value.title}; a first score after {first:.1f} s"
    window.close()
    yield Comparison("Opening Adult to the learned model's headline", seconds, check=check)


@case
def filter_rows() -> Iterator[Comparison]:
    import pandas as pd

    window, frame = Window(), pd.read_csv(csv_file())
    window.open(csv_file())
    grid, times = window.workspace.tabs.data.grid, []
    for limit in range(5):
        window.settle()
        start, before, condition = time.perf_counter(), grid.count, f"f1 > 0.{limit} and f2 < 0.5"
        window.controller.steps.filter(condition)
        window.until(lambda before=before: grid.count != before)
        grid.viewport().repaint()
        times.append(time.perf_counter() - start)
    peer, theirs = timed(lambda: frame.query(condition))
    assert grid.count == len(theirs), "the rows differ"
    window.close()
    work = "Filter 1M rows by two comparisons, until the table shows them"
    yield Comparison(work, statistics.median(times), "DataFrame.query", peer, "same rows")


@case
def stalls() -> Iterator[Comparison]:
    from knn_desktop.app.state.tabs import Tab

    path, window = csv_file(), Window()
    controller, data, canvas = window.controller, window.workspace.tabs.data, window.canvas

    def hover() -> None:
        for at in window.spots(40):
            window.test.mouseMove(canvas.viewport(), at)
            window.pause(1 / 60)

    def zoom() -> None:
        for factor in [0.8] * 12 + [1.25] * 12:
            canvas.pointer.zoom(factor)
            window.pause(1 / 30)

    def drag_query() -> None:
        window.click(at := window.spots(1)[0])
        window.drag(at)

    def drag_row() -> None:
        controller.queries.open_row(123_456)
        window.pause(0.5)
        window.drag(canvas.frame.point(*controller.queries.position(canvas.shown)).toPoint())

    def evaluate() -> None:
        controller.show(tab=Tab.EVALUATION)
        window.pause(8)
        job = next(job for job in controller.jobs.running if job.label == "Evaluating")
        start = time.perf_counter()
        controller.cancel(job.lane)
        window.until(job.ended.is_set)
        cancelling.append(time.perf_counter() - start)

    cancelling: list[float] = []
    acts: dict[str, Callable[[], object]] = {
        "loading": lambda: window.open(path),
        "hover": hover,
        "pan": lambda: window.drag(window.spots(1)[0]),
        "zoom": zoom,
        "dragging a query": drag_query,
        "dragging a row": drag_row,
        "changing an axis": lambda: controller.show(axes=("f3", "f4"), zoom=None),
        "sort": lambda: data.grid.sort_by(5),
        "select all": data.grid.selectAll,
        "profile": lambda: controller.show(profiled="f3"),
        "search": lambda: data.search.setText("1.234"),
        "filter": lambda: controller.steps.filter("f1 > -2"),
        "learning": lambda: controller.edits.learned(True),
        "evaluation": evaluate,
    }
    for name, act in acts.items():
        stall = window.longest_stall(act)
        yield Comparison(f"Longest stall: {name}", stall)
    yield Comparison(
        "Cancel, until the evaluation's thread is free",
        cancelling[0],
    )
    window.close()


@case
def leaks() -> Iterator[Comparison]:
    import psutil

    path, window = csv_file(100_000), Window()
    window.open(path)

    def megabytes() -> float:
        window.settle()
        gc.collect()
        return psutil.Process().memory_info().rss / 1e6

    def query(count: int) -> None:
        for at in window.clicks(count):
            window.click(at)

    def reload(count: int) -> None:
        for _ in range(count):
            window.controller.files.reread()
            window.until(lambda: not window.controller.jobs.is_busy(Lane.LOAD))
            window.pause(0.5)

    for work, act, count in ("queries", query, 1000), ("reloads", reload, 50):
        act(count // 5)  # until the caches and the allocator have filled
        before, start = megabytes(), time.perf_counter()
        act(count)
        seconds = time.perf_counter() - start
        yield Comparison(
            f"{count:,} {work}, 100k x 30",
            seconds,
            check=f"{before:.0f} MB before, {megabytes():.0f} MB after",
        )
    window.close()
