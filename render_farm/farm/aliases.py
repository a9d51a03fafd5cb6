"""Outputs whose names look free, but stand for another output or for part of an input."""

from collections.abc import Iterable
from pathlib import Path

from render_farm.core.errors import InputError
from render_farm.core.files import real_path, through_link
from render_farm.delivery.sequence import Sequence
from render_farm.farm.job import Output


def refuse_aliases(outputs: tuple[Output, ...], played: Iterable[Path]) -> None:
    """A link may lead one output to another's file. A new frame of a `played` sequence would change the scene."""
    for output in outputs:
        for named in (output.path_of(output.frames[end]) for end in (0, -1)):
            path = through_link(named)
            for other in (other for other in outputs if other is not output):
                if _fits(named, other.path) or _fits(path, other.path if other.sequence else through_link(other.path)):
                    raise InputError(f"outputs {output.path} and {other.path} would write the same file")
            for pattern in played:
                if _fits(path, pattern):
                    raise InputError(f"{path} fits {pattern}, which is an input of this run: give it another name")


def _fits(path: Path, pattern: Path) -> bool:
    sequence = Sequence.parse(pattern)
    has_name = sequence.number_of(path.name) is not None if sequence else path.name == pattern.name
    return has_name and real_path(path.parent) == real_path(pattern.parent)
