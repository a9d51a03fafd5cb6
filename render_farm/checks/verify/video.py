"""Checks a video file: its structure, its tags, its timing, its light and its flashes."""

import contextlib
import itertools
import struct
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

import av

from render_farm.checks.verify.flashes import FlashMeter
from render_farm.checks.verify.light import LightMeter
from render_farm.checks.verify.report import Report
from render_farm.core.media import open_media
from render_farm.delivery.formats import VIDEO_CODECS
from render_farm.delivery.provenance import parse_provenance, pictures_digest
from render_farm.delivery.video.boxes import boxes_in, video_entry_boxes

# ITU-T H.273.
_TAG_NAMES = {
    "primaries": {1: "bt709", 2: "unspecified", 9: "bt2020", 12: "display-p3"},
    "transfer": {1: "bt709", 2: "unspecified", 13: "srgb", 16: "pq", 18: "hlg"},
    "matrix": {0: "rgb", 1: "bt709", 2: "unspecified", 9: "bt2020"},
    "signal_range": {0: "unspecified", 1: "limited", 2: "full"},
}

# Levels are stated from the source. Subsampling and compression move a lone spark's peak far more than a frame's mean.
_PEAK_FACTOR, _MEAN_FACTOR, _SLACK_NITS = 4.0, 1.5, 2.0
_LEVELLED_PROFILES = ("Main", "Main 10", "High")


def verify_video(path: Path, report: Report, loops: bool) -> None:
    try:
        with open_media(path) as container:
            if not container.streams.video:
                report.fault("it holds no video")
                return
            report.provenance = parse_provenance(container.metadata.get("comment") or container.metadata.get("COMMENT"))
            boxes = _check_boxes(path, report) if "mp4" in container.format.name else None
            _check_video(container, boxes, report, loops)
            _check_audio(container, report)
    except av.FFmpegError as error:
        report.fault(f"it cannot be decoded: {error.strerror}")


def _check_boxes(path: Path, report: Report) -> dict[bytes, bytes]:
    with path.open("rb") as file:
        top = list(boxes_in(file))
        if top and top[-1].end > path.stat().st_size:
            report.fault("it is truncated")
        order = [box.kind for box in top if box.kind in (b"moov", b"mdat")]
        report.facts["fast_start"] = order[:1] == [b"moov"]
        return video_entry_boxes(file)


def _is_for_editing(codec: str) -> bool:
    return codec in VIDEO_CODECS and VIDEO_CODECS[codec].is_intra


def _decoded(container: Any, packets: list[tuple[int, bytes]]) -> Iterator[Any]:
    """Notes each packet's size and end as it goes."""
    stream = container.streams.video[0]
    own = stream.codec_context
    decoder: Any = own
    if (codec := VIDEO_CODECS.get(own.codec.canonical_name)) and codec.bitstream:
        # The stream's own decoder would fill what the bitstream lacks from the container, and hide the lack.
        decoder = av.CodecContext.create(own.name, "r")
        decoder.extradata = own.extradata
    elif codec and codec.alpha_decoder and "1" in (stream.metadata.get(name) for name in ("alpha_mode", "ALPHA_MODE")):
        decoder = av.CodecContext.create(codec.alpha_decoder, "r")
        decoder.color_primaries, decoder.color_trc = own.color_primaries, own.color_trc
    decoder.thread_type = "AUTO"
    decoder.options = {"err_detect": "crccheck+explode"}
    for packet in container.demux(stream):
        if packet.size:
            packets.append((packet.size, bytes(memoryview(packet)[-16:])))
        yield from decoder.decode(packet if packet.size else None)


def _check_video(container: Any, boxes: dict[bytes, bytes] | None, report: Report, loops: bool) -> None:
    stream, facts = container.streams.video[0], report.facts
    context = stream.codec_context
    if context is None:
        report.fault("its video is in a codec that cannot be decoded here")
        return
    facts |= {
        "codec": context.codec.canonical_name,
        "codec_tag": context.codec_tag.strip("\0"),
        "profile": context.profile,
    }
    meter, times, messages = LightMeter(), list[int](), set[tuple[str, tuple[float, ...]]]()
    packets: list[tuple[int, bytes]] = []
    for frame in _decoded(container, packets):
        described = _describe(frame)
        if not times:
            facts |= described
            flash_meter = FlashMeter(frame, _rate(stream))
        elif not described.items() <= facts.items():
            report.fault("its size or tags change midway")
        if frame.is_corrupt or frame.pts is None:
            report.fault(f"frame {len(times)} is damaged or has no time")
        if _is_measurable(described):
            meter.add_pq_frame(frame)
        flash_meter.add(frame)
        messages.update(_light_messages(frame))
        times.append(frame.pts or 0)
    if not times:
        report.fault("no frame could be decoded")
        return
    _check_timing(stream, times, report)
    _check_tags(boxes, report)
    if boxes is not None:
        _check_level(context.extradata or b"", [size for size, _ in packets], report)
    if timecode := stream.metadata.get("timecode"):
        facts["timecode"] = timecode
    if facts["transfer"] == "pq":
        _check_stated_light(messages, boxes, report)
    if _is_measurable(facts):
        facts |= meter.facts()
        # Subsampling and compression can move the light of fine colour without bound, so for pictures that are as we
        # encoded them, what we measured beforehand is the truth.
        recorded = {
            "levels": [facts.get("max_cll"), facts.get("max_fall")],
            "pictures": pictures_digest(end for _, end in packets),
        }
        if (report.provenance or {}).get("light") != recorded:
            _check_light(report, "MaxCLL", facts.get("max_cll"), meter.peak_nits, _PEAK_FACTOR)
            _check_light(report, "MaxFALL", facts.get("max_fall"), meter.mean_nits, _MEAN_FACTOR)
    report.check_against_provenance("size", "fps", "frames")
    report.add_flashes(flash_meter.screening.report(loops=loops or (report.provenance or {}).get("loops") is True))


def _tag_names(*codes: int) -> dict[str, str]:
    return {tag: names.get(code, str(code)) for (tag, names), code in zip(_TAG_NAMES.items(), codes, strict=False)}


def _describe(frame: Any) -> dict[str, Any]:
    shape = {"size": f"{frame.width}x{frame.height}", "pixel_format": frame.format.name}
    tags = _tag_names(frame.color_primaries, frame.color_trc, frame.colorspace, frame.color_range)
    return {**shape, "bits": frame.format.components[0].bits, **tags}


def _is_measurable(facts: dict[str, Any]) -> bool:
    signal = facts["transfer"], facts["matrix"], facts["signal_range"]
    return signal == ("pq", "bt2020", "limited") and facts["bits"] in (10, 12)


def _light_messages(frame: Any) -> Iterator[tuple[str, tuple[float, ...]]]:
    for kind, data in frame.side_data.items():
        if kind.name == "CONTENT_LIGHT_LEVEL":
            yield "levels", struct.unpack_from("2I", bytes(data))
        elif kind.name == "MASTERING_DISPLAY_METADATA":
            *_, numerator, denominator = struct.unpack_from("20i", bytes(data))
            yield "peak", (numerator / (denominator or 1),)


def _rate(stream: Any) -> Fraction:
    return stream.average_rate or stream.guessed_rate or Fraction(1)


def _check_timing(stream: Any, times: list[int], report: Report) -> None:
    steps = [later - earlier for earlier, later in itertools.pairwise(times)]
    fps = _rate(stream)
    with contextlib.suppress(ValueError, ZeroDivisionError):  # WebM keeps a frame's length only to the nanosecond.
        rendered = Fraction(str((report.provenance or {}).get("fps")))
        fps = rendered if abs(rendered - fps) < fps / 100_000 else fps
    report.facts |= {"frames": len(times), "fps": str(fps), "duration_s": round(float(len(times) / fps), 6)}
    if stream.frames and stream.frames != len(times):
        report.fault(f"it lists {stream.frames} frames, but {len(times)} could be decoded")
    # A clock that does not divide the frame rate makes steps differ by one tick.
    if steps and (min(steps) <= 0 or max(steps) - min(steps) > 1):
        report.fault("its frames are not evenly spaced")


def _check_tags(boxes: dict[bytes, bytes] | None, report: Report) -> None:
    facts = report.facts
    if untagged := [tag for tag in ("primaries", "transfer", "matrix") if facts[tag] == "unspecified"]:
        report.fault(f"it does not state its {', '.join(untagged)}, so players will guess")
    if facts["transfer"] in ("pq", "hlg") and (
        facts["bits"] < 10 or {facts["primaries"], facts["matrix"]} != {"bt2020"}
    ):
        report.fault("HDR needs 10 bits or more, with bt2020 primaries and matrix")
    if boxes is None:
        return
    if facts["codec_tag"] == "hev1":
        report.fault("it is tagged hev1, and Apple's players need hvc1")
    if not facts["fast_start"] and not _is_for_editing(facts["codec"]):
        report.fault("its index comes last, so it cannot play until it has all arrived")
    colour = boxes.get(b"colr", b"")
    is_coded = colour[:3] == b"ncl" and len(colour) >= 10
    if is_coded and not _tag_names(*struct.unpack_from(">3H", colour, 4)).items() <= facts.items():
        report.fault("its container and its bitstream state different colours")


def _check_stated_light(
    messages: set[tuple[str, tuple[float, ...]]], boxes: dict[bytes, bytes] | None, report: Report
) -> None:
    places = {"bitstream": dict(messages)} if not _is_for_editing(report.facts["codec"]) else {}
    if len(dict(messages)) < len(messages):
        report.fault("its light metadata changes midway")
    if boxes is not None:
        places["container"] = {}
        if len(boxes.get(b"clli", b"")) == 4:
            places["container"]["levels"] = struct.unpack(">2H", boxes[b"clli"])
        if len(boxes.get(b"mdcv", b"")) == 24:
            places["container"]["peak"] = (struct.unpack_from(">I", boxes[b"mdcv"], 16)[0] / 10_000,)
    for kind, what, names in (
        ("peak", "mastering display", ["mastering_peak_nits"]),
        ("levels", "MaxCLL and MaxFALL", ["max_cll", "max_fall"]),
    ):
        for place, stated in places.items():
            if kind in stated:
                report.facts |= zip(names, stated[kind], strict=True)
            else:
                report.fault(f"its {place} states no {what}")
        if len({stated[kind] for stated in places.values() if kind in stated}) > 1:
            report.fault(f"its container and its bitstream differ on {what}")


def _check_level(record: bytes, frame_bytes: list[int], report: Report) -> None:
    codec = VIDEO_CODECS.get(report.facts["codec"])
    if not (codec and codec.bitstream and len(record) > 12):
        return
    stated = codec.bitstream.level_in_record(record)
    level = next((level for level in codec.bitstream.levels if level[:2] == stated), None)
    # Other profiles allow other rates.
    if (
        level
        and report.facts["profile"] in _LEVELLED_PROFILES
        and not level.holds(frame_bytes, Fraction(report.facts["fps"]))
    ):
        report.fault(f"its bit rate is beyond the {level.megabits_per_s:g} Mb/s of the level that it states")


def _check_light(report: Report, name: str, stated_nits: float | None, measured_nits: float, factor: float) -> None:
    if stated_nits and max(stated_nits, measured_nits) > factor * min(stated_nits, measured_nits) + _SLACK_NITS:
        report.fault(f"{name} is stated as {stated_nits:g} nits, but measures {measured_nits:.0f}")


def _check_audio(container: Any, report: Report) -> None:
    if not container.streams.audio:
        if report.provenance and "music" in report.provenance:
            report.fault("it was rendered with music, but has none")
        return
    stream = container.streams.audio[0]
    container.seek(0)
    decoded_s = sum(frame.samples / frame.sample_rate for frame in container.decode(stream))
    duration_s = float(stream.duration * stream.time_base) if stream.duration else decoded_s
    report.facts |= {
        "audio": f"{stream.codec_context.name}, {stream.sample_rate} Hz, {stream.layout.name}",
        "audio_duration_s": round(duration_s, 6),
    }
    video_s = report.facts.get("duration_s", duration_s)
    if max(abs(duration_s - video_s), abs(decoded_s - video_s)) > 0.1:
        report.fault(f"its audio lasts {decoded_s:.3f} s, and its video {video_s:.3f} s")
