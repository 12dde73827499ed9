"""How long work reports its progress, which is also where it can be cancelled."""

from collections.abc import Callable

Progress = Callable[[float], None]
"""Takes the share done, from 0 to 1, on any thread. It may raise `Cancelled`."""


def no_progress(share: float) -> None:
    """The callback for work that nobody watches."""


def portion(progress: Progress, start: float, stop: float) -> Progress:
    """The callback for a step that takes the whole from `start` to `stop`."""
    return lambda share: progress(start + share * (stop - start))
