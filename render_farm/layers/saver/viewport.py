"""The logical pixels that a scene is laid out in, and how many entities they hold."""

from typing import NamedTuple

from render_farm.layers.saver.model.spec import (
    MAX_LAYER_ENTITIES,
    MAX_LINKED_ENTITIES,
    MAX_SCENE_ENTITIES,
    Position,
    SceneSpec,
)
from render_farm.layers.saver.model.values import round_half_up


class Viewport(NamedTuple):
    width: float
    height: float
    in_px: bool = False  # The scene gives lengths in pixels, not as shares of the short side.
    reference: float = 1080  # The short side that the scene's counts were written for.

    @property
    def short_side(self) -> float:
        return min(self.width, self.height)

    @property
    def unit(self) -> float:
        """Pixels to one of the scene's lengths."""
        return 1 if self.in_px else self.short_side

    def length(self, written: float | None, *, default: float, default_px: float) -> float:
        """In pixels, a length that the scene may leave out."""
        return (written or (default_px if self.in_px else default)) * self.unit

    def anchor(self, position: Position) -> tuple[float, float]:
        return position.x * self.width + position.dx * self.unit, position.y * self.height + position.dy * self.unit


def entity_counts(scene: SceneSpec, viewport: Viewport) -> list[int]:
    """Each layer's count after density scaling."""
    density = 1 if viewport.in_px else viewport.short_side / viewport.reference
    if density > 1:
        total = sum(round_half_up(layer.count * density) for layer in scene.layers)
        if total > MAX_SCENE_ENTITIES:
            density *= MAX_SCENE_ENTITIES / total
    return [
        layer.count
        if layer.layout
        else min(
            max(1, round_half_up(layer.count * density)), MAX_LINKED_ENTITIES if layer.links else MAX_LAYER_ENTITIES
        )
        for layer in scene.layers
    ]
