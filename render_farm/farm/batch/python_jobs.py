"""What a job that is built in Python may hold beyond a file's values: scenes as dictionaries, and pictures."""

import pickle
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from render_farm.scene.assets import HeldFileName
from render_farm.scene.python_values import as_document


class SceneDocument(NamedTuple):
    """Pickled, so that it can key a cache and cannot change under the batch."""

    name: str
    pickled: bytes

    @classmethod
    def of(cls, name: str, scene: Mapping[str, Any]) -> "SceneDocument":
        return cls(name, pickle.dumps(as_document(scene)))

    @property
    def document(self) -> dict[str, Any]:
        return dict(pickle.loads(self.pickled))


class HeldPictures(dict[str, HeldFileName]):
    """Those given as bytes or arrays, by the names that stand for them among the job's values."""

    def named(self, value: Any) -> Any:
        """`value`, with a name in place of each picture in it."""
        if isinstance(value, Mapping):
            return {key: self.named(member) for key, member in value.items()}
        if isinstance(value, list):
            return list(map(self.named, value))
        if not isinstance(value, bytes | bytearray | memoryview | np.ndarray):
            return value
        if isinstance(name := as_document(value), HeldFileName):
            self[str(name)] = name
            return str(name)
        return name
