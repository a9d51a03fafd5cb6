"""`render-farm render`."""

from dataclasses import replace

import click
from click.core import ParameterSource

from render_farm.cli import authoring
from render_farm.cli import options as shared
from render_farm.cli import outputs as writing
from render_farm.cli.progress import show_progress
from render_farm.core.errors import InputError
from render_farm.core.picture import Range
from render_farm.delivery.settings import Delivery
from render_farm.scene.model import Scene, SceneOptions


@click.command("render", epilog=writing.FORMATS_HELP)
@click.argument("source", metavar="SCENE", required=False)  # A bare --sheet before it takes it as its value.
@writing.output_option
@shared.update_option
@shared.overwrite_option
@shared.shot_options()
@writing.poster_option
@shared.range_option(None)
@shared.scene_options
@writing.delivery_options(exr_compression=writing.exr_compression_option)
@authoring.sheet_option
@authoring.watch_option
@shared.adapter_option
@shared.json_option
def command(
    source: str | None,
    outputs: tuple[str, ...],
    update: bool,
    overwrite: bool,
    shot: shared.Shot,
    poster_at: str | None,
    range: Range | None,
    options: SceneOptions,
    delivery: Delivery,
    sheet: str | None,
    watch: bool,
    adapter: str | None,
    as_json: bool,
) -> None:
    """Render SCENE, a file or a preset's name, to one or more outputs."""
    from render_farm.farm.render import plan_render, run
    from render_farm.farm.rules import ReplaceRules
    from render_farm.scene.load import load_scene

    if source is None:
        source, sheet = authoring.scene_after_sheet(sheet), authoring.DEFAULT_SHEET
    for name in ("size", "fps"):  # Unless they were given, the target decides them.
        if click.get_current_context().get_parameter_source(name) is ParameterSource.DEFAULT:
            shot = replace(shot, **{name: str(getattr(delivery.destination, name))})  # type: ignore[arg-type]
    if sheet is not None and poster_at is not None:
        raise InputError("a contact sheet has no poster time: use --at")
    picture = shot.picture(range)

    def write(scene: Scene, rules: ReplaceRules) -> None:
        clip = shot.clip(scene)
        if sheet is not None:
            from render_farm.farm.sheet import plan_sheet

            job = plan_sheet(authoring.sheet_cells(sheet, source, options, scene, clip), outputs, picture, delivery)
        else:
            every = not clip.is_whole
            job = plan_render(scene, outputs, picture, clip, delivery, poster_at=poster_at, wants_every_frame=every)
        with show_progress() as progress:
            results = run(job, rules, adapter, progress)
        writing.print_results(results, as_json)

    if watch:
        authoring.keep_rendering(source, options, ReplaceRules(update, overwrite, own_keys=set()), write)
    else:
        write(load_scene(source, options), ReplaceRules(update, overwrite))
