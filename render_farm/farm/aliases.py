"""Outputs whose names look free, but stand for another output or for part of an input."""

from pathlib import Path

from render_farm.core.errors import InputError
from render_farm.core.files import real_path, through_link
from render_farm.delivery.sequence import Sequence
from render_farm.farm.footage import SceneFootage
from render_farm.farm.job import Job, Output


def refuse_aliases(job: Job) -> None:
    """A link may lead one output to another's file. A new frame of a sequence that is played would change the scene."""
    played = job.footage.sequence_patterns if isinstance(job.footage, SceneFootage) else []
    for output in job.outputs:
        for path in (through_link(output.path_of(output.frames[end])) for end in (0, -1)):
            for other in job.outputs:
                if other is not output and _is_written_by(path, other):
                    raise InputError(f"outputs {output.path} and {other.path} would write the same file")
            for pattern in played:
                if _fits(path, pattern):
                    raise InputError(f"{path} fits {pattern}, which is an input of this run: give it another name")


def _is_written_by(path: Path, output: Output) -> bool:
    return _fits(path, output.path if output.sequence else through_link(output.path))


def _fits(path: Path, pattern: Path) -> bool:
    sequence = Sequence.parse(pattern)
    has_name = sequence.number_of(path.name) is not None if sequence else path.name == pattern.name
    return has_name and real_path(path.parent) == real_path(pattern.parent)
