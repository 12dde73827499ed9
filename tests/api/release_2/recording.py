"""The results that release 2.0.0 gave, in two files that are kept for different lengths of time.

`kept.jsonl` holds the answers of stored projects and of the textbook model, which never change.
`learned.jsonl` holds whatever is learned afresh, so it follows the recipe for learning. When that
recipe is changed on purpose, delete this file alone and run the tests with `KNN_RECORD=1` and
`-n0`. Recording adds only the cases that are missing.
"""

import json
import os
from pathlib import Path

from tests.api.comparison import assert_keeps, plain

FOLDER = Path(__file__).parent
FIXTURES = FOLDER / "fixtures"


class Recording:
    """A file of results, with one case to a line."""

    def __init__(self, path):
        self.path = path
        lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
        self.results = dict(map(json.loads, lines))

    def check(self, case, result):
        result = plain(result)
        if case not in self.results and os.environ.get("KNN_RECORD"):
            self.results[case] = result
            with self.path.open("a", encoding="utf-8", newline="\n") as file:
                file.write(json.dumps([case, result], separators=(",", ":")) + "\n")
        assert_keeps(result, self.results[case])


KEPT = Recording(FOLDER / "kept.jsonl")
LEARNED = Recording(FOLDER / "learned.jsonl")


def pick(source, names):
    """Return the named keys of a dictionary, or the named attributes of anything else."""
    if isinstance(source, dict):
        return {name: source[name] for name in names.split()}
    return {name: getattr(source, name) for name in names.split()}


def class_answer(answer):
    neighbours = [pick(one, "row label distance weight") for one in answer.neighbours]
    return pick(answer, "prediction shares chances plausible flagged") | {"neighbours": neighbours}


def number_answer(answer):
    neighbours = [pick(one, "row value adjusted distance weight") for one in answer.neighbours]
    return pick(answer, "estimate range") | {"neighbours": neighbours}


def without_wording(models):
    """Return the figures of a comparison, whose names for the models may be reworded."""
    return [pick(model, "score difference interval") for model in models]
