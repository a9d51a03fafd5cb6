"""Names of numbered frames."""

import re
from dataclasses import dataclass
from pathlib import Path

from render_farm.core.errors import InputError

_NUMBER = re.compile(r"#{2,}|%0(\d)d|%d(?![A-Za-z])")


@dataclass(frozen=True)
class Sequence:
    """The files `folder/<prefix><number><suffix>`, with numbers padded to `digits`. Frame 0 is numbered `first`."""

    folder: Path
    prefix: str
    digits: int
    suffix: str
    first: int = 0

    @classmethod
    def parse(cls, path: Path, first: int = 0) -> "Sequence | None":
        """The sequence that `####` or `%04d` in a file's name stands for, if it holds either."""
        places = list(_NUMBER.finditer(path.name))
        if not places:
            return None
        if len(places) > 1:
            raise InputError(f"{path} has more than one place for the frame number")
        (place,) = places
        digits = len(place[0]) if place[0][0] == "#" else int(place[1] or 1)
        return cls(path.parent, path.name[: place.start()], digits, path.name[place.end() :], first)

    def path_of(self, number: int) -> Path:
        return self.folder / self._name_of(number)

    def number_of(self, name: str) -> int | None:
        """The frame that a file of this name would be."""
        written = name.removeprefix(self.prefix).removesuffix(self.suffix)
        number = int(written) - self.first if written.isdecimal() else None
        return number if number is not None and self._name_of(number) == name else None

    def existing(self) -> list[int]:
        """The numbers of the frames on disk, in order."""
        numbers = (self.number_of(path.name) for path in self.folder.iterdir()) if self.folder.is_dir() else ()
        return sorted(number for number in numbers if number is not None)

    def _name_of(self, number: int) -> str:
        return f"{self.prefix}{self.first + number:0{self.digits}d}{self.suffix}"


def find_sequence(named: Path, extensions: tuple[str, ...]) -> tuple[Sequence, list[int]]:
    """The frames that a user means by a pattern, or by a folder that holds one sequence."""
    try:
        sequence = _only_sequence(named, extensions) if named.is_dir() else Sequence.parse(named)
        if sequence is None:
            raise InputError(f"{named} is neither a folder nor a pattern such as frames/####{extensions[0]}")
        numbers = sequence.existing()
    except OSError as error:
        raise InputError(f"cannot read {named}: {error.strerror}") from None
    if not numbers:
        raise InputError(f"no file matches {named}")
    return sequence, numbers


def _only_sequence(folder: Path, extensions: tuple[str, ...]) -> Sequence:
    digits: dict[tuple[str, str], int] = {}
    for path in folder.iterdir():
        parts = re.fullmatch(r"(.*?)([0-9]+)([^0-9]+)", path.name)
        if parts and path.suffix.lower() in extensions and not path.name.startswith("."):
            digits[parts[1], parts[3]] = min(len(parts[2]), digits.get((parts[1], parts[3]), len(parts[2])))
    if not digits:
        raise InputError(f"{folder} holds no numbered {' or '.join(extensions)} files")
    if len(digits) > 1:
        patterns = sorted(f"{prefix}%0{count}d{suffix}" for (prefix, suffix), count in digits.items())
        raise InputError(f"{folder} holds several sequences: name one, such as {' or '.join(patterns[:2])}")
    (((prefix, suffix), count),) = digits.items()
    return Sequence(folder, prefix, count, suffix)
