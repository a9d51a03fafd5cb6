"""One layer of a saver scene as a batch of shapes."""

from typing import NamedTuple

import numpy as np

from render_farm.core.arrays import F64
from render_farm.drawing.outlines.affine import IDENTITY, Affine
from render_farm.drawing.paint.builders import discs, lines
from render_farm.drawing.paint.shapes import NO_SHAPES, Shading, Shapes, joined
from render_farm.drawing.text.fonts import Fonts
from render_farm.layers.saver.curves import radians
from render_farm.layers.saver.entities import Entities, life_envelope
from render_farm.layers.saver.links import link_edges
from render_farm.layers.saver.model import motions, sprites
from render_farm.layers.saver.model.spec import GroupSpec, LayerSpec, Links, Trail, TransformSpec
from render_farm.layers.saver.model.values import DEFAULT_INK
from render_farm.layers.saver.motion import ALL, Times, Which
from render_farm.layers.saver.placement import region_centre
from render_farm.layers.saver.sprites import follows_heading, stamp
from render_farm.layers.saver.stamps import Poses, Stamp, StampContext, encoded, interleaved
from render_farm.layers.saver.trails import TrailSpans
from render_farm.layers.saver.viewport import Viewport


class RenderSetup(NamedTuple):
    """What holds for a whole render."""

    width: float  # Logical pixels.
    height: float
    magnification: float  # Output pixels to a logical one.
    fonts: Fonts
    has_background: bool
    field_blocks: bool


class FormerWords(NamedTuple):
    """The sprite that a morph's text comes from, and how much shows of it and of the new words."""

    sprite: sprites.Sprite
    old_share: float
    new_share: float


class LayerPainter:
    """Paints a layer for as long as its fields and its group's stay as they are."""

    def __init__(
        self, spec: LayerSpec, group: GroupSpec, entities: Entities, viewport: Viewport, setup: RenderSetup
    ) -> None:
        self.spec, self.group, self.entities, self.viewport = spec, group, entities, viewport
        centre = viewport.width / 2, viewport.height / 2
        anchor = viewport.anchor(spec.position) if spec.position else region_centre(spec, viewport)
        pivot = anchor if spec.transform and spec.transform.origin == "anchor" else centre
        self.transform = _affine(spec.transform, pivot, viewport).then(_affine(group.transform, centre, viewport))
        magnification = setup.magnification * self.transform.stretch
        self._context = StampContext(entities, viewport, _colours(spec.sprite, entities), setup.fonts, magnification, 0)
        reveal = spec.sprite.reveal if isinstance(spec.sprite, sprites.TextBlock) else None
        # Shapes that never move are made once: `_held` at the layer's opacity, or `_opaque` if each entity has its own.
        self._keeps_shape = entities.hold_still and not spec.trail and not (reveal and (reveal.speed or reveal.caret))
        self._twinkles = bool(spec.pulse or spec.emit)
        self._held: tuple[float, Shapes] | None = None
        self._opaque: Stamp | None = None

    def opacity(self, time_ms: float) -> float:
        """The factor on everything that the layer paints."""
        return life_envelope(self.spec.life, time_ms) * self.spec.opacity * self.group.opacity

    def shapes(self, time_ms: float, former: FormerWords | None = None) -> Shapes:
        opacity = self.opacity(time_ms)
        if opacity <= 0:
            return NO_SHAPES
        if former or not self._keeps_shape or (self._twinkles and self.spec.links):
            return self._paint(time_ms, opacity, former)
        if self._twinkles:
            if self._opaque is None:
                self._opaque = self._sprites_alone(time_ms)
            alpha = self.entities.at(time_ms).alpha * opacity
            return self._opaque.shapes.styled(opacity=alpha[self._opaque.pose])
        if self._held is None or self._held[0] != opacity:
            self._held = opacity, self._paint(time_ms, opacity, None)
        return self._held[1]

    def bounds(self, time_ms: float) -> F64:
        """Each sprite's left, top, right and bottom in logical pixels: for text, of its ink. NaN where it has none."""
        shapes, entity = self._sprites_alone(time_ms)
        records = shapes.records
        is_ink = records["shading"] != Shading.GROUP
        box, placement = records["box"][is_ink], records["placement"][is_ink, None]
        corners = box[:, [0, 2, 0, 2], None] * placement[..., 0:2] + box[:, [1, 1, 3, 3], None] * placement[..., 2:4]
        corners += placement[..., 4:]
        low, high = np.full((2, self.entities.count, 2), np.nan)
        np.fmin.at(low, entity[is_ink], corners.min(axis=1))
        np.fmax.at(high, entity[is_ink], corners.max(axis=1))
        return np.hstack([low, high])

    def _sprites_alone(self, time_ms: float) -> Stamp:
        """At full opacity, with no trails or links."""
        heads = self._heads(time_ms, 1)._replace(opacity=np.ones(self.entities.count))
        shapes, entity = stamp(self.spec.sprite, heads, self._context._replace(time_ms=time_ms))
        return Stamp(self._styled(shapes), entity)

    def _paint(self, time_ms: float, opacity: float, former: FormerWords | None) -> Shapes:
        spec, context, heads = self.spec, self._context._replace(time_ms=time_ms), self._heads(time_ms, opacity)
        stamps = [self._trail(spec.trail, heads, context)] if spec.trail else []
        if former:
            stamps.append(stamp(former.sprite, heads._replace(opacity=heads.opacity * former.old_share), context))
        shown = heads._replace(opacity=heads.opacity * former.new_share) if former else heads
        shapes = interleaved([*stamps, stamp(spec.sprite, shown, context)]).shapes
        return self._styled(joined([self._links(spec.links, heads, opacity), shapes]) if spec.links else shapes)

    def _styled(self, shapes: Shapes) -> Shapes:
        transform = None if self.transform == IDENTITY else self.transform
        return shapes.styled(transform=transform, blend=self.spec.blend) if transform or self.spec.blend else shapes

    def _heads(self, time_ms: float, opacity: float) -> Poses:
        now = self.entities.at(time_ms)
        rotation = self._turned(now.rotation, time_ms, ALL)
        return Poses(self.entities.index, now.centre, now.size, rotation, now.alpha * opacity)

    def _turned(self, rotation: F64, time_ms: Times, which: Which) -> F64:
        is_led = follows_heading(self.spec.sprite) and not isinstance(self.spec.motion, motions.Static)
        return rotation + self.entities.heading(time_ms, which) if is_led else rotation

    def _trail(self, trail: Trail, heads: Poses, context: StampContext) -> Stamp:
        sprite, spans = self.spec.sprite, TrailSpans(trail, heads, context, wraps=self.spec.wrap)
        is_soft = isinstance(sprite, sprites.Circle) and sprite.soft
        if is_soft or not isinstance(sprite, sprites.Shaped):
            dots = spans.filled(is_additive=self.spec.blend == "lighter")
            shapes = discs(dots.centre, dots.size / 2, context.colours[dots.entity], dots.opacity, soft=is_soft)
            return Stamp(shapes, dots.entity)
        if isinstance(sprite, sprites.Circle) and spans.fits_ribbon_budget():
            return spans.ribbons()
        echoes, times_ms = spans.echoes()
        if not len(times_ms):
            return Stamp.one_each(NO_SHAPES)
        rotation = self._turned(self.entities.rotation(times_ms, echoes.entity), times_ms, echoes.entity)
        shapes, echo = stamp(sprite, echoes._replace(rotation=rotation), context)
        return Stamp(shapes, echoes.entity[echo])

    def _links(self, links: Links, heads: Poses, opacity: float) -> Shapes:
        edges = link_edges(self.spec, links, heads.centre[:, 0], heads.centre[:, 1], self.viewport)
        alpha = heads.opacity[edges.first] if links.alpha is None else links.alpha * opacity
        if links.falloff and links.max_dist:
            reach = links.max_dist * self.viewport.unit
            alpha = alpha * (1 - np.minimum(edges.length, reach) / reach)
        is_plain = links.color or not isinstance(self.spec.sprite, sprites.Shaped)
        colours = encoded(links.color or DEFAULT_INK) if is_plain else self._context.colours[edges.first]
        starts, width = heads.centre[edges.first], self.viewport.length(links.width, default=1 / 1080, default_px=1)
        return lines(starts, starts + np.stack([edges.offset_x, edges.offset_y], axis=1), width, colours, alpha)


def _colours(sprite: sprites.Sprite, entities: Entities) -> F64:
    plain = DEFAULT_INK if isinstance(sprite, sprites.Emoji) else sprite.color
    palette = (isinstance(sprite, sprites.Shaped) and sprite.colors) or [plain]
    return np.array(list(map(encoded, palette))).take(entities.colour_index, axis=0, mode="clip")


def _affine(transform: TransformSpec | None, pivot: tuple[float, float], viewport: Viewport) -> Affine:
    if transform is None:
        return IDENTITY
    x, y = pivot
    turned = Affine.scaling(transform.scale * transform.scale_x, transform.scale).then(
        Affine.rotation(radians(transform.rotate))
    )
    shift = Affine.translation(x + transform.x * viewport.unit, y + transform.y * viewport.unit)
    return Affine.translation(-x, -y).then(turned).then(shift)
