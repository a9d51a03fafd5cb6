"""A layer of text."""

from render_farm.scene.kinds import LayerKind

KIND = LayerKind(".model:TextLayer", ".system:TextSystem", ".checks:TextProbe")
