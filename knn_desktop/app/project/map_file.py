"""The map inside a project's zip. It can be drawn again, so one that does not fit is dropped."""

import zlib
from zipfile import BadZipFile, ZipFile

import numpy as np

from knn_desktop.app.analysis.datasets import dataset_for
from knn_desktop.app.project.v3 import MapV3
from knn_desktop.app.state.document import Document
from knn_desktop.app.state.layout import MapBasis, MapLayout
from knn_desktop.app.state.view import View
from knn_desktop.core.plane.row_map import MOST_ANCHORS, RowMap
from knn_desktop.util.errors import InputError

_POINTS, _ANCHORS = "map/points.f32", "map/anchors.bits"
_FLOAT = np.dtype("<f4")
_FARTHEST = 1e6


def layout_to_store(document: Document, view: View) -> MapLayout | None:
    """Return the map if it is up to date. An older one could tell what an edited cell held."""
    layout = view.layout
    is_current = layout and not layout.is_quick and layout.basis == MapBasis.of(document)
    return layout if is_current else None


def store_map(layout: MapLayout, archive: ZipFile) -> None:
    drawn = layout.drawn
    is_anchor = np.zeros(len(drawn.points), np.bool_)
    is_anchor[drawn.anchors] = True
    archive.writestr(_POINTS, drawn.points.astype(_FLOAT).tobytes())
    archive.writestr(_ANCHORS, np.packbits(is_anchor).tobytes())


def load_map(archive: ZipFile, record: MapV3, document: Document) -> MapLayout | None:
    rows = document.table.rows
    try:
        sizes = [archive.getinfo(name).file_size for name in (_POINTS, _ANCHORS)]
        if sizes != [2 * rows * _FLOAT.itemsize, (rows + 7) // 8]:
            return None
        points = np.frombuffer(archive.read(_POINTS), _FLOAT).reshape(rows, 2).astype(np.float64)
        bits = np.frombuffer(archive.read(_ANCHORS), np.uint8)
        dataset = dataset_for(document)
    except (KeyError, ValueError, EOFError, BadZipFile, zlib.error, InputError):
        return None
    anchors = np.flatnonzero(np.unpackbits(bits, count=rows))
    is_placed = np.abs(points).max(axis=1) < _FARTHEST
    if not (0 < len(anchors) <= MOST_ANCHORS and is_placed[anchors].all()):
        return None
    points[~is_placed] = np.nan
    drawn = RowMap(points, anchors, record.kept)
    return MapLayout(drawn, MapBasis.of(document), dataset, amended=record.amended)
