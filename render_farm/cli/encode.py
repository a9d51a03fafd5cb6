"""`render-farm encode`."""

from typing import Any

import click

from render_farm.cli import options as shared
from render_farm.cli import outputs as writing
from render_farm.cli.messages import json_option
from render_farm.cli.progress import show_progress


@click.command("encode")
@click.argument("source", metavar="FRAMES")
@writing.output_option
@shared.update_option
@shared.overwrite_option
@click.option("--fps", metavar="RATE", help="Such as 30 or 24000/1001. By default, what the files state.")
@click.option("--frames", metavar="A-B", help="Only these frames, inclusive, by the files' own numbers.")
@click.option("--primaries", metavar="NAME", help="Such as rec2020 or acescg. By default, what the files state.")
@click.option("--layer", metavar="NAME", help="The layer or part to take. By default, the finished picture.")
@writing.poster_option
@writing.delivery_options()
@shared.adapter_option
@json_option
def command(as_json: bool, **options: Any) -> None:
    """Make video from FRAMES: a pattern such as shot.####.exr, or a folder that holds one EXR sequence.

    The outputs are those of `render`, save for EXR.
    """
    from render_farm.farm.encode import encode

    with show_progress() as progress:
        results = encode(**options, progress=progress)
    writing.print_results(results, as_json)
