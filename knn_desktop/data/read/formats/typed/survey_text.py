"""This module decodes the text of SPSS, Stata and SAS files.

pyreadstat stops at the first bad byte, and knows encodings by other names than Python's. So it is
asked for Latin-1, which hands each byte on as one character, and the text is decoded here.
"""

import codecs
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice

from knn_desktop.data.notes import Fix, Note
from knn_desktop.data.options import ReadOptions
from knn_desktop.data.read.formats.source import FileContent
from knn_desktop.util.text import counted

AS_BYTES = "iso-8859-1"

_SAMPLE_TEXTS = 2_000
_REPLACEMENT = "\ufffd"
_SPSS_ENCODING = re.compile(rb"\x07\0\0\0\x14\0\0\0\x01\0\0\0([\x01-\x28])\0\0\0")
_UNICODE_STATA = re.compile(rb"<stata_dta><header><release>(?!117)")


def named_in_header(data: bytes, form: str) -> str | None:
    """Return the encoding where the file gives it in a way that needs no parsing of its text."""
    if form == "dta":
        return "utf-8" if _UNICODE_STATA.match(data) else None
    record = _SPSS_ENCODING.search(data) if form == "sav" else None
    return data[record.end() : record.end() + record[1][0]].decode(AS_BYTES) if record else None


def codec_named(name: str | None) -> str | None:
    """Return Python's name for a declared encoding. ASCII says nothing about other bytes."""
    try:
        codec = codecs.lookup((name or "").replace("BIG-5", "big5")).name
    except (LookupError, ValueError):
        return None
    return None if codec == "ascii" else codec


def detected(texts: Iterable[object], options: ReadOptions) -> str | None:
    """Return the encoding of undecoded texts, as for a text file, or None if all are ASCII."""
    telling = (text for text in texts if isinstance(text, str) and not text.isascii())
    sample = "".join(f"{text}\n" for text in islice(telling, _SAMPLE_TEXTS))
    return FileContent.of(sample.encode(AS_BYTES), options).encoding if sample else None


@dataclass
class Decoder:
    encoding: str | None  # None leaves the text as it is
    damaged: int = 0  # how many different texts had a byte replaced

    def __call__(self, text: str) -> str:
        if self.encoding is None or text.isascii():
            return text
        data = text.encode(AS_BYTES)
        decoded = data.decode(self.encoding, "replace")
        self.damaged += decoded.count(_REPLACEMENT) > data.count(_REPLACEMENT.encode())
        return decoded

    def description(self, label: str) -> str:
        """Return a variable's label as one line. A bad byte in it is no damage to the data."""
        decoded = Decoder(self.encoding)(label)
        return " ".join(decoded.rstrip(_REPLACEMENT).split())

    def notes(self, options: ReadOptions) -> list[Note]:
        if not self.damaged:
            return []
        text = (
            f"In {counted(self.damaged, 'text')}, bytes that {self.encoding} cannot decode were "
            f"replaced with {_REPLACEMENT}. If the file has another encoding, choose it in the "
            "import options or with --encoding."
        )
        other = "cp1252" if self.encoding == "utf-8" else "utf-8"
        return [Note(text, True, Fix(f"Read as {other}", replace(options, encoding=other)))]
