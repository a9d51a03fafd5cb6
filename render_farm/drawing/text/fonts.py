"""CSS font strings, and which font file serves them."""

import functools
import re
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from render_farm.exact import unicode

Generic: TypeAlias = Literal["sans", "serif", "mono"]

_GENERIC_FAMILIES: dict[str, Generic] = {
    **dict.fromkeys(["sans-serif", "sans", "system-ui", "ui-sans-serif", "ui-rounded", "-apple-system"], "sans"),
    **dict.fromkeys(["serif", "ui-serif"], "serif"),
    **dict.fromkeys(["monospace", "mono", "ui-monospace"], "mono"),
}
_PINNED_FAMILIES: dict[str, Generic] = {"inter": "sans", "source serif 4": "serif", "jetbrains mono": "mono"}
_ANY_CASE = re.IGNORECASE | re.ASCII
_LOOKS_MONO = re.compile(r"mono\b|courier|menlo|monaco|consolas|inconsolata|jetbrains|code\b", _ANY_CASE)
_LOOKS_SERIF = re.compile(r"(?<!sans.)serif|times|georgia|garamond|palatino|baskerville|didot", _ANY_CASE)
_WEIGHTS = {"bold": 700, "bolder": 700, "lighter": 100}
_STYLE_WORD = re.compile(r"(italic|oblique|bolder|bold|lighter|normal|[1-9][0-9]{2}|1000)(?:\s+|$)", _ANY_CASE)
_SIZE = re.compile(r"([0-9]*\.?[0-9]+)px(?:\s*/\s*\S+)?(?:\s+|$)", _ANY_CASE)


@dataclass(frozen=True)
class FontStyle:
    families: tuple[str, ...] = ("sans-serif",)
    weight: int = 400
    italic: bool = False
    size_px: float | None = None
    tracking_em: float = 0.0  # Added between clusters.
    is_display: bool = False  # Asks a font with optical sizes for its cut for headlines.
    # Asks for figures of one width, and lays a line out by its advances, so that none jitters.
    is_tabular: bool = False

    @property
    def generic(self) -> Generic:
        """The pinned family that the list names or, failing that, the one that its names suggest."""
        if named := next(filter(None, map(generic_family, self.families)), None):
            return named
        names = " ".join(self.families)
        return "mono" if _LOOKS_MONO.search(names) else "serif" if _LOOKS_SERIF.search(names) else "sans"


def is_generic(family: str) -> bool:
    """False for a pinned family that is called by its own name."""
    return unicode.casefold(family) in _GENERIC_FAMILIES


def generic_family(family: str) -> Generic | None:
    return (_GENERIC_FAMILIES | _PINNED_FAMILIES).get(unicode.casefold(family))


@functools.lru_cache(maxsize=256)
def parse_font(css: str | None) -> FontStyle:
    """Reads style words, an optional size and a family list, as in `italic 600 20px 'Brand Sans', sans-serif`."""
    rest, weight, italic, size_px = (css or "").strip(), 400, False, None
    while match := _STYLE_WORD.match(rest) or _SIZE.match(rest):
        word, rest = unicode.casefold(match[1]), rest[match.end() :]
        if match.re is _SIZE:
            size_px = float(word)
        else:
            weight = int(word) if "0" <= word[0] <= "9" else _WEIGHTS.get(word, weight)
            italic |= word in ("italic", "oblique")
    families = tuple(name for family in rest.split(",") if (name := family.strip().strip("'\"")))
    return FontStyle(families or FontStyle.families, weight, italic, size_px)


@dataclass(frozen=True)
class FontFile:
    name: str
    digest: str
    data: bytes = field(repr=False, compare=False)


@dataclass(frozen=True)
class Fonts:
    """The files that some texts need: the user's own, and pinned ones under the names in `pinned_fonts`."""

    own: tuple[FontFile, ...] = ()
    pinned: tuple[FontFile, ...] = ()
    unnamed: tuple[FontFile, ...] = ()  # Those of `own` that no family list names. They replace the generic families.
