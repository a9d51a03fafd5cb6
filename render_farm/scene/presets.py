"""The scenes that come with the package."""

import functools
import json
import tomllib
from collections.abc import Mapping
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds the folder inside the package; a checkout, beside it.
_FOLDER = _PACKAGE / "presets" if (_PACKAGE / "presets").is_dir() else _PACKAGE.parent / "presets"


@functools.cache
def preset_paths() -> Mapping[str, Path]:
    """Each preset's file, by name."""
    return {path.stem: path for path in sorted(_FOLDER.iterdir()) if path.suffix in (".toml", ".json")}


def list_presets() -> dict[str, str]:
    """Each preset's description, by name."""
    described = {}
    for name, path in preset_paths().items():
        document = (json.loads if path.suffix == ".json" else tomllib.loads)(path.read_text("utf-8"))
        described[name] = document.get("description") or document["label"]
    return described
