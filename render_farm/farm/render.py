"""Renders a scene to files."""

import os
from collections.abc import Iterable

from render_farm.core.clip import Clip, Number, Progress
from render_farm.core.errors import InputError
from render_farm.core.picture import Picture, Range
from render_farm.delivery.settings import Delivery
from render_farm.farm.footage import SceneFootage
from render_farm.farm.job import Job
from render_farm.farm.output_files import OutputResult
from render_farm.farm.plan import Outputs, as_list, plan
from render_farm.farm.rules import ReplaceRules
from render_farm.farm.running import RunOptions, run
from render_farm.farm.scheduler import DEFAULT_TIMEOUT_S
from render_farm.farm.shard import Shard
from render_farm.farm.shard_join import join_job
from render_farm.scene.model import Scene


def render(
    scene: Scene,
    outputs: Outputs,
    picture: Picture | None = None,
    clip: Clip | None = None,
    delivery: Delivery | None = None,
    *,
    range: Range | None = None,
    poster_at: Number | None = None,
    update: bool = False,
    overwrite: bool = False,
    adapter: str | None = None,
    scheduler: str | None = None,
    shard: Shard | None = None,
    timeout_s: float = DEFAULT_TIMEOUT_S,
    progress: Progress | None = None,
) -> list[OutputResult]:
    """Renders `clip`, by default the whole scene, to each `[FORMAT:]PATH` of `outputs`, from one simulation.

    Each output is drawn for its format's range, unless `range` or `picture.range` names one for all. A still with no
    frame number in its name shows the frame nearest to `poster_at` seconds, by default the middle one.

    Files that this same render has made are kept. Ours from other renders are replaced only with `update`, and the
    user's only with `overwrite`. Either also deletes our frames beyond the ends of a whole clip.

    `scheduler` is the address of a Dask cluster to draw on. With a `shard`, only its chunks are made, for `join`.
    """
    job = plan_render(scene, outputs, picture, clip, delivery, range=range, poster_at=poster_at)
    return run(job, ReplaceRules(update, overwrite), RunOptions(adapter, scheduler, shard, timeout_s), progress)


def join(
    scene: Scene,
    outputs: Outputs,
    picture: Picture | None = None,
    clip: Clip | None = None,
    delivery: Delivery | None = None,
    *,
    range: Range | None = None,
    poster_at: Number | None = None,
    update: bool = False,
    overwrite: bool = False,
    folders: Iterable[str | os.PathLike[str]] = (),
) -> list[OutputResult]:
    """Makes the files of the same `render` from its shards, which lie beside the outputs or under `folders`."""
    job = plan_render(scene, outputs, picture, clip, delivery, range=range, poster_at=poster_at)
    return join_job(job, ReplaceRules(update, overwrite), as_list(folders))


def plan_render(
    scene: Scene,
    outputs: Outputs,
    picture: Picture | None,
    clip: Clip | None,
    delivery: Delivery | None,
    *,
    range: Range | None = None,
    poster_at: Number | None = None,
    wants_every_frame: bool = False,
) -> Job:
    delivery = delivery or Delivery()
    picture = picture or Picture(delivery.destination.size)
    clip = clip or Clip.select(scene.duration_s, fps=delivery.destination.fps)
    footage, range = SceneFootage(scene, picture), picture.drawn_for(range)
    job = plan(footage, clip, outputs, delivery, range=range, poster_at=poster_at)
    check_nothing_is_lost(job, wants_every_frame=wants_every_frame and poster_at is None)
    return job


def check_nothing_is_lost(job: Job, *, wants_every_frame: bool) -> None:
    """Refuses a render whose outputs cannot hold the transparency or the frames that were asked for."""
    if job.footage.transparent and not any(output.signal.has_alpha for output in job.outputs):
        raise InputError("no output can be transparent: use .mov, .webm, .webp, .png or .exr")
    if wants_every_frame and all(len(output.frames) < len(job.clip.frames) for output in job.outputs):
        raise InputError(f"{job.outputs[0].path} holds one frame: put #### in its name, or choose one with --at")
