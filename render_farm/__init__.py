"""render-farm: HDR video with the same bits on every GPU and CPU. docs/python.md describes this API."""

import importlib
from typing import TYPE_CHECKING, Any

from render_farm.core.version import VERSION

__version__ = VERSION

if TYPE_CHECKING:
    from render_farm.checks.advice.advise import advise as advise
    from render_farm.checks.beats import find_beats as find_beats
    from render_farm.checks.metering import screen_flashes as screen_flashes
    from render_farm.checks.perception.moment import perceive as perceive
    from render_farm.checks.verify.file import verify as verify
    from render_farm.core.clip import Clip as Clip
    from render_farm.core.errors import InputError as InputError
    from render_farm.core.errors import MachineError as MachineError
    from render_farm.core.errors import RenderFarmError as RenderFarmError
    from render_farm.core.picture import Picture as Picture
    from render_farm.core.picture import Size as Size
    from render_farm.delivery.settings import Delivery as Delivery
    from render_farm.delivery.settings import Music as Music
    from render_farm.drawing.outlines.figures import heart_outline as heart_outline
    from render_farm.drawing.outlines.figures import outline_burst as outline_burst
    from render_farm.drawing.outlines.figures import polygon_outline as polygon_outline
    from render_farm.drawing.outlines.figures import star_outline as star_outline
    from render_farm.farm.batch.job_file import load_batch as load_batch
    from render_farm.farm.batch.options import BatchOptions as BatchOptions
    from render_farm.farm.batch.results import BatchReport as BatchReport
    from render_farm.farm.batch.run import run_batch as run_batch
    from render_farm.farm.encode import encode as encode
    from render_farm.farm.hashing import hashes as hashes
    from render_farm.farm.notebook import preview as preview
    from render_farm.farm.render import join as join
    from render_farm.farm.render import render as render
    from render_farm.farm.shard import Shard as Shard
    from render_farm.pipeline.sampling import Frame as Frame
    from render_farm.pipeline.sampling import FrameHashes as FrameHashes
    from render_farm.pipeline.sampling import frames as frames
    from render_farm.scene.load import load_scene as load_scene
    from render_farm.scene.model import Scene as Scene
    from render_farm.scene.model import SceneOptions as SceneOptions
    from render_farm.scene.presets import list_presets as list_presets

# Imported on first use, so that the command line starts without NumPy or wgpu.
_EXPORTS = {
    "checks.advice.advise": ["advise"],
    "checks.beats": ["find_beats"],
    "checks.metering": ["screen_flashes"],
    "checks.perception.moment": ["perceive"],
    "checks.verify.file": ["verify"],
    "core.clip": ["Clip"],
    "delivery.settings": ["Delivery", "Music"],
    "drawing.outlines.figures": ["heart_outline", "outline_burst", "polygon_outline", "star_outline"],
    "core.errors": ["InputError", "MachineError", "RenderFarmError"],
    "farm.batch.job_file": ["load_batch"],
    "farm.batch.options": ["BatchOptions"],
    "farm.shard": ["Shard"],
    "farm.batch.results": ["BatchReport"],
    "farm.batch.run": ["run_batch"],
    "farm.encode": ["encode"],
    "farm.notebook": ["preview"],
    "farm.render": ["join", "render"],
    "core.picture": ["Picture", "Size"],
    "pipeline.sampling": ["Frame", "FrameHashes", "frames"],
    "farm.hashing": ["hashes"],
    "scene.load": ["load_scene"],
    "scene.model": ["Scene", "SceneOptions"],
    "scene.presets": ["list_presets"],
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
