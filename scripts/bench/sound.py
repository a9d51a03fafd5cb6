"""Mixing a minute of sound, as multiples of real time. Loudness is set against FFmpeg's `loudnorm`."""

import tempfile
from fractions import Fraction
from pathlib import Path

from render_farm.core.picture import FULL_HD
from render_farm.scene.load import load_scene
from render_farm.sound.mix import Soundtrack
from scripts.bench.timing import Bench, process_s, timed

_LENGTH_S = 60


def run(bench: Bench) -> None:
    show = {"kind": "fireworks", "look": "night", "sound": True}
    _time("an ambient show", {"layers": [show]})
    _time("a show at ten times the pace", {"layers": [show | {"ambient_pace": 10}]})
    if not bench.baselines:
        return
    with tempfile.TemporaryDirectory() as folder:
        music, ffmpeg = Path(folder, "music.mp3"), ["ffmpeg", "-v", "error"]
        process_s([*ffmpeg, "-f", "lavfi", "-i", f"anoisesrc=d={_LENGTH_S}:r=44100:c=pink", "-ac", "2", str(music)])
        scene = {"layers": [{"kind": "fireworks"}], "sounds": [{"file": music}]}
        _time("music", scene)
        _time("music at -14 LUFS", scene, -14)
        one_pass = [*ffmpeg, "-i", str(music), "-af", "loudnorm=I=-14:TP=-2", "-ar", "48000", "-f", "null", "-"]
        _report("the same by one pass of loudnorm", process_s(one_pass))


def _time(job: str, scene: dict[str, object], loudness_lufs: float | None = None) -> None:
    sounds = tuple(load_scene({"version": 1, **scene}).sounds_for(FULL_HD))
    soundtrack = Soundtrack(Fraction(0), Fraction(_LENGTH_S), sounds, loudness_lufs=loudness_lufs)
    _report(job, timed(lambda: sum(block.size for block in soundtrack.blocks())).wall_s)


def _report(job: str, wall_s: float) -> None:
    print(f"{job:44} {_LENGTH_S / wall_s:8.1f}x real time", flush=True)
