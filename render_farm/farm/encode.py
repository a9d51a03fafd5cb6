"""Makes video from an EXR sequence, through the same colour code as a render."""

import logging
import os
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

from render_farm.core.clip import Clip, Number, Progress, parse_fps, parse_frames
from render_farm.core.errors import InputError
from render_farm.core.files import InputFile, checksum_of
from render_farm.core.picture import Range, Size
from render_farm.core.urls import Url, path_or_url
from render_farm.delivery.exr.reader import ExrHeader, read_header, read_pixels
from render_farm.delivery.provenance import parse_provenance
from render_farm.delivery.sequence import Sequence, find_sequence
from render_farm.delivery.settings import Delivery
from render_farm.exact.hashes import digest
from render_farm.exact.primaries import NAMED, Primaries
from render_farm.farm.footage import DrawFrame, FrameSource
from render_farm.farm.output_files import OutputResult
from render_farm.farm.plan import Outputs, plan
from render_farm.farm.rules import ReplaceRules
from render_farm.farm.running import RunOptions, run
from render_farm.gpu.canvas import Canvas
from render_farm.gpu.device import Device

_INHERITED = ("scene_digest", "seed", "assets_digest")


@dataclass
class SequenceFootage(FrameSource):
    """EXR files, one for each of the job's frames."""

    files: tuple[InputFile, ...]
    facts: dict[str, Any]
    layer: str | None
    size: Size
    primaries: Primaries
    transparent: bool
    seed: int

    def __post_init__(self) -> None:
        self.paths = [file.path for file in self.files]

    @property
    def provenance(self) -> dict[str, Any]:
        return self.facts

    def open(self, device: Device) -> DrawFrame:
        canvas: Canvas | None = None

        def draw(number: int, time_s: Fraction, range: Range) -> Canvas:
            nonlocal canvas
            with self.files[number].unchanged() as path:
                pixels = read_pixels(path, self.layer)
            if pixels.shape[1::-1] != self.size:
                raise InputError(f"{path} changed its size while the sequence was being encoded")
            # Tiles that equal the canvas's blank are skipped, and a corner is the best guess at the background.
            canvas = canvas or Canvas(device, self.size, transparent=not pixels[0, 0, 3])
            canvas.upload(pixels)
            return canvas

        return draw


def encode(
    source: str | os.PathLike[str],
    outputs: Outputs,
    delivery: Delivery | None = None,
    *,
    fps: Number | None = None,
    frames: range | str | None = None,
    primaries: str | None = None,
    layer: str | None = None,
    poster_at: Number | None = None,
    update: bool = False,
    overwrite: bool = False,
    adapter: str | None = None,
    progress: Progress | None = None,
) -> list[OutputResult]:
    """Encodes `source`, a pattern such as `shot.####.exr` or a folder that holds one sequence.

    `frames` goes by the files' own numbers, and time counts from the first. The frame rate, primaries and reference
    white are those that the files state, unless given. SDR outputs are tone-mapped, unless we drew the frames for SDR.
    """
    delivery = delivery or Delivery()
    if isinstance(path_or_url(source), Url):
        raise InputError("encode reads its frames from a disk: copy them from the store first")
    sequence, present = find_sequence(Path(source), (".exr",))
    numbers = parse_frames(frames) if isinstance(frames, str) else frames
    numbers = range(present[0], present[-1] + 1) if numbers is None else numbers
    if not numbers or numbers.step != 1:
        raise InputError(f"frames {frames} is not a run of one or more frames")
    header, files = _survey(sequence, numbers, set(present), layer)
    first = sequence.path_of(numbers.start)
    if primaries is not None and primaries not in NAMED:
        raise InputError(f"primaries {primaries!r} is not one of {', '.join(NAMED)}")
    space = NAMED[primaries] if primaries else header.primaries
    if space is None:
        raise InputError(f"{first} is in the colour space {header.colour_id!r}: if it is linear, give --primaries")
    if fps is None and header.fps is None:
        fps = delivery.destination.fps
        logging.getLogger(__name__).warning("%s states no frame rate, so it is taken as %s: see --fps", first, fps)
    if delivery.white_nits is None:
        delivery = replace(delivery, white_nits=header.white_nits)

    made_from = parse_provenance(header.provenance) or {}
    provenance = {name: made_from[name] for name in _INHERITED if name in made_from}
    provenance |= {"frames_digest": digest(file.checksum.encode() for file in files), "source_primaries": space}
    if layer is not None:
        provenance["layer_digest"] = digest([layer.encode(errors="replace")])
    seed = made_from["seed"] if isinstance(made_from.get("seed"), int) else 0
    transparent = header.has_alpha and (bool(layer) or bool(made_from.get("transparent", True)))
    footage = SequenceFootage(files, provenance, layer, header.size, space, transparent, seed)
    clip = Clip(range(len(numbers)), parse_fps(str(header.fps) if fps is None else fps), is_whole=frames is None)
    drawn_for: Range = "sdr" if made_from.get("range") == "sdr" else "hdr"
    try:
        job = plan(footage, clip, outputs, delivery, range=drawn_for, poster_at=poster_at)
    except InputError as error:
        raise InputError(f"encoding {first}: {error}") from None
    if any(output.format.is_linear for output in job.outputs):
        raise InputError("encode makes video and pictures, not EXR")
    return run(job, ReplaceRules(update, overwrite), RunOptions(adapter), progress)


def _survey(
    sequence: Sequence, numbers: range, present: set[int], layer: str | None
) -> tuple[ExrHeader, tuple[InputFile, ...]]:
    """The first frame's header, once all are known to be there and alike, and the files."""
    if missing := next((sequence.path_of(number) for number in numbers if number not in present), None):
        raise InputError(f"{missing} is missing")
    paths = [sequence.path_of(number) for number in numbers]
    # Before their headers are read, so that a file which is swapped in between does not pass as checked.
    files = tuple(InputFile(path, checksum_of(path)) for path in paths)
    first = read_header(paths[0], layer)
    for path in paths[1:]:
        header = read_header(path, layer)
        if header.size != first.size:
            raise InputError(f"{path} is {header.size}, but {paths[0].name} is {first.size}")
        if (header.primaries, header.white_nits) != (first.primaries, first.white_nits):
            raise InputError(f"{path} states another colour space than {paths[0].name}")
    return first, files
