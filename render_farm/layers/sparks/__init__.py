"""3D particle effects whose budgets hold."""

from render_farm.scene.kinds import LayerKind

KIND = LayerKind(".model:SparksLayer", ".system:SparksSystem", ".checks:SparksProbe")
