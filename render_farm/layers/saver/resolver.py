"""The entities and painters of one scene, kept from moment to moment as far as its values allow."""

from typing import Any, NamedTuple

from pydantic import ValidationError

from render_farm.core.errors import InputError
from render_farm.layers.saver.entities import Entities
from render_farm.layers.saver.model.motions import Orbit, Parent
from render_farm.layers.saver.model.paths import layer_structure
from render_farm.layers.saver.model.spec import GroupSpec, LayerSpec, SceneSpec
from render_farm.layers.saver.model.values import IN_FLIGHT, Json, round_half_up
from render_farm.layers.saver.painter import LayerPainter, RenderSetup
from render_farm.layers.saver.stream import Draws
from render_farm.layers.saver.viewport import Viewport, entity_counts
from render_farm.scene.keyframes import value_at, with_value

_UNGROUPED = GroupSpec.model_construct()


class ResolvedScene(NamedTuple):
    """A scene with its timeline or morph resolved."""

    document: Json
    spec: SceneSpec
    viewport: Viewport
    painters: list[LayerPainter]


def read_layer(layer: Json) -> LayerSpec:
    """A layer that may be in the middle of a morph, where counts of sides and links are fractions."""
    for path in (("sprite", "sides"), ("links", "k")):
        if isinstance(layer.get(path[0], {}).get(path[1]), float):
            layer = with_value(layer, path, round_half_up(value_at(layer, path)))
    return LayerSpec.model_validate(layer, context=IN_FLIGHT)


class SceneResolver:
    """Whatever it keeps is what it would build anew, so a moment never depends on those before it."""

    def __init__(self, seed: int, setup: RenderSetup) -> None:
        self.seed, self._setup = seed, setup
        self._last: ResolvedScene | None = None
        self._structure: Any = None
        self._entities: list[Entities] = []

    def moment(self, document: Json) -> ResolvedScene:
        if self._last is None or self._last.document != document:
            self._last = self._build(document)
        return self._last

    def _build(self, document: Json) -> ResolvedScene:
        kept: dict[int, LayerPainter] = {}  # The last moment's painters, where their layers are unchanged.
        if last := self._last:
            compared = zip(last.painters, last.document["layers"], document["layers"], strict=False)
            kept = {index: painter for index, (painter, old, new) in enumerate(compared) if new == old}
        try:
            layers = [kept[i].spec if i in kept else read_layer(layer) for i, layer in enumerate(document["layers"])]
            spec = SceneSpec.model_validate(document | {"layers": layers}, context=IN_FLIGHT)
        except ValidationError as failure:
            fault = failure.errors()[0]
            raise InputError(f"keys bring {fault['loc'][-1]} to {fault['input']!r}: {fault['msg']}") from None
        viewport = Viewport(self._setup.width, self._setup.height, spec.units == "px", spec.reference_viewport)
        # Links are paint, but they cap a layer's scaled count.
        built_from = [(layer.get("key"), "links" in layer, layer_structure(layer)) for layer in document["layers"]]
        structure = viewport, built_from
        if structure != self._structure:
            self._structure, self._entities, kept = structure, _populate(spec, viewport, self.seed), {}
        painters = []
        for index, (layer, entities) in enumerate(zip(layers, self._entities, strict=True)):
            group = spec.groups.get(layer.group or "", _UNGROUPED)
            is_kept = index in kept and kept[index].group == group
            painters.append(kept[index] if is_kept else LayerPainter(layer, group, entities, viewport, self._setup))
        return ResolvedScene(document, spec, viewport, painters)


def _parent_key(layer: LayerSpec) -> str | None:
    motion = layer.motion
    return motion.center.layer if isinstance(motion, Orbit) and isinstance(motion.center, Parent) else None


def _populate(scene: SceneSpec, viewport: Viewport, seed: int) -> list[Entities]:
    population, drawn = [], 0
    for layer, count in zip(scene.layers, entity_counts(scene, viewport), strict=True):
        draws = Draws(layer, count, seed, drawn)
        population.append(Entities(layer, draws, viewport))
        drawn = draws.end
    pairs = list(zip(scene.layers, population, strict=True))
    parents = {layer.key: entities for layer, entities in reversed(pairs) if layer.key and not _parent_key(layer)}
    for layer, entities in pairs:
        entities.parent = parents.get(_parent_key(layer) or "")
    return population
