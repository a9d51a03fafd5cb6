"""Writes out the formulas of `drawing/particles/motion.py` as WGSL."""

import functools
import re
from collections.abc import Callable
from typing import Any

from render_farm.drawing.particles import motion
from render_farm.drawing.particles.batch import Forces
from render_farm.drawing.particles.tracing import Symbol
from render_farm.gpu.kernel import Generated


def _traced(signature: str, formula: Callable[..., Any]) -> str:
    """`formula` takes the emitter, and then the parameters of `signature`."""
    lines: list[str] = []
    result = formula(*(Symbol(name, lines) for name in ("emitter", *re.findall(r"(\w+):", signature))))
    value = f"Motion({', '.join(part.code for part in result)})" if isinstance(result, motion.Motion) else result.code
    return "\n".join([f"fn {signature} {{", *lines, f"return {value};", "}"])


def _generated(formulas: dict[str, Callable[..., Any]]) -> Generated:
    return Generated("motion.py", "\n".join(_traced(*item) for item in formulas.items()))


@functools.cache
def birth_formulas(warp_waves: int) -> Generated:
    def warp_step(emitter: Any, position: Any, tick: Any) -> Any:
        return motion.warp_step(emitter, warp_waves, position, tick) if warp_waves else position

    formulas: dict[str, Callable[..., Any]] = {
        "born(heading: vec3f, place: vec3f) -> Motion": motion.born,
        "warp_step(position: vec3f, tick: u32) -> vec3f": warp_step,
        "launched(own: Motion, origin: vec3f, step_before: vec3f, step: vec3f, share: f32) -> Motion": motion.launched,
    }
    return _generated(formulas)


@functools.cache
def step_formulas(forces: Forces) -> Generated:
    signature = "stepped(now: Motion, size: f32, sway: vec3f, origin: vec3f, tick: u32) -> Motion"
    return _generated({signature: lambda emitter, *rest: motion.stepped(emitter, forces, *rest)})


@functools.cache
def showing_formulas() -> Generated:
    formulas: dict[str, Callable[..., Any]] = {
        "floor_under(size: f32) -> f32": motion.floor_under,
        "settled_share(on_ink: vec2f, luck: f32, time_s: f32, age_s: f32) -> f32": motion.settled_share,
        "settling(position: vec3f, goal: vec3f, forward: vec3f, share: f32) -> vec3f": motion.settling,
    }
    return _generated(formulas)
