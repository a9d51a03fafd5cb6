"""The parts of a picture that can be told apart, and the scene without each: layers, saver layers and effects."""

import functools
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from render_farm.checks.perception.players import Player
from render_farm.scene.keyframes import ValuePath, value_at, with_value


class Part(NamedTuple):
    """`without` gives what stands in for its player when it is left out."""

    path: ValuePath
    name: str
    without: Callable[[], list[Player]]


def parts_of(player: Player, time_s: Fraction) -> Iterator[Part]:
    """The player must be shown at that time."""
    if player.layer.kind == "saver":
        for playing in player.system.playing(player.own_time_s(time_s)):
            for index, layer in enumerate(playing.moment.spec.layers):
                without = functools.partial(_without_saver_layer, player, playing.path, index)
                yield Part(
                    (*player.path, *playing.path, "layers", index), _saver_name(playing.path, index, layer), without
                )
    elif player.layer.kind == "sparks":
        for index, effect in enumerate(player.layer.effects):
            yield Part((*player.path, "effects", index), effect.name, functools.partial(_without_effect, player, index))
    else:
        yield Part(player.path, player.layer.kind, list)


def _saver_name(scene_path: ValuePath, index: int, layer: Any) -> str:
    return f"{'bed:' * (scene_path == ('bed',))}{layer.key or index}"


def backgrounds_of(players: Iterable[Player]) -> list[Player]:
    """What is left with every part gone: the backgrounds of saver scenes, and the stages of sparks."""
    left = []
    for player in players:
        if player.layer.kind == "saver":
            from render_farm.layers.saver.model.sequence import with_scenes

            bare = with_scenes(player.layer.scene, lambda scene: _hidden(scene, range(len(scene["layers"]))))
            left.append(player.changed(scene=bare))
        elif player.layer.kind == "sparks":
            left.append(player.changed(effects=(), panel=False))
    return left


def _without_effect(player: Player, index: int) -> list[Player]:
    return [player.changed(effects=player.layer.effects[:index] + player.layer.effects[index + 1 :])]


def _without_saver_layer(player: Player, scene_path: ValuePath, index: int) -> list[Player]:
    from render_farm.layers.saver.model.sequence import Schedule

    document, places = player.layer.scene, [scene_path]
    if scene_path[:1] == ("segments",):  # A morph would bring the layer back from its neighbours in the chain.
        roots = Schedule(document).roots
        places = [("segments", other, "scene") for other, root in enumerate(roots) if root == roots[int(scene_path[1])]]
    for place in places:
        hidden = _hidden(value_at(document, place), [index])
        document = with_value(document, place, hidden) if place else hidden
    return [player.changed(scene=document)]


def _hidden(scene: dict[str, Any], indices: Iterable[int]) -> dict[str, Any]:
    """Ends those layers' lives at 0 s. Removing them would change the random numbers of the layers that follow."""
    for index in indices:
        scene = with_value(scene, ("layers", index), scene["layers"][index] | {"life": {"exit": 0, "fade": 0}})
    return scene
