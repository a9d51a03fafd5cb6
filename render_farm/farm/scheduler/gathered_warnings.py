"""Gathers the warnings that one variant causes, for its line in the report."""

import contextlib
import logging
from collections.abc import Iterator
from contextvars import ContextVar

_heard: ContextVar[list[str] | None] = ContextVar("heard", default=None)


class _WarningHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if (heard := _heard.get()) is not None and record.getMessage() not in heard:
            heard.append(record.getMessage())


@contextlib.contextmanager
def gathered_warnings() -> Iterator[list[str]]:
    """Those of this thread only."""
    logger, listener = logging.getLogger("render_farm"), _WarningHandler(logging.WARNING)
    heard: list[str] = []
    token = _heard.set(heard)
    logger.addHandler(listener)
    try:
        yield heard
    finally:
        logger.removeHandler(listener)
        _heard.reset(token)
