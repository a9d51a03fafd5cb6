"""The records and constants that the host and this folder's shaders share."""

from typing import Any

from render_farm.drawing.particles import batch
from render_farm.drawing.particles.motion import FULL_GRIP
from render_farm.drawing.records import record
from render_farm.drawing.space import MAX_PALETTE, RAMP_STEPS

# Enough blocks for the most slots that one binding holds.
MARK_BLOCKS, BLOCK_WORDS = 1024, 256

# A style has its ramp and then its palette.
RAMP_VECTORS = 2 * (RAMP_STEPS + 1)
STYLE_VECTORS = RAMP_VECTORS + MAX_PALETTE

SEGMENT = record(
    **dict.fromkeys(("carried", "carried_velocity", "corner", "right", "down", "forward"), "3f4"),
    taps_per_px="f4",
    time_s="f4",
    lead_s="f4",  # From `tick` to the moment shown.
    ahead_s="f4",  # From the moment shown to the tick that the slots hold.
    **dict.fromkeys(("tick", "from_tick", "to_tick", "first_pose_tick", "pose_count"), "u4"),
    **dict.fromkeys(("count", "first_index", "first_slot", "first_word"), "u4"),
    first_born="u4",  # Its first particle, as the poses count them.
    first_new="u4",  # Its particles before this one are in the slots already.
    **dict.fromkeys(("style", "palette_count", "first_instance", "first_sample", "sample_stride", "most_taps"), "u4"),
)
# `tail` and `head` are the weights of a ribbon's ends. For any other form they are how far it has settled, and its age.
INSTANCE = record(
    position="3f4",
    size="f4",
    reach="3f4",
    angle="f4",
    tint="3f4",
    life="f4",
    style="u4",
    variant="f4",
    tail="f4",
    head="f4",
)

DECLARED: dict[str, Any] = {
    "Emitter": batch.EMITTER,
    "Pose": batch.POSE,
    "Segment": SEGMENT,
    "StoredInstance": INSTANCE,
    **{f"{name}_STREAM": getattr(batch, name) for name in ("MOTION", "BODY", "PLACE", "EXTRA", "LOOK", "SWAY")},
    "TICK_S": batch.TICK_S,
    "TICKS_PER_S": float(batch.TICKS_PER_S),
    "WARP_STEPS": batch.WARP_STEPS,
    "FULL_GRIP": FULL_GRIP,
    "MARK_BLOCKS": MARK_BLOCKS,
    "BLOCK_WORDS": BLOCK_WORDS,
    "RAMP_STEPS": RAMP_STEPS,
    "RAMP_VECTORS": RAMP_VECTORS,
    "STYLE_VECTORS": STYLE_VECTORS,
}
