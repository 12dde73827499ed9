"""`knn outliers` and `knn duplicates`, on a table with one odd row, three copies and a slip."""

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def people(write):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "id": [f"P{number}" for number in range(1, 41)],
            "height": rng.normal(170, 8, 40).round(1),
            "weight": rng.normal(70, 8, 40).round(1),
        }
    )
    frame.iloc[6, 1:] = [170.0, 250.0]
    frame.iloc[10:13, 1:] = [165.0, 66.0]
    frame.iloc[[20, 30], 1:] = [[181.0, 90.0], [181.1, 90.0]]
    return write(frame.to_csv(index=False))


def test_outliers_lists_the_oddest_row_first_with_its_reason(knn, people):
    rows = knn("outliers", people, "--top", 3, "--json").json["rows"]
    assert len(rows) == 3
    assert (rows[0]["row"], rows[0]["name"], rows[0]["features"]) == (7, "P7", ["weight"])
    assert rows[0]["score"] > rows[1]["score"] >= rows[2]["score"]
    summary, _, first = knn("outliers", people, "--top", 1).out.splitlines()
    assert "of 40 rows" in summary
    assert first.startswith("7 P7") and "weight is 250" in first


def test_duplicates_lists_copies_and_then_slips(knn, people):
    found = knn("duplicates", people, "--top", 2, "--json").json
    copies, slip = found["pairs"]
    assert (found["copies"], found["columns"]) == (2, ["height", "weight"])
    assert copies == {"rows": [11, 12], "distance": 0, "differences": {}, "copies": [13]}
    assert (slip["rows"], slip["differences"]) == ([21, 31], {"height": ["181.0", "181.1"]})
    printed = knn("duplicates", people, "--top", 2)
    assert "11, 12 and 1 more row" in printed.out and "height: 181.0 / 181.1" in printed.out
    assert "Not compared: id." in printed.err


def test_near_only_leaves_out_exact_copies(knn, people):
    (pair,) = knn("duplicates", people, "--near-only", "--top", 1, "--json").json["pairs"]
    assert pair["rows"] == [21, 31]


@pytest.mark.parametrize("command", ["outliers", "duplicates"])
def test_a_check_says_that_it_goes_without_the_chosen_distance(knn, people, command):
    done = knn(command, people, "--distance", "manhattan")
    assert done.status == 0 and "goes without distance" in done.err


@pytest.mark.parametrize("command", ["outliers", "duplicates"])
def test_a_check_refuses_a_single_row(knn, write, command):
    done = knn(command, write("height,weight\n170.5,70.5\n"))
    assert done.status == 2 and "at least two rows" in done.err
