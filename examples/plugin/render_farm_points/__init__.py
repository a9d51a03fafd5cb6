"""A kind of layer that draws particles from NumPy arrays, such as the output of a simulation."""

import functools
import io
import zipfile
from fractions import Fraction
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from render_farm import plugin


@functools.lru_cache(maxsize=4)
def read_arrays(file: plugin.Asset):
    """Positions as (steps, 2, n), and linear colours as (3, n)."""
    try:
        with np.load(io.BytesIO(file.data)) as arrays:
            positions, colours = (arrays[name].astype(np.float32) for name in ("positions", "colors"))
    except (KeyError, ValueError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise plugin.InputError(f"{file.name} is not an .npz file with `positions` and `colors`: {error}") from None
    if positions.ndim != 3 or positions.shape[2] != 2 or len(positions) < 2 or colours.shape != (positions.shape[1], 3):
        raise plugin.InputError(f"{file.name}: `positions` should be (steps >= 2, n, 2), and `colors` (n, 3)")
    if not (np.isfinite(positions).all() and np.isfinite(colours).all() and (colours >= 0).all()):
        raise plugin.InputError(f"{file.name}: its numbers should be finite, and its colours not negative")
    return positions.transpose(0, 2, 1), colours.T


class PointsLayer(plugin.Layer):
    """Glowing points that move through recorded positions, over and over."""

    paint_keys = ("radius",)
    blends = ("source-over", "lighter")

    kind: Literal["points"]
    file: Annotated[plugin.AssetFile, plugin.readable_by(read_arrays)]
    """An .npz file. `positions` are from the frame's centre, in its heights; `colors` are linear Rec.709."""
    rate: Annotated[int, Field(ge=1, le=1000)] = 30
    """Steps a second."""
    radius: Annotated[float, Field(gt=0, le=0.1)] = 0.005
    """Of each point, as a share of the frame's height."""

    def laps_s(self):
        return [Fraction(len(read_arrays(self.file)[0]) - 1, self.rate)]


class PointsSystem:
    def __init__(self, layer: PointsLayer, size: plugin.Size):
        self.layer, self.size = layer, size
        self.positions, colours = read_arrays(layer.file)
        self.colours_rec2020 = plugin.maths.transform(plugin.colour.REC709_TO_REC2020, colours)

    def restyle(self, layer: PointsLayer):
        self.layer = layer

    def _at(self, time_s: Fraction):
        step, share = divmod(time_s * self.layer.rate % (len(self.positions) - 1), 1)
        here, there = self.positions[step : step + 2]
        return here + (there - here) * np.float32(share)

    def draw(self, time_s: Fraction, range: plugin.Range) -> plugin.Drawing:
        width, height = self.size
        centres_px = self._at(time_s) * height + np.array([[width / 2], [height / 2]], np.float32)
        radii_px = np.full(centres_px.shape[1], self.layer.radius * height, np.float32)
        splats = plugin.dots(centres_px, radii_px, np.zeros_like(centres_px), self.colours_rec2020)
        return [plugin.Glow(splats, has_knee=range == "sdr")]

    def state(self, time_s: Fraction):
        yield self._at(time_s)

    def describe(self, time_s: Fraction):
        return {"live": self.positions.shape[2]}


KIND = plugin.LayerKind(PointsLayer, PointsSystem)
