"""`python -m scripts.random_scenes FOLDER`: writes random scenes and a golden lock, to check on another machine."""

import logging
from pathlib import Path

import click

from render_farm.checks.golden.capture import capture
from render_farm.checks.golden.lock import write_lock
from render_farm.core.errors import InputError
from render_farm.gpu.device import open_device
from scripts.random_scenes.scenes import write_scene


@click.command()
@click.argument("folder", type=Path)
@click.option("--count", default=300, show_default=True, help="How many scenes.")
@click.option("--first", default=0, show_default=True, help="The first scene's seed.")
def main(folder: Path, count: int, first: int) -> None:
    """Write random valid scenes into FOLDER, and record two small frames of each in FOLDER/random.lock."""
    folder.mkdir(parents=True, exist_ok=True)
    device, cases = open_device(), []
    for seed in range(first, first + count):
        subject = write_scene(folder, seed)
        try:
            scene = subject.load(folder)
            cases.append(capture(subject, scene, subject.times(scene), device, lambda *_: None))
        except InputError as error:  # The far ends of several ranges together can pass a limit.
            click.echo(f"left out {subject.name}: {error}", err=True)
    write_lock(lock := folder / "random.lock", cases)
    click.echo(f"recorded {len(cases)} scenes; to check them: render-farm golden check {lock}")


if __name__ == "__main__":
    logging.disable(logging.WARNING)  # Random scenes earn plenty of advice.
    main()
