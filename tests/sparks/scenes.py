"""Small layers and drawings for the tests."""

from fractions import Fraction

import numpy as np

from render_farm.core.picture import Size
from render_farm.drawing.particles.on_host import live_sample, simulate
from render_farm.gpu.canvas import Canvas
from render_farm.gpu.particles.layouts import INSTANCE
from render_farm.gpu.renderer import Renderer
from render_farm.layers.sparks.model import SparksLayer
from render_farm.layers.sparks.show import Simulation
from render_farm.layers.sparks.system import SparksSystem
from render_farm.scene.faults import validate

SIZE = Size(101, 67)  # Neither side is a whole number of tiles.


def layer_of(*effects, **table):
    return validate(SparksLayer, {"kind": "sparks", "seed": 1, "effects": effects, **table})


def effect_of(name="one", cue=None, **emitter):
    return {"name": name, "emitters": [{"max_particles": 1000, **emitter}], **(cue or {})}


def show_after(ticks, *effects, **table):
    """Stepped one tick at a time, so that nothing is skipped."""
    show = Simulation(layer_of(*effects, **table))
    for tick in range(ticks):
        show.run_to(tick + 1)
    return show


def only_source(show):
    (source,) = show.schedules[0].sources
    return source


def drawing_of(*effects, ticks=1, size=SIZE, range="hdr", **table):
    return SparksSystem(layer_of(*effects, **table), size).draw(Fraction(ticks) / 60, range)


def batch_of(*effects, ticks=1, **table):
    """The last batch of particles."""
    return drawing_of(*effects, ticks=ticks, **table)[0].batches[-1]


def on_host(*effects, ticks=1, **table):
    """The motion of the last batch's live particles."""
    batch = batch_of(*effects, ticks=ticks, **table)
    return simulate(batch, live_sample(batch, 1 << 30))


def listed(device, drawing, renderer=None):
    """The instances that the device made of a space's particles."""
    renderer = renderer or Renderer(device)
    draw(device, drawing, renderer=renderer)
    words = device.wgpu.queue.read_buffer(renderer._pass("space", 0)._binner.instances.instances.wgpu)
    return np.frombuffer(words, INSTANCE, sum(batch.count for batch in drawing[0].batches))


def draw(device, drawing, size=SIZE, renderer=None, **canvas_options):
    canvas = Canvas(device, size, **canvas_options)
    (renderer or Renderer(device)).draw(drawing, canvas)
    return canvas.read().astype(np.float32)


def still(name, at, **look):
    """One particle that stays where it is put."""
    return effect_of(name, {"origin": at}, burst=1, speed=0, lifetime=100, **look)
