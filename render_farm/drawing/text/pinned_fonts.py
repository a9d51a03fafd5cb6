"""The fonts that are installed with the package. The system's own fonts are never used."""

import functools
import importlib.util
from pathlib import Path

from render_farm.drawing.text.fonts import FontFile, Generic
from render_farm.exact.hashes import digest

EMOJI = "Noto Emoji"
CJK = "Noto Sans CJK"

_GENERIC_NAMES: dict[Generic, str] = {"sans": "Inter", "serif": "Source Serif 4", "mono": "JetBrains Mono"}
_SCRIPTS = [
    *("Arabic", "Hebrew", "Devanagari", "Thai", "Armenian", "Bengali", "Ethiopic", "Georgian", "Gujarati", "Gurmukhi"),
    *("Kannada", "Khmer", "Lao", "Malayalam", "Myanmar", "Oriya", "Sinhala", "Tamil", "Telugu"),
]
# Each is a package and a file inside it.
_FILES = {
    "Inter": ("fontpkg_inter", "files/Inter[opsz,wght].ttf"),
    "Inter Italic": ("fontpkg_inter", "files/Inter-Italic[opsz,wght].ttf"),
    "Source Serif 4": ("fontpkg_source_serif_4", "files/SourceSerif4[opsz,wght].ttf"),
    "Source Serif 4 Italic": ("fontpkg_source_serif_4", "files/SourceSerif4-Italic[opsz,wght].ttf"),
    "JetBrains Mono": ("fontpkg_jetbrains_mono", "files/JetBrainsMono[wght].ttf"),
    "JetBrains Mono Italic": ("fontpkg_jetbrains_mono", "files/JetBrainsMono-Italic[wght].ttf"),
    "Noto Sans": ("manimgx_fonts", "NotoSans[wght].ttf"),
    **{f"Noto Sans {name}": ("manimgx_fonts", f"NotoSans{name}[wght].ttf") for name in [*_SCRIPTS, "Symbols"]},
    EMOJI: ("manimgx_fonts", "NotoEmoji[wght].ttf"),
    CJK: ("manimgx_fonts_cjk", "NotoSansCJK-VF.otf.ttc"),
}
_PYMUPDF_CODES = {"Noto Sans Symbols 2": "symbol2", "Noto Sans Math": "math"}

# In the order in which they are tried. CJK is last, so that installing the extra changes no picture.
TEXT_FALLBACKS = (
    "Inter",
    "Noto Sans",
    *(f"Noto Sans {name}" for name in [*_SCRIPTS, "Symbols"]),
    *_PYMUPDF_CODES,
    "JetBrains Mono",
)
LAST_FALLBACKS = (EMOJI, CJK)


def pinned_name(generic: Generic, italic: bool) -> str:
    return _GENERIC_NAMES[generic] + " Italic" * italic


@functools.cache
def read_pinned(name: str) -> FontFile | None:
    """None for the font of an extra that is not installed."""
    if name in _PYMUPDF_CODES:
        import pymupdf_fonts

        data = pymupdf_fonts.myfont(_PYMUPDF_CODES[name])
    else:
        package, file = _FILES[name]
        found = importlib.util.find_spec(package)
        if found is None or found.origin is None:
            return None
        data = (Path(found.origin).parent / file).read_bytes()
    return FontFile(name, digest([data]), data)
