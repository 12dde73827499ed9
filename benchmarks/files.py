"""Whole commands from file to file, and Parquet beside CSV."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.driver import csv_file
from benchmarks.harness import Comparison, case, timed
from benchmarks.workloads import gaussians
from knn_desktop.data.read.reading import read_table
from knn_desktop.data.write.export import write_table

_OURS = "from knn_desktop.cli import main; main('predict train.csv new.csv -o ours.csv'.split())"
_THEIRS = """
import pandas as pd
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
train, new = pd.read_csv("train.csv"), pd.read_csv("new.csv")
model = make_pipeline(MinMaxScaler(), KNeighborsClassifier(5, n_jobs=-1))
shares = model.fit(train.drop(columns="label"), train.label).predict_proba(new)
new.assign(predicted=shares.argmax(1), confidence=shares.max(1)).to_csv("theirs.csv", index=False)
"""


@case
def predict_file() -> Iterator[Comparison]:
    with TemporaryDirectory() as name:
        folder, (values, labels) = Path(name), gaussians(130_000, 24)
        table = pd.DataFrame(values.round(4)).add_prefix("f")
        table.assign(label=labels)[:100_000].to_csv(folder / "train.csv", index=False)
        table[100_000:].to_csv(folder / "new.csv", index=False)

        def seconds(code: str) -> float:
            command = [sys.executable, "-c", code]
            return timed(
                lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True),
                patience=30,
            )[0]

        ours, theirs = seconds(_OURS), seconds(_THEIRS)
        mine, peer = (pd.read_csv(folder / f"{whose}.csv") for whose in ("ours", "theirs"))
    untied = peer.confidence > 0.5
    assert (mine.predicted == peer.predicted)[untied].all(), "the classes differ"
    work = "knn predict, 30k rows against 100k x 24"
    yield Comparison(work, ours, "pandas and scikit-learn", theirs, "same classes where untied")


@case
def parquet() -> Iterator[Comparison]:
    source = csv_file()
    peer, plain = timed(lambda: read_table(source), 3)
    with TemporaryDirectory() as folder:
        write_table(path := Path(folder, "table.parquet"), plain)
        seconds, typed = timed(lambda: read_table(path), 3)
    assert np.array_equal(typed.column("f7").values, plain.column("f7").values), "the values differ"
    yield Comparison("Read a Parquet file of 1M x 30", seconds, "its CSV", peer, "same values")
