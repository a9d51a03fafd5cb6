"""`render-farm schema`."""

import click

from render_farm.cli.messages import print_json


@click.command("schema")
def command() -> None:
    """Print the JSON Schema of TOML scenes, for completion and checking in an editor.

    Save it beside a scene, and start the scene with the line `#:schema scene.schema.json`.
    """
    from render_farm.scene.schema import scene_schema

    print_json(scene_schema())
