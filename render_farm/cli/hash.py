"""`render-farm hash`."""

import json

import click

from render_farm.cli.messages import json_option
from render_farm.cli.options import Shot, adapter_option, range_option, scene_options, shot_options
from render_farm.core.picture import Range
from render_farm.scene.model import SceneOptions


@click.command("hash")
@click.argument("source", metavar="SCENE")
@shot_options()
@range_option()
@scene_options
@adapter_option
@json_option
def command(source: str, shot: Shot, range: Range, options: SceneOptions, adapter: str | None, as_json: bool) -> None:
    """Print a line for each frame of SCENE: its number, state hash and pixel hash."""
    from render_farm.farm.hashing import hashes
    from render_farm.scene.load import load_scene

    scene = load_scene(source, options)
    for frame in hashes(scene, shot.picture(range), shot.clip(scene), adapter=adapter):
        click.echo(json.dumps(frame._asdict()) if as_json else " ".join(map(str, frame)))
