"""Projects that release 2.0.0 wrote keep their answers, however later releases learn.

`members.knn` has a learned model that catches 90% of “Yes”, and three queries: row 12, a whole
query that is active, and one with blanks. `flats.knn` has a learned number. `visits.knn` has a
textbook model, and holds out the visits of each patient together.
"""

import pytest

import knn_desktop as knn
from tests.api.release_2.recording import KEPT, class_answer, number_answer, pick

MEMBER = {"tenure": 30, "fee": 66, "calls": 2, "distance": 6.5, "plan": "monthly"}
FLAT = {"area": 70, "age": 20, "floor": 2, "district": "harbour"}


@pytest.mark.parametrize(
    ("case", "query"),
    [
        ("row", {"row": 12}),
        ("whole", {"values": MEMBER}),
        ("blanks", {"values": {"tenure": 55, "calls": 4}}),
        ("changed row", {"row": 12, "values": {"tenure": 20}}),
    ],
)
def test_learned_classes_in_python(case, query):
    KEPT.check(f"members.knn, {case}", class_answer(knn.load("members.knn").classify(**query)))


@pytest.mark.parametrize("query", ["", "--row 12", "--row 6"])
def test_learned_classes_in_the_command(ask, query):
    command = f"classify members.knn {query}".strip()
    answer = ask(command)
    neighbours = [pick(one, "row class distance weight") for one in answer["neighbours"]]
    figures = pick(answer, "prediction k shares chances plausible threshold flagged")
    KEPT.check(command, figures | {"neighbours": neighbours})


@pytest.mark.parametrize(
    ("case", "query"),
    [("row", {"row": 4}), ("whole", {"values": FLAT}), ("blanks", {"values": {"area": 110}})],
)
def test_a_learned_number_in_python(case, query):
    KEPT.check(f"flats.knn, {case}", number_answer(knn.load("flats.knn").classify(**query)))


@pytest.mark.parametrize("command", ["classify flats.knn", "classify flats.knn --row 4"])
def test_a_learned_number_in_the_command(ask, command):
    answer = ask(command)
    neighbours = [pick(one, "row value adjusted distance weight") for one in answer["neighbours"]]
    KEPT.check(command, pick(answer, "estimate range k") | {"neighbours": neighbours})


@pytest.mark.parametrize(
    ("command", "keys"),
    [
        ("predict members.knn new_members.csv", "row predicted chances plausible"),
        ("rank members.knn new_members.csv --positive Yes", "row chance flagged"),
        ("predict flats.knn new_flats.csv", "row estimate low high"),
    ],
)
def test_a_second_file_in_the_command(ask, command, keys):
    KEPT.check(command, [pick(row, keys) for row in ask(command)["rows"]])


def test_a_second_file_in_python():
    rows = knn.load("members.knn").rank("Yes", "new_members.csv")
    KEPT.check("members.knn, ranked", [pick(row, "row chance flagged") for row in rows])


def test_a_saved_grouping_still_holds_patients_out_together(ask):
    grouped = ask("evaluate visits.knn")
    KEPT.check("evaluate visits.knn", pick(grouped, "total correct accuracy kappa auc confusion"))


def test_a_grouped_project_answers_its_row(ask):
    answer = knn.load("visits.knn").classify(row=6)
    neighbours = [pick(one, "row distance") for one in answer.neighbours]
    KEPT.check("visits.knn, row", {"prediction": answer.prediction, "neighbours": neighbours})
    printed = ask("classify visits.knn")
    neighbours = [pick(one, "row distance") for one in printed["neighbours"]]
    KEPT.check("visits.knn, row", {"prediction": printed["prediction"], "neighbours": neighbours})
