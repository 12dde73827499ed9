"""The two ways in which work ends early without being a bug."""


class InputError(ValueError):
    """The user's file, settings or query has a problem. The message names the cause.

    >>> issubclass(InputError, ValueError)
    True
    """


class Cancelled(Exception):
    """A checkpoint raises this to stop work that is no longer wanted."""
