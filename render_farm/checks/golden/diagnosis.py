"""Says what moved between a recorded case and the same case now."""

from dataclasses import dataclass
from typing import Literal

from render_farm.checks.golden.case import Case, GoldenFrame
from render_farm.core.picture import Range

Moved = Literal["scene", "asset", "release", "simulation", "pixels", "planes", "error"]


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
    if old.seed != new.seed:
        return "scene", f"the scene changed: its seed went from {old.seed} to {new.seed}"
    if edited := [name for name, content in sorted(old.assets.items()) if new.assets.get(name, content) != content]:
        return "asset", f"an asset changed: {', '.join(edited)}"
    if old.scene_digest != new.scene_digest:
        return "scene", "the scene changed"
    if swapped := sorted(old.assets.keys() ^ new.assets.keys()):
        return "asset", f"an asset came or went: {', '.join(swapped)}"
    return None


def _changed_renderer(old: Case, new: Case, pairs: list[tuple[GoldenFrame, GoldenFrame]]) -> tuple[Moved, str]:
    if old.picture_version != new.picture_version:
        versions = f"picture version {old.picture_version} to {new.picture_version}"
        return "release", f"the renderer's release changed pictures ({versions}: see its changelog)"
    if any(before.state != after.state for before, after in pairs):
        return "simulation", "the simulation changed, with the same scene and assets"
    if any(before.ranges[r].pixels != hashes.pixels for before, after in pairs for r, hashes in after.ranges.items()):
        return "pixels", "only the pixels changed, with the same scene and simulation"
    return "planes", "only the Y'CbCr planes changed, with the same pixels"
