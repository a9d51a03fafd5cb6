"""The settings of the video encoders. They decide the bytes, so none of them depends on the machine."""

from typing import NamedTuple

from render_farm.delivery.formats import Codec
from render_farm.delivery.settings import Delivery


class Encoding(NamedTuple):
    """A preset and a CRF, and parameters of x264 or x265 that go beyond them. ProRes has none."""

    preset: str = ""
    crf: float = 0
    tuning: str = ""


_ENCODINGS = {
    "hevc": {
        "draft": Encoding("ultrafast", 24),
        "standard": Encoding("superfast", 16),
        "high": Encoding("medium", 15),
        "master": Encoding("slow", 10),
    },
    "h264": {
        "draft": Encoding("superfast", 24),
        "standard": Encoding("veryfast", 16),
        "high": Encoding("medium", 15),
        "master": Encoding("slow", 10),
    },
}


def choose_encoding(codec: Codec, delivery: Delivery) -> Encoding | None:
    """A preset that the user names is taken plain, without the tuning that goes with a quality's own."""
    if codec not in _ENCODINGS:
        return None
    chosen = _ENCODINGS[codec][delivery.quality or delivery.destination.quality]
    crf = float(delivery.crf or chosen.crf)
    return Encoding(delivery.preset, crf) if delivery.preset else chosen._replace(crf=crf)
