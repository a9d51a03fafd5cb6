"""What a flash screening found, as data and in words."""

from typing import Any, Literal, NamedTuple

Cause = Literal["luminance", "red"]

AREA_LIMIT = 0.25
CAVEAT = "this is a screening, not a certificate"

_FIELDS = {"web": ("WCAG 2.3.1", "a 10-degree field"), "broadcast": ("ITU-R BT.1702", "the frame")}


class Verdict(NamedTuple):
    """The second in which most of a field flashed over three times. Across a loop's seam, it ends before it starts."""

    area: float = 0.0  # A share of the field.
    cause: Cause | None = None
    start_s: float | None = None
    end_s: float | None = None
    crosses_seam: bool = False

    @property
    def passes(self) -> bool:
        return self.area <= AREA_LIMIT


class FlashReport(NamedTuple):
    """The web's field is any window a third of the frame on each side, and broadcast's is the whole frame."""

    web: Verdict
    broadcast: Verdict
    most_flashes_per_s: float  # At any one probe.
    loops: bool

    @property
    def passes(self) -> bool:
        return self.web.passes and self.broadcast.passes

    def lines(self) -> list[str]:
        """One for each verdict."""
        return [_worded("web", self.web), _worded("broadcast", self.broadcast)]

    def summary(self) -> str:
        return f"{'; '.join(self.lines())} ({CAVEAT})"

    def as_json(self) -> dict[str, Any]:
        verdicts = {name: getattr(self, name) for name in _FIELDS}
        return {
            "passes": self.passes,
            **{name: {"passes": verdict.passes, **verdict._asdict()} for name, verdict in verdicts.items()},
            "most_flashes_per_s": self.most_flashes_per_s,
            "loops": self.loops,
            "note": CAVEAT,
        }


def _worded(name: str, verdict: Verdict) -> str:
    standard, field = _FIELDS[name]
    outcome = f"{name} ({standard}) {'passes' if verdict.passes else 'FAILS'}"
    if verdict.cause is None:
        return outcome
    return (
        f"{outcome}: {verdict.area:.1%} of {field} flashes{' red' * (verdict.cause == 'red')} over 3 times a second "
        f"from {verdict.start_s:.2f} to {verdict.end_s:.2f} s{' across the seam of the loop' * verdict.crosses_seam}, "
        f"and the limit is {AREA_LIMIT:.0%}"
    )
