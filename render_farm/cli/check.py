"""`render-farm check`."""

import contextlib
import logging
from collections.abc import Iterator
from typing import Any

import click

from render_farm.cli import options as shared
from render_farm.cli.messages import json_option, print_error, print_json, printable
from render_farm.cli.progress import show_progress
from render_farm.core.errors import InputError, RenderFarmError
from render_farm.core.picture import Range
from render_farm.delivery.flashes.report import CAVEAT
from render_farm.scene.model import SceneOptions


@click.command("check")
@click.argument("sources", metavar="SCENE...", nargs=-1, required=True)
@click.option("--strict", is_flag=True, help="Fail on any advice that the scene does not list as expected.")
@click.option("--expect", multiple=True, metavar="CODE", help="Advice to expect, besides the scene's. Repeatable.")
@click.option("--flash", is_flag=True, help="Draw every frame, and fail if the clip flashes harmfully.")
@click.option("--loop", "loops", is_flag=True, help="The clip will be played as a loop: check its seam too.")
@shared.peak_option
@shared.shot_options()
@shared.range_option()
@shared.scene_options
@shared.adapter_option
@json_option
def command(
    sources: tuple[str, ...],
    strict: bool,
    expect: tuple[str, ...],
    flash: bool,
    loops: bool,
    peak_nits: float,
    shot: shared.Shot,
    range: Range,
    options: SceneOptions,
    adapter: str | None,
    as_json: bool,
) -> int:
    """Validate each SCENE, a file or a preset's name, and advise on it."""
    from render_farm.checks.advice.advise import advise
    from render_farm.scene.load import load_scene

    picture = shot.picture(range)
    settings: dict[str, Any] = {"peak_nits": peak_nits, "loops": loops, "adapter": adapter}

    def check(source: str) -> dict[str, Any]:
        with _findings_unlogged():
            scene = load_scene(source, options)
        clip, flashes = shot.clip(scene), None
        advice = advise(scene, picture.size, clip, expect=expect, **settings)
        if flash:
            from render_farm.checks.metering import screen_flashes

            with show_progress() as progress:
                flashes = screen_flashes(scene, picture, clip, progress=progress, **settings)
        unexpected = [item for item in advice if not item.is_expected]
        passes = not (strict and unexpected) and (flashes is None or flashes.passes)
        if not as_json:
            counts = {"advice": len(unexpected), "expected": len(advice) - len(unexpected)}
            tally = "".join(f", {count} {name}" for name, count in counts.items() if count)
            click.echo(f"{printable(source)}: {'ok' if passes else 'FAILED'}{tally}")
            for item in unexpected:
                click.echo(printable(f"  {item.code} at {item.path}: {item.message}") + f"\n    fix: {item.fix}")
            for line in (*flashes.lines(), CAVEAT) if flashes else ():
                click.echo(f"  flashes: {line}")
        advisories = [item.as_json() for item in advice]
        return {"valid": True, "passes": passes, "advisories": advisories, "flashes": flashes and flashes.as_json()}

    results = []
    for source in sources:
        try:
            results.append({"scene": source, **check(source)})
        except InputError as error:
            print_error(str(error))
            results.append({"scene": source, "valid": False, "passes": False, "error": str(error), "advisories": []})
    passes = all(result["passes"] for result in results)
    if as_json:
        print_json({"passes": passes, "scenes": results})
    if not all(result["valid"] for result in results):
        return InputError.exit_code
    return 0 if passes else RenderFarmError.exit_code


@contextlib.contextmanager
def _findings_unlogged() -> Iterator[None]:
    """Such warnings come back as advice, with a fix."""
    from render_farm.scene.assets import advice_logger as logger

    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)
