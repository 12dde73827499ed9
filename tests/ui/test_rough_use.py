"""These tests act at random on the real window with real threads, and wait for nothing.

Each run starts with the errands of its table, so that no action is left to chance.
"""

import os
import random
import time
from dataclasses import replace
from functools import partial

import pandas as pd
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox, QPlainTextEdit, QPushButton

from knn_desktop.app.analysis.case.answering import answer
from knn_desktop.app.analysis.labelling.offers import working_model
from knn_desktop.app.analysis.scores.headline import headline_of
from knn_desktop.app.analysis.scores.measuring import measure_model
from knn_desktop.app.analysis.wording import measure
from knn_desktop.app.state.samples import SAMPLES
from knn_desktop.app.state.tabs import Tab
from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.table.steps import Derive
from knn_desktop.ui.kit.grid import Grid
from knn_desktop.ui.kit.widgets import Choice
from knn_desktop.ui.pictures.pad import Pad
from knn_desktop.ui.plot.around.view import AroundView
from knn_desktop.ui.plot.charts.chart import Chart
from knn_desktop.ui.shell.action_types import Action
from knn_desktop.ui.shell.actions import MENUS
from knn_desktop.ui.tabs.review.labelling import LabellingPage
from knn_desktop.util.errors import InputError
from tests.app.test_pictures import NAMES, drawn, put
from tests.ui.driver import CTRL, LEFT, PLAIN, SHIFT, column

SMALL_SAMPLES = [sample for sample in SAMPLES if sample.path.stat().st_size < 50_000]
SEEDS = range(int(os.environ.get("KNN_ROUGH_SEEDS", "6")))
_SLOW = "export-report", "quit"
_AVOIDED = "Download", "Search all"
ERRANDS = {  # An errand is an action's id, a method of the monkey, or the start of a caption.
    "penguins": "learned, remove-query, plot-features, click_middle, voronoi, boundary, "
    "regions, compare, compare, "
    "zoom-in, zoom-out, fit, plot-around, add-query, next-query, why, type-query, name-query, "
    "neighbours, remove-query, undo, redo, focus-plot, set-k, increase-k, decrease-k, new-sketch",
    "cars": "click_middle, export-neighbours, export-plot, copy-plot, copy-explanation, "
    "copy-command, classify-file, Shifts, guard, export-predictions, tab-predictions, add-rows",
    "no target": "plot-map, tab-review, Odd rows, first_line, Exclude, Near-duplicates, "
    "first_line, Keep one, select-nothing, tab-data, find, profile, filter, derive, drop-copies, "
    "import-options, tour, shortcuts, about, paste-table, open",
    "texts": "tab-review, Label the rest, label, label, write, change_source, reload, add-rows, "
    "export-table, save-used-only, save, save-as",
    "pixels": "pixels, show_pad, draw, plan, decide, tab-evaluation, learned, learned",
    "pictures": "paste_picture, paste, export-case, skipped-pictures, classify-folder, pin, "
    "tab-best-k, export-report, open-folder",
}


class Monkey:
    def __init__(self, app, seed, files, user):
        self.app, self.controller, self.files = app, app.controller, files
        self.actions, self.user = app.window.menus.actions, user
        self.folder = files[0].parent
        user.file = self.folder / "written"
        self.random = random.Random(seed)
        self.pick = self.random.choice

    def act(self):
        common = [self.click, self.drag, self.menu, self.menu, self.choose, self.cell, self.undo]
        rare = [self.open, self.k, self.edit, self.columns, self.cancel, self.zoom, self.sort]
        rare += [self.step, self.aim, self.chart, self.target, self.paste]
        rare += [self.write, self.draw, self.paste_picture, self.label, self.label, self.reopen]
        rare += [self.submenu, self.change_source, self.first_line]
        self.pick([*common, self.press] * 2 + rare)()
        if self.random.random() < 0.4:
            time.sleep(self.random.random() / 50)
        QApplication.processEvents()

    def spot(self):
        return QPoint(*(self.random.randrange(size) for size in self.app.canvas.size().toTuple()))

    def open(self):
        if self.random.random() < 0.6:
            self.controller.files.open_sample(self.pick(SMALL_SAMPLES))
        else:
            self.controller.files.open(self.pick(self.files))

    def click(self):
        click = self.pick([QTest.mouseClick, QTest.mouseClick, QTest.mouseDClick])
        click(self.app.canvas.viewport(), LEFT, self.pick([PLAIN, PLAIN, SHIFT, CTRL]), self.spot())

    def drag(self):
        view = self.app.canvas.viewport()
        QTest.mousePress(view, LEFT, self.pick([PLAIN, CTRL, CTRL | SHIFT]), self.spot())
        QTest.mouseMove(view, self.spot())
        QTest.mouseMove(view, end := self.spot())
        QTest.mouseRelease(view, LEFT, PLAIN, end)

    def zoom(self):
        self.app.wheel(self.spot(), self.pick([-5, 2, 8]))

    def menu(self):
        offered = [name for name, action in self.actions.items() if action.isEnabled()]
        self.trigger(self.pick([name for name in offered if name not in _SLOW]))

    def submenu(self):
        menus = self.app.window.menus.submenus
        menu = menus[self.pick(["recent", "add-as-row", "first-model"])]
        menu.aboutToShow.emit()
        if menu.menuAction().isVisible() and menu.actions():
            self.pick(menu.actions()).trigger()

    def trigger(self, name):
        """Run an action, with a fitting file for it to choose."""
        if name.endswith("folder"):
            self.user.file = self.folder / "shots"
        elif name in ("add-rows", "classify-file"):
            self.user.file = self.next_month()
        elif name == "open":
            self.user.file = self.pick(self.files)
        self.actions[name].trigger()
        self.user.file = self.folder / f"written-{self.random.getrandbits(32)}"

    def next_month(self):
        """Write some of the open table's rows, with their numbers shifted."""
        table = self.controller.document.table
        path = self.folder / f"month-{self.random.getrandbits(32)}.csv"
        rows = range(0, table.rows, table.rows // 50 + 1)
        cells = {one.name: [one.text(row) for row in rows] for one in table.columns}
        for one in table.columns:
            if one.kind is ColumnKind.NUMBER and one.role is Role.FEATURE:
                cells[one.name] = one.values[rows] * 1.8
        pd.DataFrame(cells).to_csv(path, index=False)
        return path

    def change_source(self):
        """Move the first row of one of this test's own files to its end."""
        source = self.controller.document.source
        if source and source.parent == self.folder and source.suffix == ".csv":
            header, *lines = source.read_text(encoding="utf-8").splitlines()
            source.write_text("\n".join([header, *lines[1:], *lines[:1], ""]), encoding="utf-8")

    def run_errand(self, errand):
        """Do what is asked. It waits only if that is not on offer yet, and fails if it never is."""
        if not self._find(errand):
            self.app.settle()
        run = self._find(errand)
        assert run, errand
        run()
        QApplication.processEvents()

    def _find(self, errand):
        if errand in self.actions:
            return self.actions[errand].isEnabled() and partial(self.trigger, errand)
        if errand.islower():
            return not self.controller.jobs.running and getattr(self, errand)
        button = self._any(QPushButton, lambda one: one.text().startswith(errand))
        return button and button.click

    def click_middle(self):
        self.app.click_middle()

    def show_pad(self):
        self.app.show_page("Draw")

    def first_line(self):
        if grid := self._any(Grid, lambda one: one.count and self.app.tabs.isAncestorOf(one)):
            grid.selectRow(0)

    def undo(self):
        self.actions[self.pick(["undo", "undo", "redo"])].trigger()

    def _any(self, kind, test):
        found = [
            w
            for w in self.app.window.findChildren(kind)
            if w.isVisible() and w.isEnabled() and test(w)
        ]
        return self.pick(found) if found else None

    def choose(self):
        if choice := self._any(Choice, Choice.count):
            choice.setCurrentIndex(index := self.random.randrange(choice.count()))
            choice.activated.emit(index)

    def press(self):
        if one := self._any(QPushButton, lambda b: not (b.menu() or b.text().startswith(_AVOIDED))):
            one.click()

    def chart(self):
        if view := self._any(Chart, bool) or self._any(AroundView, bool):
            area = view.viewport() if isinstance(view, Chart) else view
            start, end = (QPoint(*map(self.random.randrange, area.size().toTuple())) for _ in "ab")
            QTest.mousePress(area, LEFT, PLAIN, start)
            QTest.mouseMove(area, end := self.pick([start, end]))
            QTest.mouseRelease(area, LEFT, PLAIN, end)

    def target(self):
        names = [column.name for column in self.controller.document.table.columns]
        self.controller.edits.target(self.pick([None, *names]))

    def step(self):
        name, steps = self.pick(self.controller.document.table.columns).name, self.controller.steps
        if self.random.random() < 0.5:
            steps.filter(self.pick(["", f"not blank([{name}])", f"[{name}] > 4", "1 >", "1 > 2"]))
        else:
            text = self.pick(["log([{}])", "bin([{}], 3)", "[{}] / 0", "blank([{}])"]).format(name)
            steps.derive(Derive(f"new {self.random.randrange(3)}", text), as_target="bin" in text)

    def aim(self):
        if (model := self.controller.model) and model.dataset.classes:
            cut_off = self.pick([{"catch": 0.9}, {"threshold": 0.2}, {"miss_cost": 4}, {}])
            self.controller.edits.rule(self.pick(model.dataset.classes), **cut_off)
        elif model and model.estimates:
            self.controller.queries.aim("30")

    def paste(self):
        if (table := self.controller.document.table).rows:
            line = "\t".join(column.text(0) for column in table.columns)
            self.controller.predictions.paste_rows("\n".join([line] * self.pick([1, 2, 30])))

    def write(self):
        if box := self._any(QPlainTextEdit, bool):
            QTest.keyClicks(box, self.pick(["refund ", "<b>", "zzz", " "]))

    def draw(self):
        if pad := self._any(Pad, bool):
            start, end = (QPoint(*map(self.random.randrange, pad.size().toTuple())) for _ in "ab")
            QTest.mousePress(pad, LEFT, PLAIN, start)
            QTest.mouseMove(pad, end)
            QTest.mouseRelease(pad, LEFT, PLAIN, end)

    def paste_picture(self):
        picture = QImage(20, 20, QImage.Format.Format_RGB32)
        picture.fill(self.pick(["red", "blue"]))
        QApplication.clipboard().setImage(picture)
        self.actions["paste"].trigger()

    def label(self):
        self.controller.show(tab=Tab.REVIEW)
        QApplication.processEvents()
        if page := self._any(LabellingPage, bool):
            QTest.keyClicks(page, self.pick("\r 1pr+"))

    def reopen(self):
        files = self.controller.files
        project = self.files[0].with_name("work.knn")
        files.save(project, then=lambda: files.open(project))

    def cell(self):
        if grid := self._any(Grid, lambda grid: grid.count):
            at = QPoint(
                *(self.random.randrange(max(1, size)) for size in grid.viewport().size().toTuple())
            )
            QTest.mouseClick(grid.viewport(), LEFT, PLAIN, at)
            QTest.mouseDClick(grid.viewport(), LEFT, PLAIN, at)

    def sort(self):
        if grid := self._any(Grid, lambda grid: grid.fields and hasattr(grid, "sort_by")):
            grid.sort_by(self.random.randrange(len(grid.fields)))

    def k(self):
        self.app.settings.k.field.setValue(self.pick([1, 2, 7, 10, 15, 150, 9999]))

    def edit(self):
        edits, table = self.controller.edits, self.controller.document.table
        row, one = self.random.randrange(table.rows or 1), self.pick(table.columns)
        if not table.rows:
            return
        self.pick(
            [
                lambda: edits.exclude([row]),
                lambda: edits.cells(one.name, {row: self.pick(["", "3", "new", one.text(0)])}),
                lambda: edits.add_query_as_row("added"),
            ]
        )()

    def columns(self):
        name = self.pick(self.controller.document.table.columns).name
        if self.random.random() < 0.5:
            self.controller.edits.roles({name: self.pick([Role.FEATURE, Role.IGNORED, Role.NAME])})
        else:
            self.controller.edits.kind(name, self.pick(list(ColumnKind)))

    def cancel(self):
        if running := self.controller.jobs.running:
            self.controller.cancel(self.pick(running).lane)


def assert_shown_is_fresh(app):
    app.controller.resume()
    controller = app.settle().controller
    document = controller.document
    assert app.window.grab().width() > 0
    try:
        model = working_model(document)
    except InputError as problem:
        assert (controller.model, controller.problem) == (None, str(problem))
        return
    if model.target and (shown := controller.quality.headline.current):
        plain = replace(
            model.predictor.settings.with_rule(None),
            chances=model.predictor.settings.wants_chances and not model.estimates,
        )
        fresh = headline_of(model, document.plan, model.with_settings(plain).score(document.plan))
        assert app.settings.score.title.text() == shown.title == fresh.title
    if controller.view.tab is Tab.EVALUATION and not controller.studies.evaluation.error:
        assert app.page("evaluation").title.text() == measure_model(model, document.plan).title
    if document.query and not controller.results.answers.error:
        fresh = answer(model, document.query)
        assert app.headline == fresh.headline
        if fresh.voters and not app.tabs.data.gallery.isVisible():
            shown = zip(
                *(column(app.neighbours, title) for title in ("Row", "Distance")),
                strict=True,
            )
            expected = [
                (f"{n.row:,}", ("≈" if n.filled else "") + measure(n.distance))
                for n in fresh.neighbours
            ]
            assert list(shown) == expected


def files_of_each_kind(write, samples):
    """Return messages that are mostly unlabelled, a table of pixels, and a folder of pictures."""
    messages = pd.read_csv(samples / "messages.csv").iloc[::3]
    messages.iloc[30:, -1] = None
    texts = write(messages.to_csv(index=False), "texts.csv")
    pixels = write(pd.read_csv(samples / "digits.csv").head(80).to_csv(index=False), "pixels.csv")
    for seed, name in enumerate(NAMES):
        put(texts.with_name("shots") / name, drawn(name.partition("/")[0], seed))
    (texts.with_name("shots") / "red" / "damaged.png").write_bytes(b"no picture")
    return [texts, pixels, texts.with_name("shots")]


def test_every_action_is_among_the_errands():
    declared = {one.id for menu in MENUS.values() for one in menu if isinstance(one, Action)}
    assert declared - set(", ".join(ERRANDS.values()).split(", ")) == {"quit"}


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_breaks_and_what_is_shown_is_true(launch, user, write, samples, seed):
    user.button = QMessageBox.Discard
    second = write(
        "sweetness,crunchiness,x,y,food_type\n6,4,1,1,fruit\n,2,0,,other\n", "second.csv"
    )
    files = [write("", "empty.csv"), write("a,b,c\n1,,p\n2,x,q\n2,y,\n7,x,p\n3,y,q\n"), second]
    files += files_of_each_kind(write, samples)
    tables = [samples / "penguins.csv", samples / "cars.csv", samples / "penguins.csv", *files[-3:]]
    start = list(ERRANDS)[seed % 6]
    app = launch(threads=True).open(tables[seed % 6])
    if start == "cars":
        app.choose(app.settings.target, "mpg")
    if start == "no target":
        app.choose(app.settings.target, "Nothing: just explore")
    monkey = Monkey(app, seed, files, user)
    for errand in ERRANDS[start].split(", "):
        monkey.run_errand(errand)
    assert_shown_is_fresh(app)
    for _ in range(3):
        for _ in range(25):
            monkey.act()
        assert_shown_is_fresh(app)
    for _ in range(5):
        monkey.act()
    app.controller.studies.search_settings()
    assert app.window.close()  # in mid-job
