"""These commands ask about a picture and choose how pictures are described."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from knn_desktop.app.analysis.pictures.describing import Redescriber
from knn_desktop.app.controller.state import WindowState
from knn_desktop.app.runtime.jobs import Lane
from knn_desktop.app.state.document import Document, Query
from knn_desktop.data.options import PictureModel, Role
from knn_desktop.data.pictures import model_files
from knn_desktop.data.pictures.album import describer
from knn_desktop.data.pictures.cases import UNNAMED, NamedPicture, picture_of_bytes, picture_of_file
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.picture_columns import first_album, picture_columns, skipped_in
from knn_desktop.util.errors import InputError

Failed = Callable[[Exception], None]
"""This hears of a failure, such as `ModelMissing`. Without one, a failure is a banner."""


class PictureCommands:
    def __init__(self, state: WindowState) -> None:
        self._state = state

    @property
    def features(self) -> list[Column]:
        """Return the open table's columns of pictures that are features."""
        columns = picture_columns(self._state.document.table) if self._state.is_open else []
        return [column for column in columns if column.role is Role.FEATURE]

    @property
    def model(self) -> PictureModel | None:
        """Return how the open table's pictures are described, or None if it has none."""
        album = first_album(self._state.document.table) if self._state.is_open else None
        return album.model if album else None

    @property
    def skipped(self) -> list[tuple[str, str]]:
        """Return each unusable picture of the open tables, with what is wrong with it."""
        tables = self._state.document.tables if self._state.is_open else []
        return [
            (name if table is tables[0] else f"{table.name}: {name}", problem)
            for table in tables
            for name, problem in skipped_in(table).items()
        ]

    @property
    def is_switching(self) -> bool:
        return self._state.jobs.is_busy(Lane.DESCRIBE)

    def ask(
        self,
        picture: bytes | Path,
        title: str = UNNAMED,
        *,
        name: str | None = None,
        add: bool = False,
        failed: Failed | None = None,
    ) -> None:
        """Ask about a file, or about a file's bytes under a `title`, in the background.

        It goes into the named feature, or else the first. The case keeps its other features.
        """
        state = self._state
        history = state.history
        column = self._feature(name)
        if column is None or (album := column.album) is None:
            state.notices.report_error(InputError("No feature of this table is a picture."))
            return

        def describe() -> NamedPicture:
            if isinstance(picture, Path):
                return picture_of_file(album, picture)
            return picture_of_bytes(album, picture, title)

        def done(named: NamedPicture) -> None:
            if state.history is not history:
                return
            if named.model is not self.model:
                self.ask(picture, title, name=name, add=add, failed=failed)
                return
            query = Query({column.name: named}, name=str(named))
            if not add and state.model and len(state.model.positions) > 1:
                query = (state.document.query or Query()).with_fields(query.fields)
            state.change(state.document.with_query(query, add=add))

        failed = failed or state.notices.report_error
        # Pictures that are dropped together each become a case, so none supersedes another.
        label = "Describing the picture"
        state.jobs.start(Lane.PASTE, label, describe, done, failed, supersede=False)
        state.refresh()

    def use_model(
        self,
        model: PictureModel,
        *,
        download: bool = False,
        folder: Path | None = None,
        failed: Failed | None = None,
    ) -> None:
        """Describe all pictures by a model, in the background and as one step for Undo.

        The model for photographs comes from `folder`, or else from this computer's downloads. Only
        with `download` is it fetched, if it is not there. Otherwise `failed` gets `ModelMissing`.
        The model that is in use may be named too, to supply it for a project.
        """
        state = self._state
        history = state.history
        redescriber = Redescriber(model, folder, keeps_folder=not download)
        album = first_album(state.document.table)
        if album and not download:  # A download is the way out when that folder has gone.
            folder = folder or album.model_folder

        def work(before: Document) -> Document:
            if download and model is PictureModel.PHOTOS:
                model_files.download_if_absent(folder)
            describer(model, folder)  # This refuses absent or wrong weights.
            return redescriber.document(before)

        def done(before: Document, after: Document) -> None:
            if state.history is not history:
                return
            if state.document is not before:
                start()
            elif after != before:
                state.change(after)

        def start() -> None:
            before = state.document
            label = "Describing the pictures"
            state.run(Lane.DESCRIBE, label, partial(work, before), partial(done, before), failed)

        start()

    def _feature(self, name: str | None) -> Column | None:
        return next((one for one in self.features if name in (None, one.name)), None)
