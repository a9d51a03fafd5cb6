"""`render-farm join`."""

import click

from render_farm.cli import outputs as writing
from render_farm.cli.messages import json_option
from render_farm.cli.render import RenderRequest, render_options


@click.command("join")
@click.argument("source", metavar="SCENE")
@render_options
@click.option(
    "--from",
    "folders",
    multiple=True,
    metavar="FOLDER",
    help="Look for shards anywhere under this, as well as beside the outputs. Repeatable.",
)
@json_option
def command(source: str, request: RenderRequest, folders: tuple[str, ...], as_json: bool) -> None:
    """Make the finished files from what `render --shard` wrote, given the same SCENE and options."""
    from render_farm.farm.shard_join import join_job
    from render_farm.scene.load import load_scene

    job = request.plan(load_scene(source, request.options))
    writing.print_results(join_job(job, request.rules, folders), as_json)
