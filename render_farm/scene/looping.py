"""Whether a clip of a scene is meant to be played over and over."""

from fractions import Fraction

from render_farm.core.clip import Clip
from render_farm.scene.model import Scene


def loop_length_s(scene: Scene, clip: Clip) -> Fraction | None:
    """The whole laps that the clip is, to within a frame, if the scene says that it loops or all of its layers do."""
    length_s = len(clip.frames) / clip.fps
    laps_s = scene.laps_s()
    wholes_s = {round(length_s / lap_s) * lap_s if lap_s else Fraction(0) for lap_s in laps_s}
    is_whole = bool(wholes_s) and all(whole_s and abs(whole_s - length_s) < 1 / clip.fps for whole_s in wholes_s)
    return max(wholes_s) if is_whole else None


def is_loop(scene: Scene, clip: Clip) -> bool:
    return loop_length_s(scene, clip) is not None
