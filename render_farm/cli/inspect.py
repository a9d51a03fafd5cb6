"""`render-farm inspect`."""

from fractions import Fraction
from pathlib import Path
from typing import Any

import click

from render_farm.checks.perception.wording import difference_lines, moment_lines
from render_farm.cli import options as shared
from render_farm.cli.messages import json_option, print_json
from render_farm.cli.progress import show_progress
from render_farm.core.clip import Clip, parse_fraction
from render_farm.core.errors import InputError
from render_farm.core.files import refuse_inputs, write_whole
from render_farm.core.picture import Picture, Range, Size
from render_farm.scene.model import Scene, SceneOptions

_USUAL_S = Fraction(5)


@click.command("inspect")
@click.argument("source", metavar="SCENE")
@click.option("--at", metavar="SECONDS", help="The moment. By default 5, or the middle of a shorter scene.")
@click.option("--against", metavar="OTHER", help="Give what changes from SCENE to this scene.")
@click.option(
    "--map",
    "map_name",
    type=click.Choice(["braille", "density", "none"]),
    default="braille",
    show_default=True,
    help="How to print the frame as text.",
)
@click.option("--grid", default="80x48", show_default=True, metavar="WxH", help="Cells of the luma grid.")
@click.option("--false-color", type=Path, metavar="PNG", help="Write the moment's nits in false colour.")
@click.option("--plot", type=Path, metavar="PNG", help="Write a plot of peak and mean light over the clip.")
@click.option("-y", "--overwrite", is_flag=True, help="Replace those pictures if they exist.")
@click.option("--fps", default="60", show_default=True, metavar="RATE", help="The plot's frame rate.")
@click.option("--duration", metavar="SECONDS", help="The plot's length. By default, the scene's own.")
@shared.peak_option
@shared.size_option()
@shared.range_option()
@shared.scene_options
@shared.adapter_option
@json_option
def command(
    source: str,
    at: str | None,
    against: str | None,
    map_name: str,
    grid: str,
    false_color: Path | None,
    plot: Path | None,
    overwrite: bool,
    fps: str,
    duration: str | None,
    peak_nits: float,
    size: str,
    range: Range,
    options: SceneOptions,
    adapter: str | None,
    as_json: bool,
) -> None:
    """Describe one moment of SCENE, a file or a preset's name: its light, layout, layers and budgets."""
    from render_farm.checks.advice.advise import advise
    from render_farm.checks.perception.difference import difference
    from render_farm.checks.perception.moment import perceive
    from render_farm.scene.load import load_scene

    scene, picture = load_scene(source, options), Picture(Size.parse(size), range)
    other = None if against is None else load_scene(against, options)
    pictures = [path for path in (false_color, plot) if path]
    refuse_inputs(pictures, scene.paths | (other or scene).paths)
    _check_pictures(pictures, overwrite)
    clip = Clip.select(scene.duration_s, fps=fps, duration=duration)
    usual_s = _USUAL_S if scene.duration_s > _USUAL_S else scene.duration_s / 2
    time_s = usual_s if at is None else parse_fraction(at, "time")

    def look(scene: Scene) -> dict[str, Any]:
        return perceive(scene, time_s, picture.size, range=range, grid=Size.parse(grid), adapter=adapter)

    facts = look(scene)
    if other:
        old, new = (
            {item.code for item in advise(each, picture.size, peak_nits=peak_nits, adapter=adapter)}
            for each in (scene, other)
        )
        facts = {"a": source, "b": against, "time_s": float(time_s), **difference(facts, look(other))}
        facts["advisories"] = {"added": sorted(new - old), "removed": sorted(old - new)}
    if as_json:
        print_json(facts)
    else:
        click.echo("\n".join(difference_lines(facts) if other else moment_lines(facts, map_name)))
    if false_color:
        from render_farm.checks.perception.charts import false_colour

        write_whole(false_color, false_colour(scene, picture, time_s, adapter))
    if plot:
        from render_farm.checks.perception.charts import light_plot

        with show_progress() as progress:
            write_whole(plot, light_plot(scene, picture, clip, peak_nits, adapter, progress))


def _check_pictures(paths: list[Path], overwrite: bool) -> None:
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError(f"--false-color and --plot would both write {paths[0]}")
    for path in paths:
        if path.suffix.lower() != ".png":
            raise InputError(f"{path} must end in .png")
        if not overwrite and path.exists():
            raise InputError(f"{path} exists: give another name, or --overwrite")
