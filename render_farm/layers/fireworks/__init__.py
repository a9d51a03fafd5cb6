"""The fireworks layer.

A show is planned as shells, from cues and by the ambient scheduler, and a look draws them: see `classic` and `night`.
Either way, any moment costs the same, and nothing depends on what was rendered before it.
"""

from render_farm.scene.kinds import LayerKind

KIND = LayerKind(".model.layer:FireworksLayer", ".system:system_of", ".checks:FireworksProbe")
