"""The particles of one emission on the device.

The slots only save work: a particle is a function of its index and the tick, so any that is missing is stepped from
its birth. Index i lies in slot i modulo the number of slots, which are split into pages that each fit a binding.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from render_farm.core.arrays import F32, Array
from render_farm.drawing.particles.batch import (
    EMITTER,
    TICK_S,
    TICKS_PER_S,
    Emission,
    ParticleBatch,
    ages_s,
    slot_bytes,
)
from render_farm.exact.vectors import cross, unit
from render_farm.gpu.buffers import MAX_BINDING_BYTES, Buffer, Uniform, part
from render_farm.gpu.canvas import Band
from render_farm.gpu.commands import Commands
from render_farm.gpu.device import Device
from render_farm.gpu.kernel import Kernel
from render_farm.gpu.particles.formulas import birth_formulas, showing_formulas, step_formulas
from render_farm.gpu.particles.layouts import DECLARED, MARK_BLOCKS, SEGMENT
from render_farm.gpu.textures import Texels, look_up_table

# A segment's uniform is a SEGMENT and then an EMITTER.
_UNIFORM_STRIDE_BYTES = -(-(SEGMENT.itemsize + EMITTER.itemsize) // 256) * 256
# One dispatch stays within llvmpipe's turns of a loop, and well within the seconds that a driver allows.
_MOST_TICKS, _MOST_STEPS = 4096, 1 << 30
_WORD_GROUP = 32


def _age_table() -> F32:
    return ages_s().reshape(-1, 1024)


class Segment(NamedTuple):
    page: int
    first_slot: int
    first_index: int
    length: int


class ParticleStore:
    def __init__(self, device: Device, emission: Emission) -> None:
        self._device, self._emission = device, emission
        self._uniforms = Uniform(device)
        self._poses, self._marks = Buffer(device, "poses of an effect"), Buffer(device, "particles")
        self._ink = device.shared("no ink", lambda: Texels(device, "ink"))
        if emission.ink is not None:
            self._ink = Texels(device, "ink")
            self._ink.write([emission.ink])
        self._is_ribbon = bool(emission.emitter["past_points"])
        self._slot_bytes = slot_bytes(int(emission.emitter["past_points"]))
        self._page_slots = MAX_BINDING_BYTES // self._slot_bytes
        self._kernel = Kernel(device, "particles/particle", **DECLARED, HAS_INK=emission.ink is not None)
        # What a kernel that shows its particles starts from.
        self.showing = self._kernel("particles/look", showing_formulas(), "particles/shown", SETTLES=emission.settles)
        self._segments: list[Segment] = []
        self._marked: tuple[list[Segment], int] | None = None
        self._allocate(emission.slots)

    def _allocate(self, slots: int) -> None:
        sizes = [min(self._page_slots, slots - first) for first in range(0, slots, self._page_slots)]
        self._pages: list[Any] = []  # The old ones go first.
        create = self._device.wgpu.create_buffer
        self._pages += [create(size=size * self._slot_bytes, usage="STORAGE | COPY_SRC") for size in sizes]
        self._slots = slots
        self._shown_tick = self._tick = self._next_index = 0

    def prepare(self, commands: Commands, particles: ParticleBatch, band: Band, **settings: float) -> None:
        """Adds the commands that bring the slots up to `particles`. `settings` are more fields of `SEGMENT`."""
        first, end = int(particles.births[0]), int(particles.births[-1])
        wanted = particles.tick + (particles.lead > 0)
        if end - first > self._slots:
            self._allocate((end - first) * 5 // 4)
        if wanted < self._tick or particles.tick < self._shown_tick:
            self._tick = self._next_index = 0
        from_tick = max(self._tick, particles.first_tick)
        ticks = np.arange(max(from_tick - 1, particles.first_tick), wanted + 1)
        if end > self._next_index or self._emission.forces.has_vortex or self._emission.forces.has_attractor:
            poses = self._emission.poses(ticks)
            poses["first_born"] = particles.births.take(ticks - particles.first_tick, mode="clip") - first
            self._poses.write(poses)
        self._segments = list(self._cut(first, end))
        uniforms = self._describe(particles, settings | {"first_pose_tick": int(ticks[0]), "pose_count": len(ticks)})
        records = uniforms[:, : SEGMENT.itemsize].view(SEGMENT)[:, 0]

        new_counts = (records["count"] - records["first_new"]).tolist()
        stride = min(max(_MOST_STEPS // (end - first), 1), _MOST_TICKS)
        while True:
            to_tick = min(from_tick + stride, wanted)
            records["from_tick"], records["to_tick"] = from_tick, to_tick
            self._uniforms.write(uniforms)
            own = commands if to_tick == wanted else Commands(self._device)
            self._advance(own, band, new_counts, moves=to_tick > from_tick and not self._emission.is_still)
            if to_tick == wanted:
                break
            own.submit()
            from_tick, new_counts = to_tick, [0] * len(new_counts)
        self._shown_tick, self._tick, self._next_index = particles.tick, wanted, end

    def _cut(self, first: int, end: int) -> Iterator[Segment]:
        while first < end:
            page, slot = divmod(first % self._slots, self._page_slots)
            length = min(end - first, self._page_slots - slot, self._slots - first % self._slots)
            yield Segment(page, slot, first, length)
            first += length

    def _describe(self, particles: ParticleBatch, settings: dict[str, float]) -> Array:
        """The bytes of each segment's uniform."""
        shared, pose = np.zeros((), SEGMENT), particles.pose
        for name, value in settings.items():
            shared[name] = value
        shared["carried"], shared["carried_velocity"] = particles.carried
        if self._emission.settles:
            shared["corner"], shared["right"], shared["down"] = pose["corner"], pose["right"], pose["down"]
            shared["forward"] = unit(cross(unit(pose["right"]), unit(pose["down"])))
        shared["tick"], shared["time_s"] = particles.tick, (particles.tick + particles.lead) / TICKS_PER_S
        shared["lead_s"], shared["ahead_s"] = particles.lead * TICK_S, -particles.lead % 1 * TICK_S
        shared["palette_count"] = len(particles.style.palette)
        uniforms, word = np.zeros((len(self._segments), _UNIFORM_STRIDE_BYTES), np.uint8), 0
        uniforms[:, SEGMENT.itemsize :][:, : EMITTER.itemsize] = self._emission.emitter[None].view(np.uint8)
        for uniform, segment in zip(uniforms, self._segments, strict=True):
            shared["count"], shared["first_slot"] = segment.length, segment.first_slot
            shared["first_index"], shared["first_word"] = segment.first_index & 0xFFFFFFFF, word
            shared["first_born"] = segment.first_index - self._segments[0].first_index
            shared["first_new"] = min(max(self._next_index - segment.first_index, 0), segment.length)
            uniform[: SEGMENT.itemsize].view(SEGMENT)[0] = shared
            word += -(-segment.length // 32)
        return uniforms

    def _advance(self, commands: Commands, band: Band, new_counts: list[int], *, moves: bool) -> None:
        emission = self._emission
        birth = self._kernel(birth_formulas(emission.warp_waves), "particles/birth", HAS_WARP=emission.warp_waves > 0)
        self._dispatch(commands, band, birth, new_counts, poses=self._poses)
        if moves:
            step = self._kernel(step_formulas(emission.forces), "particles/step", IS_RIBBON=self._is_ribbon)
            self.run_each(commands, band, step, poses=self._poses)

    def write_instances(self, commands: Commands, live: int, band: Band, **bound: Any) -> None:
        """Lists the live particles in `instances`, in the order of their birth."""
        words = [-(-segment.length // 32) for segment in self._segments]
        # With the same indices, the same count means the same particles.
        if self._marked != (self._segments, live):
            self._marked = self._segments, live
            self._marks.reserve(4 * (MARK_BLOCKS + sum(words)))
            commands.encoder.clear_buffer(self._marks.wgpu, 0, 4 * MARK_BLOCKS)
            mark = self._kernel("particles/mark", GROUP=_WORD_GROUP)
            self._dispatch(commands, band, mark, words, marks=self._marks, **bound)
        listing = self.showing("particles/list", IS_RIBBON=self._is_ribbon, GROUP=_WORD_GROUP)
        self._dispatch(commands, band, listing, words, marks=self._marks, **bound)

    def run_each(self, commands: Commands, band: Band, kernel: Kernel, lanes: int = 1, /, **bound: Any) -> None:
        """Runs a kernel `lanes` times for each particle, live or not."""
        self._dispatch(commands, band, kernel, [segment.length * lanes for segment in self._segments], **bound)

    def _dispatch(self, commands: Commands, band: Band, kernel: Kernel, counts: list[int], /, **bound: Any) -> None:
        bound |= {"ages": look_up_table(self._device, _age_table), "ink": self._ink}
        for place, (segment, count) in enumerate(zip(self._segments, counts, strict=True)):
            uniform = part(self._uniforms.wgpu, place * _UNIFORM_STRIDE_BYTES, _UNIFORM_STRIDE_BYTES)
            kernel(use=place).dispatch(
                commands, band, count, described=uniform, slots=self._pages[segment.page], **bound
            )
