import numpy as np
import pandas as pd
import pytest

from knn_desktop import load


@pytest.fixture
def members():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "amount": rng.lognormal(4, 0.5, 400).round(2),
            "age": rng.integers(20, 60, 400),
            "gain": rng.integers(100, 900, 400) * (rng.random(400) < 0.3),
            "plan": rng.choice(["basic", "family", "student"], 400, p=[0.6, 0.3, 0.1]),
        }
    )
    return frame.assign(left=np.where(frame.age + rng.normal(0, 8, 400) > 45, "yes", "no"))


def saved(frame, path):
    frame.to_csv(path, index=False)
    return path


@pytest.mark.parametrize(
    ("name", "change", "words"),
    [
        ("amount", lambda x: x * 1.8, "1.8 times as large (the median went from"),
        ("amount", lambda x: x / 100, "0.01 times as large"),
        ("gain", lambda x: x * 3, "3 times as large"),
        ("age", lambda x: x + 10, "about 10 higher"),
        ("age", lambda x: 2 * x - x.mean(), "spread 2 times as widely"),
        ("age", lambda x: x.mask(x.index < 120), "30% are blank, up from 0%"),
        ("age", lambda x: x.mask(x.index < 60, 200), "% are over 5"),
        ("plan", lambda x: x.mask(x.index < 200, "student"), "are “student”, up from"),
        ("plan", lambda x: x.replace("student", "U25"), "rows, and probably renames “student”"),
        ("plan", lambda x: x.mask(x.index < 80, "p" + x.index.astype(str)), "80 new values, in 80"),
    ],
)
def test_a_shift_is_told_in_the_columns_own_terms(members, tmp_path, name, change, words):
    later = saved(members.assign(**{name: change(members[name])}), tmp_path / "later.csv")
    (found,) = load(members, target="left").drift(later)
    assert found["name"] == name and words in found["text"]


def test_it_says_whether_the_model_leans_on_a_column(members, tmp_path):
    later = members.assign(age=members.age + 10, amount=members.amount * 2, gain=members.gain * 4)
    model = load(members, no_target=True, weight={"age": 4, "gain": 0})
    uses = [
        one["text"].split("The model ")[1] for one in model.drift(saved(later, tmp_path / "a.csv"))
    ]
    assert uses == ["leans on it heavily.", "leans on it.", "does not use it."]


def test_an_absent_column_has_not_shifted(members, tmp_path):
    later = saved(members.drop(columns="age"), tmp_path / "later.csv")
    assert load(members, target="left").drift(later, mapping={"age": None}) == []


def test_texts_unlike_the_training_ones(tmp_path):
    rng = np.random.default_rng(0)

    def notes(words, rows):
        return pd.DataFrame({"note": [" ".join(rng.choice(words.split(), 6)) for _ in range(rows)]})

    usual = "the parcel came late and was broken so please send my money back soon"
    model = load(notes(usual, 150), text="note", no_target=True)
    assert model.drift(saved(notes(usual, 50), tmp_path / "same.csv")) == []
    other = notes("das Paket kam zu spaet und war leider kaputt", 50)
    (found,) = model.drift(saved(other, tmp_path / "other.csv"))
    assert "of the texts are unlike the training ones" in found["text"]


def test_the_commands_give_the_drift_and_the_hits_to_expect(knn, members, tmp_path):
    table = saved(members, tmp_path / "members.csv")
    later = saved(members.assign(age=members.age + 10), tmp_path / "later.csv")
    words = table, later, "--target", "left", "--json"
    answered = knn("predict", *words)
    (shift,) = answered.json["drift"]
    assert shift["name"] == "age" and shift["text"] in answered.err
    top = knn("rank", *words, "--positive", "yes", "--top", 50)
    assert len(top.json["rows"]) == 50 and top.json["drift"] == [shift]
    assert top.json["expected"] == pytest.approx(sum(row["chance"] for row in top.json["rows"]))
    assert f"expect about {top.json['expected']:.0f} to be “yes”. That may be well off" in top.err
    ranked = load(table, target="left").rank("yes", later, top=50)
    assert (ranked.expected, ranked.drift) == (top.json["expected"], [shift])
    assert knn("predict", table, table, "--target", "left", "--json").json["drift"] == []
