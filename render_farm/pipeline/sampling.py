"""A clip's frames as arrays or as hashes."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple, TypeVar

from render_farm.core.arrays import F16
from render_farm.core.clip import Clip
from render_farm.core.host import core_count
from render_farm.core.picture import Picture
from render_farm.exact.hashes import digest
from render_farm.gpu.canvas import Canvas
from render_farm.gpu.device import Device
from render_farm.gpu.recovery import attempts
from render_farm.pipeline.frame import Frame as Frame
from render_farm.pipeline.frame_renderer import FrameRenderer
from render_farm.scene.model import Scene
from render_farm.scene.stack import LayerStack

T = TypeVar("T")


class FrameHashes(NamedTuple):
    number: int
    state_hash: str
    pixel_hash: str


def frames(
    scene: Scene, picture: Picture | None = None, clip: Clip | None = None, *, adapter: str | None = None
) -> Iterator[Frame]:
    """The frames of `clip`, by default the whole scene at 60 fps. Each array is the caller's to keep."""
    clip = clip or Clip.select(scene.duration_s)
    for number, state_hash, pixels in _sample(scene, picture, clip, adapter, lambda pixels: pixels.copy()):
        frame = Frame(number, clip.time_of(number), state_hash, pixels)
        frame.drawn_for, frame.adapter = (picture or Picture()).range, adapter
        yield frame


def hashes(
    scene: Scene, picture: Picture | None = None, clip: Clip | None = None, *, adapter: str | None = None
) -> Iterator[FrameHashes]:
    """The hashes of `frames`, without the cost of copying each one."""
    clip = clip or Clip.select(scene.duration_s)
    yield from map(FrameHashes._make, _sample(scene, picture, clip, adapter, lambda pixels: digest([pixels])))


def _sample(
    scene: Scene, picture: Picture | None, clip: Clip, adapter: str | None, use: Callable[[F16], T]
) -> Iterator[tuple[int, str, T]]:
    picture = picture or Picture()
    stack = LayerStack(scene, picture.size)
    start = clip.frames.start
    for attempt in attempts(adapter):
        with attempt as device:
            for sampled in _overlapped(
                stack, picture, replace(clip, frames=range(start, clip.frames.stop)), device, use
            ):
                start = sampled[0] + 1
                yield sampled


def _overlapped(
    stack: LayerStack, picture: Picture, clip: Clip, device: Device, use: Callable[[F16], T]
) -> Iterator[tuple[int, str, T]]:
    """Simulates a frame while the one before is drawn, and `use` runs on those before that."""
    # Each reader needs a canvas, and a software adapter draws faster on few, which stay in the cache.
    readers = 1 if device.is_software else min(4, core_count())
    # A copy to the host takes a GPU as long as the drawing does, so it waits until the next frame is under way.
    lag = 0 if device.maps_storage else 1
    renderer = FrameRenderer(stack, picture, device, depth=readers + lag + 1)
    drawn: deque[tuple[int, str, Canvas]] = deque()
    pending: deque[tuple[int, str, Future[T]]] = deque()

    def read(canvas: Canvas) -> T:
        return use(canvas.read())

    with ThreadPoolExecutor(readers) as pool:
        for number in clip.frames:
            time_s = clip.time_of(number)
            canvas = renderer.draw(time_s)
            device.submit_deferred()
            goes_on = number != clip.frames[-1]
            if lag and goes_on:
                canvas.defer_fetch()
            else:
                canvas.fetch()
            drawn.append((number, stack.state_hash(time_s), canvas))
            while len(drawn) > lag * goes_on:
                done, state_hash, oldest = drawn.popleft()
                pending.append((done, state_hash, pool.submit(read, oldest)))
            while len(pending) > readers * goes_on:
                done, state_hash, result = pending.popleft()
                yield done, state_hash, result.result()
