"""What a system hands to the GPU."""

from collections.abc import Sequence
from typing import TypeAlias


class DrawnLayer:
    """Base of the frozen dataclasses that describe one layer of one moment, in pixels from the top left.

    Each subclass has one pass that draws it, named in `gpu/renderer.py`.
    """


# Back to front.
Drawing: TypeAlias = Sequence[DrawnLayer]
