"""A record for each codec. Its settings decide a file's bytes, so none of them depends on the machine."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from render_farm.core.picture import FULL_HD, Size
from render_farm.delivery.settings import PRESETS, QUALITIES, Delivery

_SLOW_PRESETS, _SLOW_PRESET_MEMORY = PRESETS[PRESETS.index("faster") :], 1.7
_LAMBDA_PER_QUANTISER = 118  # FFmpeg's FF_QP2LAMBDA.


class Encoding(NamedTuple):
    """An encoder's preset, if it has any, and the parameters that go beyond it.

    `when_filled` is added for a segment whose first frame is mostly lit. It must leave the stream's headers alone.
    """

    preset: str
    parameters: str
    when_filled: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class Codec:
    """`name` is FFmpeg's. `version` rises whenever a change of ours alters the bytes, as a library's version may."""

    name: str
    version: int = 2
    libraries: tuple[str, ...] = ("av",)
    memory_bytes_per_pixel: float  # What an encoder holds.
    most_bytes_per_pixel: float = 8.0  # On disk. Only noise comes near it.


@dataclass(frozen=True, eq=False, kw_only=True)
class StillCodec(Codec):
    writer: str  # A function, named so that its libraries are imported only when it is used.


@dataclass(frozen=True, eq=False, kw_only=True)
class VideoCodec(Codec):
    encoder: str
    container: str = "mp4"
    tag: str
    qualities: Mapping[str, Encoding]
    # From the preset, the parameters, the size, whether there is alpha and the threads, which change no byte.
    options: Callable[[str, str, Size, bool, int], dict[str, str]]
    is_intra: bool = False  # Every frame stands alone.
    light_syntax: str | None = None  # How its bitstream states HDR10's metadata, if it can.

    def encoding(self, delivery: Delivery) -> Encoding:
        """A CRF replaces all of a quality's parameters, so that it means what it does in any other tool."""
        chosen = self.qualities[delivery.quality or delivery.destination.quality]
        if not chosen.preset:
            return chosen
        if delivery.crf is None:
            return chosen._replace(preset=delivery.preset or chosen.preset)
        return Encoding(delivery.preset or (chosen.preset if delivery.quality else "medium"), f"crf={delivery.crf:g}")

    def memory_factor(self, delivery: Delivery) -> float:
        return _SLOW_PRESET_MEMORY if self.encoding(delivery).preset in _SLOW_PRESETS else 1


def _qualities(*encodings: tuple[str, ...]) -> dict[str, Encoding]:
    return {quality: Encoding(*fields) for quality, fields in zip(QUALITIES, encodings, strict=True)}


def _x265_options(preset: str, parameters: str, size: Size, has_alpha: bool, threads: int) -> dict[str, str]:
    # One frame thread gives other bytes than any larger number, and `info` would embed the CPU's features.
    frame_threads = 3 if threads >= 6 and math.prod(size) > math.prod(FULL_HD) else 2
    fixed = f"open-gop=0:info=0:log-level=error:pools={threads}:frame-threads={frame_threads}"
    # A picture must hold a whole block, and x265's bytes vary from run to run if it is only one block wide.
    if (room_px := min(size.width // 2, size.height)) < 64:
        parameters += f":ctu={32 if room_px >= 32 else 16}"
    return {"preset": preset, "x265-params": f"{fixed}:{parameters}"}


def _x264_options(preset: str, parameters: str, size: Size, has_alpha: bool, threads: int) -> dict[str, str]:
    fixed = {"thread_type": "frame", "threads": "4"}  # x264's pixels change with its thread count.
    return {**fixed, "preset": preset, "x264-params": f"stitchable=1:cpu-independent=1:{parameters}"}


def _prores_options(preset: str, quantiser: str, size: Size, has_alpha: bool, threads: int) -> dict[str, str]:
    # Holding each slice to a bit rate takes seven times as long as a fixed quantiser, and starves the detailed ones.
    quality = str(int(quantiser) * _LAMBDA_PER_QUANTISER)
    return {"threads": str(threads), "profile": "4444", "alpha_bits": str(16 * has_alpha), "global_quality": quality}


# Large blocks make empty sky cheap. Small transforms and careful quantising win back, in lit blocks alone, what
# `ultrafast` loses; there is no texture for its psychovisual search to keep.
_SPARSE_LIGHT = "ctu=64:max-tu-size=16:tu-inter-depth=2:rdoq-level=2:signhide=1:psy-rd=0:lookahead-slices=0"
# Wide soft glows show blocks at a quantiser that sparks on black hide, and they cost few bits at a finer one.
_SOFT_LIGHT = "qp=17:ipratio=2"

HEVC = VideoCodec(
    name="hevc",
    encoder="libx265",
    tag="hvc1",
    light_syntax="sei",
    options=_x265_options,
    # The quantiser is fixed, and `ipratio` brings key frames' to 12 or less, where a flat colour comes back within one
    # code. Under CRF, x265 picks theirs from the clip's length and motion, and colours drift by several.
    qualities=_qualities(
        ("ultrafast", "qp=30:ipratio=2:ctu=64"),
        ("ultrafast", f"qp=24:ipratio=4:pbratio=1.15:{_SPARSE_LIGHT}", _SOFT_LIGHT),
        ("medium", "qp=18:ipratio=2.5"),
        ("slow", "qp=12:ipratio=2"),
    ),
    memory_bytes_per_pixel=260,
    most_bytes_per_pixel=0.5,
)
H264 = VideoCodec(
    name="h264",
    encoder="libx264",
    tag="avc1",
    options=_x264_options,
    qualities=_qualities(("veryfast", "crf=26"), ("veryfast", "crf=16"), ("medium", "crf=15"), ("slow", "crf=10")),
    memory_bytes_per_pixel=150,
    most_bytes_per_pixel=0.5,
)
PRORES = VideoCodec(
    name="prores",
    encoder="prores_ks",
    container="mov",
    tag="ap4h",
    options=_prores_options,
    qualities=_qualities(("", "6"), ("", "2"), ("", "1"), ("", "1")),
    is_intra=True,
    memory_bytes_per_pixel=80,
)
PNG = StillCodec(name="png", writer="png:encode_png", libraries=("isal",), memory_bytes_per_pixel=40)
EXR = StillCodec(name="exr", writer="exr.writer:encode_exr", libraries=("OpenEXR", "isal"), memory_bytes_per_pixel=30)
