"""Packed tables and JSON tables read as the plain CSV does, within the same limits."""

import bz2
import gzip
import io
import json
import lzma
import zipfile
from pathlib import Path

import pytest

from knn_desktop.data import limits
from knn_desktop.data.read.reading import preview_table, read_table
from knn_desktop.data.second_file.matching import read_second
from knn_desktop.util.errors import InputError
from tests.data.helpers import contents, said

INPUTS = Path(__file__).with_name("inputs")
RECORDS = [{"x": n + 0.5, "città": f"é{n % 3}", "class": "ab"[n % 2]} for n in range(200)]
CSV = "\n".join(
    ",".join(map(str, row)) for row in [RECORDS[0], *map(dict.values, RECORDS)]
).encode()


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def from_a_mac(data):
    extras = dict.fromkeys(["d/", "__MACOSX/d/._t.csv", "d/.DS_Store", "d/README.txt"], "")
    return zipped(extras | {"d/t.csv": data})


PACKERS = [gzip.compress, bz2.compress, lzma.compress, from_a_mac]
FORMS = [
    *(pack(CSV) for pack in PACKERS),
    json.dumps(RECORDS),
    json.dumps(RECORDS, indent=2, ensure_ascii=False).encode("utf-16"),
    "\r\n".join(map(json.dumps, RECORDS)).encode("utf-8-sig"),
    gzip.compress("\n".join(map(json.dumps, RECORDS)).encode()),
]


@pytest.mark.parametrize("form", FORMS, ids=range(len(FORMS)))
def test_every_form_gives_the_plain_table(saved, small_blocks, form):
    plain = read_table(saved(CSV))
    path = saved(form, "other")
    for table in read_table(path), preview_table(path).table, read_second(path, plain):
        assert contents(table) == contents(plain)


@pytest.mark.parametrize("name", ["table.csv.gz", "table.jsonl"])
def test_files_from_other_programs(name):
    assert read_table(INPUTS / name).rows == 60


@pytest.mark.parametrize("pack", PACKERS)
def test_the_size_limit_counts_the_unpacked_table(saved, monkeypatch, pack):
    monkeypatch.setattr(limits, "MAX_BYTES", 2_000)
    packed = pack(b"1,a\n" * 1_000)
    assert len(packed) < 2_000
    with pytest.raises(InputError, match=r"limit (is|of) 1 GB"):
        read_table(saved(packed))


def test_records_may_differ_in_their_keys(saved):
    text = '{"a":1,"tags":[]}\n{"b":true,"a":null}\n{"a":1e3,"b":false,"tags":{"x":1}}'
    table = read_table(saved(text))
    assert contents(table) == {"a": [1, None, 1000], "b": [None, "true", "false"]}
    assert "lists or records: “tags”" in said(table)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped({"a.csv": CSV, "b.csv": CSV}), "2 tables: “a.csv” and “b.csv”"),
        (zipped({"a.pdf": "", "b.pdf": ""}), "no table, only “a.pdf”"),
        (zipped({"a.png": "", "b.png": ""}), "no picture that can be used. Each of “a.png” and"),
        (zipped({}), "is empty"),
        (gzip.compress(gzip.compress(CSV)), "another packed file"),
        (lzma.compress(CSV)[:-30], "cut short"),
        ('{"a":1}\n{"a":2,}\n{"a":3}', "not valid at line 2"),
        ('[{"a":1},{"a":2},', "cut short"),
        ('{"a":1}\n{"a":2,"a":3}', "Record 2 has “a” twice"),
        ('{"count":1,"rows":[{"a":1}]}', "not a table"),
        ('// exported\n{"a":1,"b":2}\n{"a":3,"b":4}', "not valid at line 1"),
        ("[[1,2],[3,4]]", "not a table"),
        (json.dumps([dict.fromkeys(range(6_000), 1)]), "limit is 5,000"),
    ],
    ids=range(13),
)
def test_a_refusal_names_its_cause(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        read_table(saved(content))
