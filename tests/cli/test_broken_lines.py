"""Many broken lines stop the work, and a few are counted on every output."""

from pathlib import Path

import pytest

from knn_desktop import InputError, load

COMMAS = Path(__file__).parents[1] / "data" / "inputs" / "commas.csv"


def with_one_broken(rows):
    return "x,class\n" + "".join(f"{n}.5,{'ab'[n % 2]}\n" for n in range(rows)) + "1,5,a\n"


def test_many_stop_the_command_and_load(knn):
    run = knn("evaluate", COMMAS)
    assert run.status == 2
    assert "do not have 5 cells: line 2 has 6" in run.err and "--skip-bad-lines" in run.err
    with pytest.raises(InputError, match="needs quotes"):
        load(COMMAS)
    broken = COMMAS.read_text().count("Portland, OR")
    assert f"Skipped {broken} lines" in " ".join(load(COMMAS, skip_bad_lines=True).notes)
    assert knn("inspect", COMMAS, "--skip-bad-lines", "--json").json["skipped_lines"] == broken


def test_one_in_twenty_is_the_most(knn, write):
    assert knn("inspect", write(with_one_broken(18))).status == 2
    assert "1 broken line skipped" in knn("inspect", write(with_one_broken(19))).out


def test_a_few_are_counted_even_from_a_project(knn, write, tmp_path):
    project = tmp_path / "p.knn"
    assert knn("save", write(with_one_broken(40)), "-o", project, "--json").json["skipped_lines"]
    page = tmp_path / "case.html"
    for words in ["evaluate"], ["profile"], ["classify", "--row", 1, "--report", page]:
        run = knn(words[0], project, *words[1:], "--json")
        assert run.json["skipped_lines"] == 1 and "Skipped 1 line" in run.err
    assert "Skipped 1 broken line" in page.read_text(encoding="utf-8")
