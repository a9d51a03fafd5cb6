"""A valid document less what changes nothing: defaults that are written out, and unknown properties."""

from render_farm.layers.saver.model.sequence import Schedule, is_sequence
from render_farm.layers.saver.model.spec import CutSpec, MorphSpec, SceneSpec, SequenceSpec
from render_farm.layers.saver.model.timeline import animate
from render_farm.layers.saver.model.values import Json
from render_farm.scene.keyframes import value_at


def essence(document: Json) -> Json:
    """What a scene's digest is taken of."""
    if not is_sequence(document):
        return _of_scene(document)
    schedule = Schedule(document)
    envelope, count = _stated(schedule.spec), len(schedule.roots)
    for index, (segment, stated) in enumerate(zip(schedule.spec.segments, envelope["segments"], strict=True)):
        # In a morph a written default glides, where one that is left out steps.
        if not any(isinstance(schedule.entrance(boundary), MorphSpec) for boundary in (index, (index + 1) % count)):
            stated["scene"] = _of_scene(segment.scene)
        if isinstance(segment.transition, CutSpec):
            del stated["transition"]
    if schedule.spec.bed:
        envelope["bed"] = _of_scene(schedule.spec.bed)
    # The order of an object's members can turn a morph into a cut, and a digest sorts them.
    return envelope | {"chains": schedule.roots}


def _of_scene(scene: Json) -> Json:
    stated = _stated(SceneSpec.model_validate(scene))
    for holder in (stated, *stated["layers"], *stated.get("groups", {}).values()):
        for name in ("transform", "finish"):
            if holder.get(name) == {}:
                del holder[name]
    # A key on a whole object mixes it as it is written.
    return stated | {"keyed": [value_at(scene, path) for path in animate(scene).tracks]}


def _stated(spec: SceneSpec | SequenceSpec) -> Json:
    return spec.model_dump(mode="json", by_alias=True, exclude_defaults=True, exclude={"expect"})
