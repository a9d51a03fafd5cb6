"""A saver scene or sequence as one layer of a scene."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from pathlib import PurePath
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, PrivateAttr, StrictBool, ValidationInfo, field_serializer, model_validator

from render_farm.core.errors import InputError
from render_farm.drawing.text.fonts import Fonts, FontStyle, parse_font
from render_farm.layers.saver.model.essence import essence
from render_farm.layers.saver.model.findings import errors_in
from render_farm.layers.saver.model.overrides import steered
from render_farm.layers.saver.model.paint_keys import PREFIX, PaintKeys, key_fault, keys_by_scene
from render_farm.layers.saver.model.sequence import Schedule, is_sequence, own_seed, scenes_of, with_scenes
from render_farm.layers.saver.model.sprites import EMOJI_FONT
from render_farm.layers.saver.model.timeline import animate
from render_farm.layers.saver.model.validate import repaired, sample_times
from render_farm.layers.saver.model.validate_sequence import check_document
from render_farm.layers.saver.model.values import Json
from render_farm.scene.assets import MAX_SCENE_BYTES, AssetFile, Assets, advice_logger, blame_field, decode_text
from render_farm.scene.faults import fault_at
from render_farm.scene.keyframes import ValuePath, with_value
from render_farm.scene.layer import Layer
from render_farm.scene.syntax_errors import explained
from render_farm.scene.text_fonts import load_fonts, warn_of_unused

MAX_HEADROOM_STOPS = 8
MAX_NESTING = 32
OPEN_ENDED_S = Fraction(10)

_MOST_ERRORS_SHOWN = 200

Side = Annotated[int, Field(ge=1, le=16384, strict=True)]


class SaverLayer(Layer):
    """A scene or sequence in the idle-screens format."""

    document_prefix: ClassVar = (PREFIX,)

    kind: Literal["saver"]
    scene: dict[str, Any] = Field(default_factory=dict)
    """The document, inline."""
    file: AssetFile | None = None
    """The document, as a JSON file."""
    set: tuple[str, ...] = Field((), exclude=True)
    """Edits to the document, each PATH=VALUE."""
    background: StrictBool = True
    """False leaves the document's background out, so that the layers below show."""
    viewport: tuple[Side, Side] | None = None
    """The browser window to match. By default its short side is 1080, at the output's aspect."""
    headroom: Annotated[float, Field(ge=0, le=MAX_HEADROOM_STOPS, strict=True)] = 0.0
    """How many stops above white `lighter` layers may glow."""
    fonts: tuple[AssetFile, ...] = ()
    """Font files, besides the pinned ones."""
    field_blocks: StrictBool = False
    """Draws a field background in the browser's coarse blocks and steps."""
    segment: Annotated[int, Field(ge=0, strict=True)] = 0
    """The segment that a sequence starts at."""
    seamless: StrictBool = True
    """A looping sequence opens with the transition from its last segment, so that one lap repeats without a cut."""

    _loaded_fonts: Fonts = PrivateAttr(default_factory=Fonts)

    @property
    def loaded_fonts(self) -> Fonts:
        """Every font that the text can need, pinned ones included."""
        return self._loaded_fonts

    @property
    def duration_s(self) -> Fraction:
        """A sequence's length or a looping timeline's lap. What has no end gets ten seconds, or its last key's end."""
        if not is_sequence(self.scene):
            return _own_length_s(self.scene)
        schedule = Schedule(self.scene)
        last = schedule.spec.segments[-1]
        length_s = schedule.length_s + (0 if last.duration else _own_length_s(last.scene))
        return length_s - (0 if schedule.spec.loop else schedule.starts_s[self.segment])

    def laps_s(self) -> Sequence[Fraction | None]:
        return [self.duration_s if self.scene.get("timeline", self.scene).get("loop") is True else None]

    def expectations(self) -> Iterator[tuple[ValuePath, str]]:
        holders: dict[ValuePath, Any] = {(): self.scene, ("bed",): self.scene.get("bed", {})}
        for index, segment in enumerate(self.scene["segments"] if is_sequence(self.scene) else ()):
            holders["segments", index, "scene"] = segment["scene"]
        return ((path, entry) for path, scene in holders.items() for entry in scene.get("expect", ()))

    def keys_by_scene(self) -> list[PaintKeys]:
        return keys_by_scene(self.scene, self.keyframes(in_document=True))

    @model_validator(mode="before")
    @classmethod
    def _read_document(cls, table: Any, info: ValidationInfo) -> Any:
        if not isinstance(table, dict) or ("scene" in table) == ("file" in table):
            raise ValueError('needs either "scene" or "file"')
        name, edits = table.get("file"), table.get("set", ())
        if not isinstance(edits, list | tuple) or not all(isinstance(edit, str) for edit in edits):
            raise ValueError('set: should be a list such as ["background.color=#102030"]')
        assets = info.context
        assert isinstance(assets, Assets)
        try:
            if name is None:
                document = _as_document(table["scene"])
            else:
                if len(data := assets.load(name if isinstance(name, str) else str(name)).data) > MAX_SCENE_BYTES:
                    raise InputError(f"is larger than a scene's limit of {MAX_SCENE_BYTES >> 20} MiB")
                document = parse_document(decode_text(data, name))
            for edit in edits:
                document = _as_document(steered(document, edit))
            document = _checked(document, assets)
        except InputError as error:
            raise ValueError(f"{name}: {error}" if name else str(error)) from None
        return {"seed": own_seed(document)} | table | {"scene": document}

    @model_validator(mode="after")
    def _check_paint_keys(self) -> Self:
        reached = self.keys_by_scene()
        for index, key in enumerate(self.keys):
            for path, value in key.set.items():
                if path.startswith(PREFIX) and (fault := key_fault(reached, path, value)):
                    raise fault_at(("keys", index, "set", path), fault)
        return self

    @model_validator(mode="after")
    def _load_fonts(self, info: ValidationInfo) -> Self:
        assets = info.context
        assert isinstance(assets, Assets)
        segments = len(self.scene["segments"]) if is_sequence(self.scene) else 1
        if self.segment >= segments:
            raise ValueError(f"there is no segment {self.segment}: the last is {segments - 1}")
        folder = PurePath(self.file.name if self.file else "").parent
        home = assets.path_of(self.file).parent if self.file else assets.folder
        names = dict.fromkeys(
            name for holder in (self.scene, *scenes_of(self.scene)) for name in holder.get("fonts", ())
        )
        texts = list(_texts(self.keys_by_scene()))
        with blame_field():
            files = [*self.fonts, *(assets.load((folder / name).as_posix(), home / name) for name in names)]
            self._loaded_fonts = load_fonts(assets, texts, files)
        warn_of_unused(self._loaded_fonts, texts)
        return self

    @field_serializer("scene")
    def _dump_scene(self, scene: Json) -> Json:
        return essence(scene)


def parse_document(text: str) -> Json:
    try:
        return _as_document(json.loads(text))
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid JSON: {explained(error, text)}") from None


def _as_document(tree: Any) -> Json:
    if not isinstance(tree, dict):
        raise InputError("a saver scene must be an object, with schemaVersion, id, label and layers")
    level: list[Any] = [tree]
    for _ in range(MAX_NESTING):
        holders = (node.values() if isinstance(node, dict) else node for node in level if isinstance(node, dict | list))
        level = [member for holder in holders for member in holder]
    if level:
        raise InputError(f"values are nested more than {MAX_NESTING} deep")
    return tree


def _checked(document: Json, assets: Assets) -> Json:
    findings = check_document(document)
    for finding in findings:
        if finding.code:
            assets.warn_once(str(finding), advice_logger)
    if errors := errors_in(findings):
        rest = [f"and {len(errors) - _MOST_ERRORS_SHOWN} more"] if len(errors) > _MOST_ERRORS_SHOWN else []
        raise InputError("; ".join([*map(str, errors[:_MOST_ERRORS_SHOWN]), *rest]))
    return with_scenes(document, repaired)


def _own_length_s(scene: Json) -> Fraction:
    animation = animate(scene)
    return animation.lap_s or max(OPEN_ENDED_S, sample_times(animation)[-1])


def _texts(scenes: Iterable[PaintKeys]) -> Iterator[tuple[str, FontStyle]]:
    """Every string in every font that keys and morphs can bring together. Both pair layers by their place."""
    strings: dict[int, dict[str, None]] = defaultdict(dict)
    fonts: dict[int, dict[str, None]] = defaultdict(dict)
    for keyed in scenes:
        scene = keyed.scene
        keys = [key for track in animate(scene).tracks.values() for key in track.keys]
        for version in (scene, *keyed.versions(), *(with_value(scene, key.path, key.value) for key in keys)):
            for index, sprite in enumerate(layer["sprite"] for layer in version["layers"]):
                if member := {"emoji": "glyphs", "text": "strings", "textBlock": "text"}.get(sprite["kind"]):
                    strings[index] |= dict.fromkeys(sprite[member] if member != "text" else [sprite[member]])
                    fonts[index][EMOJI_FONT if member == "glyphs" else sprite.get("font", "")] = None
    return ((text, parse_font(font)) for index in strings for text in strings[index] for font in fonts[index])
