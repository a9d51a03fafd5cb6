"""Decodes a finished clip, still or sequence, and says what it holds and what is wrong with it."""

import os
from pathlib import Path

from render_farm.checks.verify.pictures import verify_pictures
from render_farm.checks.verify.report import Report
from render_farm.checks.verify.video import verify_video
from render_farm.core.errors import InputError
from render_farm.delivery.codecs import AnimationCodec
from render_farm.delivery.formats import FORMATS
from render_farm.delivery.sequence import Sequence, find_sequence
from render_farm.farm.manifest import Manifest

_PICTURE_EXTENSIONS = tuple(dict.fromkeys(format.extension for format in FORMATS if not format.is_video))
_ANIMATION_EXTENSIONS = {format.extension for format in FORMATS if isinstance(format.codec, AnimationCodec)}


def verify(path: str | os.PathLike[str], *, loops: bool = False) -> Report:
    """`path` is a file, a pattern such as `frames/####.exr`, or a folder that holds one sequence.

    A video is screened for flashes, across its seam too if it `loops` or was rendered as a loop.
    """
    path = Path(path)
    report = Report(str(path))
    try:
        files = [path]
        if path.is_dir() or (not path.exists() and Sequence.parse(path)):
            sequence, numbers = find_sequence(path, _PICTURE_EXTENSIONS)
            files = [sequence.path_of(number) for number in numbers]
            verify_pictures(files, numbers, report)
        elif not path.is_file():
            raise InputError(f"{path} is not a file")
        elif path.suffix.lower() in _PICTURE_EXTENSIONS:
            verify_pictures(files, None, report)
        elif path.suffix.lower() in _ANIMATION_EXTENSIONS:
            from render_farm.checks.verify.animation import verify_animation

            try:
                verify_animation(path, report, loops)
            except InputError as error:
                report.fault(str(error))
        else:
            verify_video(path, report, loops)
        # Decoders hide much damage, so the checksum is the surer test where there is one.
        manifest = Manifest(files[0].parent)
        for file in files:
            if manifest.has_changed(file.name):
                report.fault(f"{file.name} has changed since it was rendered")
    except OSError as error:
        raise InputError(f"cannot read {error.filename or path}: {error.strerror}") from None
    return report
