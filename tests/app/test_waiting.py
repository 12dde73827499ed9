"""Long work shows early results and the time left, and skips what nobody will read."""

import queue
import threading
from dataclasses import replace

import numpy as np
import pytest

from knn_desktop.app.analysis.case.answering import answer
from knn_desktop.app.analysis.case.why import why_of
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.scores import batch
from knn_desktop.app.analysis.scores.predicting import held_out_rows, ranked_list
from knn_desktop.app.controller import quality
from knn_desktop.app.controller.controller import Controller
from knn_desktop.app.project.opening import open_source
from knn_desktop.app.runtime.jobs import Jobs, Lane, Priority, ResultLane
from knn_desktop.app.runtime.pace import Pace
from knn_desktop.app.state.document import Query
from knn_desktop.app.state.first_model import FirstModel
from knn_desktop.core.evaluate import cross_validation
from knn_desktop.util.progress import checkpoint


@pytest.fixture
def path(tmp_path):
    values = np.random.default_rng(0).normal(size=(400, 3)).round(3)
    lines = (f"{a},{b},{'yes' if a + noise > 1 else 'no'}\n" for a, b, noise in values)
    (tmp_path / "rows.csv").write_text("a,b,class\n" + "".join(lines))
    return tmp_path / "rows.csv"


@pytest.fixture
def document(path):
    return open_source(path, None).document


def test_the_time_left_follows_the_pace_of_the_current_stage():
    now = 0
    pace = Pace(lambda: now)
    told = []
    for now, share in (0, 0), (1, 0.001), (60, 0.01), (90, 0.5), (100, 0), (110, 0.2):  # noqa: B007
        pace.record(share)
        told.append(pace.time_left)
    assert told == ["", "", "about 1.6 h left", "about 2 min left", "", "about 40 s left"]


def test_a_draft_has_the_final_answers_of_the_first_folds(document, monkeypatch):
    monkeypatch.setattr(cross_validation, "_DRAFT_SECONDS", 0)
    drafts = []
    final = Model.of(document).score(document.plan, draft=drafts.append)
    assert [len(draft.rows) for draft in drafts] == list(range(120, 400, 40))
    for draft in drafts:
        assert np.array_equal(draft.predicted, final.predicted[draft.rows])
        assert np.array_equal(draft.truth, final.truth[draft.rows])


def test_the_headline_is_provisional_until_the_last_fold(path, monkeypatch):
    monkeypatch.setattr(cross_validation, "_DRAFT_SECONDS", 0)
    calls = queue.Queue()
    controller = Controller(Jobs(calls.put))
    controller.files.first_model = FirstModel.TEXTBOOK
    headline = controller.quality.headline
    seen = threading.Event()

    def publish(draft, publish=quality.publish_draft):
        publish(draft)
        seen.wait(30)

    monkeypatch.setattr(quality, "publish_draft", publish)
    controller.files.open(path)
    while headline.value is None:
        calls.get(timeout=30)()
    assert headline.value.is_provisional and headline.current is None
    assert "a sample of 120 rows" in headline.value.tested_on
    seen.set()
    while headline.current is None:
        calls.get(timeout=30)()
    assert not headline.value.is_provisional and "sample" not in headline.value.tested_on
    controller.close()


def test_reasons_do_not_wait_for_a_score():
    calls = queue.Queue()
    jobs = Jobs(calls.put)
    scoring, explained = threading.Event(), threading.Event()

    def score():
        scoring.set()
        explained.wait(30)

    jobs.start(ResultLane(Priority.SCORING), "", score, print, print, delay=0.001)
    scoring.wait(30)
    jobs.start(ResultLane(Priority.BACKGROUND), "", explained.set, print, print, delay=0.001)
    assert explained.wait(10)
    jobs.close()


def test_heavy_work_starts_after_the_owners_turn_and_is_not_waited_for():
    calls = queue.Queue()
    jobs = Jobs(calls.put)
    jobs.is_heavy = True
    results = []
    jobs.start(Lane.EDIT, "", lambda: "done", results.append, results.append, wait=30)
    assert not results and not jobs.running[0].ended.wait(0.05)
    while jobs.running:
        calls.get(timeout=30)()
    assert results == ["done"]
    jobs.close()


def test_on_a_large_table_the_reasons_stand_still_while_a_click_is_answered(monkeypatch):
    monkeypatch.setattr("knn_desktop.app.runtime.jobs._LONGEST_PAUSE", 30)
    jobs = Jobs(lambda call: call())
    jobs.is_heavy = True
    has_begun, is_clicked, has_gone_on = (threading.Event() for _ in range(3))
    overtaken = queue.Queue()

    def explain():
        has_begun.set()
        is_clicked.wait(30)
        checkpoint()
        has_gone_on.set()

    def respond():
        is_clicked.set()
        overtaken.put(has_gone_on.wait(0.05))

    jobs.start(ResultLane(Priority.BACKGROUND), "", explain, print, print)
    has_begun.wait(30)
    jobs.start(ResultLane(Priority.INTERACTIVE), "", respond, print, print)
    assert not overtaken.get(timeout=30) and has_gone_on.wait(30)
    jobs.close()


def test_a_whole_ranking_explains_its_first_and_its_flagged_rows(document, monkeypatch):
    answered = held_out_rows(Model.of(document), document.plan)
    ranked = ranked_list(answered, "yes")
    flagged = int(ranked.flagged.sum())
    assert 5 < flagged < 150
    for first, expected in (5, flagged), (150, 150):
        monkeypatch.setattr(batch, "FIRST_EXPLAINED", first)
        assert ranked.worth_explaining().tolist() == list(range(expected))
    assert len(ranked.worth_explaining(all_up_to=400)) == 400
    assert len(ranked_list(answered, "yes", top=200).worth_explaining()) == 200
    reasons = ranked.reasons_by_row(np.array([2]))
    assert [at for at, own in enumerate(reasons) if own] == [2] and len(reasons) == 400


def test_a_listed_row_has_the_reasons_that_its_own_why_gives(document):
    model = Model.of(document)
    ranked = ranked_list(held_out_rows(model, document.plan), "yes", top=6)
    for at, reasons in enumerate(ranked.reasons(np.arange(6))):
        why = why_of(answer(model, ranked.query_for(at)))
        largest = sorted(why.features, key=lambda one: -one.total)[:3]
        assert [(one.name, one.total) for one in reasons] == [
            (one.name, pytest.approx(one.total)) for one in largest
        ]


def test_a_likely_row_under_a_high_cut_off_is_explained_as_likely(document):
    ranked = ranked_list(held_out_rows(Model.of(document), document.plan), "yes")
    settings = document.settings.with_rule("yes", threshold=1.0)
    found = answer(Model.of(replace(document, settings=settings)), Query(row=int(ranked.rows[0])))
    assert found.prediction == "no"
    assert why_of(found).sentence.startswith("“yes” is likeliest mainly because")


def test_models_of_the_same_rows_share_what_a_test_file_has_them_learn(document):
    plan = replace(document.plan, test=document.table)
    model = Model.of(document)
    other = Model.of(replace(document, settings=replace(document.settings, k=3)), model)
    assert other.test_for(plan)[0].data is model.test_for(plan)[0].data
    assert other.test_for(plan)[0].k == 3
