"""Checks a still, or a sequence of them."""

import itertools
import math
import struct
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np

from render_farm.checks.verify.light import LightMeter, pq_table
from render_farm.checks.verify.report import Report
from render_farm.core.errors import InputError
from render_farm.core.picture import REFERENCE_WHITE_NITS
from render_farm.delivery.exr.reader import read_header, read_pixels
from render_farm.delivery.png import PROVENANCE_KEYWORD, png_chunks
from render_farm.delivery.provenance import parse_provenance
from render_farm.delivery.video.av_frames import plane_rows
from render_farm.exact.primaries import NAMED

_FINITE_HALVES = np.arange(0x7C00, dtype=np.uint16).view(np.float16).astype(np.float64)
_CICP_PQ = bytes([9, 16, 0, 1])
_PER_FRAME = ("frame", "time_s")

Facts = dict[str, Any]


def verify_pictures(paths: list[Path], numbers: list[int] | None, report: Report) -> None:
    """`numbers` are those in the files' names, if they are a sequence."""
    meter = LightMeter()
    first: Path | None = None
    for path in paths:
        try:
            read = {".exr": _read_exr, ".png": _read_png}.get(path.suffix.lower(), _read_other)
            facts, provenance = read(path, meter, report)
        except InputError as error:
            report.fault(str(error))
            continue
        if numbers and provenance:
            provenance = {name: value for name, value in provenance.items() if name not in _PER_FRAME}
        if first is None:
            first, report.provenance = path, provenance
            report.facts |= facts
        elif unlike := [name for name, value in facts.items() if value != report.facts.get(name)]:
            report.fault(f"{path.name} differs from {first.name} in its {', '.join(unlike)}")
        elif provenance != report.provenance:
            report.fault(f"{path.name} is from another render than {first.name}")
    report.facts["frames"] = len(paths)
    if numbers:
        report.facts |= {"first_frame": numbers[0], "last_frame": numbers[-1]}
        for before, after in itertools.pairwise(numbers):
            if after - before > 1:
                gap = f"frame {before + 1} is" if after - before == 2 else f"frames {before + 1}-{after - 1} are"
                report.fault(f"{gap} missing")
        if "fps" in report.facts:
            report.facts["duration_s"] = round(float(len(paths) / Fraction(report.facts["fps"])), 6)
    if report.facts.get("transfer") in ("linear", "pq"):
        report.facts |= meter.facts()
    report.check_against_provenance("size")


def _read_exr(path: Path, meter: LightMeter, report: Report) -> tuple[Facts, Facts | None]:
    header = read_header(path)
    # As integers, float16 values of light keep their order, and negative ones fall below 0.
    bits = read_pixels(path).view(np.int16)
    levels = np.maximum(np.maximum(bits[..., 0], bits[..., 1]), np.maximum(bits[..., 2], 0))
    white_nits = header.white_nits or REFERENCE_WHITE_NITS
    meter.add(levels, _FINITE_HALVES * white_nits)
    named = (name for name, primaries in NAMED.items() if primaries == header.primaries)
    space = next(named, header.colour_id or "other")
    facts = {
        "codec": "exr",
        "size": str(header.size),
        "primaries": space,
        "transfer": "linear",
        "white_nits": white_nits,
    }
    return facts | ({"fps": str(header.fps)} if header.fps else {}), parse_provenance(header.provenance)


def _read_other(path: Path, meter: LightMeter, report: Report) -> tuple[Facts, Facts | None]:
    from render_farm.delivery.pictures import open_picture, provenance_in

    with open_picture(path) as image:
        image.load()
        facts = {
            "codec": str(image.format).lower(),
            "size": f"{image.width}x{image.height}",
            "pixel_format": image.mode,
        }
        return facts, parse_provenance(provenance_in(image))


def _read_png(path: Path, meter: LightMeter, report: Report) -> tuple[Facts, Facts | None]:
    png = path.read_bytes()
    chunks = png_chunks(png)
    found = dict(chunks)
    try:
        if b"IEND" not in found:
            raise ValueError
        decoder: Any = av.CodecContext.create("png", "r")
        (frame,) = decoder.decode(av.Packet(png)) + decoder.decode(None)
    except (av.FFmpegError, ValueError):
        raise InputError(f"{path} is truncated or damaged") from None
    facts = {"codec": "png", "size": f"{frame.width}x{frame.height}", "pixel_format": frame.format.name}
    if found.get(b"cICP") == _CICP_PQ:
        facts |= {"primaries": "bt2020", "transfer": "pq"}
        codes = plane_rows(frame.reformat(format="rgb48le"), 0, "<u2", 3)
        levels, own = np.maximum(np.maximum(codes[:, 0::3], codes[:, 1::3]), codes[:, 2::3]), LightMeter()
        if frame.format.name == "rgba64be":  # Levels are stated for the picture over black.
            levels = np.rint(levels * (plane_rows(frame, 0, ">u2", 4)[:, 3::4] / 0xFFFF)).astype(np.uint16)
        for each in (own, meter):
            each.add(levels, pq_table(0xFFFF))
        if len(found.get(b"cLLI", b"")) == 8:
            stated = (steps / 10_000 for steps in struct.unpack(">2I", found[b"cLLI"]))
            pairs = zip(stated, (own.peak_nits, own.mean_nits), strict=True)
            if not all(nits == 0 or math.isclose(nits, measured, rel_tol=0.01, abs_tol=1) for nits, measured in pairs):
                report.fault(f"{path.name} states other light levels than it holds")
    elif b"sRGB" in found:
        facts |= {"primaries": "bt709", "transfer": "srgb"}
    texts = dict(data.partition(b"\0")[::2] for kind, data in chunks if kind == b"tEXt")
    return facts, parse_provenance(texts.get(PROVENANCE_KEYWORD))
