"""Draws paintings for tests, and makes ones that hold every kind of shape."""

import numpy as np

from render_farm.core.picture import Size
from render_farm.drawing.outlines.affine import Affine
from render_farm.drawing.paint import builders as make
from render_farm.drawing.paint.painting import Backdrop, DrawList, Painting
from render_farm.drawing.paint.shapes import BLENDS, joined
from render_farm.drawing.paint.sources import Image, LinearGradient, Outline, RadialGradient, Ramp, Soft
from render_farm.exact.colour import linear_to_srgb
from render_farm.gpu.canvas import Canvas
from render_farm.gpu.renderer import Renderer

SIZE = Size(75, 70)
WHITE = (1.0, 1.0, 1.0)
BLACK = Backdrop.solid((0.0, 0.0, 0.0))
DUSK = Backdrop(((0.1, (0.0, 0.02, 0.2)), (0.9, (0.6, 0.3, 0.1))), band=(0.11, (0.1, 0.4, 0.1)))
STAR = Outline.of([np.array([(np.sin(turn), -np.cos(turn)) for turn in np.arange(5) * 0.8 * np.pi])])
RAMP = Ramp([0, 0.4, 0.4, 1], [(1, 0, 0, 1), (0, 1, 0, 0.9), (1, 1, 0, 1), (0, 0, 1, 0.3)])


class Studio:
    """One renderer and canvas, so that a frame can rest on the one before."""

    def __init__(self, device, size=SIZE, **canvas):
        self.renderer, self.canvas = Renderer(device), Canvas(device, Size(*size), **canvas)

    def draw(self, *layers):
        self.renderer.draw(layers, self.canvas)
        return self.canvas.read().copy()


def draw(device, *layers, size=SIZE, **canvas):
    return Studio(device, size, **canvas).draw(*layers)


def encoded(frame):
    return linear_to_srgb(frame[..., :3])


def light(device, *batches, size=SIZE):
    """Shapes on a clear sheet, blended in linear light, so that alpha is their coverage."""
    return draw(device, Painting(DrawList(None, batches), is_linear=True), size=size, transparent=True).astype(float)


def same_bits(one, other):
    return np.array_equal(one.view(np.uint16), other.view(np.uint16))


def menagerie(seed):
    """Batches of every geometry, paint and blend, some reaching past the frame."""
    rng = np.random.default_rng(seed)

    def points(count=3):
        return rng.uniform(-8, 83, (count, 2))

    def ink(count=3):
        return rng.random((count, 3)), rng.uniform(0.3, 1, count)

    def placed(size, count=2):
        return make.place(points(count), rng.uniform(0, 6, count), *rng.uniform(size / 3, size, (2, count)))

    alpha = rng.random((9, 13, 1))
    image = Image(np.concatenate([rng.random((9, 13, 3)) * alpha, alpha], axis=2))
    inner = make.grouped(make.discs(points(), 20, *ink()), 0.6).styled(blend="screen")
    paints = [
        Soft((0.1, 0.0), 0.8),
        LinearGradient(RAMP, (-0.3, 0), (0.2, 0.1), "reflect"),
        RadialGradient(RAMP, (0, 0), 0.5, (0.2, 0.1), "repeat"),
        RadialGradient(RAMP, (0, 0), 0.3, (0.6, 0.0), transform=Affine.scaling(1, 0.7)),
    ]
    batches = [
        make.discs(points(), [0.3, 4, 21], *ink()),
        make.discs(points(), [0.4, 2.2, 30], *ink(), soft=True),
        make.rings(points(), [0.5, 9, 30], 2.5, *ink()),
        make.lines(points(), points(), [0.3, 1, 7], *ink()),
        make.capsules(points(), points(), [0.5, 2, 9], *ink(), fade=True),
        make.boxes(placed(20), (-1, -1, 1, 1), *ink(2), feather=0.4),
        make.polygons(points(9), [4, 5], *ink(2)),
        make.fills(placed(40), STAR, *ink(2), evenodd=True),
        *(make.fills(placed(40, 1), STAR, paint=paint) for paint in paints),
        make.images(np.concatenate([placed(40, 1), placed(7, 1)]), image, 0.9),
        make.grouped(joined([make.discs(points(), 25, *ink()), inner]), 0.8, clip=make.fills(placed(70, 1), STAR)),
    ]
    return [batch.styled(blend=BLENDS[(index + seed) % 4]) for index, batch in enumerate(batches)]
