"""Files that a scene names as logos."""

import functools
from typing import TYPE_CHECKING, Annotated

from render_farm.core.errors import InputError
from render_farm.scene.assets import Asset, AssetFile, readable_by

if TYPE_CHECKING:
    from render_farm.drawing.artwork.ink import Ink


@functools.lru_cache(maxsize=64)
def logo_of(asset: Asset, on_dark: bool = False) -> "Ink":
    """With `on_dark`, what would be lost against a night sky is lightened."""
    from render_farm.drawing.artwork.on_dark import for_dark_ground
    from render_farm.drawing.artwork.outline_ink import OutlineInk
    from render_farm.drawing.svg.read import read_svg

    if not (artwork := read_svg(asset.data, asset.name).artwork):
        raise InputError(f"{asset.name} shows nothing")
    return OutlineInk(for_dark_ground(artwork) if on_dark else artwork)


LogoFile = Annotated[AssetFile, readable_by(logo_of)]
