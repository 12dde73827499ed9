"""How long some work will still take, judged by its share and its age."""

import math
import time
from collections.abc import Callable

_JUDGED_AFTER = 2.0  # seconds; the start of any work says little about its pace
_LEAST_TOLD = 3.0  # seconds
_SETBACK = 0.1  # Workers report a little out of order. A larger fall starts a new stage.


class Pace:
    """This follows the share of some work that is done. Any thread may record it."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self.share = 0.0
        self._start: tuple[float, float] | None = None  # the stage's first time and share
        self._end: float | None = None  # the time at which the stage should be done

    def record(self, share: float) -> None:
        now = self._clock()
        if self._start is None or share < self.share - _SETBACK:
            self._start = now, share
            self._end = None
            self.share = share
        elif share > self.share:
            self.share = share
            since, first = self._start
            if now - since >= _JUDGED_AFTER:
                self._end = now + (now - since) * (1 - share) / (share - first)

    @property
    def time_left(self) -> str:
        """Say roughly how long is left. It is empty while that is unknown or hardly any."""
        end = self._end
        if end is None or (seconds := end - self._clock()) < _LEAST_TOLD:
            return ""
        if seconds <= 55:
            return f"about {5 * math.ceil(seconds / 5)} s left"
        if seconds < 90 * 60:
            return f"about {round(seconds / 60)} min left"
        return f"about {seconds / 3600:.1f} h left"
