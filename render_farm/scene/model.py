"""A validated scene, and the options that change how one is loaded."""

from __future__ import annotations

import functools
import json
import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from render_farm.core.clip import Clip
from render_farm.core.picture import Size

# The command line needs the options for `--help`, which must not wait for NumPy and pydantic.
if TYPE_CHECKING:
    from render_farm.scene.assets import Asset, HeldFileName
    from render_farm.scene.layer import Layer
    from render_farm.scene.sound import SoundFile
    from render_farm.sound.track import Sound

Aspect = Literal["landscape", "square", "portrait"]


def aspect_of(size: Size) -> Aspect:
    """A frame counts as square while neither side is a fifth longer than the other."""
    width, height = size
    return "landscape" if 5 * width >= 6 * height else "portrait" if 5 * height >= 6 * width else "square"


@dataclass(frozen=True)
class SceneOptions:
    """Changes made to a scene as it is loaded."""

    seed: int | None = None
    overrides: tuple[str, ...] = ()  # Each is PATH=VALUE.
    viewport: Size | None = None
    headroom_stops: float | None = None
    fonts: tuple[Path, ...] = ()
    field_blocks: bool = False
    folder: Path = Path()  # Where the paths in `overrides` and `fonts` were written.
    held: tuple[HeldFileName, ...] = ()  # Files in memory, which a value in `overrides` may name.

    @property
    def layer_keys(self) -> dict[str, Any]:
        """Options that set the key of their name in every layer, of whatever kind, that has one."""
        keys = {"viewport": self.viewport, "headroom": self.headroom_stops, "field_blocks": self.field_blocks or None}
        return {key: value for key, value in keys.items() if value is not None}


@dataclass(frozen=True)
class Scene:
    """All that a render needs, assets included. It can be pickled, and reads no file."""

    name: str
    duration_s: Fraction  # Only the default length: any later frame can be asked for.
    seed: int
    layers: tuple[Layer, ...]  # Back to front, each with its seed filled in.
    assets: Mapping[str, Asset]
    layers_by_aspect: Mapping[Aspect, tuple[Layer, ...]] = field(default_factory=dict)  # Only where they differ.
    expected: tuple[str, ...] = ()  # Codes of advisories that the author accepts.
    loops: bool = False  # The clip is meant to be played as a loop.
    plugin_digests: Mapping[str, str] = field(default_factory=dict)  # Of the code of each outside kind that it uses.
    paths: frozenset[Path] = field(default=frozenset(), compare=False)  # Of every file that was read.
    sounds: tuple[SoundFile, ...] = ()
    finish: Layer | None = None  # Of no kind: it holds the effects on the whole scene.

    def layers_for(self, size: Size) -> tuple[Layer, ...]:
        return self.layers_by_aspect.get(aspect_of(size), self.layers)

    def sounds_for(self, size: Size) -> list[Sound]:
        """Its own and its layers'."""
        own = [sound for file in self.sounds for sound in file.sounds()]
        return own + [sound for layer in self.layers_for(size) for sound in layer.timed_sounds(size)]

    def laps_s(self) -> list[Fraction | None]:
        """As `Layer.laps_s`."""
        return [self.duration_s] if self.loops else [lap_s for layer in self.layers for lap_s in layer.laps_s()]

    def loop_length_s(self, clip: Clip) -> Fraction | None:
        """The whole laps that the clip is, to within a frame, if the scene says that it loops or all its layers do."""
        length_s = len(clip.frames) / clip.fps
        wholes_s = {round(length_s / lap_s) * lap_s if lap_s else Fraction(0) for lap_s in self.laps_s()}
        is_whole = bool(wholes_s) and all(whole_s and abs(whole_s - length_s) < 1 / clip.fps for whole_s in wholes_s)
        return max(wholes_s) if is_whole else None

    def _repr_png_(self) -> bytes:
        """For notebooks. It goes by name, since a scene knows nothing of the GPU."""
        return bytes(pkgutil.resolve_name("render_farm.farm.notebook:moments_png")(self))

    def __repr__(self) -> str:
        return (
            f"<Scene {self.name!r}: {float(self.duration_s):g} s of {', '.join(layer.kind for layer in self.layers)}>"
        )

    @functools.cached_property
    def digest(self) -> str:
        """Of what the layers say, seeds included and assets by name. Comments, layout and defaults do not count."""
        from render_farm.exact.hashes import digest

        by_aspect = {aspect: _dumped(layers) for aspect, layers in self.layers_by_aspect.items()}
        said = [_dumped(self.layers), by_aspect, *_dumped((self.finish,) if self.finish else ())]
        return digest([json.dumps(said, sort_keys=True).encode()])

    @property
    def asset_digests(self) -> dict[str, str]:
        return {name: asset.digest for name, asset in sorted(self.assets.items())}


def _dumped(layers: tuple[Layer, ...]) -> list[dict[str, Any]]:
    return [layer.model_dump(mode="json", exclude_defaults=True) for layer in layers]
