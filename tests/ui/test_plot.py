"""These tests cover what is painted: regions, overlays, Compare and dense plots."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QColor

from knn_desktop.app.analysis.case.answering import answer
from knn_desktop.ui.kit.marks import class_colour
from knn_desktop.ui.kit.theme import DARK, LIGHT, theme
from knn_desktop.ui.plot.layers.points import FadingPointsLayer
from knn_desktop.ui.plot.layers.regions import RegionsLayer
from tests.ui.driver import text_of


def picture(canvas, kind):
    return next(layer for layer in canvas.layers if isinstance(layer, kind)).picture.current


def class_at(image, x, y, classes):
    seen = np.array(image.pixelColor(x, y).getRgb()[:3])
    colours = np.array([class_colour(label, theme()).getRgb()[:3] for label in range(len(classes))])
    return classes[np.abs(colours - seen).sum(axis=1).argmin()]


@pytest.mark.parametrize("distance", ["euclidean", "chebyshev", "cosine", "gower", "pebls"])
@pytest.mark.parametrize(
    "view", [{"axes": ("bill_depth_mm", "sex")}, {"axes": ("body_mass_g", "bill_depth_mm")}]
)
@pytest.mark.usefixtures("no_offer")
def test_the_colour_under_a_pixel_is_the_answer_there(app, distance, view):
    controller = app.sample("Penguins").controller
    app.window.resize(1000, 520)
    controller.queries.open_row(200)
    controller.queries.set({"body_mass_g": None, "island": "Dream"})
    controller.edits.settings(distance=distance)
    controller.show(**view, regions=True)
    shown, model = picture(app.settle().canvas, RegionsLayer), controller.model
    left, right, bottom, top = shown.frame.zoom
    width, height = shown.image.width(), shown.image.height()
    for x, y in np.random.default_rng(0).integers((width, height), size=(40, 2)).tolist():
        at = left + (x + 0.5) * (right - left) / width, top - (y + 0.5) * (top - bottom) / height
        fields = shown.scene.fields_at(model, app.answer.vector, *at)
        expected = answer(model, controller.document.query.with_fields(fields)).prediction
        assert class_at(shown.image, x, y, model.dataset.classes) == expected


@pytest.mark.every_pixel
def test_regions_follow_k_and_are_paler_where_the_vote_is_close(foods):
    def colour(x, y):
        shown = picture(foods.canvas, RegionsLayer)
        at = shown.frame.point(x, y).toPoint()
        return class_at(
            shown.image, at.x(), at.y(), ["fruit", "protein", "vegetable"]
        ), shown.image.pixelColor(at).alpha()

    assert colour(6, 3.9)[0] == colour(9, 3)[0] == "fruit"
    assert colour(6, 3.9)[1] < colour(9, 3)[1]
    foods.type(foods.settings.k.field, "5")
    assert colour(5.9, 3.9)[0] == "protein"


def test_dragging_the_query_redraws_neither_points_nor_regions(foods):
    before = [picture(foods.canvas, kind) for kind in (FadingPointsLayer, RegionsLayer)]
    assert None not in before
    foods.drag((6, 4), (3, 3))
    assert foods.fields == {"sweetness": 3, "crunchiness": 3}
    assert [picture(foods.canvas, kind) for kind in (FadingPointsLayer, RegionsLayer)] == before


@pytest.mark.parametrize("overlay", ["Regions", "Voronoi diagram", "Linear boundary"])
def test_an_overlay_comes_and_goes(foods, overlay):
    before = foods.canvas.grab().toImage()
    assert foods.do(overlay).canvas.grab().toImage() != before
    assert foods.do(overlay).canvas.grab().toImage() == before


def test_voronoi_is_offered_only_where_it_applies(app):
    action = app.sample("Iris").action("Voronoi diagram")
    assert action.isEnabled()
    app.show_page("Values").press("Fill with typical values")
    assert not action.isEnabled()
    app.do("Undo").choose(app.settings.controls["distance"], "Manhattan")
    assert not action.isEnabled()


def test_compare_has_linked_axes_and_errors(app):
    app.sample("Mixture").do("Compare")
    compare = app.workspace.plot.compare
    assert text_of(compare).count("Held-out error") == 3
    assert compare.captions[2].startswith("k = 1\nTraining error 0.0%")
    compare.canvases[0].pointer.zoom(0.5)
    assert len({canvas.frame.zoom for canvas in compare.canvases}) == 1
    assert (
        picture(compare.canvases[1], RegionsLayer).image
        != picture(compare.canvases[2], RegionsLayer).image
    )
    app.controller.queries.type({"x": "0.5", "y": "0.5"})
    assert compare.canvases[1].layers[-1].answer.current == app.answer.prediction
    app.type(compare.boxes[0], "1")
    assert compare.captions[1] == compare.captions[2]


def test_best_axes(app):
    entries = app.sample("Wine").workspace.plot.axes.best.actions()
    entries[2].trigger()
    assert all(name in entries[2].text() for name in app.controller.view.axes)


@pytest.mark.every_pixel
@pytest.mark.usefixtures("blank_start", "no_offer")
def test_a_rare_class_stays_visible_in_a_dense_plot(app, write):
    points = np.random.default_rng(0).normal(size=(40_000, 2)).round(4)
    app.open(write("x,y,class\n0,0,rare\n" + "".join(f"{x},{y},common\n" for x, y in points)))
    shown = picture(app.canvas, FadingPointsLayer)
    at = shown.frame.point(0, 0).toPoint()
    assert shown.image.pixelColor(at).name() == class_colour(1, theme()).name()
    assert class_at(shown.image, at.x() + 12, at.y(), ["common", "rare"]) == "common"


def test_thirty_classes_have_thirty_colours():
    for colours in LIGHT, DARK:
        assert len({class_colour(label, colours).name() for label in range(30)}) == 30


def test_the_theme_can_be_chosen(foods):
    for choice, colours in ("dark", DARK), ("light", LIGHT):
        foods.window.choose_theme(choice)
        assert foods.settle().canvas.grab().toImage().pixelColor(QPoint(2, 2)) == QColor(
            colours.surface
        )


def test_axes_show_the_files_own_units(app, write):
    app.open(
        write(
            "<b>x,y,class\n0.001,100000001,a\n0.005,100000004,b\n0.003,100000009,a\n0.009,100000003,b\n"
        )
    )
    app.controller.show(axes=("<b>x", "y"))
    across, up = (app.canvas.item.getAxis(side) for side in ("bottom", "left"))
    assert across.label.toPlainText().strip() == "<b>x"
    assert across.tickStrings([0.005], 1, 0.001) == ["0.005"]
    assert up.tickStrings([100000004], 1, 2) == ["100,000,004"]
