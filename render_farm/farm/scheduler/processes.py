"""Workers on this machine: child processes on pipes. Nothing listens, and they end when the submitter does.

`multiprocessing` would import the caller's main script again, and cannot stop one worker that hangs.
"""

import contextlib
import importlib
import logging
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from typing import Any

from render_farm.core.errors import RenderFarmError
from render_farm.core.host import start_quickly
from render_farm.farm.scheduler import DEFAULT_TIMEOUT_S
from render_farm.farm.scheduler.workers import (
    Arguments,
    RemoteWorker,
    T,
    WorkerLostError,
    WorkerPool,
    describe_error,
    silence,
)


class ProcessWorker(RemoteWorker):
    def __init__(self, number: int, timeout_s: float, preloaded: Sequence[str]) -> None:
        super().__init__(f"local-{number + 1}", number, timeout_s)
        self._preloaded = preloaded
        self._lock, self._is_closed = threading.Lock(), False
        self._calling = threading.Lock()
        self._process = _start(self._preloaded)

    def call(self, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        with self._calling:
            return self._exchange(function, arguments)

    def _exchange(self, function: Callable[..., T], arguments: tuple[Any, ...]) -> T:
        process, is_late = self._process, threading.Event()
        assert process.stdin and process.stdout

        def give_up() -> None:
            is_late.set()
            process.kill()

        alarm = threading.Timer(self.timeout_s, give_up)
        alarm.start()
        try:
            pickle.dump((function, arguments), process.stdin)
            process.stdin.flush()
            answer: T | Exception = pickle.load(process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            process.kill()
            raise silence(self.timeout_s) if is_late.is_set() else _death(process.wait()) from None
        finally:
            alarm.cancel()
        if isinstance(answer, Exception):
            raise answer
        return answer

    def restart(self) -> None:
        with self._lock:
            if not self._is_closed:
                _stop(self._process)
                self._process = _start(self._preloaded)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            _stop(self._process)


class ProcessPool(WorkerPool):
    """Each process imports the `preloaded` modules at once, and not on its first call."""

    def __init__(self, timeout_s: float = DEFAULT_TIMEOUT_S, *, preloaded: Sequence[str]) -> None:
        self._timeout_s, self._preloaded = timeout_s, preloaded
        self._processes: list[ProcessWorker] = []

    def resize(self, count: int) -> None:
        while len(self._processes) > count:
            self._processes.pop().close()
        while len(self._processes) < count:
            self._processes.append(ProcessWorker(len(self._processes), self._timeout_s, self._preloaded))
        for process in self._processes:
            process.slot = process.slot._replace(peer_count=count)

    def workers(self) -> list[ProcessWorker]:
        return list(self._processes)

    def close(self) -> None:
        self.resize(0)


def _start(preloaded: Sequence[str]) -> subprocess.Popen[bytes]:
    """In a session of its own, so that Ctrl-C reaches only the submitter."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, *preloaded],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=None if sys.__stderr__ else subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    with contextlib.suppress(OSError), process:
        pass


def _death(code: int) -> WorkerLostError:
    return WorkerLostError(f"its process ended ({signal.strsignal(-code) if code < 0 else f'exit code {code}'})")


def _answer(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    try:
        return function(*arguments)
    except RenderFarmError as error:
        return error
    except Exception as error:  # A library's errors cannot all be pickled.
        return RenderFarmError(describe_error(error))


def _serve() -> None:
    start_quickly()
    logging.getLogger().addHandler(logging.NullHandler())
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # What a driver prints must not land among the answers.
    for name in sys.argv[1:]:
        importlib.import_module(name)
    with contextlib.suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            pickle.dump(_answer(*pickle.load(sys.stdin.buffer)), answers)
            answers.flush()
    os._exit(0)


if __name__ == "__main__":
    _serve()
