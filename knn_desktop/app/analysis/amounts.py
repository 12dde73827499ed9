"""How the values of a number target are written."""

import math

from knn_desktop.data.table.column import Column
from knn_desktop.util.arrays import Floats


class AmountFormat:
    """Called with a value, it writes it in the target's units, with only the digits that matter."""

    def __init__(self, target: Column, training_values: Floats) -> None:
        self._target = target
        spread = float(training_values.std())
        self._negligible = 1e-9 * spread  # An error below this is only the arithmetic's rounding.
        # These decimals are enough to show a hundredth of the spread.
        self._decimals = max(0, 1 - math.floor(math.log10(spread))) if spread else 2

    def __call__(self, value: float, *, exact: bool = False) -> str:
        """With `exact`, keep up to two more of the decimals that the file has."""
        if math.isnan(value):
            return "–"
        style = self._target.rules.number
        if style.is_clock:
            return style.write(round(value))
        decimals = self._decimals
        if exact and self._target.step:
            decimals = min(round(-math.log10(self._target.step)), decimals + 2)
        return self._written(value, decimals)

    def error(self, size: float) -> str:
        """Write an error, a margin or a contribution, with at least two significant digits."""
        if not math.isfinite(size):
            return self(size)
        if abs(size) <= self._negligible:
            return self(0)
        rounded = float(f"{size:.2g}")
        needed = 1 - math.floor(math.log10(abs(rounded)))
        if self._target.rules.number.is_clock:
            return f"{size:.{needed}f} s" if needed > 0 else self(size)
        return self._written(size, max(self._decimals, needed))

    def signed(self, change: float) -> str:
        """Write a change as an error is written, with its sign unless it is 0."""
        text = self.error(abs(change))
        return text if text == self(0) else f"{'−' if change < 0 else '+'}{text}"

    def _written(self, value: float, decimals: int) -> str:
        if self._target.rules.number.is_fraction:
            return f"{value:.{max(0, decimals - 2)}%}"
        if decimals < 9 and abs(value) < 1e15:
            return f"{round(value, decimals) + 0.0:,.{decimals}f}"
        return f"{value:.4g}"
