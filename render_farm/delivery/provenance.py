"""Reads back the record that every file of ours carries."""

import json
from typing import Any


def parse_provenance(text: str | bytes | None) -> dict[str, Any] | None:
    """The facts in a comment or an attribute, or None if another program wrote it."""
    try:
        facts = json.loads(text or "")
    except (ValueError, RecursionError):
        return None
    return facts if isinstance(facts, dict) and str(facts.get("renderer")).startswith("render-farm ") else None
