"""SVG path data, read into subpaths of lines, Bezier curves and arcs in absolute coordinates."""

import functools
import re
from typing import NamedTuple, TypeAlias

Point: TypeAlias = tuple[float, float]

# Far past any drawing, and small enough that squares and products of coordinates stay finite.
MAX_COORDINATE = 1e30

NUMBER = r"[+-]?(?:[0-9]++\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_TOKEN = re.compile(NUMBER + "|[A-Za-z]")
_ARGUMENT_COUNTS = {"M": 2, "L": 2, "H": 1, "V": 1, "C": 6, "S": 4, "Q": 4, "T": 2, "A": 7, "Z": 0}
_ARC_FLAGS = (3, 4)


class Arc(NamedTuple):
    radius_x: float
    radius_y: float
    tilt_degrees: float
    is_large: bool
    is_clockwise: bool
    end: Point


# Either an arc, or a Bezier curve's control points after its start: one point is a straight line.
Segment: TypeAlias = Arc | tuple[Point, ...]


class Subpath(NamedTuple):
    start: Point
    segments: tuple[Segment, ...]
    closed: bool = False
    has_move: bool = True  # The start of a subpath that no `M` opened is left out.


Path: TypeAlias = tuple[Subpath, ...]


@functools.lru_cache(maxsize=1024)
def parse_path(data: str) -> Path:
    """Reads a `d` attribute. A fault raises ValueError."""
    subpaths: list[Subpath] = []
    segments: list[Segment] = []
    start = pen = (0.0, 0.0)
    has_move, previous = False, ""
    for letter, numbers in _commands(data):
        command = letter.upper()
        if command in "MZ":
            if segments or (command == "Z" and has_move):
                subpaths.append(Subpath(start, tuple(segments), command == "Z", has_move))
            segments, has_move = [], command == "M"
            start = pen = _points(numbers, pen, letter)[0] if has_move else start
        elif command == "A":
            pen = _points(numbers[5:], pen, letter)[0]
            segments.append(Arc(abs(numbers[0]), abs(numbers[1]), numbers[2], bool(numbers[3]), bool(numbers[4]), pen))
        else:
            if command in "HV":
                x, y = pen if letter.isupper() else (0.0, 0.0)
                numbers = [numbers[0], y] if command == "H" else [x, numbers[0]]
            controls = _points(numbers, pen, letter)
            if command in "ST":
                is_smooth = previous in (("C", "S") if command == "S" else ("Q", "T"))
                controls = (_reflected(segments[-1]) if is_smooth else pen, *controls)
            segments.append(controls)
            pen = controls[-1]
        previous = command
    if segments:
        subpaths.append(Subpath(start, tuple(segments), False, has_move))
    return tuple(subpaths)


def _points(numbers: list[float], pen: Point, letter: str) -> tuple[Point, ...]:
    x, y = (0.0, 0.0) if letter.isupper() else pen
    return tuple((x + numbers[index], y + numbers[index + 1]) for index in range(0, len(numbers), 2))


def _reflected(curve: Segment) -> Point:
    """The curve's last control point, mirrored in its end."""
    assert not isinstance(curve, Arc)
    (control_x, control_y), (end_x, end_y) = curve[-2:]
    return 2 * end_x - control_x, 2 * end_y - control_y


def _commands(data: str) -> list[tuple[str, list[float]]]:
    """Each command with its numbers, implied repeats written out."""
    unread = _TOKEN.findall(data)[::-1]
    commands = []
    letter = ""
    while unread:
        if unread[-1].isalpha():
            letter = unread.pop()
            if letter.upper() not in _ARGUMENT_COUNTS:
                raise ValueError(f"unknown path command {letter!r}")
        elif letter in ("", "Z", "z"):
            raise ValueError(f"the number {unread[-1]} " + ("follows Z" if letter else "comes before any command"))
        else:
            letter = {"M": "L", "m": "l"}.get(letter, letter)
        commands.append((letter, _take_numbers(unread, letter)))
    return commands


def _take_numbers(unread: list[str], letter: str) -> list[float]:
    numbers = []
    count = _ARGUMENT_COUNTS[letter.upper()]
    for index in range(count):
        if not unread or unread[-1].isalpha():
            raise ValueError(f"path command {letter!r} needs {count} numbers and has {index}")
        token = unread.pop()
        if letter in "Aa" and index in _ARC_FLAGS and token[0] in "01" and len(token) > 1:
            # A flag is one digit, and minifiers run it into the next number.
            unread += _TOKEN.findall(token[1:])[::-1]
            token = token[0]
        numbers.append(float(token))
        if abs(numbers[-1]) > MAX_COORDINATE:
            raise ValueError(f"the number {token} is too large")
    return numbers
