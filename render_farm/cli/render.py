"""`render-farm render`."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from render_farm.cli import authoring
from render_farm.cli import options as shared
from render_farm.cli import outputs as writing
from render_farm.cli.messages import json_option
from render_farm.cli.progress import show_progress
from render_farm.core.errors import InputError
from render_farm.core.picture import Range
from render_farm.delivery.settings import Delivery
from render_farm.farm.shard import Shard
from render_farm.scene.model import Scene, SceneOptions

if TYPE_CHECKING:
    from render_farm.farm.job import Job
    from render_farm.farm.rules import ReplaceRules


@dataclass
class RenderRequest:
    """The options that `render` and `join` share."""

    outputs: tuple[str, ...]
    update: bool
    overwrite: bool
    shot: shared.Shot
    poster_at: str | None
    range: Range | None
    options: SceneOptions
    delivery: Delivery

    def __post_init__(self) -> None:
        for name in ("size", "fps"):  # Unless they were given, the target decides them.
            if click.get_current_context().get_parameter_source(name) is ParameterSource.DEFAULT:
                self.shot = replace(self.shot, **{name: str(getattr(self.delivery.destination, name))})  # type: ignore[arg-type]
        self.picture = self.shot.picture(self.range)

    @property
    def rules(self) -> "ReplaceRules":
        from render_farm.farm.rules import ReplaceRules

        return ReplaceRules(self.update, self.overwrite)

    def plan(self, scene: Scene) -> "Job":
        from render_farm.farm.render import plan_render

        clip = self.shot.clip(scene)
        what = scene, self.outputs, self.picture, clip, self.delivery
        return plan_render(*what, poster_at=self.poster_at, wants_every_frame=not clip.is_whole)


# Gives `request: RenderRequest`.
render_options = shared.option_group(
    "request",
    RenderRequest,
    outputs=writing.output_option,
    update=shared.update_option,
    overwrite=shared.overwrite_option,
    shot=shared.shot_options(),
    poster_at=writing.poster_option,
    range=shared.range_option(None),
    options=shared.scene_options,
    delivery=writing.delivery_options(exr_compression=writing.exr_compression_option, passes=writing.passes_option),
)


@click.command("render", epilog=writing.FORMATS_HELP)
@click.argument("source", metavar="SCENE", required=False)  # A bare --sheet before it takes it as its value.
@render_options
@authoring.sheet_option
@authoring.watch_option
@shared.shard_option
@shared.scheduler_option
@shared.timeout_option
@shared.adapter_option
@json_option
def command(
    source: str | None,
    request: RenderRequest,
    sheet: str | None,
    watch: bool,
    shard: Shard | None,
    scheduler: str | None,
    timeout_s: float,
    adapter: str | None,
    as_json: bool,
) -> None:
    """Render SCENE, a file or a preset's name, to one or more outputs."""
    from render_farm.farm.running import RunOptions, run
    from render_farm.scene.load import load_scene

    if source is None:
        source, sheet = authoring.scene_after_sheet(sheet), authoring.DEFAULT_SHEET
    if sheet is not None and request.poster_at is not None:
        raise InputError("a contact sheet has no poster time: use --at")
    if shard and (watch or sheet is not None):
        raise InputError("--shard goes with neither --watch nor --sheet")
    where = RunOptions(adapter, scheduler, shard, timeout_s)

    def write(scene: Scene, rules: "ReplaceRules") -> None:
        if sheet is None:
            job = request.plan(scene)
        else:
            from render_farm.farm.sheet import plan_sheet

            cells = authoring.sheet_cells(sheet, source, request.options, scene, request.shot.clip(scene))
            job = plan_sheet(cells, request.outputs, request.picture, request.delivery)
        with show_progress() as progress:
            results = run(job, rules, where, progress)
        writing.print_results(results, as_json)

    if watch:
        authoring.keep_rendering(source, request.options, replace(request.rules, own_keys=set()), write)
    else:
        write(load_scene(source, request.options), request.rules)
