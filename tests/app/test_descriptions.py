"""A survey's variable labels are its columns' descriptions."""

import pandas as pd
import pyreadstat
import pytest

from knn_desktop import load
from knn_desktop.app.project.opening import open_source
from knn_desktop.app.project.reloading.carrying import carried
from knn_desktop.data.read.reading import read_table

FRAME = pd.DataFrame(
    {"Q1": [1.5, 2, 3, 7], "Q2": [4.5, 1, 2, 9], "AGE": [31.0, 40, 52, 47], "Q3": list("abab")}
)
LABELS = {"Q1": " How  often? ", "Q2": "Private matter", "AGE": "Age", "Q3": "Would you return?"}
DESCRIBED = {"Q1": "How often?", "Q2": "Private matter", "AGE": "", "Q3": "Would you return?"}


def descriptions(table):
    return {column.name: column.description for column in table.columns}


@pytest.fixture
def survey(tmp_path):
    pyreadstat.write_sav(FRAME, path := tmp_path / "survey.sav", column_labels=LABELS)
    return path


@pytest.mark.parametrize(
    ("form", "suffix"), [("sav", "sav"), ("por", "por"), ("dta", "dta"), ("xport", "xpt")]
)
def test_a_label_describes_its_column_unless_it_repeats_the_name(tmp_path, form, suffix):
    path = tmp_path / f"survey.{suffix}"
    getattr(pyreadstat, f"write_{form}")(FRAME, str(path), column_labels=LABELS)
    assert descriptions(read_table(path)) == DESCRIBED


def test_a_label_is_decoded_where_the_file_declares_no_encoding(tmp_path):
    label = "Größe der Wohnung für Gäste"
    pyreadstat.write_xport(FRAME, str(path := tmp_path / "a.xpt"), column_labels={"Q1": label})
    assert read_table(path).column("Q1").description == label


def test_a_label_cut_within_a_character_does_not_harm_the_data(tmp_path):
    frame = FRAME.assign(Q3=["Köln", "München"] * 2)
    pyreadstat.write_xport(frame, str(path := tmp_path / "a.xpt"), column_labels={"Q1": "Caf#"})
    path.write_bytes(path.read_bytes().replace(b"Caf#", b"Caf\xc3"))
    table = read_table(path)
    assert table.column("Q3").levels == ("Köln", "München")
    assert table.column("Q1").description == "Caf"
    assert not [note for note in table.notes if note.warning]


def test_descriptions_survive_steps_saving_and_reloading(survey, tmp_path):
    analysis = load(survey, target="Q3", derive={"twice": "Q1 * 2"}, where="AGE > 35")
    analysis.save(project := tmp_path / "work.knn")
    document = open_source(project).document
    assert descriptions(document.table) == DESCRIBED | {"twice": ""}

    pyreadstat.write_sav(FRAME, survey, column_labels=LABELS | {"Q1": "How many times?"})
    reloaded = carried(document, read_table(survey)).document.table
    assert descriptions(reloaded) == DESCRIBED | {"Q1": "How many times?", "twice": ""}


def test_a_used_only_copy_describes_only_its_own_columns(survey, tmp_path):
    load(survey, target="Q3", ignore=["Q2"]).save(copy := tmp_path / "copy.knn", used_only=True)
    kept = descriptions(open_source(copy).document.table)
    assert kept == {name: DESCRIBED[name] for name in ("Q1", "AGE", "Q3")}
