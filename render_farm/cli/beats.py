"""`render-farm beats`."""

import logging
from pathlib import Path

import click

from render_farm.cli.messages import json_option, print_json
from render_farm.core.clip import parse_fraction


@click.command("beats")
@click.argument("track", type=Path)
@click.option("--offset", default="0", metavar="SECONDS", help="Listen from here, as --audio-offset or `skip` plays.")
@click.option("--duration", metavar="SECONDS", help="Listen for this long.")
@click.option("--near", type=click.FloatRange(30, 300), metavar="TEMPO", help="The tempo that you tap, within 5%.")
@click.option("--count", type=click.IntRange(0, 100), default=5, show_default=True, help="The most moments to give.")
@json_option
def command(track: Path, offset: str, duration: str | None, near: float | None, count: int, as_json: bool) -> None:
    """Print the tempo, first beat and strongest moments of TRACK, as lines for a scene."""
    from render_farm.checks.beats import find_beats

    offset_s, duration_s = parse_fraction(offset, "offset"), duration and parse_fraction(duration, "duration")
    beats = find_beats(track, offset_s=offset_s, duration_s=duration_s or None, near_tempo=near, count=count)
    if not beats.is_steady:
        advice = "try --near, or a part of it with --offset and --duration"
        logging.getLogger(__name__).warning("%s does not keep to this tempo throughout: %s", track, advice)
    named = {f"hit{rank}" if rank else "drop": moment for rank, moment in enumerate(beats.moments)}
    if as_json:
        print_json(beats._asdict() | {"moments": {name: moment._asdict() for name, moment in named.items()}})
        return
    click.echo(f"tempo = {beats.tempo:g}\nfirst_beat = {beats.first_beat_s:g}")
    if named:
        click.echo("\n[markers]")
    for name, moment in sorted(named.items(), key=lambda item: item[1]):
        click.echo(f'{name} = "{moment.beat}b"  # at {moment.time_s:.3f} s, {moment.rise_db:g} dB louder')
