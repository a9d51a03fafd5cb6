"""Shows a scene in a notebook: as a few of its moments, or as a video."""

import base64
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from render_farm.core.clip import Clip
from render_farm.core.picture import Picture, Size
from render_farm.delivery.settings import Delivery
from render_farm.pipeline.frame import png_of
from render_farm.pipeline.sampling import frames
from render_farm.scene.model import Scene

_MOMENT_SIZE, _ACROSS, _DOWN, _GAP_PX = Size(320, 180), 3, 2, 2
_PREVIEW_SIZE, _PREVIEW_FPS = Size(640, 360), 30


def moments_png(scene: Scene) -> bytes:
    """Six frames spread over the scene, in reading order."""
    count = _ACROSS * _DOWN
    clip = Clip(range(count), count / scene.duration_s, scene.duration_s / (2 * count))
    moments = np.stack([frame.pixels for frame in frames(scene, Picture(_MOMENT_SIZE, "sdr"), clip)])
    spaced = np.pad(moments, ((0, 0), (0, _GAP_PX), (0, _GAP_PX), (0, 0)))
    sheet = np.vstack([np.hstack(list(spaced[row * _ACROSS :][:_ACROSS])) for row in range(_DOWN)])
    return png_of(sheet[:-_GAP_PX, :-_GAP_PX], "sdr")


@dataclass(frozen=True)
class Preview:
    """`mp4` is a whole H.264 file."""

    mp4: bytes = field(repr=False)

    def _repr_html_(self) -> str:
        source = f"data:video/mp4;base64,{base64.b64encode(self.mp4).decode()}"
        return f'<video controls loop playsinline style="max-width: 100%" src="{source}"></video>'


def preview(scene: Scene, picture: Picture | None = None, clip: Clip | None = None) -> Preview:
    """A small video with the scene's sound, which a notebook plays. By default, all of it at 640x360 and 30 fps."""
    from render_farm.farm.render import render

    picture, clip = picture or Picture(_PREVIEW_SIZE), clip or Clip.select(scene.duration_s, fps=_PREVIEW_FPS)
    with tempfile.TemporaryDirectory(prefix="render-farm-") as folder:
        render(scene, f"sdr:{(path := Path(folder, 'preview.mp4'))}", picture, clip, Delivery(quality="draft"))
        return Preview(path.read_bytes())
