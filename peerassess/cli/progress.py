"""A progress bar for long commands."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm


@contextmanager
def progress_bar(description: str, total: float) -> Iterator[Callable[[float], None]]:
    """Yield a function that takes how much of `total` is done. Nothing shows unless stderr is a terminal."""
    layout = "{desc} {percentage:3.0f}% |{bar}| {elapsed}<{remaining}"
    with tqdm(desc=description, total=total, bar_format=layout, disable=None, leave=False) as bar:

        def show(done: float) -> None:
            bar.update(min(done, total) - bar.n)

        yield show
