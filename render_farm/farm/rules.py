"""The rules for a file that is already at an output's name. docs/files.md has them as a table."""

from dataclasses import dataclass, field
from pathlib import Path

from render_farm.core.errors import InputError
from render_farm.farm.folder import ExistingFile
from render_farm.farm.keys import output_key_in


@dataclass(frozen=True)
class ReplaceRules:
    """`own_keys` gathers the key of each output that is written under these rules, whose files may be replaced too."""

    update: bool = False
    overwrite: bool = False
    own_keys: set[str] | None = field(default=None, compare=False)

    @property
    def replaces_ours(self) -> bool:
        return self.update or self.overwrite

    def keeps(self, path: Path, key: str, existing: ExistingFile) -> bool:
        """Whether the file is the one that would be written. Raises if it is not, and must not be replaced."""
        if key in existing.keys:
            return True
        if self.overwrite or existing.is_broken():
            return False
        if not existing.keys:
            raise InputError(f"{path} exists and is not ours, or has been edited: give another name, or --overwrite")
        if self.update or any(output_key_in(old) in (self.own_keys or ()) for old in existing.keys):
            return False
        raise InputError(f"{path} is from another render: give another name, or --update to replace it")
