"""A layer of text."""

from render_farm.scene.kinds import LayerKind

KIND = LayerKind(
    model=f"{__name__}.model:TextLayer",
    system=f"{__name__}.system:TextSystem",
    probe=f"{__name__}.checks:TextProbe",
)
