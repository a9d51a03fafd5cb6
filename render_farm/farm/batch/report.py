"""The morning report: JSON for machines, and a page with thumbnails for people."""

import json
import os
from datetime import timedelta
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template
from urllib.parse import quote

from render_farm.core.files import check_report, write_error, write_report
from render_farm.delivery.sequence import Sequence
from render_farm.farm.batch.options import BatchOptions
from render_farm.farm.batch.outcome import BatchReport, Outcome, WorkerRecord

_PAGE = Template((files(__package__) / "report.html").read_text("utf-8"))
_MOST_URGENT_FIRST = ("failed", "pending", "rendered", "kept")
# What reports from release 0.1.0, which have no seal, look like.
_UNSEALED = {
    ".json": rb'\{\s+"version": 1,\s+"job": .*"preflight_s"',
    ".html": rb"<!doctype html>.*Find a variant, a file or a cause",
}


class ReportFolder:
    """Shards share it, each under its own name. Thumbnails are named by key, so a later run shows those of this one."""

    def __init__(self, job: Path, options: BatchOptions) -> None:
        self._folder = options.report_folder or job.with_name(f"{job.stem}.report")
        shard = f"-{options.shard.number}-of-{options.shard.of}" if options.shard else ""
        self._name = f"report{shard}{'-only' if options.only else ''}"

    def prepare(self) -> None:
        """A folder that cannot be made should show in the evening, not in the morning."""
        for suffix, unsealed in _UNSEALED.items():
            check_report(self._folder / f"{self._name}{suffix}", unsealed)
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise write_error(error, self._folder) from None

    def thumbnail_path(self, key: str) -> Path:
        return self._folder / "thumbnails" / f"{key}.jpg"

    def write(self, report: BatchReport) -> Path:
        """Gives the page's path."""
        for outcome in report.outcomes:
            if outcome.thumbnail and (outcome.status in ("failed", "pending") or not outcome.thumbnail.exists()):
                outcome.thumbnail = None
        for suffix, text in ((".json", json.dumps(report.as_json(), indent=2)), (".html", self._page(report))):
            write_report(self._folder / f"{self._name}{suffix}", text.encode(errors="replace"), _UNSEALED[suffix])
        return self._folder / f"{self._name}.html"

    def _page(self, report: BatchReport) -> str:
        frames = sum(outcome.frames_drawn for outcome in report.outcomes)
        took = timedelta(seconds=round(report.seconds))
        pace = f", and drew {frames:,} frames at {frames / report.seconds:,.1f} a second" if frames else ""
        outcomes = sorted(report.outcomes, key=lambda outcome: _MOST_URGENT_FIRST.index(outcome.status))
        return _PAGE.substitute(
            title=escape(report.summary),
            timing=f"Started {report.started:%Y-%m-%d %H:%M %Z}, took {took}{pace}.",
            stopped=_element("p", report.stop_reason and f"Stopped early: {report.stop_reason}", "cause"),
            retry=f"<p>To make only what is missing:</p>{_element('code', report.retry_command)}"
            * bool(report.retry_command),
            variants="\n".join(map(self._card, outcomes)),
            workers="\n".join(map(_worker_row, report.workers)),
            workers_state="" if report.workers else "hidden",
        )

    def _card(self, outcome: Outcome) -> str:
        is_made = outcome.status in ("rendered", "kept")
        timing = f", {outcome.frames_drawn:,} frames in {outcome.worker_s:.1f} s" if outcome.frames_drawn else ""
        parts = [
            f'<img loading="lazy" alt="" src="{self._url(outcome.thumbnail)}">' if outcome.thumbnail else "",
            _element("h3", f"{outcome.number}. {outcome.label}"),
            _element("p", outcome.status + timing, "status"),
            _element("p", outcome.cause, "cause"),
            _element("code", outcome.retry_command),
            *(self._link(path) if is_made else _element("p", str(path), "path") for path in outcome.paths),
            *(_element("p", warning, "warning") for warning in outcome.warnings),
            *(_element("p", f"Tried again: {problem}", "warning") for problem in outcome.retries),
        ]
        return f'<article class="{outcome.status}">{"".join(parts)}</article>'

    def _link(self, path: Path) -> str:
        target = path.parent if Sequence.parse(path) else path
        return f'<p class="path"><a href="{self._url(target)}">{escape(str(path))}</a></p>'

    def _url(self, path: Path) -> str:
        return quote(os.fsencode(os.path.relpath(path, self._folder)))


def _element(tag: str, text: str | None, kind: str = "") -> str:
    return f'<{tag} class="{kind}">{escape(text)}</{tag}>' if text else ""


def _worker_row(worker: WorkerRecord) -> str:
    cells = (
        worker.name,
        worker.adapter,
        f"{worker.chunks:,}",
        f"{worker.frames:,}",
        f"{worker.busy_s:,.1f} s",
        worker.problem,
    )
    return "<tr>" + "".join("<td>" + escape(cell or "") + "</td>" for cell in cells) + "</tr>"
