"""This module says what a layer is. To add one, write its file and name it in `plot.py`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter

from knn_desktop.app.analysis.plot.scene import Scene
from knn_desktop.app.runtime.reactive import Request
from knn_desktop.ui.plot.frame import Frame

if TYPE_CHECKING:
    from knn_desktop.ui.plot.canvas import Canvas

Drawing = Callable[[QPainter, Frame], None]
OUTDATED = 0.4  # opacity


class Layer:
    """A layer paints straight onto the canvas, which repaints whenever `inputs` changes."""

    def __init__(self, canvas: "Canvas") -> None:
        self.canvas = canvas
        self.controller = canvas.controller

    def inputs(self) -> object:
        raise NotImplementedError

    def paint(self, painter: QPainter, frame: Frame, scene: Scene) -> None:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Picture:
    scene: Scene
    frame: Frame
    image: QImage
    vectors: Drawing | None = None  # the same as shapes, for export


class PictureLayer(Layer):
    """This layer has a worker draw an image. A pan or zoom moves and scales the last one."""

    task = "Drawing"

    def __init__(self, canvas: "Canvas") -> None:
        super().__init__(canvas)
        self.picture = self.controller.derive(self.task, self._request)

    @property
    def wanted(self) -> bool:
        return True

    @property
    def opacity(self) -> float:
        return 1.0

    def request(self, frame: Frame, scene: Scene) -> Request[Picture] | None:
        raise NotImplementedError

    def _request(self) -> Request[Picture] | None:
        if not (self.canvas.isVisible() and self.wanted):
            return None
        scene = self.canvas.current
        frame = self.canvas.frame
        return self.request(frame.at_origin, scene) if frame and scene else None

    def inputs(self) -> object:
        return self.picture.value, self.wanted, self.opacity

    def paint(self, painter: QPainter, frame: Frame, scene: Scene) -> None:
        picture = self.picture.value
        has_same_axes = picture and scene.has_axes_of(picture.scene)
        if not (picture and self.wanted and has_same_axes):
            return
        painter.setOpacity(self.opacity)
        if self.canvas.exporting and picture.vectors:
            picture.vectors(painter, frame)
        else:
            painter.drawImage(frame.rect_of(picture.frame.zoom), picture.image)


def drawn(scene: Scene, frame: Frame, draw: Drawing, vectors: Drawing | None = None) -> Picture:
    size = round(frame.width * frame.ratio), round(frame.height * frame.ratio)
    image = QImage(*size, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(frame.ratio)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        draw(painter, frame)
    return Picture(scene, frame, image, vectors)


def image_of(rgba: NDArray[np.uint8]) -> QImage:
    """Return an array of shape (height, width, 4) as an image that owns its pixels."""
    height, width, _ = rgba.shape
    rgba = np.ascontiguousarray(rgba)
    borrowed = QImage(rgba.data, width, height, 4 * width, QImage.Format.Format_RGBA8888)
    return borrowed.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
