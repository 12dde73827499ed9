"""A packed table is unpacked first, and is then read as any other file is."""

import bz2
import gzip
import lzma
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial
from io import BufferedIOBase
from pathlib import PurePosixPath
from tempfile import SpooledTemporaryFile
from typing import IO, BinaryIO, cast
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from knn_desktop.data import limits
from knn_desktop.data.cells.grid import BLOCK_BYTES
from knn_desktop.data.notes import quoted_list
from knn_desktop.data.read.formats.binary import reporting_damage
from knn_desktop.data.read.formats.source import FileContent
from knn_desktop.util.errors import InputError
from knn_desktop.util.progress import checkpoint

SUFFIXES = (".gz", ".bz2", ".xz", ".zip")

_Opener = Callable[[], IO[bytes] | BufferedIOBase]

_GZIP = b"\x1f\x8b"
_BZIP2 = re.compile(rb"BZh[1-9]1AY&SY")
_XZ = b"\xfd7zXZ\0"
_ZIPS = (b"PK\x03\x04", b"PK\x05\x06")  # The second is an empty one.
_GZIP_BEST_RATIO = 1_032
_IN_MEMORY_BYTES = 32 << 20
_DOCUMENT_PARTS = {"[content_types].xml", "content.xml", "xl/workbook.xml", "xl/workbook.bin"}
_SYSTEM_FILE = re.compile(r"(^|/)(__macosx/|\.[^./]|~\$|thumbs\.db$|desktop\.ini$)")
_ABOUT_THE_DATA = re.compile(r"(^|/)(read[ _-]?me|licen[cs]e|citation|changelog)(\.\w+)?$")
_DAMAGED = "The packed file cannot be unpacked: it is damaged or cut short."


@contextmanager
def unpacked(content: FileContent, table_suffixes: Collection[str]) -> Iterator[FileContent]:
    """Give the table that a packed file holds. Any other file is given as it is."""
    opener = _opener(content, table_suffixes)
    if opener is None:
        yield content
        return
    with SpooledTemporaryFile(_IN_MEMORY_BYTES) as file:
        for block in _blocks(opener):
            checkpoint()
            # The size that a file declares may be false, and some declare none.
            if file.tell() + len(block) > limits.MAX_BYTES:
                raise InputError("The file unpacks to more data than the limit of 1 GB.")
            file.write(block)
        inner = FileContent(cast(BinaryIO, file), file.tell(), content.options)
        if _opener(inner, table_suffixes):
            raise InputError("The file holds another packed file. Unpack it first.")
        yield inner


def _blocks(opener: _Opener) -> Iterator[bytes]:
    with reporting_damage(_DAMAGED), opener() as stream:
        while block := stream.read(BLOCK_BYTES):
            yield block


def _opener(content: FileContent, table_suffixes: Collection[str]) -> _Opener | None:
    """Return the function that opens a packed file's table, or None if the file is not packed."""
    start = content.read(0, 10)
    if start.startswith(_ZIPS):
        return _zip_opener(content, table_suffixes)
    if start.startswith(_GZIP):
        _check_gzip_size(content)
    content.file.seek(0)
    if start.startswith(_GZIP):
        return partial(gzip.GzipFile, fileobj=content.file, mode="rb")
    if _BZIP2.match(start):
        return partial(bz2.BZ2File, content.file)
    return partial(lzma.LZMAFile, content.file) if start.startswith(_XZ) else None


def _check_gzip_size(content: FileContent) -> None:
    """The last four bytes of a whole gzip file give its unpacked size."""
    size = int.from_bytes(content.read(max(content.size - 4, 0), 4), "little")
    if limits.MAX_BYTES < size <= _GZIP_BEST_RATIO * content.size:
        raise InputError(
            f"The file says that it holds {size / 1e9:,.2f} GB of data; the limit is 1 GB. "
            "If it should hold less, it has been cut short."
        )


def _zip_opener(content: FileContent, table_suffixes: Collection[str]) -> _Opener | None:
    try:
        archive = ZipFile(content.file)
    except (BadZipFile, NotImplementedError, ValueError):
        return None  # It may as well be a workbook, whose reader reports the damage.
    if is_document(archive):
        return None
    member = _only_table(archive, table_suffixes)
    limits.check_bytes(member.file_size)
    if member.flag_bits & 1:
        raise InputError("The zip file is protected by a password. Unpack it first.")
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        # Python cannot unpack the other methods a bounded piece at a time.
        raise InputError("The zip file is packed by a method other than Deflate. Unpack it first.")
    return partial(archive.open, member)


def _path(member: ZipInfo) -> str:
    return member.filename.replace("\\", "/").lower()


def is_document(archive: ZipFile) -> bool:
    """Tell whether a zip file is a workbook or the like."""
    return any(_path(member) in _DOCUMENT_PARTS for member in archive.infolist())


def tables_in(archive: ZipFile, table_suffixes: Collection[str]) -> list[ZipInfo]:
    return [one for one in _data(archive) if PurePosixPath(_path(one)).suffix in table_suffixes]


def _files(archive: ZipFile) -> list[ZipInfo]:
    return [
        member
        for member in archive.infolist()
        if not (_path(member).endswith("/") or _SYSTEM_FILE.search(_path(member)))
    ]


def _data(archive: ZipFile) -> list[ZipInfo]:
    return [member for member in _files(archive) if not _ABOUT_THE_DATA.search(_path(member))]


def _only_table(archive: ZipFile, table_suffixes: Collection[str]) -> ZipInfo:
    files = _files(archive)
    data = _data(archive)
    tables = tables_in(archive, table_suffixes)
    if len(tables) > 1:
        names = quoted_list([member.filename for member in tables], 5)
        raise InputError(
            f"The zip file holds {len(tables):,} tables: {names}. Unpack it, and open one of them."
        )
    if tables or len(data) == 1:
        return (tables or data)[0]
    if not files:
        raise InputError("The zip file is empty.")
    names = quoted_list([member.filename for member in files], 5)
    raise InputError(f"The zip file holds no table, only {names}.")
