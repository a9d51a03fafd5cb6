"""The options of `render` that make a quick loop for authors: `--watch` and `--sheet`."""

import logging
import re
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from render_farm.cli.messages import print_error
from render_farm.core.clip import Clip
from render_farm.core.errors import InputError
from render_farm.scene.model import Scene, SceneOptions

if TYPE_CHECKING:
    from render_farm.farm.rules import ReplaceRules
    from render_farm.farm.sheet import ContactCell

DEFAULT_SHEET = "time"
DEFAULT_CELLS, MAX_CELLS = 12, 144

_SHEET = re.compile(r"(time|seeds)(?::([0-9]{1,9}))?")
_POLL_S = 0.08

logger = logging.getLogger(__name__)

watch_option = click.option(
    "--watch", is_flag=True, help="Render again whenever the scene or one of its files is saved."
)
sheet_option = click.option(
    "--sheet",
    is_flag=False,
    flag_value=DEFAULT_SHEET,
    metavar="[time[:N]|seeds[:N]]",
    help=f"Make a contact sheet of N thumbnails, by default {DEFAULT_CELLS} over time.",
)


def scene_after_sheet(word: str | None) -> str:
    """For a command line that seems to have no scene: in `render --sheet show.toml`, the word after `--sheet` is it."""
    if word is None or _SHEET.fullmatch(word):
        raise InputError("missing argument 'SCENE': give a scene's file or a preset's name")
    return word


def sheet_cells(sheet: str, source: str, options: SceneOptions, scene: Scene, clip: Clip) -> list["ContactCell"]:
    from render_farm.farm.sheet import cells_over_seeds, cells_over_time
    from render_farm.scene.load import load_scene

    match = _SHEET.fullmatch(sheet)
    if not match or not 1 <= (count := int(match[2] or DEFAULT_CELLS)) <= MAX_CELLS:
        raise InputError(f"--sheet {sheet!r} is not time, seeds, time:N or seeds:N with N from 1 to {MAX_CELLS}")
    if match[1] == "time":
        return cells_over_time(scene, clip, count)
    seeds = ((scene.seed + step) & 0xFFFFFFFF for step in range(count))
    return cells_over_seeds((load_scene(source, replace(options, seed=seed)) for seed in seeds), clip)


def keep_rendering(
    source: str, options: SceneOptions, rules: "ReplaceRules", render: Callable[[Scene, "ReplaceRules"], None]
) -> None:
    """Calls `render(scene, rules)` now and after each save, until it is interrupted. A faulty save is reported."""
    from render_farm.scene.load import find_scene, load_scene

    paths = {find_scene(source)}
    while True:
        # Taken first, so that a save during the work is noticed.
        stamps = _stamps(paths)
        try:
            try:
                scene = load_scene(source, options, paths_read=paths)
            finally:
                stamps = _stamps(paths) | stamps
            render(scene, rules)
            # --overwrite spoke of the files that were there at the start, not of those that are saved later.
            rules = replace(rules, update=rules.replaces_ours, overwrite=False)
        except InputError as error:
            print_error(str(error))
        logger.info("watching %s; Ctrl-C stops", source)
        while (now := _stamps(paths)) == stamps:
            time.sleep(_POLL_S)
        while now != stamps:  # An editor may save in several steps.
            time.sleep(_POLL_S)
            stamps, now = now, _stamps(paths)


def _stamps(paths: Iterable[Path]) -> dict[Path, tuple[int, ...]]:
    from render_farm.core.files import stamp_of

    return {path: stamp_of(path) for path in paths}
