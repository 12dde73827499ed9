"""Describing the pictures of one more column, or all those of a document by another model."""

from dataclasses import replace
from pathlib import Path

from knn_desktop.app.state.document import Document, Plan, Query
from knn_desktop.data.options import PictureModel, Role
from knn_desktop.data.pictures.album import (
    Album,
    DescribedPicture,
    describer,
    picture_from,
    read_album,
)
from knn_desktop.data.pictures.cases import NamedPicture
from knn_desktop.data.pictures.coding import reasons
from knn_desktop.data.pictures.home import PictureHome
from knn_desktop.data.pictures.model_files import holds_model
from knn_desktop.data.read.reading import pictures_at
from knn_desktop.data.table.column import Column
from knn_desktop.data.table.picture_columns import (
    as_chosen_pictures,
    empty_album,
    first_album,
    picture_columns,
)
from knn_desktop.data.table.table import Table
from knn_desktop.util.errors import InputError


def with_picture_column(table: Table, name: str, source: Path | None) -> Table:
    """Read a column's cells as the paths of pictures. The table was read from `source`."""
    column = table.column(name)
    if column.role in (Role.TARGET, Role.WEIGHT) or column.expression:
        raise InputError(
            f"“{column.name}” is the target, a weight or derived, so it cannot hold pictures."
        )
    if column.holds_pictures:
        return table
    home = pictures_at(source)[0] if source else PictureHome()
    like = first_album(table) or column.album or empty_album(home, table.options)
    return table.with_columns([as_chosen_pictures(column, like)])


def with_model_from(document: Document, folder: Path | None) -> Document:
    """Supply the model for photographs from a folder, if the work needs it and it is there."""
    album = first_album(document.table)
    if not (album and album.model is PictureModel.PHOTOS and folder and holds_model(folder)):
        return document
    return Redescriber(album.model, album.model_folder or folder).document(document)


class Redescriber:
    """It remembers its work, so a document that was changed meanwhile takes it little time."""

    def __init__(
        self, model: PictureModel, model_folder: Path | None = None, *, keeps_folder: bool = True
    ) -> None:
        """Without a `model_folder`, the pictures keep their own if `keeps_folder` is set."""
        self._keeps_folder = keeps_folder
        self._model = model
        self._model_folder = model_folder and model_folder.absolute()
        self._pictures: dict[DescribedPicture, DescribedPicture] = {}
        self._tables: dict[Table, Table] = {}

    def document(self, old: Document) -> Document:
        """Return the same work under the model, or raise InputError if a picture has gone."""
        second = old.second
        new = replace(
            old,
            table=self._table(old.table),
            queries=tuple(map(self._query, old.queries)),
            plan=self._plan(old.plan),
            second=second and replace(second, table=self._table(second.table)),
        )
        saved = old.remembered
        if saved and saved.rows_key == old.rows_key and not self._pictures:
            # Only the model's folder is new, so what a project has learned still holds.
            return replace(new, remembered=replace(saved, rows_key=new.rows_key))
        return new

    def _plan(self, plan: Plan) -> Plan:
        return replace(plan, test=self._table(plan.test)) if plan.test else plan

    def _query(self, query: Query) -> Query:
        fields = {
            name: NamedPicture(one, self._fileless(one.picture), self._model, one.path)
            for name, one in query.fields.items()
            if isinstance(one, NamedPicture) and one.model is not self._model
        }
        plan = query.plan and self._plan(query.plan)
        return replace(query, fields={**query.fields, **fields}, plan=plan)

    def _table(self, table: Table) -> Table:
        if table not in self._tables:
            changed = {one: self._column(one) for one in picture_columns(table)}
            columns = tuple(changed.get(one, one) for one in table.columns)
            self._tables[table] = (
                table if columns == table.columns else replace(table, columns=columns)
            )
        return self._tables[table]

    def _column(self, column: Column) -> Column:
        album = column.album
        assert album is not None
        if self._keeps_folder:
            self._model_folder = self._model_folder or album.model_folder
        folder = self._model_folder
        if album.model is self._model and album.model_folder == folder:
            return column
        if album.model is not self._model:
            pictures = self._described(album, column.levels)
            album = replace(album, model=self._model, pictures=pictures)
        return replace(column, album=replace(album, model_folder=folder))

    def _described(self, album: Album, names: tuple[str, ...]) -> dict[str, DescribedPicture]:
        old = {name: album.pictures[name] for name in names}
        files = [n for n, one in old.items() if not (one.original or one in self._pictures)]
        with album.home.opened() as store:
            read = read_album(store, files, self._model, self._model_folder)
        if read.skipped:
            raise InputError(
                "Another model has to read every picture's file again, so nothing was changed. "
                + reasons(read.skipped)
            )
        self._pictures |= {old[name]: one for name, one in read.pictures.items()}
        return {name: self._fileless(one) for name, one in old.items()}

    def _fileless(self, picture: DescribedPicture) -> DescribedPicture:
        """Describe a picture from what is kept of it, unless that has been done."""
        if picture not in self._pictures:
            original = picture.original or picture.thumbnail
            described = picture_from(original, describer(self._model, self._model_folder))
            self._pictures[picture] = replace(described, original=original)
        return self._pictures[picture]
