"""`knn inspect` shows a survey's questions."""

import pandas as pd
import pyreadstat


def test_inspect_shows_descriptions_only_where_there_are_some(knn, tmp_path):
    frame = pd.DataFrame({"q1": [1.5, 2, 3, 7], "q3": list("abab")})
    pyreadstat.write_sav(frame, path := tmp_path / "survey.sav")
    assert "description" not in knn("inspect", path).out

    pyreadstat.write_sav(frame, path, column_labels={"q3": "Would you return?"})
    assert knn("inspect", path).out.endswith("  Would you return?\n")
    columns = knn("inspect", path, "--json").json["columns"]
    assert [column.get("description") for column in columns] == [None, "Would you return?"]
