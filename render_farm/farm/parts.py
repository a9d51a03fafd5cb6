"""The pieces of an output that wait to be joined."""

from pathlib import Path

from render_farm.core.errors import RenderFarmError
from render_farm.core.files import name_digest
from render_farm.exact.hashes import digest
from render_farm.farm.folder import Folder


def hidden_parts_path(output: Path) -> Path:
    return output.parent / f".render-farm-parts-{name_digest(output.name)}"


class Parts:
    """Each is named by its output's key, its frames and its checksum, so unlike runs cannot mix theirs."""

    def __init__(self, folder: Folder, key: str) -> None:
        self.folder, self._key = folder, key

    def put(self, frames: range, data: bytes) -> None:
        self.folder.put(f"{self._key}-{frames.start}-{frames.stop}-{digest([data])}", data)

    def listed(self) -> dict[range, str]:
        """The name of each, by its frames."""
        fields = ((name, name.split("-")) for name in self.folder.names(f"{self._key}-"))
        return {range(int(f[1]), int(f[2])): name for name, f in fields if len(f) == 4 and (f[1] + f[2]).isdecimal()}

    def whole(self) -> set[range]:
        """The frames of those that are not damaged."""
        return {frames for frames, name in self.listed().items() if self.folder.holds(name, name[-32:])}

    def read(self, name: str) -> bytes:
        if digest([data := self.folder.read(name)]) != name[-32:]:
            self.folder.delete(name)
            raise RenderFarmError(f"{self.folder.path / name} was damaged: run the command again")
        return data
