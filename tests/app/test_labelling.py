import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from knn_desktop import Dataset, InputError, Settings, load
from knn_desktop.app.analysis.labelling.keys import class_keys
from knn_desktop.cli import main
from knn_desktop.core.explain.label_next import worth_labelling


@pytest.fixture
def partly(tmp_path):
    """Write two overlapping clouds, of which only the first 60 rows have a class."""
    rng = np.random.default_rng(0)
    side = np.arange(200) % 2
    frame = pd.DataFrame(rng.normal(size=(200, 2)) + 3 * side[:, None], columns=["u", "v"])
    frame["label"] = [("low", "high")[one] if row < 60 else "" for row, one in enumerate(side)]
    frame.round(3).to_csv(tmp_path / "partly.csv", index=False)
    return tmp_path / "partly.csv"


@pytest.mark.parametrize("seed", range(3))
def test_picks_follow_the_literal_rule(seed):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(80, 3)) * [1, 10, 100]
    classes = [rng.choice(list("abc")) if row < 20 else None for row in range(80)]
    scaled = points / np.ptp(points, axis=0)
    distances = np.linalg.norm(scaled[:, None] - scaled, axis=2)

    def worth(row, picked):
        votes = dict.fromkeys("abc", 0)
        for other in np.argsort(distances[row, :20])[:5]:
            votes[classes[other]] += distances[row, other] ** -2
        _, second, first = sorted(votes.values())
        margin = (first - second) / sum(votes.values())
        return (1.05 - margin) * distances[row, [*range(20), *picked]].min()

    expected = []
    for _ in range(10):
        expected.append(max(range(20, 80), key=lambda row: worth(row, expected)))
    found = worth_labelling(Dataset.from_arrays(points, classes), Settings(), np.arange(20, 80), 10)
    assert found.tolist() == expected


@pytest.mark.parametrize("auto", [False, True])
def test_the_models_labels_change_no_score_and_no_chance(partly, auto):
    analysis = load(partly, auto=auto, chances=True, folds=2)
    before = analysis.evaluate()
    chances = {row: analysis.classify(row=row).chances for row in range(61, 201)}
    accepted = {one["row"]: one["label"] for one in analysis.accept_above()}
    assert len(accepted) > 20
    assert all(chances[row][label] > 0.95 for row, label in accepted.items())
    after = analysis.evaluate()
    assert after.rows.tolist() == list(range(60))
    assert np.array_equal(after.answers.chances, before.answers.chances)
    assert analysis.classify(row=min(accepted)).truth is None
    assert all(not one.label for one in analysis.similar(row=min(accepted)) if one.row > 60)
    assert analysis.accept_above() == []


@pytest.mark.parametrize("used_only", [False, True])
def test_marks_are_saved_exported_and_replaced(partly, tmp_path, used_only):
    analysis = load(partly)
    first, *others = analysis.accept_above()
    analysis.label({first["row"]: first["label"]})
    analysis.save(tmp_path / "work.knn", used_only=used_only)
    reopened = load(tmp_path / "work.knn")
    assert reopened.evaluate().scores.total == 61
    assert len(reopened.rank("high")) == 200
    reopened.export_table(tmp_path / "table.csv")
    for command in ["map"], ["rank", "--positive", "high"]:
        with pytest.raises(SystemExit, match="0"):
            main([*command, str(tmp_path / "work.knn"), "-o", str(tmp_path / f"{command[0]}.csv")])
    for name in "table", "map", "rank":
        frame = pd.read_csv(tmp_path / f"{name}.csv")
        rows = frame["row"] if "row" in frame else frame.index + 1
        assert sorted(rows[frame["labelled_by_model"] == "yes"]) == [one["row"] for one in others]


def test_another_target_does_not_turn_the_models_labels_into_truth(partly):
    analysis = load(partly)
    assert analysis.accept_above()
    document = analysis._document
    away = document.with_table(document.table.with_target("u", is_number=True))
    assert away.table.column("label").blanks == 140
    assert replace(away, table=away.table.with_target("label", False)).by_model == frozenset()


def test_labelling_starts_from_nothing(partly, capsys):
    pd.read_csv(partly).assign(label="").to_csv(partly, index=False)
    with pytest.raises(SystemExit, match="0"):
        main(["label-next", str(partly), "--target", "label", "--top", "4", "--json"])
    rows = json.loads(capsys.readouterr().out)["rows"]
    analysis = load(partly, target="label")
    assert rows == analysis.label_next(4)
    assert len({one["row"] for one in rows}) == 4 and {one["suggested"] for one in rows} == {None}
    with pytest.raises(InputError, match="too few labels"):
        analysis.classify(row=1)
    analysis.label({1: "low"})
    analysis.save(partly.with_suffix(".knn"))
    analysis = load(partly.with_suffix(".knn"))
    analysis.label({2: "high"})
    assert {one["suggested"] for one in analysis.label_next()} <= {"low", "high"}
    with pytest.raises(InputError, match="30 different labelled rows"):
        analysis.accept_above()


def test_the_command_writes_the_models_labels(partly, tmp_path, capsys):
    out = tmp_path / "out.csv"
    with pytest.raises(SystemExit, match="0"):
        main(["label-next", str(partly), "--accept-above", "0.95", "-o", str(out), "--json"])
    accepted = json.loads(capsys.readouterr().out)["accepted"]
    assert accepted == load(partly).accept_above()
    assert (pd.read_csv(out)["labelled_by_model"] == "yes").sum() == len(accepted) > 0


def test_keys_are_digits_or_initials_and_never_move():
    keys = class_keys(["10", "7", "setosa", "versicolor", "virginica"], {})
    assert keys == {"10": "a", "7": "7", "setosa": "s", "versicolor": "v", "virginica": "i"}
    more = class_keys(["1", "10", "7", "sage", "setosa", "versicolor", "virginica"], keys)
    assert more == keys | {"1": "1", "sage": "g"}


def test_a_text_with_no_shared_word_is_a_guess(samples):
    messages = load(samples / "messages.csv")
    (name,) = messages.classify(row=1).features_used
    assert messages.classify({name: "zzz"}).outside.makes_a_guess
    found = messages.classify({name: "My parcel hasn’t arrived"})
    assert not found.outside.makes_a_guess
    words = {word for one in found.neighbours for word in one.shared_words} | set(found.words)
    assert "hasn't" in words and not words & {"hasn", "t"}


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_an_export_that_is_opened_again_keeps_the_models_labels_apart(partly, tmp_path, suffix):
    analysis = load(partly)
    first, *others = analysis.accept_above()
    analysis.export_table(out := tmp_path / f"out{suffix}")
    reopened = load(out)
    assert reopened.evaluate().scores.total == 60
    assert reopened.classify(row=70).chances == analysis.classify(row=70).chances

    reopened.label({first["row"]: first["label"]})
    for used_only in False, True:
        reopened.save(tmp_path / f"{used_only}.knn", used_only=used_only)
        assert load(tmp_path / f"{used_only}.knn").evaluate().scores.total == 61
    reopened.export_table(tmp_path / "again.csv")
    frame = pd.read_csv(tmp_path / "again.csv")
    assert list(frame) == ["u", "v", "label", "labelled_by_model"]
    assert (frame["labelled_by_model"] == "yes").sum() == len(others)

    reopened.label({one["row"]: one["label"] for one in others})
    reopened.export_table(tmp_path / "confirmed.csv")
    assert list(pd.read_csv(tmp_path / "confirmed.csv")) == ["u", "v", "label"]
