"""What a system hands to the GPU."""

from collections.abc import Sequence
from typing import ClassVar, TypeAlias

from render_farm.drawing.treatment import Treatment


class DrawnLayer:
    """Base of the frozen dataclasses that describe one layer of one moment, in pixels from the top left."""

    pass_name: ClassVar[str]  # The entry point, in the group "render_farm.passes", of the pass that draws it.

    def treated(self, treatment: Treatment) -> "DrawnLayer":
        """The same layer, faded, brightened, blended or moved."""
        raise NotImplementedError


# Back to front.
Drawing: TypeAlias = Sequence[DrawnLayer]


def is_same(drawing: Drawing, other: Drawing) -> bool:
    """Whether they are known to give the same pixels."""
    try:
        return tuple(drawing) == tuple(other)
    except ValueError:  # Layers that hold arrays of their own have no answer to `==`.
        return False
