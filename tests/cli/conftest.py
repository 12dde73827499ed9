import json
from types import SimpleNamespace

import pytest

from knn_desktop.cli import main


@pytest.fixture
def knn(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        parsed = json.loads(out) if "--json" in arguments and out else None
        return SimpleNamespace(status=ended.value.code, out=out, err=err, json=parsed)

    return run
