"""Excel's .xlsx and .xlsb are zip files whose parts find each other through lists of links."""

import posixpath
from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile, ZipInfo


class PartLink(NamedTuple):
    key: str
    kind: str
    path: str


class Package:
    """A package finds its parts whatever their letter case, as Excel does."""

    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        self._members = {one.filename.replace("\\", "/").lower(): one for one in archive.infolist()}

    def member(self, path: str) -> ZipInfo:
        return self._members[path.lower()]

    def read(self, path: str) -> bytes:
        return self.archive.read(self.member(path))

    def tree(self, path: str) -> Element:
        return fromstring(self.read(path))

    def links(self, path: str) -> list[PartLink]:
        """Return the links from this part to others."""
        folder, name = posixpath.split(path)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        if listing.lower() not in self._members:
            return []
        return [
            PartLink(
                link.get("Id", ""),
                link.get("Type", "").rpartition("/")[2],
                posixpath.normpath(posixpath.join("/", folder, link.get("Target", ""))).lstrip("/"),
            )
            for link in self.tree(listing)
        ]

    def parts(self, path: str) -> dict[str, str]:
        """Return the paths of the parts that this one links to and that exist, by their kind."""
        return {one.kind: one.path for one in self.links(path) if one.path.lower() in self._members}

    def worksheets(self, path: str) -> dict[str, str]:
        """Return the path of each of a workbook's sheets of cells, by the key of its link."""
        return {one.key: one.path for one in self.links(path) if one.kind == "worksheet"}
