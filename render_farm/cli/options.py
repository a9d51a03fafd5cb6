"""Options that several commands share. Each group reaches the command as one value."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import click

from render_farm.core.clip import Clip
from render_farm.core.errors import InputError
from render_farm.core.picture import DEFAULT_RANGE, FULL_HD, Picture, Range, Size
from render_farm.core.urls import path_or_url
from render_farm.delivery.settings import Delivery
from render_farm.farm.scheduler import DEFAULT_TIMEOUT_S
from render_farm.farm.shard import Shard
from render_farm.scene.model import Scene, SceneOptions

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]


def option_group(name: str, build: Command, **options: Decorator) -> Decorator:
    """Adds `options` to a command, which gets `build(**their values)` as its argument `name`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def gather(**values: Any) -> Any:
            built = build(**{key: values.pop(key) for key in options})
            return command(**values, **{name: built})

        decorated: Command = gather
        for option in reversed(options.values()):
            decorated = option(decorated)
        return decorated

    return decorate


def _scene_options(viewport: str | None, headroom: float | None, **others: Any) -> SceneOptions:
    return SceneOptions(viewport=Size.parse(viewport) if viewport else None, headroom_stops=headroom, **others)


# Gives `options: SceneOptions`.
scene_options = option_group(
    "options",
    _scene_options,
    seed=click.option("--seed", type=int, metavar="N", help="Replaces the scene's own seed."),
    overrides=click.option(
        "--set",
        "overrides",
        multiple=True,
        metavar="PATH=VALUE",
        help="Changes a value of the scene, as in vars.name=Acme or layers.0.exposure=3. Repeatable.",
    ),
    viewport=click.option("--viewport", metavar="WxH", help="Lay out as in a browser window of this size."),
    headroom=click.option("--headroom", type=float, metavar="STOPS", help="Let `lighter` glow above white."),
    fonts=click.option(
        "--font",
        "fonts",
        multiple=True,
        type=path_or_url,
        metavar="FILE",
        help="A font to use before the defaults. Repeatable.",
    ),
    field_blocks=click.option("--field-blocks", is_flag=True, help="Draw noise fields in a browser's blocks."),
)


@dataclass(frozen=True)
class Shot:
    """The options that say what to photograph and when, as they were typed."""

    size: str
    fps: str
    duration: str | None
    frames: str | None
    at: str | None
    transparent: bool
    shutter: str
    shutter_samples: int

    def clip(self, scene: Scene) -> Clip:
        return Clip.select(scene.duration_s, fps=self.fps, duration=self.duration, frames=self.frames, at=self.at)

    def picture(self, range: Range | None = None) -> Picture:
        size, samples = Size.parse(self.size), self.shutter_samples
        picture = Picture(size, range or DEFAULT_RANGE, self.transparent, shutter_samples=samples)
        picture = picture.with_shutter(self.shutter, self.fps)
        if not picture.shutter_s and samples != Picture.shutter_samples:
            raise InputError("--shutter-samples needs --shutter")
        return picture


def size_option(default: Size = FULL_HD) -> Decorator:
    return click.option("--size", default=str(default), show_default=True, metavar="WxH", help="Size in pixels.")


def shot_options(default_size: Size = FULL_HD) -> Decorator:
    """Gives `shot: Shot`."""
    return option_group(
        "shot",
        Shot,
        size=size_option(default_size),
        fps=click.option("--fps", default="60", show_default=True, metavar="RATE", help="Such as 30 or 24000/1001."),
        duration=click.option("--duration", metavar="SECONDS", help="Length. By default, the scene's own."),
        frames=click.option("--frames", metavar="A-B", help="Only these frames, inclusive, counted from 0."),
        at=click.option("--at", metavar="SECONDS", help="Only the one frame at this time."),
        transparent=click.option("--transparent", is_flag=True, help="Draw over nothing instead of black."),
        shutter=click.option("--shutter", default="0", metavar="DEGREES", help="Motion blur: the shutter angle."),
        shutter_samples=click.option(
            "--shutter-samples", default=8, show_default=True, metavar="N", help="Moments in each blurred frame."
        ),
    )


def range_option(default: Range | None = "hdr") -> Decorator:
    meaning = "The range to draw for." + ("" if default else " By default, each output's own.")
    return click.option("--range", type=click.Choice(["hdr", "sdr"]), default=default, show_default=True, help=meaning)


adapter_option = click.option(
    "--adapter", metavar="TEXT", help="Part of an adapter's name, such as vulkan or nvidia. By default, the fastest."
)
# For commands that take no other delivery option, so the peak can be checked alone.
peak_option = click.option(
    "--peak",
    "peak_nits",
    default=Delivery.peak_nits,
    show_default=True,
    metavar="NITS",
    help="The mastering peak.",
    callback=lambda context, option, nits: Delivery(peak_nits=nits).peak_nits,
)
shard_option = click.option("--shard", type=Shard.parse, metavar="I/N", help="Only part I of N, counted from 1.")
scheduler_option = click.option("--scheduler", metavar="ADDRESS", help="Render on this Dask cluster.")
timeout_option = click.option(
    "--timeout",
    "timeout_s",
    default=DEFAULT_TIMEOUT_S,
    show_default=True,
    metavar="SECONDS",
    help="How long a worker may take over one frame, and how long to wait for a worker.",
)
update_option = click.option("-u", "--update", is_flag=True, help="Replace our own files from other renders.")
overwrite_option = click.option("-y", "--overwrite", is_flag=True, help="Replace those, and files that are not ours.")
