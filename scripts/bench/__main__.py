"""Runs the benchmarks: `python -m scripts.bench [SECTION ...]`."""

import importlib

import click

from render_farm.core.picture import FULL_HD, Size
from render_farm.gpu.device import open_device
from scripts.bench.timing import Bench

SECTIONS = (
    "presets",
    "fireworks",
    "delivery",
    "launch",
    "saver",
    "layers",
    "motion",
    "night",
    "footage",
    "artwork",
    "sound",
    "fair",
    "encoders",
    "cluster",
    "remotion",
    "sparks",
    "checks",
    "farm",
    "commands",
    "watch",
    "outputs",
    "interfaces",
    "growth",
)
_SIZES = ("640x360", "1920x1080", "3840x2160")


@click.command()
@click.argument("sections", nargs=-1, type=click.Choice(SECTIONS))
@click.option("--size", help="By default 1920x1080, and for `outputs` and `interfaces` also 640x360 and 3840x2160.")
@click.option("--adapter")
@click.option("--seconds", default=10.0, show_default=True, help="The length of each clip.")
@click.option("--repeats", default=3, show_default=True, help="Runs of each short job; the median is reported.")
@click.option("--baselines/--no-baselines", default=True)
def main(
    sections: tuple[str, ...], size: str | None, adapter: str | None, seconds: float, repeats: int, baselines: bool
) -> None:
    sizes = tuple(map(Size.parse, [size] if size else _SIZES))
    bench = Bench(sizes[0] if size else FULL_HD, sizes, adapter, seconds, repeats, baselines)
    print(f"{bench.size} on {open_device(adapter).name}")
    for section in sections or SECTIONS:
        print(f"\n{section}", flush=True)
        importlib.import_module(f"scripts.bench.{section}").run(bench)


if __name__ == "__main__":
    main()
