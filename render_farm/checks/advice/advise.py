"""Runs every advisory on a scene."""

from collections.abc import Iterable, Iterator, Sequence

from render_farm.checks.advice import clip as whole_clip
from render_farm.checks.advice.advisory import CODES, Advisory
from render_farm.checks.advice.layered import layered_advice
from render_farm.checks.perception.probe import LayerProbe, probes_of, proxy_size
from render_farm.checks.perception.viewer import Viewer
from render_farm.core.clip import Clip
from render_farm.core.errors import InputError
from render_farm.core.picture import FULL_HD, Picture, Size
from render_farm.core.registry import registered
from render_farm.delivery.settings import DEFAULT_PEAK_NITS
from render_farm.gpu.recovery import on_device
from render_farm.scene.kinds import class_of
from render_farm.scene.model import Scene
from render_farm.scene.overrides import format_path
from render_farm.scene.suggest import suggest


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
    probes = probes_of(scene, proxy)
    expectations = [("", entry) for entry in (*expect, *scene.expected)] + list(_inner_expectations(probes))
    for _, entry in expectations:
        if (code := entry.partition(" ")[0]) not in CODES and code not in all_codes():
            raise InputError(f"expect: there is no advisory {code!r}: {suggest(code, all_codes())}")
    found = on_device(adapter, lambda device: _advice(scene, probes, clip, peak_nits, loops, Viewer(device, proxy)))
    return [item._replace(is_expected=any(_covers(*each, item) for each in expectations)) for item in found]


def all_codes() -> list[str]:
    return [*CODES, *(code for kind in registered() for code in class_of(kind, "probe").codes)]


def _advice(
    scene: Scene, probes: Sequence[LayerProbe], clip: Clip, peak_nits: float, loops: bool, viewer: Viewer
) -> list[Advisory]:
    start_s, length_s = clip.time_of(clip.frames.start), len(clip.frames) / clip.fps
    found: list[Advisory] = []
    for index, probe in enumerate(probes):
        found += whole_clip.absence_advice(probe, max(scene.duration_s, start_s + length_s))
        found += probe.advice(probes[:index], viewer)
    found += layered_advice(probes, start_s, start_s + length_s, viewer)
    watched = whole_clip.watched_part(probes, clip)
    found += whole_clip.light_advice(scene, probes, watched, peak_nits, viewer)
    for probe in probes:  # After the sampled frames, so that simulations only ever run forwards.
        found += whole_clip.budget_advice(probe, watched.time_of(watched.frames.stop))
    if lap_s := scene.loop_length_s(clip) or (length_s if loops else None):
        found += whole_clip.seam_advice(probes, start_s, lap_s, viewer)
    return found


def _inner_expectations(probes: Sequence[LayerProbe]) -> Iterator[tuple[str, str]]:
    """Each with the path of the scene that lists it."""
    for probe in probes:
        for depth, layer in enumerate((*probe.holders, probe.layer), 1):
            yield from ((format_path((*probe.path[: 2 * depth], *path)), entry) for path, entry in layer.expectations())


def _covers(scope: str, entry: str, item: Advisory) -> bool:
    """Whether `entry`, which is `CODE` or `CODE PATH` and was listed by the scene at `scope`, expects the advisory."""
    code, _, path = entry.partition(" ")
    prefix = ".".join(filter(None, [scope, path.strip()]))
    is_inside = not prefix or item.path == prefix or item.path.startswith((f"{prefix}.", f"{prefix}["))
    return code == item.code and is_inside
