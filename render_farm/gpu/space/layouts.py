"""The records and constants that the host and this folder's shaders share."""

from collections.abc import Sequence
from enum import IntEnum, auto
from typing import Any, get_args, get_type_hints

from render_farm.drawing.records import record
from render_farm.drawing.space import IMAGE_SIDE, MAX_LAMPS, Style
from render_farm.exact.colour import REC709_TO_REC2020, REC2020_TO_REC709
from render_farm.gpu.device import Device
from render_farm.gpu.glow.glow_pass import MAX_LEVEL, STEPS_PER_WHITE
from render_farm.gpu.kernel import Kernel
from render_farm.gpu.particles import layouts as particle_layouts

NOISE_SIDE = 256
FORMS: tuple[str, ...] = get_args(get_type_hints(Style)["form"])

SHADINGS = ("soft", "flake", "smoke", "flame")
IMAGE_LEVELS = 7


class Total(IntEnum):
    """The words of `totals`. The first five also number the lists of tiles in `work`."""

    PLAIN_TILES = 0
    FACE_TILES = auto()
    MIXED_TILES = auto()
    SPRITE_TILES = auto()
    COARSE_TILES = auto()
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


TILE_LISTS = 5
# The quads that are put off are dispatched in rows of this many.
PUT_OFF_COLUMNS = 256
CELL_BYTES = 16
SHADOW_ORDERS = 512  # What the bits that an entry has to spare can count.
MOST_IN_TILE, MOST_IN_SHADOW_CELL = 16384, 1024


SETTINGS = record(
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
    tile_counts="4u4",  # The first four totals. This and the next two are known only after binning.
    coarse_tile_count="u4",
    entry_count="u4",
    px_per_radian="f4",
    radians_per_px="f4",
    roll="f4",
    shadow_softness_m="f4",
    first_order_m="f4",
    orders_per_m="f4",  # 0 unless the lists of shadows are sorted.
    fog_per_m="f4",
    burn="f4",
    blur_px_m="f4",  # Times the difference of a nearness from the next, it is the radius of the blur there.
    focus_nearness="f4",
    first_puff="u4",  # The sprites that shade smoke.
    puff_count="u4",
    puff_stride="u4",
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
STYLE = record(
    proportions="3f4",
    form="u4",
    shading="u4",
    tumble="f4",
    roughness="f4",
    cells_per_m="f4",
    noise="f4",
    metal="f4",
    round="f4",
    image="u4",  # From 1, or 0 for none.
    is_aligned="u4",
    casts_shadow="u4",
    is_additive="u4",
)
LAMP = record(position="4f4", colour="4f4")
BODY = record(
    x="4f4", y="4f4", z="4f4", half="3f4", blur_m="f4", albedo="3f4", roughness="f4", emitted="3f4", cells_per_m="f4"
)
# Cheap tests of where a body may show: (left, top, right, bottom), and a centre as the sun sees it with a radius.
BOUNDS = record(box_px="4f4", shadow_ball="4f4")
# `draw_sprites.wgsl` reads it as eight vectors. The file of each shading says what it keeps in the last four.
SPRITE = record(
    centre_px="2f4",
    along_per_px="2f4",
    across_per_px="2f4",
    depth="f4",
    depth_along="f4",
    steps="3f4",
    alpha="f4",
    noise_at="2f4",
    per_thickness="f4",
    shading="f4",  # Its number, plus for smoke half of how much detail it shows.
    **dict.fromkeys(("first", "second", "third", "fourth"), "4f4"),
)
PUFF = record(position="3f4", per_radius="f4", density="f4")
FOOTPRINT = record(a="4u4", b="4u4", c="4u4")  # See `footprint.wgsl`.

DECLARED: dict[str, Any] = {
    "Settings": SETTINGS,
    "Style": STYLE,
    "Lamp": LAMP,
    "Body": BODY,
    "Sprite": SPRITE,
    "Bounds": BOUNDS,
    "StoredFootprint": FOOTPRINT,
    "Puff": PUFF,
    **particle_layouts.DECLARED,
    **{f"{form.upper()}_FORM": number for number, form in enumerate(FORMS)},
    **{shading.upper(): number for number, shading in enumerate(SHADINGS)},
    "TILE_LISTS": TILE_LISTS,
    "IMAGE_SIDE": IMAGE_SIDE,
    "IMAGE_LEVELS": IMAGE_LEVELS,
    **{word.name: word.value for word in (*Total, *WorkWord)},
    "MAX_LAMPS": MAX_LAMPS,
    "PUT_OFF_COLUMNS": PUT_OFF_COLUMNS,
    "MOST_IN_TILE": MOST_IN_TILE,
    "MOST_IN_SHADOW_CELL": MOST_IN_SHADOW_CELL,
    "SHADOW_ORDERS": SHADOW_ORDERS,
    "NOISE_SIDE": NOISE_SIDE,
    "MAX_LEVEL": MAX_LEVEL,
    "STEPS_PER_WHITE": STEPS_PER_WHITE,
    "TO_REC2020": REC709_TO_REC2020,
    "STEPS_TO_REC709": tuple(tuple(weight / STEPS_PER_WHITE for weight in row) for row in REC2020_TO_REC709),
    "LAMP_RADIUS_M2": 0.04,  # A lamp is a ball, so that light stays finite beside it.
}


def shading_of(style: Style) -> str:
    return "flake" if style.image is not None else style.form if style.form in SHADINGS else "soft"


def shading_choices(styles: Sequence[Style]) -> dict[str, bool]:
    """The constants that leave out the code of sprites that a frame does not have."""
    used = set(map(shading_of, styles))
    has_images = any(style.image is not None for style in styles)
    return {f"HAS_{shading.upper()}": shading in used for shading in SHADINGS} | {"HAS_IMAGES": has_images}


def kernels(device: Device, *shaders: str) -> Kernel:
    own = (f"space/{shader}" for shader in ("vectors", "common", *shaders))
    return Kernel(device, "knee", "quad", "particles/look", *own, **DECLARED)
