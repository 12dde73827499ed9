"""These tests cover the map, the switch between the views, and the colours."""

import numpy as np
import pytest

from knn_desktop.core.plane import row_map
from tests.ui.driver import CTRL, text_of


@pytest.fixture
def wine(app, samples):
    return app.open(samples / "wine.csv")


def marker(app):
    return app.canvas.frame.point(*app.controller.overlays.query_places(app.canvas.shown)[0])


def test_a_click_asks_about_a_typical_case_and_the_marker_follows_a_drag(wine):
    points = wine.canvas.shown.drawn.points
    labels = wine.controller.model.dataset.labels
    assert "neighbours stay close. Gaps between islands" in text_of(wine.workspace.plot)
    wine.controller.queries.remove()
    wine.click(*points[0])
    assert wine.answer.query.assumed == set(wine.controller.model.positions)
    assert wine.answer.vote.prediction == labels[0]
    wine.drag(points[0], points[177])
    assert (marker(wine).toPoint() - wine.pixel(*points[177])).manhattanLength() <= 1
    assert wine.answer.vote.prediction == labels[177]
    wine.double_click(*points[80])
    assert np.hypot(*(points[wine.answer.query.row] - points[80])) < wine.canvas.frame.pixel[0]


def test_a_typed_case_lies_among_its_neighbours_and_a_box_selects(wine):
    controller, scene = wine.controller, wine.canvas.shown
    controller.queries.remove()
    controller.queries.set(controller.model.fields(controller.model.dataset.record(150)))
    assert marker(wine.settle()).toPoint() == wine.pixel(*scene.drawn.points[150])
    left, right, bottom, top = scene.whole
    wine.drag((left + 0.3, bottom + 0.3), (right - 0.3, top - 0.3), CTRL)
    assert len(controller.view.selection.rows) == 178


def test_only_another_distance_moves_the_map_and_a_project_keeps_it(wine, user, tmp_path):
    before = wine.canvas.shown
    wine.controller.edits.settings(k=9, votes="inverse")
    assert wine.settle().canvas.shown is before
    wine.controller.edits.settings(distance="manhattan")
    assert wine.canvas.interlude
    moved = wine.settle().canvas.grab() and wine.canvas.shown.xs
    assert not np.array_equal(moved, before.xs)
    user.file = tmp_path / "wine.knn"
    assert np.allclose(wine.do("Save").sample("Foods").open(user.file).canvas.shown.xs, moved)


def test_the_switch_shows_one_view_and_two_features_are_the_weightiest(wine):
    plot = wine.workspace.plot
    wine.controller.edits.settings(weights={"ash": 5, "hue": 4})
    wine.press("Two features")
    assert set(wine.controller.view.axes) == {"ash", "hue"}
    wine.controller.queries.type({"ash": "40", "hue": "1"})
    assert wine.canvas.frame.rect.contains(marker(wine.settle()))
    wine.press("Around")
    assert plot.around.isVisible() and not wine.canvas.isVisible()


def test_right_and_wrong_agree_with_the_held_out_score(wine):
    colour = wine.workspace.plot.bar.colour
    wine.choose(colour, "Right and wrong")
    scene, controller = wine.canvas.shown, wine.controller
    correct = controller.model.score(controller.document.plan).scores.correct
    assert np.count_nonzero(scene.marks == dict(scene.colouring.key.entries)["right"]) == correct
    wine.choose(colour, "alcohol")
    alcohol = controller.document.table.column("alcohol").values
    assert (np.diff(wine.canvas.shown.marks[alcohol.argsort()]) >= 0).all()


def test_neighbours_are_placed_before_the_other_rows(app, samples, monkeypatch):
    monkeypatch.setattr(row_map, "MOST_ANCHORS", 60)
    controller = app.controller
    controller.results.maps.places_every_row = False
    app.open(samples / "wine.csv").controller.queries.open_row(7)
    scene = app.settle().canvas.shown
    assert scene.caption.startswith("60 of 178 rows")
    assert np.isfinite(controller.overlays.row_places(scene, app.answer.explanation.rows)).all()
    controller.results.maps.places_every_row = True
    controller.refresh()
    assert np.isfinite(app.settle().canvas.shown.xs).all()


def test_foods_shows_little_beyond_its_scores(foods):
    left, right, _, _ = foods.canvas.frame.zoom
    assert -1 < left < 1 and 10 < right < 12


def test_the_map_of_a_few_rows_does_not_boast_of_its_neighbours(foods):
    foods.press("Map")
    caption = foods.canvas.shown.caption
    assert caption == "Similar rows lie together. Gaps between islands mean nothing."
