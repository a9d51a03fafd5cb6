"""`render-farm encode`."""

import click

from render_farm.cli import options as shared
from render_farm.cli import outputs as writing
from render_farm.cli.progress import show_progress
from render_farm.delivery.settings import Delivery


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
@shared.json_option
def command(
    source: str,
    outputs: tuple[str, ...],
    update: bool,
    overwrite: bool,
    fps: str | None,
    frames: str | None,
    primaries: str | None,
    layer: str | None,
    poster_at: str | None,
    delivery: Delivery,
    adapter: str | None,
    as_json: bool,
) -> None:
    """Make video from FRAMES: a pattern such as shot.####.exr, or a folder that holds one EXR sequence.

    The outputs are those of `render`, save for EXR.
    """
    from render_farm.farm.encode import encode

    with show_progress() as progress:
        results = encode(
            source,
            outputs,
            delivery,
            fps=fps,
            frames=frames,
            primaries=primaries,
            layer=layer,
            poster_at=poster_at,
            update=update,
            overwrite=overwrite,
            adapter=adapter,
            progress=progress,
        )
    writing.print_results(results, as_json)
