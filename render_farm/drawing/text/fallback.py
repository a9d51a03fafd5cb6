"""Chooses the font for each cluster of a text: the first one that has all of the cluster."""

import functools
from collections.abc import Callable, Iterator

import regex

from render_farm.core.errors import InputError
from render_farm.drawing.text.fonts import FontFile, Fonts, FontStyle, generic_family, is_generic
from render_farm.drawing.text.pinned_fonts import CJK, EMOJI, LAST_FALLBACKS, TEXT_FALLBACKS, pinned_name
from render_farm.drawing.text.typeface import Face, Typeface, faces, typeface
from render_farm.exact import unicode

_CLUSTER = regex.compile(r"\X")
_EMOJI = regex.compile(r"\p{Emoji_Presentation}(?!\uFE0E)|.[\uFE0F\u20E3\p{Emoji_Modifier}]")
_CJK = regex.compile(r"[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}\p{scx=Bopomofo}\uFF00-\uFFEF]")
_SPACES = str.maketrans(dict.fromkeys("\t\n\v\f\r\x85\u2028\u2029", " "))


def one_line(text: str) -> str:
    """Tabs and line breaks as spaces, as on a canvas. Every character keeps its index."""
    return text.translate(_SPACES)


def clusters(text: str) -> list[str]:
    """What a reader takes for single characters: Unicode's extended grapheme clusters."""
    return _CLUSTER.findall(text)


def is_emoji(cluster: str) -> bool:
    return bool(_EMOJI.match(cluster))


class FontChain:
    """The fonts that a style tries, in order. `find_pinned` is asked for one only when those before it have failed."""

    def __init__(self, style: FontStyle, fonts: Fonts, find_pinned: Callable[[str], FontFile | None]) -> None:
        self._style, self._find_pinned = style, find_pinned
        self._own = sorted((face for file in fonts.own for face in faces(file)), key=self._mismatch)
        self._chosen: dict[str, Typeface] = {}
        self._unnamed = [face for face in self._own if face.file in fonts.unnamed and not face.is_colour]
        # It gives the baselines, so a font of symbols or of one other script is passed over.
        self.primary = next(found for found in map(self._typeface, self._named()) if found.has("A"))

    def choose(self, cluster: str) -> Typeface:
        if cluster not in self._chosen:
            candidates = map(self._typeface, self._candidates(cluster))
            found = next((candidate for candidate in candidates if candidate.has(cluster)), None)
            if found is None:
                raise InputError(self._missing(cluster))
            self._chosen[cluster] = found
        return self._chosen[cluster]

    def _mismatch(self, face: Face) -> tuple[bool, float]:
        lightest, heaviest = face.weights
        return face.is_italic != self._style.italic, max(
            0, lightest - self._style.weight, self._style.weight - heaviest
        )

    def _typeface(self, face: Face) -> Typeface:
        return typeface(face, self._style.weight, self._style.italic, self._style.is_display)

    def _pinned(self, *names: str) -> Iterator[Face]:
        return (faces(file)[0] for name in names if (file := self._find_pinned(name)))

    def _named(self) -> Iterator[Face]:
        for family in self._style.families:
            yield from (face for face in self._own if unicode.casefold(family) in face.names)
            if is_generic(family):
                yield from self._unnamed
            if generic := generic_family(family):
                yield from self._pinned(pinned_name(generic, self._style.italic))
        yield from self._unnamed
        yield from self._pinned(pinned_name(self._style.generic, self._style.italic))

    def _candidates(self, cluster: str) -> Iterator[Face]:
        in_colour = [face for face in self._own if face.is_colour]
        if is_emoji(cluster):
            yield from in_colour
            yield from self._pinned(EMOJI)
        yield from self._named()
        yield from (face for face in self._own if not face.is_colour)
        yield from self._pinned(*TEXT_FALLBACKS)
        yield from in_colour
        yield from self._pinned(*LAST_FALLBACKS)

    def _missing(self, cluster: str) -> str:
        named = " + ".join(map(unicode.name, cluster[:8]))
        remedy = "give a font file that has it with --font FILE, or in the scene's `fonts` list"
        if _CJK.match(cluster) and not self._find_pinned(CJK):
            remedy = f"run `pip install 'render-farm[cjk]'`, or {remedy}"
        return f"no font has {cluster[:8]!r} ({named}): {remedy}"


@functools.lru_cache(maxsize=256)
def font_chain(style: FontStyle, fonts: Fonts) -> FontChain:
    """The chain over loaded fonts, which reads no file."""
    return FontChain(style, fonts, {file.name: file for file in fonts.pinned}.get)
