"""A small fixed render whose hash tells whether a machine draws the same bits as every other."""

from render_farm.core.clip import Clip
from render_farm.core.picture import Picture, Size
from render_farm.exact.hashes import digest
from render_farm.pipeline.sampling import hashes
from render_farm.scene.load import load_scene
from render_farm.scene.model import SceneOptions

CANARY_HASH = "e1b575f053dbc7d85a2bb4ecc609094a"


def canary_hash(adapter: str | None = None) -> str:
    """A crowded moment in SDR, whose knee and ceiling use the Newton steps that a fused multiply would change."""
    scene = load_scene("fireworks", SceneOptions(overrides=("ambient_pace=8", "keep_clear=desktop")))
    (frame,) = hashes(scene, Picture(Size(320, 180), "sdr"), Clip(range(90, 91)), adapter=adapter)
    return digest([frame.state_hash.encode(), frame.pixel_hash.encode()])
