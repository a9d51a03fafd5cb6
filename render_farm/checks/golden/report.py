"""One self-contained HTML page that shows how failed cases differ from their reference frames."""

import base64
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from render_farm.checks.golden.check import CaseResult, Comparison
from render_farm.checks.golden.colour_difference import delta_e_itp
from render_farm.core.arrays import Array
from render_farm.core.picture import REFERENCE_WHITE_NITS
from render_farm.core.reports import check_report, filled_page, write_report

_UNSEALED = rb"<!doctype html>.{,400}<title>[^<]* cases failed</title>.*\.map\(show\)\);\s*</script>\s*\Z"


def check_page(path: Path) -> None:
    check_report(path, _UNSEALED)


def write_page(path: Path | None, lock: Path, outcomes: Sequence[CaseResult]) -> Path:
    """By default, beside the lock."""
    path = path or lock.with_name(f"{lock.name}.html")
    failed = [outcome for outcome in outcomes if not outcome.passed]
    page = filled_page(__file__, lock=lock, failed=failed, total=len(outcomes), measure=_measured, packed=_packed)
    write_report(path, page, _UNSEALED)
    return path


def _packed(values: Array) -> str:
    return base64.b64encode(zlib.compress(values.astype("<f4").tobytes(), 3)).decode()


def _described(pixel: Array) -> str:
    nits = ", ".join(f"{value * REFERENCE_WHITE_NITS:.2f}" for value in pixel[:3].tolist())
    return f"{nits} nits, alpha {pixel[3]:.4g}"


def _measured(comparison: Comparison) -> dict[str, Any]:
    old, new = comparison.old, comparison.new
    differs = (old != new).any(axis=-1)
    # Any change at all must show on the map, even one in alpha or beyond the range of the measure.
    error = np.maximum(delta_e_itp(old, new), 1e-6) * differs
    y, x = np.unravel_index(error.argmax(), error.shape)
    counts = f"{differs.sum():,} of {differs.size:,}"
    return {
        "error": error,
        "x": x,
        "y": y,
        "counts": counts,
        "was": _described(old[y, x]),
        "now": _described(new[y, x]),
    }
