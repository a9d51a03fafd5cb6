"""Says what moved between a recorded case and the same case now."""

import functools
from dataclasses import dataclass
from typing import Literal

from render_farm.checks.golden.case import Case, GoldenFrame
from render_farm.core.picture import Range
from render_farm.exact.hashes import digest
from render_farm.scene.presets import preset_paths

Moved = Literal["scene", "asset", "release", "simulation", "pixels", "planes", "error", "unrecorded"]


@dataclass(frozen=True)
class Difference:
    moved: Moved
    message: str
    frame: int | None = None  # The first that differs.
    range: Range = "hdr"  # In which it does.


def _differs(old: GoldenFrame, new: GoldenFrame) -> bool:
    return old.state != new.state or any(old.ranges[range] != hashes for range, hashes in new.ranges.items())


def diagnose(old: Case, new: Case) -> Difference | None:
    """Causes are tried from upstream down, since each would explain all that follow it."""
    pairs = {
        number: (frame, new.frames[number]) for number, frame in sorted(old.frames.items()) if number in new.frames
    }
    differing = [number for number, pair in pairs.items() if _differs(*pair)]
    cause = _changed_input(old, new)
    if not differing:
        # A change can lie between the chosen frames, so the lock no longer vouches for the scene.
        return Difference(cause[0], f"{cause[1]}; the recorded frames are the same") if cause else None
    first = differing[0]
    before, after = pairs[first]
    redrawn = [range for range, hashes in after.ranges.items() if hashes.pixels != before.ranges[range].pixels]
    recoded = [range for range, hashes in after.ranges.items() if hashes.planes != before.ranges[range].planes]
    moved, what = cause or _changed_renderer(old, new, [pairs[number] for number in differing])
    counted = f"{len(differing)} of {len(pairs)} frames differ, first frame {first}"
    return Difference(moved, f"{what}; {counted}", first, (redrawn or recoded or ["hdr"])[0])


def _changed_input(old: Case, new: Case) -> tuple[Moved, str] | None:
    """What the user changed. Presets and their art come with a release, which answers for them."""
    edited = [name for name, content in sorted(old.assets.items()) if new.assets.get(name, content) != content]
    is_upgrade = old.picture_version != new.picture_version
    is_release_scene = is_upgrade and any(name in preset_paths() for name in (old.subject.scene, *edited))
    if is_release_scene:
        edited = [name for name in edited if new.assets[name] not in _shipped_digests()]
    if old.seed != new.seed and not (is_upgrade and old.subject.scene in preset_paths()):
        return "scene", f"the scene changed: its seed went from {old.seed} to {new.seed}"
    if edited:
        return "asset", f"an asset changed: {', '.join(edited)}"
    if is_release_scene:
        return None
    if old.scene_digest != new.scene_digest:
        return "scene", "the scene changed"
    # A release may call the same files by other names.
    is_renamed = is_upgrade and set(old.assets.values()) == set(new.assets.values())
    if (swapped := sorted(old.assets.keys() ^ new.assets.keys())) and not is_renamed:
        return "asset", f"an asset came or went: {', '.join(swapped)}"
    return None


@functools.cache
def _shipped_digests() -> set[str]:
    folders = {path.parent for path in preset_paths().values()}
    return {digest([path.read_bytes()]) for folder in folders for path in folder.rglob("*") if path.is_file()}


def _changed_renderer(old: Case, new: Case, pairs: list[tuple[GoldenFrame, GoldenFrame]]) -> tuple[Moved, str]:
    if old.picture_version != new.picture_version:
        versions = f"picture version {old.picture_version} to {new.picture_version}"
        return "release", f"the renderer's release changed pictures ({versions}: see its changelog)"
    if any(before.state != after.state for before, after in pairs):
        return "simulation", "the simulation changed, with the same scene and assets"
    if any(before.ranges[r].pixels != hashes.pixels for before, after in pairs for r, hashes in after.ranges.items()):
        return "pixels", "only the pixels changed, with the same scene and simulation"
    return "planes", "only the Y'CbCr planes changed, with the same pixels"
