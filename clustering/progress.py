from collections.abc import Callable

# Called with the share of the work that is done, from 0 to 1. An exception it raises stops the work.
Progress = Callable[[float], None]


def unreported(share: float) -> None:
    """Stands in when nobody watches."""


def stage(progress: Progress, start: float, end: float) -> Progress:
    """The progress of a step that takes the whole from `start` to `end`."""
    return lambda share: progress(start + share * (end - start))
