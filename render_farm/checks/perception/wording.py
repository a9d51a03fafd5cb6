"""The results of `perceive` and `difference` as lines for a terminal."""

from collections.abc import Iterator, Sequence
from typing import Any

Facts = dict[str, Any]

_LEAST_CHANGE = 0.00005


def moment_lines(facts: Facts, map_name: str) -> Iterator[str]:
    light, luminance = facts["light"], facts["light"]["luminance_nits"]
    yield f"{facts['scene']} at {facts['time_s']:g} s, {'x'.join(map(str, facts['size']))}"
    if rows := facts.get(map_name):
        rule = "\u2500" * len(rows[0])
        yield from (f"\u250c{rule}\u2510", *(f"\u2502{row}\u2502" for row in rows), f"\u2514{rule}\u2518")
    yield from _table(
        [
            (
                "light",
                f"{light['range'].upper()}: peak {light['peak_nits']:,.0f} nits, mean {light['mean_nits']:.3g}, "
                f"{light['above_white']:.2%} above white",
            ),
            ("luminance", ", ".join(f"{name} {nits:.4g}" for name, nits in luminance.items()) + " nits"),
            ("coverage", _coverage(facts)),
            *((name, _colour(colour)) for name, colour in facts["color"].items()),
            *(
                ("segment", "{key} (number {index}) at {time_ms:g} ms".format(**layer["segment"]))
                for layer in facts["layers"]
                if "segment" in layer
            ),
        ]
    )
    parts = sorted(facts["parts"], key=lambda part: part["rank"])
    yield from _section(("path", "name", "share", "count", "motion", "notes"), [_part(part) for part in parts])
    yield from _section(
        ("effect", "live", "share", "refused"),
        [
            (effect["name"], *(f"{effect[name]:,}" for name in ("live", "share", "refused")))
            for effect in facts["effects"]
        ],
    )
    if pool := facts["pool"]:
        yield "pool: {live:,} live and {reserved:,} reserved of {capacity:,}, {refused:,} refused".format(**pool)
    shells = [(shell, "yes") for shell in facts["shells"]]
    shells += [(shell, "") for shell in facts["cues"] if shell not in facts["shells"]]
    yield from _section(
        ("layer", "cue", "shell", "launch s", "flight s", "break s", "apex", "stars", "in the sky"),
        [
            (*_shell(shell), is_up)
            for shell, is_up in sorted(shells, key=lambda pair: (pair[0]["layer"], pair[0]["break"]))
        ],
    )


def difference_lines(change: Facts) -> Iterator[str]:
    light, advice = change["light"], change["advisories"]
    regions = ["  ".join(f"{cell:+.3f}" for cell in cells) for cells in change["regions"]]
    codes = [*(f"+{code}" for code in advice["added"]), *(f"-{code}" for code in advice["removed"])]
    yield f"from {change['a']} to {change['b']}, at {change['time_s']:g} s"
    yield from _table(
        [
            ("light", f"peak {light['peak_nits']:+,.0f} nits, mean {light['mean_nits']:+.3g}"),
            ("coverage", _coverage(change, "+")),
            *zip(("regions", "", ""), regions, strict=True),
            *((name, _colour_change(colour)) for name, colour in change["color"].items() if colour),
            ("advice", ", ".join(codes) or "the same"),
        ]
    )
    rows = [
        (
            part["name"],
            " -> ".join(str(rank or "none") for rank in part["rank"]),
            f"{part['share']:+.1%}",
            "" if part["mean_px_per_s"] is None else f"{part['mean_px_per_s']:+.0f} px/s",
        )
        for part in change["parts"]
    ]
    yield from _section(("name", "rank", "share", "speed"), rows)


def _table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _section(heads: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    return ["", *_table([heads, *rows])] if rows else []


def _point(point: Sequence[float] | None, sign: str = "") -> str:
    return "none" if point is None else f"({point[0]:{sign}.2f}, {point[1]:{sign}.2f})"


def _coverage(facts: Facts, sign: str = "") -> str:
    centroid = _point(facts["centroid"], sign)
    return f"{facts['coverage']:{sign}.1%}, centroid {centroid}, mean luma {facts['mean_luma']:{sign}.3f}"


def _colour(colour: Facts | None) -> str:
    if colour is None:
        return "none"
    hue = "grey" if colour["hue"] is None else f"hue {colour['hue']:.0f}"
    return f"{colour['hex']}, {hue}, saturation {colour['saturation']:.2f}, warmth {colour['warmth']:+.2f}"


def _colour_change(change: Facts) -> str:
    hue = "" if change["hue"] is None else f" hue {change['hue']:+.0f},"
    return f"{' -> '.join(change['hex'])},{hue} saturation {change['saturation']:+.2f}, warmth {change['warmth']:+.2f}"


def _part(part: Facts) -> tuple[str, ...]:
    moves = "still" if (motion := part["motion"]) else ""
    if motion and motion["moving"]:
        way = "every way" if motion["heading"] is None else f"towards {motion['heading']:.0f}\u00b0"
        moves = f"{motion['mean_px_per_s']:.0f} px/s {way}"
    return part["path"], part["name"], f"{part['share']:.1%}", f"{part['count']:,}", moves, "; ".join(_notes(part))


def _notes(part: Facts) -> Iterator[str]:
    if text := part.get("text"):
        shown = ", ".join(repr(string[:40]) for string in text["strings"][:3]) + ", ..." * (len(text["strings"]) > 3)
        yield f"{shown} at {text['size_px']} px" + (f", {text['revealed']:.0%} revealed" if "revealed" in text else "")
    if (form := part.get("form")) and form["reads"] != "marks":
        yield "one mass" if form["reads"] == "mass" else f"seamed ({form['seam_cause']})"
    if links := part.get("links"):
        yield "{drawn} of {expected} links, {components} groups, {isolated} isolated".format(**links)
    if part["change"] < _LEAST_CHANGE:
        yield "hardly shows"


def _shell(shell: Facts) -> tuple[str, ...]:
    cue = "ambient" if shell["cue"] is None else str(shell["cue"])
    times = (f"{shell[name]:.3f}" for name in ("launch", "flight", "break"))
    return shell["layer"], cue, shell["shell"], *times, _point(shell["apex"]), f"{shell['stars']:,}"
