"""Reads back the record that every file of ours carries."""

import json
from collections.abc import Iterable
from typing import Any

from render_farm.exact.hashes import digest


def parse_provenance(text: str | bytes | None) -> dict[str, Any] | None:
    """The facts in a comment or an attribute, or None if another program wrote it."""
    try:
        facts = json.loads(text or "")
    except (ValueError, RecursionError):
        return None
    return facts if isinstance(facts, dict) and str(facts.get("renderer")).startswith("render-farm ") else None


def pictures_digest(packets: Iterable[bytes]) -> str:
    """Tells our own encode from any other. Only packets' ends count, since a muxer rewrites their starts."""
    return digest(packet[-4:] for packet in packets)[:16]
