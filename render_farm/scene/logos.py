"""Files that a scene names as logos: SVG, or any raster picture."""

import functools
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from pydantic import AfterValidator, ValidationInfo

from render_farm.core.errors import InputError
from render_farm.drawing.text.fonts import Fonts
from render_farm.exact.hashes import digest
from render_farm.scene.assets import Asset, AssetFile, Assets, blame_field
from render_farm.scene.text_fonts import load_fonts

if TYPE_CHECKING:
    from render_farm.drawing.artwork.ink import Ink
    from render_farm.drawing.svg.document import SvgDocument


@dataclass(frozen=True)
class _SvgWithText(Asset):
    fonts: Fonts


@functools.lru_cache(maxsize=64)
def logo_of(asset: Asset, on_dark: bool = False) -> "Ink":
    """A raster picture loses a plain white ground. With `on_dark` an SVG does too, and dark parts are lightened."""
    if not on_dark:
        return _ink(asset)
    from render_farm.drawing.artwork.on_dark import for_dark_ground
    from render_farm.drawing.artwork.white_ground import without_white_ground

    return for_dark_ground(without_white_ground(_ink(asset)))


@functools.lru_cache(maxsize=32)
def _ink(asset: Asset) -> "Ink":
    from render_farm.drawing.artwork.bitmap_ink import BitmapInk
    from render_farm.drawing.artwork.bitmaps import decode_image, raster_format
    from render_farm.drawing.artwork.white_ground import without_white_ground

    if raster_format(asset.data):
        return without_white_ground(BitmapInk(decode_image(asset.data, asset.name).plain().rgba))
    from render_farm.drawing.svg.svg_ink import SvgInk

    # The ink writes its choice of fonts into the document, so one with text is not shared.
    if isinstance(asset, _SvgWithText):
        return SvgInk(_document.__wrapped__(asset), asset.name, asset.fonts)
    return SvgInk(_document(asset), asset.name, Fonts())


@functools.lru_cache(maxsize=32)
def _document(asset: Asset) -> "SvgDocument":
    from render_farm.drawing.svg.document import SvgDocument

    try:
        return SvgDocument(asset.data)
    except ValueError as error:
        raise InputError(f"{asset.name}: {error}") from None
    except RecursionError:
        raise InputError(f"{asset.name}: its styles nest too deeply") from None


def with_fonts(asset: Asset, assets: Assets) -> Asset:
    """Finds the fonts of an SVG's live text, and warns of what is left out of it."""
    from render_farm.drawing.artwork.bitmaps import raster_format

    if raster_format(asset.data):
        return asset
    document = _document(Asset(asset.name, asset.digest, asset.data))
    for warning in document.warnings:
        assets.warn_once(f"{asset.name}: {warning}")
    if not document.texts:
        return asset
    files = [*(Asset(name, digest([data]), data) for name, data in document.font_files.items()), *assets.fonts]
    fonts = load_fonts(assets, [run[:2] for run in document.texts], files)
    return _SvgWithText(asset.name, asset.digest, asset.data, fonts)


def _load(asset: Asset, info: ValidationInfo) -> Asset:
    assert isinstance(info.context, Assets)
    with blame_field():
        asset = with_fonts(asset, info.context)
        if not any(logo_of(asset).extent):
            raise ValueError(f"{asset.name} shows nothing")
    return asset


LogoFile = Annotated[AssetFile, AfterValidator(_load)]
