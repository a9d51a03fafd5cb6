"""Finds, as a scene loads, every font that its text needs, so that a missing character stops no render halfway."""

import functools
import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from render_farm.drawing.text.fonts import FontFile, Fonts, FontStyle, generic_family
from render_farm.exact import unicode
from render_farm.scene.assets import Asset, Assets

if TYPE_CHECKING:
    from render_farm.drawing.text.fallback import FontChain

logger = logging.getLogger(__name__)


def load_fonts(assets: Assets, texts: Iterable[tuple[str, FontStyle]], files: Sequence[Asset] = ()) -> Fonts:
    """The user's `files` and the pinned fonts that the texts use, which are entered in `assets` as `font:NAME`."""
    by_style: dict[FontStyle, list[str]] = {}
    for text, style in texts:
        by_style.setdefault(style, []).append(text)
    own = tuple(FontFile(file.name, file.digest, file.data) for file in files)
    if not by_style and not own:
        return Fonts()

    # A scene without text does not pay for loading HarfBuzz.
    from render_farm.drawing.text.fallback import clusters, is_emoji, one_line
    from render_farm.drawing.text.pinned_fonts import EMOJI, read_pinned
    from render_farm.drawing.text.typeface import faces

    own_names = {name for file in own for face in faces(file) for name in face.names}
    wanted = {unicode.casefold(family) for style in by_style for family in style.families}
    named = {face.family for file in own for face in faces(file) if face.names & wanted}
    given = Fonts(own, unnamed=tuple(file for file in own if named.isdisjoint(face.family for face in faces(file))))
    used: set[FontFile] = set()
    has_plain_emoji = False
    for style, strings in by_style.items():
        chain = _shared_chain(style, given, read_pinned)
        if not any(generic_family(family) or unicode.casefold(family) in own_names for family in style.families):
            names, stand_in = ", ".join(style.families), chain.primary.face.family
            assets.warn_once(f"no font file is given for {names}, so {stand_in} is used: name one with --font FILE")
        # The space is there for lines that are broken or joined later.
        chosen = {cluster: chain.choose(cluster) for text in [*strings, " "] for cluster in clusters(one_line(text))}
        used |= {chain.primary.face.file, *(source.face.file for source in chosen.values())}
        for cluster, source in chosen.items():
            has_plain_emoji |= source.face.file.name == EMOJI and is_emoji(cluster)
            for look in source.faked if cluster.strip() else ():
                assets.warn_once(f"{source.face.family} has no {look}, so one is faked: give its {look} font file")
    if has_plain_emoji:
        assets.warn_once("emoji are drawn in one colour: for colour, name a COLR or bitmap font with --font FILE")
    pinned = tuple(sorted(used.difference(own), key=lambda file: file.name))
    for file in pinned:
        assets.enter(Asset(f"font:{file.name}", file.digest, file.data))
    return replace(given, pinned=pinned)


@functools.lru_cache(maxsize=64)
def _shared_chain(style: FontStyle, given: Fonts, find_pinned: Callable[[str], FontFile | None]) -> "FontChain":
    from render_farm.drawing.text.fallback import FontChain

    return FontChain(style, given, find_pinned)


def warn_of_unused(fonts: Fonts, texts: Iterable[tuple[str, FontStyle]]) -> None:
    """A font goes unused where the texts name other fonts, or where it lacks their characters."""
    if not fonts.own:
        return
    from render_farm.drawing.text.fallback import clusters, font_chain, one_line
    from render_farm.drawing.text.typeface import faces

    used = {
        font_chain(style, fonts).choose(part).face.family for text, style in texts for part in clusters(one_line(text))
    }
    for file in fonts.own:
        if not faces(file)[0].is_colour and used.isdisjoint(face.family for face in faces(file)):
            logger.warning("no text uses %s: to set text in it, write font = %r", file.name, faces(file)[0].family)
