"""Writes an action as a function signature, which takes a third of the tokens of its JSON Schema."""

import json
from typing import Any

from exectax.actions import ActionSpec
from exectax.llm.schemas import Schema, resolved

_MAX_DEPTH = 6
_CONSTRAINTS = (
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "pattern", "format", "minItems", "maxItems", "uniqueItems"),
)


def signature(action: ActionSpec) -> str:
    arguments = _fields(resolved(action.schema, action.schema), action.schema, 0)
    return f"{action.name}({arguments}): {' '.join(action.description.split())}".removesuffix(": ")


def _fields(schema: Schema, root: Schema, depth: int) -> str:
    fields = []
    for name, field in schema.get("properties", {}).items():
        mark = "" if name in schema.get("required", ()) else "?"
        notes = field if isinstance(field, dict) else {}
        default = "" if notes.get("default") is None else f" = {_json(notes['default'])}"
        description = f" ({notes['description']})" if notes.get("description") else ""
        kind = _type(field, root, depth + 1)
        fields.append(f"{name}{mark}: {kind.removesuffix(' | null') if mark else kind}{default}{description}")
    return ", ".join(fields)


def _type(schema: Any, root: Schema, depth: int) -> str:
    schema = resolved(schema, root)
    if depth > _MAX_DEPTH:
        return "..."
    if "const" in schema or "enum" in schema:
        return " | ".join(map(_json, schema.get("enum", [schema.get("const")])))
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return " | ".join(_type(option, root, depth + 1) for option in options)
    if schema.get("properties"):
        return f"{{{_fields(schema, root, depth)}}}"
    if items := schema.get("prefixItems"):
        return f"[{', '.join(_type(item, root, depth + 1) for item in items)}]"
    kind = schema.get("type", "any")
    if kind == "array":
        kind = f"list[{_type(schema.get('items'), root, depth + 1)}]"
    elif isinstance(values := schema.get("additionalProperties"), dict):
        kind = f"dict[string, {_type(values, root, depth + 1)}]"
    constraints = "".join(f" {key}={schema[key]}" for key in _CONSTRAINTS if key in schema)
    return f"{' | '.join(kind) if isinstance(kind, list) else kind}{constraints}"


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
