"""How props and particles look."""

import functools

import numpy as np

from render_farm.core.arrays import F32, F64
from render_farm.drawing.space import IMAGE_SIDE, RAMP_STEPS, Instances, Style
from render_farm.layers.sparks.curves import sample
from render_farm.layers.sparks.model.emitter import Emitter
from render_farm.layers.sparks.model.layer import Prop
from render_farm.scene.assets import Asset
from render_farm.scene.logos import logo_of

_TUMBLE = 0.73  # No simple fraction, so that a spinning mesh does not repeat its poses.
_LIFE = np.arange(RAMP_STEPS + 1) / RAMP_STEPS


def _ramp(reflected: F64, emitted: F64, opacity: F64 | float, size: F64 | float) -> F32:
    """See `Style.ramp`. Each argument has a value for each step of life, or one for all."""
    ramp = np.empty((8, RAMP_STEPS + 1), np.float32)
    ramp[0:3], ramp[3:6], ramp[6], ramp[7] = reflected, emitted, opacity, size
    return ramp.T


def prop_instance(prop: Prop) -> Instances:
    colour = np.array(prop.color)[:, None]
    style = Style(
        prop.mesh,
        _ramp(colour * prop.albedo, colour * prop.emission, 1.0, 1.0),
        prop.size,
        roughness=prop.roughness,
        grid_m=prop.grid or 0.0,
        casts_shadow=prop.shadow,
    )
    x, y, z = prop.at
    return Instances(style, np.array([[x], [y + prop.size[1] / 2], [z]], np.float32), angle=prop.turn)


def particle_style(emitter: Emitter) -> Style:
    is_matter = emitter.is_mesh or emitter.draw in ("flake", "smoke")
    albedo = float(is_matter) if emitter.albedo is None else emitter.albedo
    emission = float(albedo == 0) if emitter.emission is None else sample(emitter.emission, _LIFE)
    rgba = sample(emitter.color, _LIFE)
    glow = sample(emitter.emission_color, _LIFE) if emitter.emission_color else rgba
    glow = glow[:3] * (glow[3] if emitter.emission_color else 1)
    opacity = np.minimum(rgba[3] * sample(emitter.opacity, _LIFE), 1)
    return Style(
        "point" if emitter.is_points else emitter.draw,
        _ramp(rgba[:3] * albedo, glow * emission, opacity, sample(emitter.size_curve, _LIFE)),
        emitter.proportions,
        tumble=_TUMBLE,
        is_aligned=emitter.align,
        roughness=emitter.roughness,
        casts_shadow=emitter.shadow,
        is_additive=emitter.blend == "add" and emitter.draw not in ("flake", "smoke"),
        noise=emitter.noise,
        metal=emitter.metal,
        round=emitter.round,
        palette=emitter.palette,
        image=_image(emitter.sprite) if emitter.sprite else None,
    )


@functools.lru_cache(maxsize=16)
def _image(file: Asset) -> F32:
    """Its longer side fills the square."""
    from render_farm.drawing.artwork.ink import ink_raster

    ink = logo_of(file)
    sides = np.array([ink.box[3] - ink.box[1], ink.box[2] - ink.box[0]])
    height, width = np.maximum(np.rint(sides / max(sides.max(), 1e-30) * IMAGE_SIDE), 1).astype(int).tolist()
    image = np.zeros((IMAGE_SIDE, IMAGE_SIDE, 4), np.float32)
    top, left = (IMAGE_SIDE - height) // 2, (IMAGE_SIDE - width) // 2
    image[top : top + height, left : left + width] = ink_raster(ink, width, height)
    return image
