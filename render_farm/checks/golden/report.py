"""One self-contained HTML page that shows how failed cases differ from their reference frames."""

import base64
import html
import zlib
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from string import Template

import numpy as np

from render_farm.checks.golden.check import CaseResult, Comparison
from render_farm.checks.golden.colour_difference import delta_e_itp
from render_farm.core.arrays import Array
from render_farm.core.files import write_whole
from render_farm.core.picture import REFERENCE_WHITE_NITS

_PAGE = Template((files(__package__) / "report.html").read_text("utf-8"))


def default_report_path(lock: Path) -> Path:
    return lock.with_name(f"{lock.name}.html")


def write_report(path: Path, lock: Path, outcomes: Sequence[CaseResult]) -> None:
    failed = [outcome for outcome in outcomes if not outcome.passed]
    title = f"{lock.name}: {len(failed)} of {len(outcomes)} cases failed"
    page = _PAGE.substitute(title=html.escape(title), sections="".join(map(_section, failed)))
    write_whole(path, page.encode(errors="replace"))


def _section(outcome: CaseResult) -> str:
    pictures = _pictures(outcome.comparison) if outcome.comparison else ""
    name, explanation = html.escape(outcome.name), html.escape(outcome.explanation)
    return f"<section><h2>{name}</h2><pre>{explanation}</pre>{pictures}</section>"


def _packed(values: Array) -> str:
    return base64.b64encode(zlib.compress(values.astype("<f4").tobytes(), 3)).decode()


def _described(pixel: Array) -> str:
    nits = ", ".join(f"{value * REFERENCE_WHITE_NITS:.2f}" for value in pixel[:3].tolist())
    return f"{nits} nits, alpha {pixel[3]:.4g}"


def _pictures(comparison: Comparison) -> str:
    old, new = comparison.old, comparison.new
    height, width = old.shape[:2]
    differs = (old != new).any(axis=-1)
    # Any change at all must show on the map, even one in alpha or beyond the range of the measure.
    error = np.maximum(delta_e_itp(old, new), 1e-6) * differs
    y, x = np.unravel_index(error.argmax(), error.shape)
    canvas = f'width="{width}" height="{height}"'
    return f"""
<div class="frames" data-old="{_packed(old)}" data-new="{_packed(new)}" data-error="{_packed(error)}"
     data-x="{x}" data-y="{y}">
<p>Frame {comparison.frame} in {comparison.range.upper()}: {differs.sum():,} of {differs.size:,} pixels differ.</p>
<p class="worst">The worst pixel is ({x}, {y}), circled, with &Delta;E ITP {error[y, x]:.3g}.
It was {_described(old[y, x])}; it is {_described(new[y, x])}.</p>
<label>Exposure <input class="exposure" type="range" min="-6" max="6" step="0.25" value="0">
<output>0</output> stops</label>
<div class="grid">
<figure><canvas class="old" {canvas}></canvas><figcaption>Recorded</figcaption></figure>
<figure><canvas class="new" {canvas}></canvas><figcaption>Now</figcaption></figure>
<figure><canvas class="wiped" {canvas}></canvas>
<figcaption>Recorded <input class="wipe" aria-label="Wipe" type="range" max="{width}" value="{width // 2}">
Now</figcaption></figure>
<figure><canvas class="heat" {canvas}></canvas>
<figcaption>&Delta;E ITP: above 0 <span class="scale"></span> 100. The middle is 1, just visible.</figcaption></figure>
</div></div>"""
