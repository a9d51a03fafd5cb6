"""The settings of the video encoders. They decide the bytes, so none of them depends on the machine."""

from typing import NamedTuple

from render_farm.delivery.formats import Codec
from render_farm.delivery.settings import Delivery


class Encoding(NamedTuple):
    """A preset of x264 or x265, and the parameters that go beyond it. For ProRes, `parameters` is its quantiser.

    `when_filled` is added for a segment whose first frame is mostly lit. It must leave the stream's headers alone.
    """

    preset: str
    parameters: str
    when_filled: str = ""


# Large blocks make empty sky cheap. Small transforms and careful quantising win back, in lit blocks alone, what
# `ultrafast` loses; there is no texture for its psychovisual search to keep.
_SPARSE_LIGHT = "ctu=64:max-tu-size=16:tu-inter-depth=2:rdoq-level=2:signhide=1:psy-rd=0:lookahead-slices=0"
# Wide soft glows show blocks at a quantiser that sparks on black hide, and they cost few bits at a finer one.
_SOFT_LIGHT = "qp=17:ipratio=2"

# HEVC's qualities fix the quantiser, and `ipratio` brings key frames' to 12 or less, where a flat colour comes back
# within one code. Under CRF, x265 picks theirs from the clip's length and motion, and colours drift by several.
_ENCODINGS = {
    "hevc": {
        "draft": Encoding("ultrafast", "qp=30:ipratio=2:ctu=64"),
        "standard": Encoding("ultrafast", f"qp=24:ipratio=4:pbratio=1.15:{_SPARSE_LIGHT}", _SOFT_LIGHT),
        "high": Encoding("medium", "qp=18:ipratio=2.5"),
        "master": Encoding("slow", "qp=12:ipratio=2"),
    },
    "h264": {
        "draft": Encoding("veryfast", "crf=26"),
        "standard": Encoding("veryfast", "crf=16"),
        "high": Encoding("medium", "crf=15"),
        "master": Encoding("slow", "crf=10"),
    },
    # Holding each slice to a bit rate takes seven times as long, and starves the detailed ones.
    "prores": {
        "draft": Encoding("", "6"),
        "standard": Encoding("", "2"),
        "high": Encoding("", "1"),
        "master": Encoding("", "1"),
    },
}


def choose_encoding(codec: Codec, delivery: Delivery) -> Encoding:
    """A CRF replaces all of a quality's parameters, so that it means what it does in any other tool."""
    chosen = _ENCODINGS[codec][delivery.quality or delivery.destination.quality]
    if codec == "prores":
        return chosen
    if delivery.crf is not None:
        return Encoding(delivery.preset or (chosen.preset if delivery.quality else "medium"), f"crf={delivery.crf:g}")
    return chosen._replace(preset=delivery.preset or chosen.preset)
