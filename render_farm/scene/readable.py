"""Checks a file's content as the scene loads, so that a fault is reported with the field that names the file."""

from collections.abc import Callable

from pydantic import AfterValidator

from render_farm.errors import InputError
from render_farm.scene.assets import Asset


def readable_by(read: Callable[[Asset], object]) -> AfterValidator:
    def check(asset: Asset) -> Asset:
        try:
            read(asset)
        except InputError as error:
            raise ValueError(str(error)) from None
        return asset

    return AfterValidator(check)
