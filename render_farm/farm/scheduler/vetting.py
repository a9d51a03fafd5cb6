"""Whether a worker's adapter draws the same bits as every other."""

import contextlib
import platform
import tempfile
from pathlib import Path

import psutil

from render_farm.core.errors import RenderFarmError
from render_farm.core.locks import locked
from render_farm.core.registry import PASSES, registered
from render_farm.exact.hashes import digest
from render_farm.farm.keys import code_digest, library_versions
from render_farm.gpu.adapters import matching_adapters
from render_farm.pipeline.canary import CANARY_HASH, canary_hash, inexact_parts


def wrongly_drawn(adapter: str | None, *, is_after_fault: bool) -> list[str]:
    """The parts of the canary that come out with other bits.

    The whole of it compiles every shader, which takes seconds. So one worker draws it for all of a machine's, and its
    success stands until the software, the driver or the boot is another. Each of the rest draws only its first frame.
    """
    facts = adapter, matching_adapters(adapter)[0].info, platform.node(), round(psutil.boot_time())
    software = code_digest(), library_versions(), list(registered(PASSES))
    passed = Path(tempfile.gettempdir(), f"render-farm-canary-{digest([repr((facts, software)).encode()])}")
    with contextlib.ExitStack() as turn:
        with contextlib.suppress(RenderFarmError):  # Without the lock or the mark, it is only slower.
            if not is_after_fault:
                turn.enter_context(locked(passed, quietly=True))
        if is_after_fault or not passed.exists():
            wrong = list(inexact_parts(adapter))
            with contextlib.suppress(OSError):
                if wrong:
                    passed.unlink()
                else:
                    passed.touch(exist_ok=False)
            return wrong
    return [] if canary_hash(adapter) == CANARY_HASH else ["the simulation"]
