"""Finds the layers of colour in an OpenEXR file's parts, and picks the finished picture among them."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from render_farm.core.errors import InputError

_ALPHAS = ("A", "a", "alpha")
_COLOURS = (("R", "G", "B"), ("r", "g", "b"), ("red", "green", "blue"), ("Y", "RY", "BY"), ("Y",))
# What programs call the finished picture, surest first. A file's first unnamed part gets a number from its writer.
_FINISHED = (
    r"",
    r"(rgba?|beauty|main|(part|subimage)0+)([._](main|left))?|left",
    r"composite\.combined",
    r"(.*\.)?(combined|beauty|finalimage)",
    r".*",
)


class ExrLayer(NamedTuple):
    """`colours` names R, G and B; or Y, RY and BY; or Y alone."""

    name: str
    part: int
    colours: tuple[str, ...]
    alpha: str | None

    @property
    def channels(self) -> tuple[str, ...]:
        return (*self.colours, self.alpha) if self.alpha else self.colours


def choose_layer(path: Path, headers: list[dict[str, Any]], wanted: str | None) -> ExrLayer:
    """`wanted` is a layer's whole name, or its last words if only one layer ends so."""
    layers = [layer for part in range(len(headers)) for layer in _layers_in(headers, part)]
    if not layers:
        names = [channel.name for header in headers for channel in header["channels"]]
        raise InputError(f"{path} has no one set of R, G and B channels, but {', '.join(names[:12])}")
    # A vector pass has a Y too.
    pictures = [layer for layer in layers if len(layer.colours) == 3 or "." not in layer.colours[0]]
    patterns = _FINISHED if wanted is None else (f"(?-i:{re.escape(wanted)})", rf"(.*\.)?{re.escape(wanted)}")
    for pattern in patterns:
        found = [layer for layer in (layers if wanted else pictures) if re.fullmatch(f"(?is:{pattern})", layer.name)]
        if len(found) == 1:
            return found[0]
        if found:
            break
    problem = "has no layer that is plainly the picture" if wanted is None else f"has no one layer {wanted!r}"
    raise InputError(f"{path} {problem}: give --layer one of {', '.join(repr(layer.name) for layer in layers[:40])}")


def _layers_in(headers: list[dict[str, Any]], part: int) -> list[ExrLayer]:
    present = {channel.name for channel in headers[part]["channels"]}
    layers = []
    for prefix in sorted({name[: name.rfind(".") + 1] for name in present}):
        fitting = (names for names in _COLOURS if all(prefix + name in present for name in names))
        if colours := next(fitting, None):
            alpha = next((prefix + name for name in _ALPHAS if prefix + name in present), None)
            name = prefix[:-1] or (str(headers[part].get("name", "")) if len(headers) > 1 else "")
            layers.append(ExrLayer(name, part, tuple(prefix + name for name in colours), alpha))
    return layers
