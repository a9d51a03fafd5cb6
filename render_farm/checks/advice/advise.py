"""Runs every advisory on a scene."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from render_farm.checks.advice import clip as whole_clip
from render_farm.checks.advice.advisory import CODES, VALIDATION_FIXES, Advisory
from render_farm.checks.advice.layered import layered_advice
from render_farm.checks.perception.players import Player, players_of, proxy_size
from render_farm.checks.perception.viewer import Viewer
from render_farm.core.clip import Clip
from render_farm.core.errors import InputError
from render_farm.core.picture import FULL_HD, Picture, Size
from render_farm.delivery.settings import DEFAULT_PEAK_NITS
from render_farm.gpu.recovery import on_device
from render_farm.scene.fields import suggest
from render_farm.scene.keyframes import ValuePath
from render_farm.scene.looping import loop_length_s
from render_farm.scene.model import Scene
from render_farm.scene.overrides import format_path


def advise(
    scene: Scene,
    size: Size = FULL_HD,
    clip: Clip | None = None,
    *,
    peak_nits: float = DEFAULT_PEAK_NITS,
    loops: bool = False,
    expect: Iterable[str] = (),
    adapter: str | None = None,
) -> list[Advisory]:
    """The advice on `clip`, by default the whole scene. Its seam is judged if it `loops`, or the scene does.

    An advisory is expected if `expect`, the scene or a scene inside it lists its code, or its code and its path.
    """
    clip = clip or Clip.select(scene.duration_s)
    proxy = proxy_size(Picture(size).size)
    players = players_of(scene, proxy)
    expectations = [("", entry) for entry in (*expect, *scene.expected)] + list(_inner_expectations(players))
    for _, entry in expectations:
        if (code := entry.partition(" ")[0]) not in CODES:
            raise InputError(f"expect: there is no advisory {code!r}: {suggest(code, CODES)}")
    found = on_device(adapter, lambda device: _advice(scene, players, clip, peak_nits, loops, Viewer(device, proxy)))
    return [item._replace(is_expected=any(_covers(*each, item) for each in expectations)) for item in found]


def _advice(
    scene: Scene, players: Sequence[Player], clip: Clip, peak_nits: float, loops: bool, viewer: Viewer
) -> list[Advisory]:
    start_s, length_s = clip.time_of(clip.frames.start), len(clip.frames) / clip.fps
    found: list[Advisory] = []
    for index, player in enumerate(players):
        found += whole_clip.absence_advice(player, max(scene.duration_s, start_s + length_s))
        if player.layer.kind == "saver":
            found += _saver_advice(player, players[:index], viewer)
    found += layered_advice(players, start_s, start_s + length_s, viewer)
    watched = whole_clip.watched_part(players, clip)
    found += whole_clip.light_advice(players, watched, peak_nits, viewer)
    for player in players:  # After the sampled frames, so that simulations only ever run forwards.
        found += whole_clip.budget_advice(player, watched.time_of(watched.frames.stop))
    if lap_s := loop_length_s(scene, clip) or (length_s if loops else None):
        found += whole_clip.seam_advice(players, start_s, lap_s, viewer)
    return found


def _inner_expectations(players: Sequence[Player]) -> Iterator[tuple[str, str]]:
    """Each with the path of the scene that lists it."""
    for player in players:
        for depth, holder in enumerate(player.holders, 1):
            yield from ((format_path(player.path[: 2 * depth]), entry) for entry in holder.scene.expected)
        if player.layer.kind == "saver":
            document = player.layer.scene
            holders: dict[ValuePath, Any] = {(): document, ("bed",): document.get("bed", {})}
            for index, segment in enumerate(document.get("segments", ()) if "format" in document else ()):
                holders["segments", index, "scene"] = segment["scene"]
            for path, scene in holders.items():
                yield from ((format_path((*player.path, *path)), entry) for entry in scene.get("expect", ()))


def _covers(scope: str, entry: str, item: Advisory) -> bool:
    """Whether `entry`, which is `CODE` or `CODE PATH` and was listed by the scene at `scope`, expects the advisory."""
    code, _, path = entry.partition(" ")
    prefix = ".".join(filter(None, [scope, path.strip()]))
    is_inside = not prefix or item.path == prefix or item.path.startswith((f"{prefix}.", f"{prefix}["))
    return code == item.code and is_inside


def _saver_advice(player: Player, below: Sequence[Player], viewer: Viewer) -> Iterator[Advisory]:
    from render_farm.checks.advice.acts import acts_of
    from render_farm.checks.advice.saver_model import model_advice
    from render_farm.checks.advice.saver_pixels import boundary_advice, pixel_advice
    from render_farm.checks.advice.saver_text import text_advice
    from render_farm.layers.saver.model.validate_sequence import check_document

    for finding in check_document(player.layer.scene):
        code = finding.code or ""
        yield Advisory(code, format_path((*player.path, *finding.path)), finding.message, VALIDATION_FIXES[code])
    acts = list(acts_of(player, below))
    for act in acts:
        yield from model_advice(act)
        yield from pixel_advice(act, viewer)
        yield from text_advice(act, viewer)
    yield from boundary_advice(acts, viewer)
