from fractions import Fraction

import pytest

from render_farm.core.picture import Picture, Size
from render_farm.pipeline.frame_renderer import FrameRenderer
from render_farm.scene.load import load_scene
from render_farm.scene.model import SceneOptions
from render_farm.scene.stack import LayerStack

SQUARE = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 10 10"><rect width="10" height="10" fill="{}"/></svg>'


@pytest.fixture
def load(tmp_path):
    """Loads TOML text as a scene, from a folder that has `white.svg` and `brand.svg`."""
    (tmp_path / "white.svg").write_text(SQUARE.format("#fff"))
    (tmp_path / "brand.svg").write_text(SQUARE.format("#e8590c"))

    def load(text, *overrides, **options):
        (tmp_path / "scene.toml").write_text(f"version = 1\n{text}", "utf-8")
        return load_scene(tmp_path / "scene.toml", SceneOptions(overrides=overrides, **options))

    return load


@pytest.fixture
def shoot(device):
    """A scene's frames at some times, one after another on one stack, as float32."""

    def shoot(scene, *times, size=(64, 36), transparent=False, device=device):
        renderer = FrameRenderer(LayerStack(scene, Size(*size)), Picture(Size(*size), transparent=transparent), device)
        frames = [renderer.draw(Fraction(str(time))).read().astype("f4") for time in times or [0]]
        return frames if len(frames) > 1 else frames[0]

    return shoot
