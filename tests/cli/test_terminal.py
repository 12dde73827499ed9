"""What reaches a terminal, a spreadsheet or the Windows shell."""

import codecs
import os
import re
import sys
from types import SimpleNamespace

import pytest
import typer

from knn_desktop.cli import main

CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


@pytest.fixture
def steering(write):
    rows = (f"{x * x},{label}\n" for x in range(30) for label in ("a\x9b2J", "\x1b[2Jb"))
    return write("x\x1b[1m,class\n" + "".join(rows))


@pytest.mark.parametrize("json", [(), ("--json",)])
@pytest.mark.parametrize(
    "words", ["inspect", "classify --row 1", "predict {}", "evaluate", "tune", "review"]
)
def test_no_command_sends_control_codes_to_a_terminal(knn, steering, monkeypatch, words, json):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    verb, *rest = (word.format(steering) for word in words.split())
    run = knn(verb, steering, *rest, *json)
    assert run.status == 0 and run.out and not CONTROL.search(run.out + run.err)


def test_a_pipe_and_json_keep_the_labels_whole(knn, steering):
    assert "\x1b[2Jb" in knn("predict", steering, steering).out
    assert "a\x9b2J" in knn("inspect", steering, "--json").json["classes"]


def test_a_byte_order_mark_is_written_only_on_request(knn, samples, tmp_path):
    foods, output = samples / "foods.csv", tmp_path / "out.csv"
    knn("predict", foods, foods, "-o", output)
    plain = output.read_bytes()
    knn("predict", foods, foods, "-o", output, "--bom")
    assert output.read_bytes() == codecs.BOM_UTF8 + plain


@pytest.mark.parametrize("verb", ["evaluate", "tune"])
def test_absurdly_many_folds_are_refused(knn, samples, verb):
    run = knn(verb, samples / "foods.csv", "--folds", 10**30)
    assert run.status == 2 and "folds" in run.err


def test_wildcards_are_not_expanded_on_windows(samples, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sweetness").touch()
    monkeypatch.setattr(typer.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(
        sys, "argv", ["knn", "inspect", str(samples / "foods.csv"), "--ignore", "sw*"]
    )
    with pytest.raises(SystemExit):
        main()
    assert "“sw*”" in capsys.readouterr().err
