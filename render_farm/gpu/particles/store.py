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
from render_farm.gpu.buffers import MAX_BINDING_BYTES, Buffer, Texels
from render_farm.gpu.device import Device
from render_farm.gpu.kernel import GROUP, BandBindings, Kernel, Shader, groups_for
from render_farm.gpu.particles.formulas import birth_formulas, showing_formulas, step_formulas
from render_farm.gpu.particles.layouts import DECLARED, MARK_BLOCKS, SEGMENT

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
        self._uniforms = Buffer(device, "segments of particles", uniform=True)
        self._poses, self._marks = Buffer(device, "poses of an effect"), Buffer(device, "particles")
        self._ink = device.shared("no ink", lambda: Texels(device, "ink"))
        if emission.ink is not None:
            self._ink = Texels(device, "ink")
            self._ink.write([emission.ink])
        self.choices = {"HAS_INK": emission.ink is not None, "SETTLES": emission.settles}
        self._is_ribbon = bool(emission.emitter["past_points"])
        self._slot_bytes = slot_bytes(int(emission.emitter["past_points"]))
        self._page_slots = MAX_BINDING_BYTES // self._slot_bytes
        self._kernels: dict[tuple[Any, ...], Kernel] = {}
        self._segments: list[Segment] = []
        self._marked: tuple[list[Segment], int] | None = None
        self._allocate(emission.slots)

    def _allocate(self, slots: int) -> None:
        sizes = [min(self._page_slots, slots - first) for first in range(0, slots, self._page_slots)]
        self._pages: list[Any] = []  # The old ones go first.
        for size in sizes:
            self._pages.append(
                self._device.wgpu.create_buffer(size=size * self._slot_bytes, usage="STORAGE | COPY_SRC")
            )
        self._slots = slots
        self._shown_tick = self._tick = self._next_index = 0

    def prepare(self, encoder: Any, particles: ParticleBatch, band: BandBindings, **settings: float) -> None:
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
            own = encoder if to_tick == wanted else self._device.wgpu.create_command_encoder()
            self._advance(own, band, new_counts, moves=to_tick > from_tick and not self._emission.is_still)
            if to_tick == wanted:
                break
            self._device.submit([own.finish()])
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

    def _advance(self, encoder: Any, band: BandBindings, new_counts: list[int], *, moves: bool) -> None:
        if not (moves or any(new_counts)):
            return
        emission, compute = self._emission, encoder.begin_compute_pass()
        birth = ("entry", "particles/particle", birth_formulas(emission.warp_waves), "particles/birth")
        groups = [groups_for(count) for count in new_counts]
        has = {"HAS_INK": emission.ink is not None, "HAS_WARP": emission.warp_waves > 0}
        self._dispatch(compute, band, birth, has, groups, {"poses": self._poses.wgpu})
        if moves:
            step = ("entry", "particles/particle", step_formulas(emission.forces), "particles/step")
            self.run_each(compute, band, step, {"IS_RIBBON": self._is_ribbon}, {"poses": self._poses.wgpu})
        compute.end()

    def write_instances(self, encoder: Any, live: int, band: BandBindings, buffers: dict[str, Any]) -> None:
        """Lists the live particles in `instances`, in the order of their birth."""
        words = [-(-segment.length // 32) for segment in self._segments]
        # With the same indices, the same count means the same particles.
        is_stale, self._marked = self._marked != (self._segments, live), (self._segments, live)
        if is_stale:
            self._marks.reserve(4 * (MARK_BLOCKS + sum(words)))
            encoder.clear_buffer(self._marks.wgpu, 0, 4 * MARK_BLOCKS)
        groups, buffers = [-(-count // _WORD_GROUP) for count in words], buffers | {"marks": self._marks.wgpu}
        choices = self.choices | {"IS_RIBBON": self._is_ribbon, "GROUP": _WORD_GROUP}
        compute = encoder.begin_compute_pass()
        if is_stale:
            mark = ("entry", "particles/particle", "particles/mark")
            self._dispatch(compute, band, mark, {"GROUP": _WORD_GROUP}, groups, buffers)
        self._dispatch(compute, band, ("entry", *showing_shaders(), "particles/list"), choices, groups, buffers)
        compute.end()

    def run_each(
        self,
        compute: Any,
        band: BandBindings,
        shaders: tuple[Shader, ...],
        declare: dict[str, Any],
        buffers: dict[str, Any],
    ) -> None:
        """Runs a kernel for each particle, live or not: once, or as often as it declares LANES."""
        groups = [groups_for(segment.length * declare.get("LANES", 1)) for segment in self._segments]
        self._dispatch(compute, band, shaders, declare, groups, buffers)

    def _dispatch(
        self,
        compute: Any,
        band: BandBindings,
        shaders: tuple[Shader, ...],
        declare: dict[str, Any],
        groups: list[int],
        buffers: dict[str, Any],
    ) -> None:
        """Each segment has a kernel of its own, which keeps its bindings from frame to frame."""
        shared = {"ages": self._device.look_up_table(_age_table), "ink": self._ink.wgpu}
        variant = (shaders, *(item for item in declare.items() if isinstance(item[1], int)))
        for place, (segment, count) in enumerate(zip(self._segments, groups, strict=True)):
            if not count:
                continue
            if (variant, place) not in self._kernels:
                declared = DECLARED | {"GROUP": GROUP} | declare
                first = self._device.shared(variant, lambda: Kernel(self._device, *shaders, **declared))  # noqa: B023
                self._kernels[variant, place] = first.unbound()
            uniform = {
                "buffer": self._uniforms.wgpu,
                "offset": place * _UNIFORM_STRIDE_BYTES,
                "size": _UNIFORM_STRIDE_BYTES,
            }
            own = {"described": uniform, "slots": self._pages[segment.page]}
            self._kernels[variant, place].dispatch(compute, band, count, **buffers | shared | own)


def showing_shaders() -> tuple[Shader, ...]:
    return "particles/particle", "particles/look", showing_formulas(), "particles/shown"
