"""3D particle effects whose budgets hold."""

from render_farm.scene.kinds import LayerKind

KIND = LayerKind(
    model=f"{__name__}.model:SparksLayer",
    system=f"{__name__}.system:SparksSystem",
    probe=f"{__name__}.checks:SparksProbe",
)
