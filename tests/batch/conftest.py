import os
import pickle
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from render_farm.farm.batch import inspection
from render_farm.farm.scheduler.workers import RemoteWorker
from tests.batch.support import render_fireworks


@pytest.fixture(scope="session")
def one_process(tmp_path_factory):
    """The files of FIREWORKS, as `render` makes them."""
    return render_fireworks(tmp_path_factory.mktemp("alone"))


class Harness(NamedTuple):
    environment: dict
    trap: Path
    socket_log: Path


@pytest.fixture(scope="module")
def harness(tmp_path_factory):
    """For processes that load hooks/sitecustomize.py."""
    folder = tmp_path_factory.mktemp("harness")
    trap, log = folder / "trap", folder / "sockets"
    log.touch()
    path = os.pathsep.join([str(Path(__file__).parent / "hooks"), *sys.path])
    return Harness(os.environ | {"PYTHONPATH": path, "TEST_TRAP": str(trap), "TEST_SOCKET_LOG": str(log)}, trap, log)


@pytest.fixture
def in_process(monkeypatch):
    """Workers that are threads of the test, which start in no time. `calls` lists (worker, function); `meddle` may
    raise, or give an answer in the function's place."""

    class Thread(RemoteWorker):
        calls, meddle = [], staticmethod(lambda name, function, arguments: None)

        def __init__(self, number, timeout_s, preloaded):
            super().__init__(f"local-{number + 1}", number, timeout_s)
            inspection._given.clear()
            inspection._folders.cache_clear()
            inspection._load_scene.cache_clear()

        def call(self, function, *arguments):
            self.calls.append((self.name, function.__name__))
            answer = self.meddle(self.name, function.__name__, arguments)
            return answer or pickle.loads(pickle.dumps(function(*pickle.loads(pickle.dumps(arguments)))))

        def close(self):
            pass

    monkeypatch.setattr("render_farm.farm.scheduler.processes.ProcessWorker", Thread)
    return Thread
