"""Checks an animated WebP or GIF."""

import math
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from render_farm.checks.verify.flashes import FlashMeter
from render_farm.checks.verify.report import Report
from render_farm.delivery.pictures import decoded_frames, open_picture, provenance_in
from render_farm.delivery.provenance import parse_provenance

# Frames may each last as long as they like, so they are screened as a display would show them.
_DISPLAY_FPS = 60
_LONGEST_SHOWN_S = 1  # A picture held for longer changes no verdict.
_SLACK_S = 0.011


def verify_animation(path: Path, report: Report, loops: bool) -> None:
    with open_picture(path) as image:
        report.provenance = parse_provenance(provenance_in(image))
        loops = loops or image.info.get("loop", 1) != 1
        facts = {"codec": str(image.format).lower(), "size": "x".join(map(str, image.size)), "loops": loops}
        meter, count, time_s = None, 0, Fraction(0)
        for rgba, duration_s in decoded_frames(image):
            frame = av.VideoFrame.from_ndarray(np.asarray(rgba), "rgba")
            meter = meter or FlashMeter(frame, Fraction(_DISPLAY_FPS))
            shown = math.ceil((time_s + duration_s) * _DISPLAY_FPS) - math.ceil(time_s * _DISPLAY_FPS)
            meter.add(frame, min(shown, _LONGEST_SHOWN_S * _DISPLAY_FPS))
            count, time_s = count + 1, time_s + duration_s
    report.facts |= facts | {"frames": count, "duration_s": float(time_s)}
    report.check_against_provenance("size")
    # Equal frames are stored as one, so it is the length that must agree. A still has none.
    if report.provenance and time_s:
        try:
            rendered_s = float(report.provenance["frames"] / Fraction(report.provenance["fps"]))
        except (KeyError, TypeError, ValueError, ZeroDivisionError):
            rendered_s = float(time_s)
        if abs(time_s - rendered_s) > _SLACK_S:
            report.fault(f"it lasts {float(time_s):g} s, but was rendered with {rendered_s:g}")
    if meter:
        report.add_flashes(meter.screening.report(loops=loops))
