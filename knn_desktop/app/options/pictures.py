"""Opening a source with the options on pictures, which a project takes too."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from knn_desktop.app.analysis.pictures.describing import Redescriber
from knn_desktop.app.options.request import OptionRequest
from knn_desktop.app.project.file import is_project
from knn_desktop.app.project.opening import Opened, open_source
from knn_desktop.data.options import PictureModel, ReadOptions
from knn_desktop.data.pictures import model_files
from knn_desktop.data.table.picture_columns import first_album
from knn_desktop.util.errors import InputError


def open_requested(request: OptionRequest, source: Path | pd.DataFrame) -> Opened:
    """Open a source. To name the model for photographs is to ask for it, so it may be fetched."""
    options = request.read(ReadOptions)
    try:
        return _opened(source, options)
    except model_files.NotDownloaded:
        if options.picture_model is not PictureModel.PHOTOS:
            raise
    model_files.download()
    return _opened(source, options)


def _opened(source: Path | pd.DataFrame, options: ReadOptions) -> Opened:
    if not (isinstance(source, Path) and is_project(source)):
        return open_source(source, options)
    model = options.picture_model
    folder = options.picture_model_folder
    opened = open_source(source, replace(options, picture_model=None, picture_model_folder=None))
    if not (model or folder):
        return opened
    album = first_album(opened.document.table)
    if album is None:
        raise InputError(f"{source.name} has no pictures, so no model for them applies.")
    if model is PictureModel.PHOTOS:
        model_files.photo_model(folder)
    document = Redescriber(model or album.model, folder).document(opened.document)
    return replace(opened, document=document)
