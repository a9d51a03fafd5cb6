"""A text block's lines and its reveal. The format breaks lines by its own table of widths, whatever the font."""

import functools
import re
from typing import NamedTuple

from render_farm.layers.saver.model.sprites import Reveal
from render_farm.layers.saver.model.values import round_half_up

_WIDTHS_EM = {
    **dict.fromkeys(" \t", 0.3),
    **dict.fromkeys("iIljtf1!.,;:'\"()[]{}|", 0.35),
    **dict.fromkeys("mwMWGOQD@%", 0.72),
}
_OTHER_WIDTH_EM, _MONO_WIDTH_EM = 0.55, 0.6
_MONO = re.compile(
    r"\bmono(space)?\b|courier|menlo|monaco|sfmono|consolas|inconsolata|jetbrains"
    r"|fira ?code|source ?code|ibm ?plex ?mono|roboto ?mono",
    re.IGNORECASE | re.ASCII,
)
_CLUSTER = re.compile(
    r"(?:[\U0001f1e6-\U0001f1ff]{2}|.)(?:[\u0300-\u036f\u1ab0-\u1aff\u20d0-\u20ff\ufe00-\ufe0f\U0001f3fb-\U0001f3ff]|\u200d.?)*",
    re.DOTALL,
)
_WORD = re.compile(r"[^\s\ufeff]+")


class BlockLine(NamedTuple):
    text: str
    width_em: float
    cluster_ends: tuple[int, ...]


def table_width_em(text: str, is_mono: bool) -> float:
    if is_mono:
        return len(_CLUSTER.findall(text)) * _MONO_WIDTH_EM
    width = 0.0
    for character in text:
        for _ in range(1 + (character > "\uffff")):  # The table counts UTF-16 code units.
            width += _WIDTHS_EM.get(character, _OTHER_WIDTH_EM)
    return width


@functools.lru_cache(maxsize=256)
def break_lines(text: str, font: str, limit_em: float) -> tuple[BlockLine, ...]:
    is_mono = bool(_MONO.search(font))
    space, lines = table_width_em(" ", is_mono), []
    for paragraph in text.split("\n"):
        line, width = "", 0.0
        for word in _WORD.findall(paragraph):
            word_width = table_width_em(word, is_mono)
            if line and width + space + word_width <= limit_em:
                line, width = f"{line} {word}", width + space + word_width
                continue
            if line:
                lines.append((line, width))
            line, width = word, word_width
        lines.append((line, width))
    return tuple(BlockLine(*line, tuple(cluster.end() for cluster in _CLUSTER.finditer(line[0]))) for line in lines)


def cluster_count(lines: tuple[BlockLine, ...]) -> int:
    return sum(len(line.cluster_ends) for line in lines)


def reveal_progress(reveal: Reveal, lines: tuple[BlockLine, ...], time_ms: float) -> float:
    clusters = cluster_count(lines)
    if reveal.speed and clusters:
        return min(reveal.progress, reveal.speed * time_ms / (1000 * clusters))
    return reveal.progress


def shown_lines(lines: tuple[BlockLine, ...], mode: str, progress: float) -> list[str]:
    """The lines that a reveal has reached, the last perhaps in part. `glyphFade` counts as `typewriter`."""
    if mode == "line":
        return [line.text for line in lines[: round_half_up(progress * len(lines))]]
    ends = [
        [word.end() for word in _WORD.finditer(line.text)] if mode == "word" else line.cluster_ends for line in lines
    ]
    left = round_half_up(progress * sum(map(len, ends)))
    shown: list[str] = []
    for line, stops in zip(lines, ends, strict=True):
        if left < len(stops):
            return [*shown, line.text[: stops[left - 1]]] if left else shown
        shown.append(line.text)
        left -= len(stops)
    return shown
