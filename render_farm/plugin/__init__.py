"""What a package needs to add a kind of layer. docs/plugins.md describes it."""

# ruff: noqa: F401

from render_farm.core.errors import InputError
from render_farm.core.picture import Range, Size
from render_farm.drawing.glow import Glow, dots, trails
from render_farm.drawing.layer import Drawing
from render_farm.drawing.outlines.affine import Affine
from render_farm.drawing.paint import builders as shapes
from render_farm.drawing.paint.painting import DrawList, Painting
from render_farm.drawing.paint.sources import Image, LinearGradient, Outline, RadialGradient, Ramp
from render_farm.exact import colour, maths
from render_farm.exact.hashes import uniform3
from render_farm.scene.assets import Asset, AssetFile, readable_by
from render_farm.scene.colours import Colour
from render_farm.scene.fields import Duration, Model, Time
from render_farm.scene.kinds import LayerKind
from render_farm.scene.layer import Layer
from render_farm.scene.layout import LaidOutLayer
