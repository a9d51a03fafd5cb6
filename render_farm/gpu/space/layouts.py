"""The records and constants that the host and this folder's shaders share."""

from enum import IntEnum, auto
from typing import Any, get_args, get_type_hints

import numpy as np

from render_farm.drawing.space import MAX_LAMPS, RAMP_STEPS, Style
from render_farm.exact.colour import REC709_TO_REC2020, REC2020_TO_REC709
from render_farm.gpu.canvas import MAX_LOOP_TURNS
from render_farm.gpu.device import Device
from render_farm.gpu.glow.glow_pass import MAX_LEVEL, STEPS_PER_WHITE
from render_farm.gpu.kernel import GROUP
from render_farm.gpu.variants import Variants

NOISE_SIDE = 256
FORMS: tuple[str, ...] = get_args(get_type_hints(Style)["form"])

# The list of instances has a row for each of these numbers.
POSITION_ROW, SIZE_ROW, ANGLE_ROW, LIFE_ROW, STYLE_ROW = 0, 3, 4, 5, 6
REACH_ROW, VARIANT_ROW, FADE_ROW, INSTANCE_ROWS = 7, 10, 11, 13


class Total(IntEnum):
    """The words of `totals`. The first four also number the lists of tiles in `work`."""

    PLAIN_TILES = 0
    FACE_TILES = auto()
    MIXED_TILES = auto()
    SPRITE_TILES = auto()
    ENTRIES = auto()
    LARGE_FOOTPRINTS = auto()
    MOST_BODIES = auto()  # The longest list of each of the three grids, in their order.
    MOST_SPRITES = auto()
    MOST_SHADOWS = auto()
    HAS_OVERRUN = auto()
    IS_CROWDED = auto()
    IS_SAMPLED = auto()


class WorkWord(IntEnum):
    """What follows the lists of tiles in `work`."""

    QUADS_PUT_OFF = 0
    PUT_OFF_ROWS = auto()
    WAS_REFUSED = auto()
    FIRST_PUT_OFF = auto()


# The quads that are put off are dispatched in rows of this many.
PUT_OFF_COLUMNS = 256
CELL_BYTES = 16
SHADOW_ORDERS = 512  # What the bits that an entry has to spare can count.
MOST_IN_TILE, MOST_IN_SHADOW_CELL = 16384, 1024


def _record(**fields: str) -> np.dtype[Any]:
    """Padded to 16 bytes, as WGSL pads a struct that holds a vector of three or four."""
    size_bytes = -(-np.dtype(list(fields.items())).itemsize // 16) * 16
    return np.dtype({"names": list(fields), "formats": list(fields.values()), "itemsize": size_bytes})


SETTINGS = _record(
    eye="4f4",
    forward="4f4",
    to_x="4f4",  # A point's pixel is its dot product with this and the next, over its depth.
    to_y="4f4",
    ray_at_corner="4f4",
    ray_per_x="4f4",
    ray_per_y="4f4",
    to_shadow_x="4f4",  # A point's shadow cell is its dot product with this and the next, plus their last numbers.
    to_shadow_y="4f4",
    towards_sun="4f4",
    sun_right="4f4",
    sun_down="4f4",
    sun="4f4",
    ambient="4f4",
    background="4f4",
    tile_counts="4u4",  # The first four totals. This and `entry_count` are known only after binning.
    entry_count="u4",
    px_per_radian="f4",
    radians_per_px="f4",
    roll="f4",
    shadow_softness_m="f4",
    first_order_m="f4",
    orders_per_m="f4",  # 0 unless the lists of shadows are sorted.
    fog_per_m="f4",
    burn="f4",
    body_count="u4",
    sprite_count="u4",
    sprite_mask="u4",  # The bits of an entry that hold a sprite's number.
    lamp_count="u4",
    tile_count="u4",  # Of the whole frame.
    shadow_side="u4",
    entry_capacity="u4",
    is_sorted="u4",  # Some lists will be, so each starts at a multiple of four, and `owners` names its cell.
    sharing_groups="u4",
    first_thinned_body="u4",  # Those before it are of small batches, which are always drawn in full.
    first_thinned_sprite="u4",
)
STYLE = _record(
    proportions="3f4",
    form="u4",
    tumble="f4",
    roughness="f4",
    cells_per_m="f4",
    noise="f4",
    is_aligned="u4",
    casts_shadow="u4",
    is_additive="u4",
)
LAMP = _record(position="4f4", colour="4f4")
BODY = _record(
    x="4f4", y="4f4", z="4f4", half="3f4", blur_m="f4", albedo="3f4", roughness="f4", emitted="3f4", cells_per_m="f4"
)
# Cheap tests of where a body may show: (left, top, right, bottom), and a centre as the sun sees it with a radius.
BOUNDS = _record(box_px="4f4", shadow_ball="4f4")
# `draw_sprites.wgsl` reads it as six vectors, and skips those that a frame has no use for.
SPRITE = _record(
    centre_px="2f4",
    along_per_px="2f4",
    across_per_px="2f4",
    depth="f4",
    depth_along="f4",
    steps="3f4",
    alpha="f4",
    lit_side="2f4",
    per_thickness="f4",
    fade="f4",
    noise_at="2f4",
    noise="f4",
    mottle="f4",
    roundness="f4",
    end_slope="f4",
    end_peak="f4",
    fade_along="f4",
)
FOOTPRINT = _record(a="4u4", b="4u4", c="4u4")  # See `footprint.wgsl`.

_DECLARED: dict[str, Any] = {
    "Settings": SETTINGS,
    "Style": STYLE,
    "Lamp": LAMP,
    "Body": BODY,
    "Sprite": SPRITE,
    "Bounds": BOUNDS,
    "StoredFootprint": FOOTPRINT,
    **{form.upper(): number for number, form in enumerate(FORMS)},
    **{name: value for name, value in globals().items() if name.endswith("_ROW")},
    **{word.name: word.value for word in (*Total, *WorkWord)},
    "MAX_LAMPS": MAX_LAMPS,
    "PUT_OFF_COLUMNS": PUT_OFF_COLUMNS,
    "MOST_IN_TILE": MOST_IN_TILE,
    "MOST_IN_SHADOW_CELL": MOST_IN_SHADOW_CELL,
    "SHADOW_ORDERS": SHADOW_ORDERS,
    "NOISE_SIDE": NOISE_SIDE,
    "RAMP_STEPS": RAMP_STEPS,
    "MAX_LOOP_TURNS": MAX_LOOP_TURNS,
    "MAX_LEVEL": MAX_LEVEL,
    "STEPS_PER_WHITE": STEPS_PER_WHITE,
    "TO_REC2020": REC709_TO_REC2020,
    "STEPS_TO_REC709": tuple(tuple(weight / STEPS_PER_WHITE for weight in row) for row in REC2020_TO_REC709),
    "LAMP_RADIUS_M2": 0.04,  # A lamp is a ball, so that light stays finite beside it.
}


def kernels(device: Device, *shaders: str, group: int = GROUP) -> Variants:
    own = (f"space/{shader}" for shader in ("vectors", "common", *shaders))
    return Variants(device, "entry", "knee", *own, GROUP=group, **_DECLARED)
