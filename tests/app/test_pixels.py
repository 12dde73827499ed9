"""Squares of pixels are told from other tables, and are explained as pictures."""

from dataclasses import replace
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from knn_desktop.app.analysis.case.answering import answer
from knn_desktop.app.analysis.case.report import case_page
from knn_desktop.app.analysis.case.why import why_of
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.pictures.pixels import find_pixels
from knn_desktop.app.analysis.pictures.strokes import Penmanship
from knn_desktop.app.project.opening import open_sample, open_source
from knn_desktop.app.project.saving import save_work
from knn_desktop.app.state.document import Document, Query
from knn_desktop.app.state.samples import SAMPLES
from knn_desktop.core.settings import Scaling, Settings
from knn_desktop.data.options import ReadOptions
from knn_desktop.data.read.frames import read_frame
from tests.ui.handwriting import DIGITS

SAMPLE = next(one for one in SAMPLES if one.title == "Digits")


def table_of(values):
    return read_frame(pd.DataFrame(values).add_prefix("c"), ReadOptions()).without_target()


@pytest.fixture(scope="module")
def digits():
    return pd.read_csv(SAMPLE.path).to_numpy()[:400]


def enlarged(digits, side, border):
    inner = side - 2 * border
    pictures = (Image.fromarray(one.reshape(8, 8).astype(np.float32)) for one in digits[:, :64])
    resized = (one.resize((inner, inner), Image.Resampling.BILINEAR) for one in pictures)
    return np.array([np.pad(one, border).ravel() for one in resized], np.float64)


@pytest.mark.parametrize("first", [0, 1])
def test_the_pixels_are_found_on_either_side_of_a_label(digits, first):
    names = tuple(f"c{at + first}" for at in range(64))
    assert find_pixels(table_of(np.roll(digits, first, axis=1))) == names


@pytest.mark.parametrize("kind", ["unrelated", "one factor", "spectrum", "shuffled"])
def test_other_tables_of_64_numbers_are_no_pictures(digits, kind):
    random = np.random.default_rng(0)
    noise = random.normal(size=(300, 64))
    values = {
        "unrelated": noise,
        "one factor": noise + 2 * random.normal(size=(300, 1)),
        "spectrum": noise.cumsum(axis=1),
        "shuffled": digits[:, random.permutation(64)],
    }
    assert find_pixels(table_of(values[kind])) == ()


@pytest.mark.parametrize(
    ("side", "border", "paper", "step"), [(16, 0, -1, 1 / 8), (28, 4, 255, -15)]
)
def test_a_drawing_takes_the_size_and_the_ink_of_the_table(digits, side, border, paper, step):
    table = table_of(np.c_[digits[:, 64], paper + step * enlarged(digits, side, border)])
    table = table.with_target("c0", False)
    settings = Settings(k=3, scaling=Scaling.NONE)
    model = Model.of(Document(table, settings=settings, pixels=find_pixels(table)))
    square = model.pixels.square
    pen = Penmanship(square, model.predictor.training_rows)
    for digit in "0237":
        values = dict(zip(square.names, pen.values_of(DIGITS[digit]), strict=True))
        assert answer(model, Query(values)).prediction == digit


def test_a_thumbnail_is_the_row_in_dark_ink(digits):
    model = Model.of(open_sample(SAMPLE).document)
    picture = np.asarray(Image.open(BytesIO(model.thumbnails.of_row(3))))
    step = len(picture) // 8
    assert np.allclose(picture[::step, ::step].ravel(), 255 * (1 - digits[3, :64] / 16), atol=0.51)


def test_the_reasons_are_parts_of_the_picture_and_still_add_up(digits):
    table = table_of(digits[:80]).with_target("c64", False)
    document = Document(table, pixels=find_pixels(table))
    found = answer(Model.of(document), Query(row=7))
    why = why_of(found)
    plain = why_of(answer(Model.of(replace(document, pixels=())), Query(row=7)))
    assert len(why.features) == 9
    assert why.base + sum(one.total for one in why.features) == pytest.approx(why.value)
    assert why.sentence.startswith("“7” mainly because the ")
    heat = np.asarray(Image.open(BytesIO(why.heat)), int)[::14, ::14].reshape(64, 3)
    best = max(plain.features, key=lambda one: one.total)
    assert np.argmax(heat[:, 2] - heat[:, 0]) == int(best.name[1:])
    page = case_page(found, document.plan, for_pdf=False)
    assert page.count("data:image/png") == 2 + found.voters
    assert f"{best.name}:" not in page


@pytest.mark.parametrize("used_only", [False, True])
def test_a_project_keeps_its_pictures(tmp_path, used_only):
    opened = open_sample(SAMPLE)
    save_work(tmp_path / "digits.knn", opened, used_only=used_only)
    before, after = (
        Model.of(one.document) for one in (opened, open_source(tmp_path / "digits.knn"))
    )
    assert after.thumbnails.of_row(5) == before.thumbnails.of_row(5)
