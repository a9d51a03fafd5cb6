"""Plays scenes in the idle-screens format. From the outside in:

- `SaverSystem` picks the scenes that are on at a time, and makes a `Painting` of them.
- A `ScenePlayer` is one scene on its own clock. It resolves the timeline, a morph and a layer's keys into a document.
- Its `SceneResolver` turns that into a `ResolvedScene`, and keeps from the last one whatever is unchanged.
- Each layer has `Entities`, which say where everything is at a time, and a `LayerPainter`, which makes shapes of them.
"""

from render_farm.scene.kinds import LayerKind

KIND = LayerKind(".model.layer:SaverLayer", ".system:SaverSystem", ".checks.probe:SaverProbe")
