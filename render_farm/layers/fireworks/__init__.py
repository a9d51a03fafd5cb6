"""The fireworks layer.

A show is planned as shells, from cues and by the ambient scheduler, and a look draws them: see `classic` and `night`.
Either way, any moment costs the same, and nothing depends on what was rendered before it.
"""

from render_farm.scene.kinds import LayerKind

KIND = LayerKind(
    model=f"{__name__}.model.layer:FireworksLayer",
    system=f"{__name__}.system:system_of",
    probe=f"{__name__}.checks:FireworksProbe",
)
