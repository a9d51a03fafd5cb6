"""Unicode's bidirectional algorithm (UAX 9) for one line, whose direction is that of its first letter."""

import itertools
from collections.abc import Sequence
from typing import Any

from bidi import algorithm

from render_farm.exact import unicode

_RIGHT_TO_LEFT = {"R", "AL", "AN", "RLE", "RLO", "RLI"}
_STRONG = {"L": "L", "R": "R", "EN": "R", "AN": "R"}


def embedding_levels(text: str) -> list[int]:
    """A level for each character. Odd levels run right to left."""
    kinds = [unicode.bidi_class(char) or "L" for char in text]
    if _RIGHT_TO_LEFT.isdisjoint(kinds):
        return [0] * len(text)
    base = _base_level(kinds)
    storage = algorithm.get_empty_storage() | {"base_level": base, "base_dir": "LR"[base]}
    for index, (char, kind) in enumerate(zip(text, kinds, strict=True)):
        # The library predates isolates, so they count as the embeddings that they replaced.
        if kind == "FSI":
            kind = "RLI" if _base_level(kinds[index:]) else "LRI"
        kind = {"LRI": "LRE", "RLI": "RLE", "PDI": "PDF", "B": "WS"}.get(kind, kind)
        storage["chars"].append({"ch": char, "index": index, "level": base, "type": kind, "orig": kind})
    algorithm.explicit_embed_and_overrides(storage, False)
    algorithm.resolve_weak_types(storage, False)
    for run in storage["runs"]:
        _pair_brackets(storage["chars"][run["start"] : run["start"] + run["length"]], run["sor"])
    algorithm.resolve_neutral_types(storage, False)
    algorithm.resolve_implicit_levels(storage, False)
    resolved = {char["index"]: char["level"] for char in storage["chars"]}
    # Joiners and other controls were left out, and stay with what they follow.
    levels = itertools.accumulate(range(len(text)), lambda level, index: resolved.get(index, level), initial=base)
    return list(levels)[1:]


def _base_level(kinds: list[str]) -> int:
    """Rules P2 and P3. The library's own would ask the interpreter for each character's class."""
    return int(next((kind for kind in kinds if kind in ("L", "R", "AL")), "L") != "L")


def _pair_brackets(chars: list[dict[str, Any]], before_run: str) -> None:
    """Rule N0, which the library lacks: both brackets of a pair take one direction."""
    opened, pairs = [], []
    for index, char in enumerate(chars):
        category = unicode.category(char["ch"]) if unicode.is_mirrored(char["ch"]) else ""
        if category == "Ps":
            opened.append(index)
        elif category == "Pe" and opened:
            pairs.append((opened.pop(), index))
    for first, last in sorted(pairs):
        own = "LR"[chars[first]["level"] % 2]
        if inside := {_STRONG[char["type"]] for char in chars[first:last] if char["type"] in _STRONG}:
            before = next((_STRONG[char["type"]] for char in chars[first::-1] if char["type"] in _STRONG), before_run)
            chars[first]["type"] = chars[last]["type"] = own if own in inside else before


def visual_order(levels: Sequence[int]) -> list[int]:
    """The indices of runs with these levels, from left to right (rule L2)."""
    order = list(range(len(levels)))
    for level in range(max(levels, default=0), 0, -1):
        stretches = itertools.groupby(order, lambda index, level=level: levels[index] >= level)  # type: ignore[misc]
        order = [index for is_deep, stretch in stretches for index in list(stretch)[:: -1 if is_deep else 1]]
    return order
