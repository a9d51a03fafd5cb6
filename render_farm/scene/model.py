"""A validated scene, and the options that change how one is loaded."""

import functools
import json
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from render_farm.exact.hashes import digest
from render_farm.picture import Size
from render_farm.scene.assets import Asset
from render_farm.scene.fields import Layer


@dataclass(frozen=True)
class SceneOptions:
    """Changes made to a scene as it is loaded. The last four are for saver scenes."""

    seed: int | None = None
    overrides: tuple[str, ...] = ()  # Each is PATH=VALUE.
    viewport: Size | None = None
    headroom_stops: float | None = None
    fonts: tuple[Path, ...] = ()
    field_blocks: bool = False


@dataclass(frozen=True)
class Scene:
    """All that a render needs, assets included. It can be pickled, and reads no file."""

    name: str
    duration_s: Fraction  # Only the default length: any later frame can be asked for.
    seed: int
    layers: tuple[Layer, ...]  # Back to front, each with its seed filled in.
    assets: Mapping[str, Asset]

    @functools.cached_property
    def digest(self) -> str:
        """Of what the layers say, seeds included and assets by name. Comments, layout and defaults do not count."""
        layers = [layer.model_dump(mode="json", exclude_defaults=True) for layer in self.layers]
        return digest([json.dumps(layers, sort_keys=True).encode()])

    @property
    def asset_digests(self) -> dict[str, str]:
        return {name: asset.digest for name, asset in sorted(self.assets.items())}
