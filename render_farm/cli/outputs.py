"""What the commands that write files share: their options, and their report."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from render_farm.cli.messages import print_json, printable
from render_farm.cli.options import Decorator, option_group
from render_farm.core.urls import path_or_url
from render_farm.delivery.formats import BY_EXTENSION
from render_farm.delivery.settings import (
    DISPLAYS,
    EXR_COMPRESSIONS,
    PRESETS,
    QUALITIES,
    TARGETS,
    Delivery,
    music_of,
    parse_bytes,
)

if TYPE_CHECKING:
    from render_farm.farm.output_files import OutputResult

_FORMAT_LINES = "".join(f"  {extension:5} {', '.join(names)}\n" for extension, names in BY_EXTENSION.items())
FORMATS_HELP = f"""\b
Formats, by extension; the first is the default:
{_FORMAT_LINES}#### or %04d in a name is the frame number."""

output_option = click.option(
    "-o",
    "--output",
    "outputs",
    multiple=True,
    required=True,
    metavar="[FORMAT:]PATH",
    help="A file to write, such as clip.mp4, sdr:clip.mp4 or frames/####.exr. Repeatable.",
)
poster_option = click.option(
    "--poster-at", metavar="SECONDS", help="The time that a still with no #### shows. By default, the middle."
)


def _delivery(audio: tuple[Path, ...], max_size: str | None, **others: Any) -> Delivery:
    names = "audio_offset", "fade_in", "fade_out", "audio_gain"
    return Delivery(
        music=music_of(audio, {f"--{name.replace('_', '-')}": others.pop(name) for name in names}),
        max_bytes=None if max_size is None else parse_bytes(max_size),
        **others,
    )


def _track_option(name: str, metavar: str, help: str) -> Decorator:
    return click.option(name, multiple=True, metavar=metavar, help=f"{help} Give one, or one for each --audio.")


def delivery_options(**more: Decorator) -> Decorator:
    """Gives `delivery: Delivery`."""
    return option_group(
        "delivery",
        _delivery,
        target=click.option("--target", type=click.Choice(list(TARGETS)), help="Defaults and limits for a platform."),
        quality=click.option(
            "--quality", type=click.Choice(QUALITIES), help="The quality of video. By default, standard."
        ),
        crf=click.option("--crf", type=float, metavar="N", help="A constant rate factor, in place of a quality."),
        preset=click.option(
            "--preset", type=click.Choice(PRESETS), metavar="NAME", help="Replaces the quality's encoder preset."
        ),
        max_size=click.option("--max-size", metavar="BYTES", help="The best quality that fits, such as 10MB."),
        encoder=click.option("--encoder", metavar="NAME", help="Another encoder, such as nvenc, qsv or videotoolbox."),
        first_frame=click.option("--first-frame", type=int, metavar="N", help="Number frames from this, such as 1001."),
        timecode=click.option("--timecode", metavar="HH:MM:SS:FF", help="The timecode of time 0."),
        peak_nits=click.option(
            "--peak", "peak_nits", default=Delivery.peak_nits, show_default=True, metavar="NITS", help="Mastering peak."
        ),
        display=click.option(
            "--display",
            type=click.Choice(DISPLAYS),
            default=Delivery.display,
            show_default=True,
            help="The mastering display's primaries.",
        ),
        white_nits=click.option(
            "--white", "white_nits", type=float, metavar="NITS", help="Reference white. By default, 203."
        ),
        dither=click.option("--dither/--no-dither", default=True, help="Dither video. On by default."),
        audio=click.option(
            "--audio", type=path_or_url, multiple=True, metavar="FILE", help="Music for every video. Several are mixed."
        ),
        audio_offset=_track_option("--audio-offset", "SECONDS", "Start this far in; if negative, this late."),
        audio_gain=_track_option("--audio-gain", "DB", "Make the music louder or softer."),
        fade_in=_track_option("--fade-in", "SECONDS", "Fade the music in."),
        fade_out=_track_option("--fade-out", "SECONDS", "Fade the music out at the clip's end."),
        loudness_lufs=click.option(
            "--loudness",
            "loudness_lufs",
            type=float,
            metavar="LUFS",
            help="Bring the mix to this loudness, such as -14.",
        ),
        mute=click.option("--mute", is_flag=True, help="Leave out the scene's own sound."),
        **more,
    )


exr_compression_option = click.option(
    "--exr-compression",
    type=click.Choice(EXR_COMPRESSIONS),
    default=Delivery.exr_compression,
    show_default=True,
    help="b44, b44a, dwaa and dwab lose detail.",
)
passes_option = click.option("--passes", is_flag=True, help="Write each layer into EXRs too, beside the whole.")


def print_results(results: "list[OutputResult]", as_json: bool) -> None:
    outputs = [result.as_json() for result in results]
    if as_json:
        print_json({"outputs": outputs})
        return
    for facts in outputs:
        notes = [facts["format"], f"{facts['frames']} frame{'s' * (facts['frames'] != 1)}"]
        if "max_cll" in facts:
            notes.append(f"MaxCLL {facts['max_cll']}, MaxFALL {facts['max_fall']}")
        if facts["kept"]:
            notes.append(f"{facts['kept']} kept" if facts["written"] else "up to date")
        click.echo(f"{printable(facts['path'])}: {', '.join(notes)}")
