"""Lets one run at a time write a file. The system frees the claims of a run that is killed."""

import contextlib
import json
import logging
import math
import time
from collections.abc import Iterator
from pathlib import Path

from render_farm.core.files import name_digest, real_path, write_whole
from render_farm.core.locks import BusyError, locked
from render_farm.core.urls import Url
from render_farm.delivery.sequence import Sequence
from render_farm.farm.job import Job, Output

_LOOK_AGAIN_S = 0.1


def claim(job: Job, *, wait: bool) -> contextlib.ExitStack:
    """Holds every output of the job until it is closed, and makes the folders. An object store has no locks."""
    has_said, on_disk = False, [output for output in job.outputs if not isinstance(output.path, Url)]
    while True:
        try:
            with contextlib.ExitStack() as held:
                # In one order, or two runs could keep turning each other away.
                for output in sorted(on_disk, key=lambda output: real_path(output.path)):
                    if output.sequence:
                        held.enter_context(_frames_claimed(output, output.sequence, job.clip.is_whole))
                    else:
                        held.enter_context(locked(output.path, wait=False))
                return held.pop_all()
        except BusyError as error:
            if not wait:
                raise
            if not has_said:
                logging.getLogger(__name__).info("waiting: %s", error)
            has_said = True
            time.sleep(_LOOK_AGAIN_S)


@contextlib.contextmanager
def _frames_claimed(output: Output, sequence: Sequence, is_whole: bool) -> Iterator[None]:
    """A pattern has a register of the spans being written, so that only those which overlap wait for each other."""
    register = sequence.folder / f".render-farm-claims-{name_digest(f'{sequence.prefix}/{sequence.suffix}')}"
    names = (output.path_of(output.frames[end]).name for end in (0, -1))
    first, last = (int(name.removeprefix(sequence.prefix).removesuffix(sequence.suffix)) for name in names)
    span: list[float] = [0, math.inf] if is_whole else [first, last]  # A whole clip may clear frames beyond its ends.
    with contextlib.ExitStack() as held:
        with _live_spans(register) as spans:
            if any(start <= span[1] and span[0] <= end for start, end in spans):
                raise BusyError(f"another run is writing {output.path}")
            held.enter_context(locked(Path(f"{register}{span}"), wait=False))
            spans.append(span)
        try:
            yield
        finally:
            # A full disk must not hide the error that is on its way.
            with contextlib.suppress(Exception), _live_spans(register) as spans:
                held.close()
                spans.remove(span)


@contextlib.contextmanager
def _live_spans(register: Path) -> Iterator[list[list[float]]]:
    """Those whose runs still hold their locks. Changes to the list are saved."""
    with locked(register, quietly=True):
        spans = []
        with contextlib.suppress(FileNotFoundError, ValueError):
            spans = [span for span in json.loads(register.read_bytes()) if _is_held(Path(f"{register}{span}"))]
        yield spans
        if spans:
            write_whole(register, json.dumps(spans).encode())
        else:
            register.unlink(missing_ok=True)


def _is_held(path: Path) -> bool:
    with contextlib.suppress(BusyError), locked(path, wait=False):
        return False
    return True
