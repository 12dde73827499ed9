"""Qt draws without a window here, for the command and for scripts as well."""

import os

from PySide6.QtCore import QBuffer, QLocale, QMarginsF, QSizeF
from PySide6.QtGui import QFont, QPageLayout, QPageSize, QPdfWriter, QTextDocument
from PySide6.QtWidgets import QApplication

_DOTS_PER_INCH = 96  # as in CSS, so that a page's sizes in pixels mean what they do in a browser
_MARGIN = 14  # millimetres


def ensure_application() -> None:
    """Start Qt with no display, unless it is running."""
    if QApplication.instance() is None:
        # Windows' offscreen platform has no fonts, and its own needs no display.
        QApplication(["knn"] if os.name == "nt" else ["knn", "-platform", "offscreen"])


def as_pdf(page: str) -> bytes:
    """Print a page that keeps to the part of HTML that Qt's rich text knows."""
    ensure_application()
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setCreator("kNN Desktop")
    writer.setResolution(_DOTS_PER_INCH)
    uses_letter = QLocale().measurementSystem() is QLocale.MeasurementSystem.ImperialUSSystem
    writer.setPageSize(QPageSize.PageSizeId.Letter if uses_letter else QPageSize.PageSizeId.A4)
    writer.setPageMargins(QMarginsF(*[_MARGIN] * 4), QPageLayout.Unit.Millimeter)
    font = QFont()
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    document = QTextDocument()
    document.documentLayout().setPaintDevice(writer)
    document.setDefaultFont(font)
    document.setUseDesignMetrics(True)
    document.setDocumentMargin(0)
    document.setHtml(page)
    document.setPageSize(QSizeF(writer.width(), writer.height()))
    writer.setTitle(document.metaInformation(QTextDocument.MetaInformation.DocumentTitle))
    document.print_(writer)
    return bytes(buffer.data().data())
