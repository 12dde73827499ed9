"""Opening a folder of small pictures."""

import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from benchmarks.harness import Comparison, case
from knn_desktop.data.read.reading import read_table

_COUNT = 1_000
_SIZE = 128, 96


@case
def pictures() -> Iterator[Comparison]:
    generator = np.random.default_rng(0)
    with TemporaryDirectory() as folder:
        for number in range(_COUNT):
            path = Path(folder, f"class {number % 4}", f"{number}.jpg")
            path.parent.mkdir(exist_ok=True)
            patches = generator.integers(0, 256, (12, 16, 3), np.uint8)
            Image.fromarray(patches).resize(_SIZE).save(path)
        start = time.perf_counter()
        cpu_start = time.process_time()
        table = read_table(Path(folder))
        cpu_seconds = time.process_time() - cpu_start
        seconds = time.perf_counter() - start
    assert table.rows == _COUNT, "some pictures were skipped"
    work = f"Open a folder of {_COUNT:,} JPEG files of {_SIZE[0]} x {_SIZE[1]}"
    yield Comparison(work, seconds, check=f"{_COUNT / cpu_seconds:.0f} pictures a CPU second")
