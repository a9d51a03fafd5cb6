"""A record for each codec. Its settings decide a file's bytes, so none of them depends on the machine."""

import math
import os
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

from render_farm.core.clip import MAX_FPS
from render_farm.core.picture import FULL_HD
from render_farm.delivery.settings import PRESETS, QUALITIES, Delivery
from render_farm.delivery.video.bitstreams import AV1_STREAM, H264_STREAM, HEVC_STREAM, Bitstream

if TYPE_CHECKING:
    from render_farm.delivery.video.segment import VideoTrack

_SLOW_PRESETS, _SLOW_PRESET_MEMORY = PRESETS[PRESETS.index("faster") :], 1.7
_LAMBDA_PER_QUANTISER = 118  # FFmpeg's FF_QP2LAMBDA.


class Encoding(NamedTuple):
    """One of `PRESETS`, if the encoder has any, and the parameters that go beyond it, as `name=value:name=value`.

    `by_content` pairs each kind of picture with more parameters. They hold its `qp`, and leave the headers alone.
    """

    preset: str
    parameters: str
    by_content: tuple[tuple[str, str], ...] = ()

    def for_content(self, content: str) -> "Encoding":
        added = dict(self.by_content).get(content)
        return Encoding(self.preset, f"{self.parameters}:{added}") if added else self

    def number(self, name: str) -> float:
        return float(dict(pair.split("=") for pair in self.parameters.split(":"))[name])


class Container(NamedTuple):
    """`has_boxes` is for MP4 and QuickTime."""

    muxer: str
    audio_encoder: str
    has_boxes: bool = True


MP4, QUICKTIME, WEBM = Container("mp4", "aac"), Container("mov", "pcm_s24le"), Container("webm", "libopus", False)


@dataclass(frozen=True)
class Codec:
    """`name` is FFmpeg's. `version` rises whenever a change of ours alters the bytes, as a library's version may."""

    name: str
    _: KW_ONLY
    version: int = 4
    libraries: tuple[str, ...] = ("av",)
    memory_bytes_per_pixel: float = 40  # What an encoder holds.
    most_bytes_per_pixel: float = 8  # On disk. Only noise comes near it.
    # One for each of `QUALITIES`, unless it is lossless.
    qualities: tuple[Encoding, ...] = ()
    # The parameters that a limit on size chooses from: from the finest to the coarsest that is worth watching.
    rates: tuple[str, ...] = ()

    @property
    def has_presets(self) -> bool:
        return any(encoding.preset for encoding in self.qualities)

    def encoding(self, delivery: Delivery) -> Encoding | None:
        """A CRF replaces all of a quality's parameters, so that it means what it does in any other tool."""
        if not self.qualities:
            return None
        chosen = self.qualities[QUALITIES.index(delivery.quality or delivery.destination.quality)]
        if not self.has_presets:
            return chosen
        if delivery.crf is None and delivery.max_bytes is None:
            return chosen._replace(preset=delivery.preset or chosen.preset)
        parameters = self.rates[0] if delivery.crf is None else f"crf={delivery.crf:g}"
        return Encoding(delivery.preset or (chosen.preset if delivery.quality else "medium"), parameters)

    def held_bytes_per_pixel(self, delivery: Delivery) -> float:
        looks_far_ahead = (encoding := self.encoding(delivery)) and encoding.preset in _SLOW_PRESETS
        return self.memory_bytes_per_pixel * (_SLOW_PRESET_MEMORY if looks_far_ahead else 1)


@dataclass(frozen=True, kw_only=True)
class StillCodec(Codec):
    writer: str  # A function of this package, named so that its libraries are imported only when it is used.


@dataclass(frozen=True, kw_only=True)
class AnimationCodec(Codec):
    """A picture that moves and loops, which imageio writes whole."""

    tick_ms: int
    most_fps: int  # Browsers slow down anything faster.
    options: Callable[[Encoding], dict[str, Any]]  # Pillow's.

    def frame_step(self, fps: Fraction) -> int:
        return math.ceil(fps / self.most_fps)


@dataclass(frozen=True, kw_only=True)
class VideoCodec(Codec):
    encoder: str
    options: Callable[["VideoTrack", int], dict[str, str]]  # Given the threads, which change no byte.
    container: Container = MP4
    tag: str | None = None
    bitstream: Bitstream | None = field(default=None, compare=False)
    reorder_frames: int = 0  # How far frames may be decoded ahead of their turn.
    most_fps: int = MAX_FPS
    is_intra: bool = False  # Every frame stands alone.
    srgb_tag: int | None = None  # The transfer to state, if it has no code for sRGB's.
    alpha_decoder: str | None = None  # If FFmpeg's own would drop the alpha.


def _encodings(*rows: tuple[Any, ...]) -> tuple[Encoding, ...]:
    return tuple(Encoding(*row) for row in rows)


def _rates(name: str, finest: int, coarsest: int, step: float) -> tuple[str, ...]:
    return tuple(f"{name}={finest + step * index:g}" for index in range(round((coarsest - finest) / step) + 1))


def _x265_options(track: "VideoTrack", threads: int) -> dict[str, str]:
    size, parameters = track.size, track.encoding.parameters
    # One frame thread gives other bytes than any larger number, and `info` would embed the CPU's features.
    frame_threads = 3 if threads >= 6 and math.prod(size) > math.prod(FULL_HD) else 2
    fixed = f"open-gop=0:info=0:log-level=error:pools={threads}:frame-threads={frame_threads}"
    # A picture must hold a whole block, and x265's bytes vary from run to run if it is only one block wide.
    if (room_px := min(size.width // 2, size.height)) < 64:
        parameters += f":ctu={32 if room_px >= 32 else 16}"
    return {"preset": track.encoding.preset, "x265-params": f"{fixed}:{parameters}"}


def _x264_options(track: "VideoTrack", threads: int) -> dict[str, str]:
    preset, parameters, *_ = track.encoding
    fixed = {"thread_type": "frame", "threads": "4"}  # x264's pixels change with its thread count.
    return {**fixed, "preset": preset, "x264-params": f"stitchable=1:cpu-independent=1:{parameters}"}


def _svt_av1_options(track: "VideoTrack", threads: int) -> dict[str, str]:
    os.environ.setdefault("SVT_LOG", "1")  # Or it prints its settings for every segment.
    preset = (11, 10, 9, 9, 8, 7, 5, 4, 2)[PRESETS.index(track.encoding.preset)]
    # Each level of parallelism holds many more frames.
    return {"preset": str(preset), "svtav1-params": f"lp={min(3, threads)}:{track.encoding.parameters}"}


def _vp9_options(track: "VideoTrack", threads: int) -> dict[str, str]:
    speed = (8, 7, 5, 4, 4, 3, 2, 1, 0)[PRESETS.index(track.encoding.preset)]
    fixed = {"b": "0", "threads": "4", "row-mt": "1", "tile-columns": "2"}
    deadline = "realtime" if speed > 5 else "good"
    return {**fixed, "deadline": deadline, "cpu-used": str(speed), "crf": f"{track.encoding.number('crf'):.0f}"}


def _prores_options(track: "VideoTrack", threads: int) -> dict[str, str]:
    # Holding each slice to a bit rate takes seven times as long as a fixed quantiser, and starves the detailed ones.
    quality = f"{track.encoding.number('quantiser') * _LAMBDA_PER_QUANTISER:.0f}"
    alpha_bits = str(16 * track.signal.has_alpha)
    return {"threads": str(threads), "profile": "4444", "alpha_bits": alpha_bits, "global_quality": quality}


def _gif_options(encoding: Encoding) -> dict[str, Any]:
    return {"colours": int(encoding.number("colours"))}


def _webp_options(encoding: Encoding) -> dict[str, Any]:
    quality = int(encoding.number("quality"))
    return {"quality": quality, "alpha_quality": quality, "method": 3}


# Large blocks make empty sky cheap, and small transforms win back in lit blocks what `ultrafast` loses.
_FAST_X265 = "ctu=64:max-tu-size=16:tu-inter-depth=2:tu-intra-depth=3:signhide=1:psy-rd=0:lookahead-slices=0"
# Each quantiser is about the coarsest that matches the PSNR of x265's `medium` at CRF 18 on that kind of picture.
# Smoke's and glitter's are finer, since their dim gradients would show blocks.
_STANDARD_X265 = {
    "graphics": "qp=17:ipratio=1.8:pbratio=1.5:rd=3:subme=1:rdoq-level=2",
    "footage": "qp=17:ipratio=1.8",
    "smoke": "qp=20:ipratio=2.6",
    "glitter": "qp=21:ipratio=2.9",
    "sparks": "qp=24:ipratio=4:pbratio=1.15:rdoq-level=2",
}
_UPLOAD_X265 = {
    "graphics": "qp=14:ipratio=1.6:subme=1",
    "footage": "qp=14:ipratio=1.6",
    "smoke": "qp=15:ipratio=1.6",
    "glitter": "qp=16:ipratio=2",
    "sparks": "qp=16:ipratio=2",
}

HEVC = VideoCodec(
    "hevc",
    encoder="libx265",
    options=_x265_options,
    tag="hvc1",
    bitstream=HEVC_STREAM,
    reorder_frames=2,
    # The quantiser is fixed, and `ipratio` brings key frames' to 12 or less, where a flat colour comes back within one
    # code. Under CRF, x265 picks theirs from the clip's length and motion, and colours drift by several.
    qualities=_encodings(
        ("ultrafast", "qp=30:ipratio=2:ctu=64"),
        ("medium", "crf=22"),
        ("ultrafast", _FAST_X265, tuple(_STANDARD_X265.items())),
        ("ultrafast", _FAST_X265, tuple(_UPLOAD_X265.items())),
        ("medium", "qp=18:ipratio=2.5"),
        ("slow", "qp=12:ipratio=2"),
    ),
    rates=_rates("crf", 8, 34, 0.5),
    memory_bytes_per_pixel=260,
    most_bytes_per_pixel=0.5,
)
H264 = VideoCodec(
    "h264",
    encoder="libx264",
    options=_x264_options,
    tag="avc1",
    bitstream=H264_STREAM,
    reorder_frames=2,
    qualities=_encodings(
        ("veryfast", "crf=26"),
        ("medium", "crf=23"),
        ("veryfast", "crf=16:subme=1:me=dia"),  # A finer search gains next to no PSNR at this rate.
        ("veryfast", "crf=12"),
        ("medium", "crf=15"),
        ("slow", "crf=10"),
    ),
    rates=_rates("crf", 8, 36, 0.5),
    memory_bytes_per_pixel=150,
    most_bytes_per_pixel=0.5,
)
AV1 = VideoCodec(
    "av1",
    encoder="libsvtav1",
    options=_svt_av1_options,
    tag="av01",
    most_fps=240,
    bitstream=AV1_STREAM,
    qualities=_encodings(
        ("ultrafast", "crf=38"),
        ("fast", "crf=32"),
        ("superfast", "crf=18"),
        ("superfast", "crf=11"),
        ("fast", "crf=14"),
        ("slow", "crf=8"),
    ),
    rates=_rates("crf", 6, 55, 1),
    memory_bytes_per_pixel=260,
    most_bytes_per_pixel=0.5,
)
VP9 = VideoCodec(
    "vp9",
    encoder="libvpx-vp9",
    options=_vp9_options,
    container=WEBM,
    alpha_decoder="libvpx-vp9",
    qualities=_encodings(
        ("ultrafast", "crf=38"),
        ("fast", "crf=34"),
        ("fast", "crf=22"),
        ("veryfast", "crf=14"),
        ("medium", "crf=16"),
        ("slow", "crf=10"),
    ),
    rates=_rates("crf", 8, 52, 1),
    memory_bytes_per_pixel=150,
    most_bytes_per_pixel=0.5,
)
PRORES = VideoCodec(
    "prores",
    encoder="prores_ks",
    options=_prores_options,
    container=QUICKTIME,
    tag="ap4h",
    is_intra=True,
    srgb_tag=1,  # SMPTE RDD 36 allows only BT.709, PQ and HLG.
    qualities=tuple(Encoding("", f"quantiser={quantiser}") for quantiser in (6, 4, 2, 1, 1, 1)),
    rates=_rates("quantiser", 1, 24, 1),
    memory_bytes_per_pixel=80,
)
_IMAGEIO = ("imageio", "pillow")
WEBP = AnimationCodec(
    "webp",
    tick_ms=1,
    most_fps=90,
    options=_webp_options,
    libraries=_IMAGEIO,
    qualities=tuple(Encoding("", f"quality={quality}") for quality in (60, 75, 85, 92, 92, 100)),
    rates=_rates("quality", 98, 20, -3),
)
GIF = AnimationCodec(
    "gif",
    tick_ms=10,
    most_fps=50,
    options=_gif_options,
    libraries=_IMAGEIO,
    qualities=tuple(Encoding("", f"colours={colours}") for colours in (64, 128, 255, 255, 255, 255)),
    rates=tuple(f"colours={colours}" for colours in (255, 192, 128, 96, 64, 48, 32, 24, 16)),
)
JPEG = StillCodec(
    "mjpeg",
    writer="pictures:encode_jpeg",
    libraries=_IMAGEIO,
    qualities=tuple(Encoding("", f"quality={quality}") for quality in (70, 82, 92, 96, 96, 100)),
    rates=_rates("quality", 98, 30, -2),
    most_bytes_per_pixel=3,
)
PNG = StillCodec("png", writer="png:encode_png", libraries=("isal",))
EXR = StillCodec("exr", writer="exr.writer:encode_exr", libraries=("OpenEXR", "isal"), memory_bytes_per_pixel=30)
