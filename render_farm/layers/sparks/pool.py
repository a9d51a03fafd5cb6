"""The particle pool: a budget of slots, handed out in ranges. A range is the cap on what an emitter can cost."""

import bisect
from typing import NamedTuple


class Span(NamedTuple):
    start: int
    size: int

    @property
    def end(self) -> int:
        return self.start + self.size


NO_SPAN = Span(0, 0)


class Pool:
    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.free_spans = [Span(0, capacity)]

    @property
    def reserved(self) -> int:
        return self.capacity - sum(span.size for span in self.free_spans)

    def reserve(self, share: int) -> Span | None:
        """The front of the lowest free span that holds `share`, or else all of the largest. None if none is free."""
        if not self.free_spans:
            return None
        fitting = next((span for span in self.free_spans if span.size >= share), None)
        free = fitting or max(reversed(self.free_spans), key=lambda span: span.size)
        taken = Span(free.start, min(share, free.size))
        place = self.free_spans.index(free)
        self.free_spans[place : place + 1] = [Span(taken.end, free.size - share)] if free.size > share else []
        return taken

    def release(self, span: Span) -> None:
        if not span.size:
            return
        first = last = bisect.bisect_left(self.free_spans, span)
        start, end = span.start, span.end
        before, after = self.free_spans[max(first - 1, 0) : first], self.free_spans[first : first + 1]
        if (before and before[0].end > start) or (after and after[0].start < end):
            raise ValueError(f"{span} is already free")
        if before and before[0].end == start:
            first, start = first - 1, before[0].start
        if after and after[0].start == end:
            last, end = last + 1, after[0].end
        self.free_spans[first:last] = [Span(start, end - start)]
