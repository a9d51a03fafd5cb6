"""One layer over a scene's time: when it is there, what its keys make of it, and how it is laid down."""

import functools
from dataclasses import replace
from fractions import Fraction
from typing import Any

from render_farm.core.clip import as_written
from render_farm.core.picture import Range, Size
from render_farm.drawing.group import Group
from render_farm.drawing.layer import Drawing
from render_farm.drawing.outlines.affine import IDENTITY, Affine
from render_farm.drawing.treatment import UNTREATED, Treatment
from render_farm.exact.maths import exp2
from render_farm.scene.keyframes import Animation
from render_farm.scene.kinds import class_of
from render_farm.scene.layer import Layer, Transform
from render_farm.scene.transitions import AT_REST, WAYS, Pose, passages_of

_SLIDE = 0.08  # Of the frame's short side.


class TimedLayer:
    def __init__(self, layer: Layer, system: Any, size: Size) -> None:
        self.system = system
        self._layer, self._size = layer, size
        self._start_s, self._zero_s = as_written(layer.start), layer.zero_s
        self._end_s = None if layer.end is None else as_written(layer.end)
        keys = layer.keyframes()
        paths = (path for key in keys for path in map(str, key.path))
        self._values = {path: functools.reduce(_member, path.split("."), layer) for path in paths}
        self._animation = Animation(self._values, keys)
        self._passages = [passage for passage in passages_of(layer) if not passage.transition.by]
        self._keyed, self._pose = layer, AT_REST
        self.treatment = self._find_treatment()
        matte = layer.matte
        self._matte = matte and TimedLayer(matte, class_of(matte.kind, "system")(matte, size), size)

    def is_present(self, time_s: Fraction) -> bool:
        return self._start_s <= time_s and (self._end_s is None or time_s < self._end_s)

    def own_time_s(self, time_s: Fraction) -> Fraction:
        return time_s - self._zero_s

    def draw(self, time_s: Fraction, range: Range) -> Drawing:
        if not self._is_shown(time_s):
            return ()
        drawing: Drawing = self.system.draw(self.own_time_s(time_s), range)
        if drawing and (self._layer.picture_effects or self._pose.wiped < 1):
            drawing = self._with_effects(drawing, time_s, range)
        if not (drawing and self._matte):
            return _treated(drawing, self.treatment)
        moved = Group.of(_treated(drawing, Treatment(transform=self.treatment.transform)))
        cut = replace(moved, matte=tuple(self._matte.draw(time_s, range)), matte_mode=self._layer.matte_mode)
        return _treated([cut], self.treatment._replace(transform=IDENTITY))

    def _with_effects(self, drawing: Drawing, time_s: Fraction, range: Range) -> Drawing:
        from render_farm.effects.effect import EffectContext
        from render_farm.effects.wipe import wiped

        layer = self._keyed
        context = EffectContext(self._size, self.own_time_s(time_s), range, layer.seed or 0, fills_frame=not layer.kind)
        for effect in layer.picture_effects:
            drawing = drawing and effect.applied(drawing, context)
        return drawing and wiped(drawing, self._size, self._pose.wiped, 90.0 * list(WAYS).index(self._pose.wipe_way))

    def describe(self, time_s: Fraction) -> dict[str, Any]:
        if not self._is_shown(time_s):
            return {"kind": self._layer.kind, "shown": False}
        return {"kind": self._layer.kind, **self.system.describe(self.own_time_s(time_s))}

    def _is_shown(self, time_s: Fraction) -> bool:
        """Also brings the system and the treatment up to the keys' values at that time."""
        if not self.is_present(time_s):
            return False
        values = self._animation.at(self.own_time_s(time_s))
        short_side = min(self._size)
        running = (passage for passage in self._passages if passage.is_running(time_s))
        poses = [pose for passage in running for pose in passage.poses(time_s, short_side, _SLIDE * short_side)]
        pose = functools.reduce(Pose.then, poses, AT_REST)
        if values != self._values or pose != self._pose:
            layer = self._layer
            for path, value in values.items():
                layer = _with_value(layer, path, value)
            paths = values.keys() if layer.item_keys else values.keys() & layer.paint_keys
            if any(values[path] != self._values[path] for path in paths):
                self.system.restyle(layer)
            self._values, self._keyed, self._pose = values, layer, pose
            self.treatment = self._find_treatment()
        return self.treatment.opacity > 0 and self.treatment.transform.determinant > 0

    def _find_treatment(self) -> Treatment:
        layer, (width, height) = self._keyed, self._size
        move, affine, pose = layer.transform, IDENTITY, self._pose
        if pose != AT_REST:
            affine = _about(*self._point_px(move.origin or (0.5, 0.5)), Affine.scaling(pose.scale), *pose.shift_px)
        if move != Transform():
            x, y = self._point_px(move.origin) if move.origin else layer.pivot_px(self._size)
            turn = Affine.scaling(move.scale * move.scale_x, move.scale * move.scale_y)
            moved = _about(x, y, turn.then(Affine.rotation_degrees(move.rotate)), move.x * width, move.y * height)
            affine = moved if pose == AT_REST else affine.then(moved)
        return Treatment(layer.opacity * pose.opacity, float(exp2(layer.gain)), layer.blend, affine)

    def _point_px(self, shares: tuple[float, float]) -> tuple[float, float]:
        """In the item's box, or else in the frame."""
        left, top, right, bottom = self.system.box_px() if hasattr(self.system, "box_px") else (0, 0, *self._size)
        return left + shares[0] * (right - left), top + shares[1] * (bottom - top)


def _treated(drawing: Drawing, treatment: Treatment) -> Drawing:
    return drawing if treatment == UNTREATED else [drawn.treated(treatment) for drawn in drawing]


def _about(x: float, y: float, turn: Affine, shift_x: float = 0.0, shift_y: float = 0.0) -> Affine:
    return Affine.translation(-x, -y).then(turn).then(Affine.translation(x + shift_x, y + shift_y))


def _member(holder: Any, name: str) -> Any:
    return holder[int(name)] if isinstance(holder, tuple) else getattr(holder, name)


def _with_value(holder: Any, path: str, value: Any) -> Any:
    name, _, rest = path.partition(".")
    member = _with_value(_member(holder, name), rest, value) if rest else value
    if isinstance(holder, tuple):
        return (*holder[: int(name)], member, *holder[int(name) + 1 :])
    return holder.model_copy(update={name: member})
