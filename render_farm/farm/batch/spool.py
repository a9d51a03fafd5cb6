"""Jobs as they were at submission, with every file that they read."""

import contextlib
import io
import pickle
import shutil
import tempfile
import threading
from dataclasses import replace
from pathlib import Path

from render_farm.core.errors import InputError, MachineError
from render_farm.core.files import checksum_of
from render_farm.farm.job import Job
from render_farm.farm.scheduler.frozen import FrozenJob


class Spool(contextlib.ExitStack):
    """Holds a batch's frozen inputs on disk, so that memory does not grow with them. Threads may share it."""

    def __init__(self) -> None:
        super().__init__()
        # It has no name, so not even a kill leaves it behind.
        self._file = self.enter_context(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115 (closed by the stack)
        self._places: dict[str, tuple[int, int]] = {}
        self._music: dict[str, Path] = {}
        self._lock = threading.Lock()
        self.downloads = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="render-farm-")))

    def put(self, name: str, content: bytes) -> None:
        with self._lock:
            if name not in self._places:
                self._places[name] = self._file.seek(0, io.SEEK_END), len(content)
                try:
                    left = memoryview(content)
                    while left:
                        left = left[self._file.write(left) :]
                except OSError as error:
                    raise MachineError(f"cannot keep the inputs in {tempfile.gettempdir()}: {error.strerror}") from None

    def get(self, name: str) -> bytes:
        with self._lock:
            start, length = self._places[name]
            self._file.seek(start)
            return self._file.read(length)

    def put_music(self, path: Path, digest: str) -> None:
        """Music is read by name, and only here, when a video's segments are joined."""
        if digest not in self._music:
            copy = shutil.copyfile(path, Path(tempfile.mkdtemp(dir=self.downloads), path.name))
            if checksum_of(copy) != digest:
                raise InputError(f"{path} changed while the batch was being planned")
            self._music[digest] = copy

    def job(self, name: str) -> Job:
        frozen: FrozenJob = pickle.loads(self.get(name))
        job = frozen.thaw(self.get)
        copies = {path: self._music[digest] for path, digest in job.music_files.items()}
        return replace(job, soundtrack=job.soundtrack and job.soundtrack.with_paths(copies))
