"""Turns props and particles into instances to draw."""

from dataclasses import replace

import numpy as np

from render_farm.core.arrays import F32, F64
from render_farm.drawing.space import RAMP_STEPS, Instances, Style
from render_farm.exact.hashes import GOLDEN_RATIO_32
from render_farm.layers.sparks.curves import sample
from render_farm.layers.sparks.model.emitter import Emitter
from render_farm.layers.sparks.model.layer import Prop
from render_farm.layers.sparks.model.values import TICKS_PER_S
from render_farm.layers.sparks.pool import AGE, ANGLE, INDEX, LIFETIME, POSITION, SIZE, SPIN, VELOCITY
from render_farm.layers.sparks.source import Source

_TUMBLE = 0.73  # No simple fraction, so that a spinning mesh does not repeat its poses.
_NOSE = 0.1  # The share of a ribbon over which it swells from its head.
_LIFE = np.arange(RAMP_STEPS + 1) / RAMP_STEPS


def _ramp(colour: F64, albedo: float, emission: F64 | float, opacity: F64 | float, size: F64 | float) -> F32:
    """See `Style.ramp`. Each argument has a value for each step of life, or one for all."""
    ramp = np.empty((8, RAMP_STEPS + 1), np.float32)
    ramp[0:3], ramp[3:6], ramp[6], ramp[7] = colour * albedo, colour * emission, opacity, size
    return ramp.T


def prop_instance(prop: Prop) -> Instances:
    style = Style(
        prop.mesh,
        _ramp(np.array(prop.color)[:, None], prop.albedo, prop.emission, 1.0, 1.0),
        prop.size,
        roughness=prop.roughness,
        grid_m=prop.grid or 0.0,
        casts_shadow=prop.shadow,
    )
    x, y, z = prop.at
    return Instances(style, np.array([[x], [y + prop.size[1] / 2], [z]], np.float32), angle=prop.turn)


def particle_style(emitter: Emitter) -> Style:
    albedo = float(emitter.is_mesh) if emitter.albedo is None else emitter.albedo
    emission = float(albedo == 0) if emitter.emission is None else sample(emitter.emission, _LIFE)
    rgba = sample(emitter.color, _LIFE)
    opacity = np.minimum(rgba[3] * sample(emitter.opacity, _LIFE), 1)
    return Style(
        emitter.draw,
        _ramp(rgba[:3], albedo, emission, opacity, sample(emitter.size_curve, _LIFE)),
        emitter.proportions,
        tumble=_TUMBLE,
        is_aligned=emitter.align,
        roughness=emitter.roughness,
        casts_shadow=emitter.shadow,
        is_additive=emitter.blend == "add",
        noise=emitter.noise,
    )


def particle_instances(source: Source, style: Style, lead: float) -> Instances:
    """A source's particles, `lead` of the way to the next tick. The arrays are the drawing's own."""
    emitter = source.emitter
    particles = source.between_ticks(lead) if lead else source.particles
    time_s = (source.tick + lead) / TICKS_PER_S
    carried = (source.path.at(time_s) if emitter.attached else np.zeros(3)).astype(np.float32)[:, None]
    life = particles[AGE] / particles[LIFETIME]
    size = particles[SIZE] * (life < 1)
    if emitter.draw == "ribbon":
        points, weights = _ribbon_points(source, particles[POSITION], lead)
        pieces = len(weights) - 1
        return Instances(
            style,
            ((points[:, :-1] + points[:, 1:]) * 0.5).reshape(3, -1) + carried,
            np.tile(size, pieces),
            life=np.tile(life, pieces),
            reach=((points[:, :-1] - points[:, 1:]) * 0.5).reshape(3, -1),
            fade=np.repeat([weights[1:], weights[:-1]], source.live, axis=1),
        )
    position = particles[POSITION] + carried
    instances = Instances(style, position, size, particles[ANGLE] + particles[SPIN] * particles[AGE], life)
    if emitter.draw == "stretched" or emitter.align:
        velocity = particles[VELOCITY]
        if emitter.attached:
            velocity = velocity + source.path_velocity(time_s).astype(np.float32)[:, None]
        instances = replace(instances, reach=velocity * (emitter.stretch / 2))
    if emitter.noise:
        scrambled = (particles[INDEX].view(np.uint32) ^ np.uint32(source.seed)) * np.uint32(GOLDEN_RATIO_32)
        instances = replace(instances, variant=(scrambled >> 16).astype(np.float32) / 65536)
    return instances


def _ribbon_points(source: Source, heads: F32, lead: float) -> tuple[F32, F32]:
    """Points (3, points, live) from head to tail, and their weights, which reach zero before the ring drops one."""
    past = np.arange(source.emitter.points - 1)
    points = np.concatenate([heads[:, None], source.history[:, (source.latest_point - past) % len(past)]], axis=1)
    ages = past + (source.tick % source.ticks_per_point + lead) / source.ticks_per_point
    along = np.append(0, ages) / past[-1]
    return points, np.clip(np.minimum(1 - along, along / _NOSE) / (1 - _NOSE), 0, 1).astype(np.float32)
