"""`render-farm presets`."""

import click

from render_farm.cli.messages import json_option, print_json
from render_farm.scene.presets import list_presets


@click.command("presets")
@json_option
def command(as_json: bool) -> None:
    """List the presets. A preset's name can stand wherever a scene's path can."""
    described = list_presets()
    if as_json:
        print_json([{"name": name, "description": description} for name, description in described.items()])
        return
    width = max(map(len, described))
    for name, description in described.items():
        click.echo(f"{name:{width}}  {description}")
