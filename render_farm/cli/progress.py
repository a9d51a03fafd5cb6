"""Shows how far a render has come, on standard error."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator
from datetime import timedelta

from render_farm.cli.messages import print_aside

_LINE_EVERY_S = 10.0


class _Pace:
    """Timed from the first frame, since start-up says nothing about the rest."""

    def __init__(self) -> None:
        self._first: tuple[float, int] | None = None

    def describe(self, done: int, total: int) -> str:
        now_s = time.monotonic()
        start_s, done_then = self._first = self._first or (now_s, done)
        if done <= done_then or now_s == start_s:
            return f"{done}/{total} frames"
        fps = (done - done_then) / (now_s - start_s)
        return f"{done}/{total} frames, {fps:.1f} fps, {timedelta(seconds=round(max(0, total - done) / fps))} left"


@contextlib.contextmanager
def show_progress() -> Iterator[Callable[[int, int], None]]:
    """Gives what to call with the frames done and to do: a bar on a terminal, and a line now and then in a log."""
    pace = _Pace()
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn

        columns = BarColumn(), TextColumn("{task.description}")
        with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
            task = bar.add_task("starting", total=None)
            yield lambda done, total: bar.update(
                task, completed=done, total=total, description=pace.describe(done, total)
            )
        return
    due_s = time.monotonic() + _LINE_EVERY_S

    def print_line(done: int, total: int) -> None:
        nonlocal due_s
        line = pace.describe(done, total)
        if time.monotonic() >= due_s or 1 < done == total:
            due_s = time.monotonic() + _LINE_EVERY_S
            print_aside(line)

    yield print_line
