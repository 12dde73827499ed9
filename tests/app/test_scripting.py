import pytest

import knn_desktop as knn


def test_every_public_name_loads():
    assert [getattr(knn, name).__name__ for name in knn.__all__] == knn.__all__


def test_a_script_classifies_by_column_name(samples):
    foods = knn.load(samples / "foods.csv", k=3, scaling="none")
    answer = foods.classify({"sweetness": 6, "Crunchiness": "4"})
    assert (answer.prediction, [n.name for n in answer.neighbours]) == (
        "fruit",
        ["orange", "grape", "nuts"],
    )
    assert foods.classify(row=4).truth == "vegetable"
    assert foods.classify({"sweetness": None}, row=4).features_used == ["crunchiness"]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"sweetnes": 1}, "Did you mean"),
        ({"sweetness": float("inf")}, "finite"),
        ({"food_type": "x"}, "not a feature"),
    ],
)
def test_a_bad_query_names_its_cause(samples, values, cause):
    with pytest.raises(knn.InputError, match=cause):
        knn.load(samples / "foods.csv").classify(values)


def test_an_unseen_category_counts_as_blank(samples):
    answer = knn.load(samples / "tax.csv").classify({"marital_status": "Widowed", "refund": "no"})
    assert answer.features_used == ["refund"]
    assert "marital_status" in " ".join(answer.notes)
