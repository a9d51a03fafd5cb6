"""Loaded by every process that these tests start: keeps it on loopback, and lets a test harm it mid-chunk."""

import os
import sys
from pathlib import Path


def keep_to_loopback(event, arguments):
    """Runs before the call, so a probe of any other address is recorded and never made."""
    if event in ("socket.connect", "socket.bind", "socket.sendto") and isinstance(address := arguments[1], tuple):
        with Path(os.environ["TEST_SOCKET_LOG"]).open("a") as log:
            print(os.getpid(), event, address[0], file=log)
        if address[0] != "127.0.0.1":
            raise PermissionError(f"{event} to {address} is not on loopback")


def lay_trap(trap):
    """The file says `TIME SIGNAL [PID]`. The first process to draw that moment signals itself, or that process."""
    from render_farm.pipeline.frame_renderer import FrameRenderer

    draw = FrameRenderer.draw

    def draw_or_spring(renderer, time_s, **options):
        try:
            at_s, signal, *victim = trap.read_text().split()
            if float(at_s) == time_s:
                trap.unlink()
                os.kill(int(*victim or [os.getpid()]), int(signal))
        except (FileNotFoundError, ValueError):
            pass
        return draw(renderer, time_s, **options)

    FrameRenderer.draw = draw_or_spring


sys.addaudithook(keep_to_loopback)
if "scheduler" not in sys.orig_argv:
    lay_trap(Path(os.environ["TEST_TRAP"]))
