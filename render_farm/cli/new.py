"""`render-farm new`."""

import json
import textwrap
from collections.abc import Iterator
from pathlib import Path

import click

from render_farm.cli.messages import printable
from render_farm.core.errors import InputError
from render_farm.core.files import refuse_inputs, write_whole
from render_farm.scene.model import Scene
from render_farm.scene.presets import preset_paths

_COMMENT_WIDTH = 118


@click.command("new")
@click.argument("preset", default="fireworks")
@click.option("-o", "--output", type=Path, metavar="PATH", help="The new scene. By default, named after the preset.")
@click.option("-y", "--overwrite", is_flag=True, help="Replace files that are in the way.")
def command(preset: str, output: Path | None, overwrite: bool) -> None:
    """Copy PRESET, by default fireworks, and the files that it uses, as a scene to edit.

    A TOML scene ends with comments on the keys of its layers.
    """
    from render_farm.scene.load import load_scene
    from render_farm.scene.suggest import suggest

    if preset not in (sources := preset_paths()):
        raise InputError(
            f"there is no preset {preset!r} (the new file's name goes after -o): {suggest(preset, sources)}"
        )
    source, scene = sources[preset], load_scene(preset)
    output = output or Path(source.name)
    if output.suffix.lower() != source.suffix:
        raise InputError(f"{output} should end in {source.suffix}, as the preset does")
    reference = "\n".join(_reference(scene)) + "\n" if source.suffix == ".toml" else ""
    files = {output: source.read_bytes() + reference.encode()}
    files |= {
        output.parent / name: asset.data for name, asset in scene.assets.items() if (source.parent / name).is_file()
    }
    refuse_inputs(files, scene.paths)
    for path, data in files.items():
        if path.is_dir() or (path.exists() and not overwrite and path.read_bytes() != data):
            raise InputError(f"{path} exists: choose another place with -o, or replace it with --overwrite")
    for path, data in files.items():
        write_whole(path, data)
        click.echo(printable(str(path)))


def _reference(scene: Scene) -> Iterator[str]:
    """Comment lines for the keys of each kind of layer in the scene."""
    from render_farm.scene.fields import field_descriptions
    from render_farm.scene.layer import Layer

    kinds = {f'A layer of kind = "{layer.kind}"': type(layer) for layer in scene.layers}
    for title, model in ({"Every layer": Layer} | kinds).items():
        yield f"\n# {title} takes these keys:"
        descriptions = field_descriptions(model)
        for name, field in model.model_fields.items():
            if name != "kind" and (model is Layer or name not in Layer.model_fields):
                default = f" = {json.dumps(field.default)}" if isinstance(field.default, str | int | float) else ""
                text = f"{field.alias or name}{default}".ljust(24) + f" {descriptions.get(field.alias or name, '')}"
                yield textwrap.fill(text, _COMMENT_WIDTH, initial_indent="#   ", subsequent_indent="#".ljust(29))
