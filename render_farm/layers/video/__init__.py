"""A layer that plays footage or an image sequence."""

from render_farm.scene.kinds import LayerKind

KIND = LayerKind(
    ".model:VideoLayer",
    ".system:VideoSystem",
    files=r"(##|%\d*d)[^/]*\.\w+|\.(mp4|m4v|mov|mkv|webm|avi|mxf|m2?ts|mpe?g|y4m)",
)
