import numpy as np
import pytest

from knn_desktop.app.analysis.amounts import AmountFormat
from tests.data.helpers import column_of_cells


def format_for(*cells):
    column = column_of_cells(*cells)
    return AmountFormat(column, column.values)


@pytest.mark.parametrize(
    ("size", "text"),
    [(0.4321, "0.43"), (0.004, "0.0040"), (3.26, "3.3"), (9.97, "10"), (1234.4, "1,234"), (0, "0")],
)
def test_an_error_keeps_two_digits_however_wide_the_targets_spread(size, text):
    assert format_for(10.5, 30.5, 50.5).error(size) == text


def test_a_change_keeps_its_digits_unless_it_is_only_rounding():
    amount = format_for(10.5, 30.5, 50.5)
    assert [amount.signed(change) for change in (-0.26, 0.26, 1e-15)] == ["−0.26", "+0.26", "0"]
    assert amount.error(np.nan) == "–"


def test_a_small_error_of_a_time_is_in_seconds():
    amount = format_for("0:01:00", "0:02:30", "0:04:00")
    assert (amount.error(0.42), amount.error(90)) == ("0.42 s", amount(90))
