"""Keyframes: any value inside a tree of dicts and lists, as a function of time in seconds."""

import bisect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias, TypeGuard

from render_farm.exact.easing import Bezier, EaseName, eased

ValuePath: TypeAlias = tuple[str | int, ...]

# (start, end, progress, the name of the member that holds the value) -> the value in between.
Mixer: TypeAlias = Callable[[Any, Any, float, str | int], Any]


def is_number(value: Any) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool)


def mix(start: Any, end: Any, progress: float, name: str | int = "", members: Mixer | None = None) -> Any:
    """Numbers glide, and with them colours held as floats. Lists of one length and dicts mix member by member, with
    `members` if it is given. Anything else steps to `end` as soon as `progress` is above 0.
    """
    if progress <= 0:
        return start
    inner = members or mix
    if is_number(start) and is_number(end):
        # Held between the ends, so that rounding cannot carry a value out of its field's range.
        between = min(max(start + (end - start) * progress, min(start, end)), max(start, end))
        return between if progress < 1 else end
    if isinstance(start, list | tuple) and isinstance(end, list | tuple) and len(start) == len(end):
        return type(end)(inner(old, new, progress, "") for old, new in zip(start, end, strict=True))
    if isinstance(start, dict) and isinstance(end, dict):
        return {key: inner(start[key], new, progress, key) if key in start else new for key, new in end.items()}
    return end


def value_at(tree: Any, path: ValuePath) -> Any:
    """Raises LookupError where the tree has no such value."""
    for part in path:
        holders: Any = dict if isinstance(part, str) else list | tuple
        if not isinstance(tree, holders):
            raise LookupError(part)
        tree = tree[part]
    return tree


def with_value(tree: Any, path: ValuePath, value: Any) -> Any:
    """A tree with one existing value replaced. It shares all else with `tree`, so that unchanged parts compare fast."""
    if not path:
        return value
    child = with_value(value_at(tree, path[:1]), path[1:], value)
    if isinstance(tree, dict):
        return {**tree, path[0]: child}
    return type(tree)(child if index == path[0] else member for index, member in enumerate(tree))


@dataclass(frozen=True)
class Key:
    """From `start_s`, the value at `path` glides to `value` over `duration_s`."""

    path: ValuePath
    start_s: Fraction
    value: Any
    duration_s: Fraction = Fraction(1)
    ease: EaseName | Bezier = "smooth"
    # How far an ease may carry numbers past the ends. By default, not at all.
    limits: tuple[float, float] | None = None


class Track:
    """The keys of one path. A key that starts during another's glide takes over from the value in flight."""

    def __init__(self, keys: Iterable[Key], base: Any, mixer: Mixer, *, loops: bool) -> None:
        self.keys = sorted(keys, key=lambda key: key.start_s)
        self._mixer = mixer
        self._origins = [self.keys[-1].value if loops else base]
        for index, key in enumerate(self.keys[1:]):
            self._origins.append(self._glide(index, key.start_s))

    def at(self, time_s: Fraction) -> Any:
        begun = bisect.bisect_right(self.keys, time_s, key=lambda key: key.start_s)
        return self._glide(begun - 1, time_s) if begun else self._origins[0]

    def _glide(self, index: int, time_s: Fraction) -> Any:
        key = self.keys[index]
        elapsed_s = time_s - key.start_s
        if elapsed_s >= key.duration_s:
            return key.value
        progress, origin = eased(key.ease, float(elapsed_s / key.duration_s)), self._origins[index]
        if key.limits and not 0 <= progress <= 1 and origin is not None:
            return _overshot(origin, key.value, progress, *key.limits)
        return self._mixer(origin, key.value, min(max(progress, 0.0), 1.0), key.path[-1])


def _overshot(start: Any, end: Any, progress: float, least: float, most: float) -> Any:
    if isinstance(end, tuple):
        return tuple(_overshot(old, new, progress, least, most) for old, new in zip(start, end, strict=True))
    return min(max(start + (end - start) * progress, least), most)


class Animation:
    """A tree and its keys. With `lap_s` it repeats, and each lap starts from where the last one ended."""

    def __init__(self, base: Any, keys: Sequence[Key], *, lap_s: Fraction | None = None, mixer: Mixer = mix) -> None:
        self.base, self.lap_s = base, lap_s
        by_path: dict[ValuePath, list[Key]] = {}
        for key in keys:
            by_path.setdefault(key.path, []).append(key)
        self.tracks = {
            path: Track(own, value_at(base, path), mixer, loops=bool(lap_s)) for path, own in by_path.items()
        }

    def at(self, time_s: Fraction) -> Any:
        """The tree at a time. Where one path holds another, the track that was named later wins."""
        local_s = time_s % self.lap_s if self.lap_s else time_s
        tree = self.base
        for path, track in self.tracks.items():
            try:
                tree = with_value(tree, path, track.at(local_s))
            except LookupError:  # An earlier track has replaced the value that held this path.
                continue
        return tree
