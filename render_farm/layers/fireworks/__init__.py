"""The fireworks system.

A show is planned as shells, each shell becomes a table of particles, and a particle's place and light are closed forms
of its age. So any moment costs the same, and nothing depends on what was rendered before it.

Lengths are in screen heights, with y down and x running from 0 to the aspect ratio.
"""

from render_farm.scene.kinds import LayerKind

KIND = LayerKind(
    model=f"{__name__}.model.layer:FireworksLayer",
    system=f"{__name__}.system:FireworksSystem",
    probe=f"{__name__}.checks:FireworksProbe",
)
