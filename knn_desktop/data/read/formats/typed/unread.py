"""These files hold tables that cannot be opened, so the message says what they are."""

import bz2
import lzma
import re
import zlib
from pathlib import Path

from knn_desktop.data.read.formats.source import FileContent
from knn_desktop.util.errors import InputError

_R = re.compile(rb"RD[ABX][23]\r?\n[ABX]\r?\n|X\n\0\0\0[\2\3]|A\r?\n[23]\r?\n\d{6}\r?\n")
_R_ADVICE = (
    "The file holds R's own data (.rds or .RData), which only R can read. In R, save the table "
    "with write.csv() or arrow::write_parquet()."
)
_OTHERS = {
    rb"PARE.{0,8}[\0-\x08\x15]": "The Parquet file is encrypted. Save it without encryption.",
    rb".{36}ENCRYPTEDSAV": "The SPSS file has a password. In SPSS, save a copy without one.",
    rb"\*\*COMPRESSED\*\* |LIB CONTROL [ -~]{60}": (
        "The file was made by SAS's PROC CPORT, which only SAS can read. In SAS, save the table "
        "as .sas7bdat, or with the XPORT engine."
    ),
    rb"\0{12}\xc2\xea\x81\x63": (
        "The file is a SAS catalogue of formats, which has no table. Open the .sas7bdat file."
    ),
    rb".{8}DUCK.\0{7}": "The file is a DuckDB database. In DuckDB, copy the table to Parquet.",
}
_PACKED_START = 1_000_000  # bzip2 gives nothing until it has a whole block


def refuse_unread_file(content: FileContent) -> None:
    start = content.read(0, 100)
    if _R.match(_unpacked_start(start, content)):
        raise InputError(_R_ADVICE)
    for pattern, message in _OTHERS.items():
        if re.match(pattern, start, re.DOTALL):
            raise InputError(message)


def _unpacked_start(start: bytes, content: FileContent) -> bytes:
    """R compresses its files in any of three ways."""
    try:
        if start.startswith(b"\x1f\x8b"):
            return zlib.decompressobj(wbits=31).decompress(content.read(0, _PACKED_START), 100)
        if start.startswith(b"BZh"):
            return bz2.BZ2Decompressor().decompress(content.read(0, _PACKED_START), 100)
        if start.startswith(b"\xfd7zXZ"):
            return lzma.LZMADecompressor().decompress(content.read(0, _PACKED_START), 100)
    except (zlib.error, lzma.LZMAError, OSError):
        pass  # Whatever reads the file next reports the damage.
    return start


def folder_problem(folder: Path) -> str:
    """Say that a folder has no pictures, and whether it holds a Parquet table in parts."""
    patterns = "*.parquet", "*.parq", "*=*/*.parquet", "*=*/*=*"
    if any(next(folder.glob(pattern), None) for pattern in patterns):
        return (
            f"{folder} is a folder of Parquet parts, not a file. Open one part, or join them "
            "first, as pandas.read_parquet(folder).to_parquet(file) does."
        )
    return (
        f"{folder} is a folder with no pictures in it. Open a table's own file, or a folder with "
        "a subfolder of pictures for each class."
    )
