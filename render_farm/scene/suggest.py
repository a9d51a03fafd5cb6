"""What a user may have meant by an unknown word: a slip of the fingers, or another name for the same thing."""

import functools
import re
from collections.abc import Iterable

# Words that stand for one thing, the likeliest first. A word that is listed here is never taken for a slip.
_SYNONYMS = [
    group.split()
    for group in (
        "opacity alpha transparency",
        "color colors colour colours palette fill tint",
        "rotate rotation angle turn",
        "over duration length dur",
        "at start time when begin delay",
        "end stop until",
        "file src source path url",
        "text content label string title",
        "speed velocity pace",
        "tempo bpm",
        "ease easing curve interpolation",
        "gain exposure brightness",
        "kind type",
        "offset position pos",
        "font typeface family",
        "tracking spacing kerning",
        "line_height leading",
        "outline stroke border",
        "keys keyframes animation",
        "vars variables",
        "sounds sound audio music",
        "enter entrance in",
        "exit out",
        "center centre middle",
        "loop repeat",
        *("wind", "mask matte", "span", "hold", "weight", "shadow", "mode", "blur", "glow", "flare", "scene", "lines"),
    )
]


def suggest(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown word: the one that was meant, or else all of them."""
    return _suggestion(word, tuple(sorted(known)))


@functools.lru_cache(maxsize=64)  # A slip in a generated scene comes thousands of times.
def _suggestion(word: str, choices: tuple[str, ...]) -> str:
    meant = nearest(word, choices)
    return f"did you mean {meant!r}?" if meant else f"choose from {', '.join(choices)}"


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """None unless a choice is near in meaning."""
    by_form = {_plain(choice): choice for choice in choices}
    if (written := _plain(word[:200])) in by_form:
        return by_form[written]
    if groups := [group for group in _SYNONYMS if written in group]:
        return next((by_form[other] for group in groups for other in group if other in by_form), None)
    slips = [(count, form) for form in by_form if (count := _slips(written, form)) <= (1 if len(form) < 7 else 2)]
    # Such as `font_size` for `size`, or `pace` for `ambient_pace`.
    endings = [form for form in by_form if re.split("[_.]", form)[-1] == written or written.endswith(f"_{form}")]
    return by_form[min(slips)[1]] if slips else by_form[endings[0]] if len(endings) == 1 else None


def _plain(word: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[- ]", "_", word).lower()


def _slips(written: str, meant: str) -> int:
    """How many letters were added, dropped, changed or swapped.

    Another first letter, or another consonant in a short word, is taken for another word.
    """
    if written[:1] != meant[:1] or abs(len(written) - len(meant)) > 2 or min(len(written), len(meant)) < 3:
        return 3
    rows = [list(range(len(meant) + 1))]
    for i, letter in enumerate(written):
        row = [i + 1]
        for j, other in enumerate(meant):
            change = 0 if letter == other else 1 if len(meant) > 4 or {letter, other} <= set("aeiou") else 2
            row.append(min(row[j] + 1, rows[i][j + 1] + 1, rows[i][j] + change))
            if i and j and (letter, written[i - 1]) == (meant[j - 1], other):
                row[-1] = min(row[-1], rows[i - 1][j - 1] + 1)
        rows.append(row)
    return rows[-1][-1]
