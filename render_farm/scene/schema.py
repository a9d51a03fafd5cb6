"""The JSON Schema of TOML scenes, from the models that validate them."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from render_farm.core.registry import registered
from render_farm.effects.effect import effect_kinds, effect_model
from render_farm.scene.kinds import class_of
from render_farm.scene.load import ASPECTS, SceneFile

_VARIABLE = {"type": "string", "pattern": r"^\$\{[^{}]+\}$"}
_FILE_ALONE = {"type": "object", "required": ["file"], "not": {"required": ["kind"]}}


def scene_schema() -> dict[str, Any]:
    kinds = [class_of(kind, "model") for kind in registered()]
    effects = [effect_model(kind) for kind in effect_kinds()]
    references, schema = models_json_schema([(model, "validation") for model in (SceneFile, *kinds, *effects)])
    definitions = schema["$defs"]
    any_effect = [*(references[effect, "validation"] for effect in effects), {"enum": list(effect_kinds())}]
    for field in (field for table in definitions.values() for field in table.get("properties", {}).values()):
        if field.get("items") == {"format": "effect"}:
            field["items"] = {"oneOf": any_effect}
    top = definitions.pop(SceneFile.__name__)
    for definition in definitions.values():
        fields = definition.get("properties", {})
        fields |= {name: _as_written(field) for name, field in fields.items() if name != "kind"}
    for kind in kinds:
        layer, changes = definitions[kind.__name__], f"{kind.__name__}Changes"
        fields = {name: field for name, field in layer["properties"].items() if name != "kind"}
        definitions[changes] = {"type": "object", "additionalProperties": False, "properties": fields}
        for aspect in ASPECTS:
            description = f"Values that replace the layer's own in a {aspect} frame."
            layer["properties"][aspect] = {"$ref": f"#/$defs/{changes}", "description": description}
    for name in ("duration", "seed", "tempo", "first_beat"):
        top["properties"][name] = _as_written(top["properties"][name])
    top["properties"]["layers"]["items"] = {"oneOf": [*(references[kind, "validation"] for kind in kinds), _FILE_ALONE]}
    return {"$schema": GenerateJsonSchema.schema_dialect, **top, "title": "render-farm scene", "$defs": definitions}


def _as_written(field: dict[str, Any]) -> dict[str, Any]:
    """Any value may be a variable. Defaults that are lists are dropped, since colours are not held as written."""
    notes = {name: field[name] for name in ("description", "default") if isinstance(field.get(name), str | int | float)}
    shape = {name: value for name, value in field.items() if name not in ("title", "description", "default")}
    return notes | {"anyOf": [shape, _VARIABLE]}
