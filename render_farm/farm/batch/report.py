"""The morning report: JSON for machines, and a page with thumbnails for people."""

import json
import os
from datetime import timedelta
from importlib.resources import files
from pathlib import Path
from urllib.parse import quote

from render_farm.core.files import check_report, write_error, write_report
from render_farm.delivery.sequence import Sequence
from render_farm.farm.batch.options import BatchOptions
from render_farm.farm.batch.results import BatchReport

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
        import jinja2

        source = (files(__package__) / "report.html").read_text("utf-8")
        pages = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
        return pages.from_string(source).render(
            report=report,
            took=timedelta(seconds=round(report.seconds)),
            variants=sorted(report.outcomes, key=lambda outcome: _MOST_URGENT_FIRST.index(outcome.status)),
            link=self._link,
        )

    def _link(self, path: Path) -> str:
        return quote(os.fsencode(os.path.relpath(path.parent if Sequence.parse(path) else path, self._folder)))
