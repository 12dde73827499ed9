"""These tests cover how a case is shown beside its neighbours."""

import msgspec
import pytest

import knn_desktop as knn
from knn_desktop.app.analysis.case.printed import printed_neighbours
from knn_desktop.app.analysis.case.resemblance import Resemblance
from knn_desktop.app.state.tabs import AnswerPage


def test_neighbours_have_their_values(write):
    analysis = knn.load(write("x,kind,class\n1.5,a,p\n,b,p\n8,b,q\n9,a,q\n"), k=4)
    values = {one.row: one.values for one in analysis.classify({"x": 2}).neighbours}
    assert values[1] == {"x": 1.5, "kind": "a"} and values[2] == {"x": None, "kind": "b"}


def test_the_weightiest_column_is_first_and_a_blank_one_last(samples):
    iris = knn.load(samples / "iris.csv", weight={"petal width (cm)": 3})
    found = Resemblance(iris.classify({"sepal length (cm)": None}, row=1))
    names = [trait.column.name for trait in found.traits]
    assert (names[0], names[-1]) == ("petal width (cm)", "sepal length (cm)")


def test_letters_are_aligned(write):
    path = write("dna,class\nacgt,p\naggt,p\nttca,q\nttcc,q\n")
    answer = knn.load(path, letters=["dna"], k=1).classify({"dna": "acgc"})
    found = Resemblance(answer)
    one = found.likeness(0, found.traits[0])
    assert (one.text, one.differing) == ("acgt", {3})
    assert answer.neighbours[0].values == {"dna": "acgt"}


def test_a_valuation_can_be_checked_from_its_page(samples, tmp_path):
    cars = knn.load(samples / "cars.csv", estimate="mpg", auto=True)
    answer = cars.classify(row=4, name="<i>Mine")
    found = Resemblance(answer)
    first = answer.neighbours[0]
    adjustments = [found.likeness(0, trait).adjustment for trait in found.traits]
    assert first.value + sum(adjustments) == pytest.approx(first.adjusted)
    assert sum(column.width for column in printed_neighbours(answer, 10).columns) <= 108
    cars.write_case(answer, tmp_path / "case.html")
    page = (tmp_path / "case.html").read_text(encoding="utf-8")
    assert "<title>&lt;i&gt;Mine</title>" in page and f">{found.text(0, found.traits[0])}" in page


@pytest.mark.parametrize(
    ("x", "weight", "is_guess"), [(104, 1, False), (106, 1, True), (500, 0, False)]
)
def test_a_value_outside_the_range_is_named_but_not_always_a_guess(write, x, weight, is_guess):
    lines = (f"{n},{n % 7},{'pq'[n > 50]}\n" for n in range(0, 101, 5))
    analysis = knn.load(write("x,y,class\n" + "".join(lines)), weight={"x": weight})
    note = analysis.classify({"x": x, "y": 3}).notes[0]
    assert note.startswith(f"“x” is {x}, outside the training range")
    assert ("is a guess" in note) == is_guess


def test_a_stored_page_of_neighbours_opens():
    assert msgspec.convert("neighbours", AnswerPage) is AnswerPage.WHY
