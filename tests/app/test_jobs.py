"""Lanes and live results, on real threads."""

import os
import queue
import sys
import threading

import pytest

from knn_desktop.app.runtime.jobs import Jobs, Lane, Priority
from knn_desktop.app.runtime.reactive import Reactive, Request
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import checkpoint


@pytest.fixture
def calls():
    return queue.Queue()


@pytest.fixture
def jobs(calls):
    jobs = Jobs(calls.put)
    yield jobs
    jobs.close()


def drain(jobs, calls):
    while jobs.running:
        calls.get(timeout=30)()


def test_the_newest_request_in_a_lane_wins(jobs, calls):
    started, results = threading.Event(), []

    def endless():
        while True:
            started.set()
            checkpoint()

    jobs.start(Lane.LOAD, "", endless, results.append, results.append)
    started.wait(30)
    jobs.start(Lane.LOAD, "", lambda: "new", results.append, results.append)
    drain(jobs, calls)
    assert results == ["new"]


def test_a_result_that_is_already_on_its_way_is_dropped(jobs, calls):
    results = []
    jobs.start(Lane.LOAD, "", lambda: "old", results.append, results.append)
    arrived = calls.get(timeout=30)
    jobs.start(Lane.LOAD, "", lambda: "new", results.append, results.append)
    arrived()
    drain(jobs, calls)
    assert results == ["new"]


def test_saves_are_never_superseded_and_outlast_closing(jobs):
    gate, written = threading.Event(), []
    for name in "first", "second":

        def save(name=name):
            gate.wait(30)
            checkpoint()
            written.append(name)

        jobs.start(Lane.SAVE, "", save, print, print, supersede=False)
    threading.Timer(0.05, gate.set).start()
    jobs.close(finish=(Lane.SAVE,))
    assert written == ["first", "second"]


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has a priority for each thread.")
def test_only_background_work_gives_way_to_the_window(jobs, calls):
    live = Reactive(jobs, pytest.fail)
    niceness = Request(1, lambda: os.nice(0))
    interactive = live.derive("", lambda: niceness, Priority.INTERACTIVE)
    background = live.derive("", lambda: niceness)
    live.refresh()
    drain(jobs, calls)
    assert interactive.current == os.nice(0)
    assert background.current == min(os.nice(0) + 5, 19)


def test_a_result_runs_only_when_its_key_changes():
    live, state, runs = Reactive(Jobs(), pytest.fail), {"key": 1}, []
    result = live.derive("", lambda: Request(key := state["key"], lambda: runs.append(key) or key))
    for state["key"] in 1, 1, 2, 2:
        live.refresh()
    assert (runs, result.current) == ([1, 2], 2)


def test_an_outdated_value_is_never_current_whatever_the_order(jobs, calls):
    live, state, seen = Reactive(jobs, pytest.fail), {"key": 1}, []
    live.derive("", lambda: seen.append((state["key"], second.current)))
    second = live.derive("", lambda: Request(key := state["key"], lambda: key))
    for state["key"] in 1, 2:
        live.refresh()
        drain(jobs, calls)
    assert set(seen) == {(1, None), (1, 1), (2, None), (2, 2)}


@pytest.mark.parametrize(("late_after", "shown"), [(60, [None, 1, 3]), (-1, [None, 3])])
def test_a_queued_request_lets_recent_work_finish_and_skips_to_the_newest(
    monkeypatch, jobs, calls, late_after, shown
):
    monkeypatch.setattr("knn_desktop.app.runtime.reactive.LATE_AFTER", late_after)
    live, state, seen = Reactive(jobs, pytest.fail), {"key": 1}, []
    result = live.derive("", lambda: Request(key := state["key"], lambda: key, queues=True))
    live.watch(lambda: result.value, lambda: seen.append((result.value, result.current)))
    for state["key"] in 1, 2, 3:
        live.refresh()
    drain(jobs, calls)
    assert seen == [(value, 3 if value == 3 else None) for value in shown]


def test_cancelled_work_stays_outdated_until_resumed(jobs, calls):
    live = Reactive(jobs, pytest.fail)
    result = live.derive("", lambda: Request(1, lambda: "done"))
    live.refresh()
    live.cancel(result.lane)
    assert (result.current, result.late, jobs.running) == (None, True, [])
    live.resume()
    drain(jobs, calls)
    assert result.current == "done"


@pytest.mark.parametrize(("error", "reported"), [(InputError("yours"), 0), (KeyError("ours"), 1)])
def test_a_failure_reaches_the_user(error, reported):
    def fail():
        raise error

    reports = []
    live = Reactive(Jobs(), reports.append)
    result = live.derive("", lambda: Request(1, fail))
    live.refresh()
    assert (result.error, len(reports)) == (error, reported)
