"""The morning report: JSON for machines, and a page with thumbnails for people."""

import contextlib
import json
import os
from collections.abc import Collection
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import quote

from rich.filesize import decimal

from render_farm.core.errors import RenderFarmError
from render_farm.core.files import write_error
from render_farm.core.reports import check_report, filled_page, write_report
from render_farm.core.urls import Url, path_or_url
from render_farm.delivery.sequence import Sequence
from render_farm.farm.batch.options import BatchOptions
from render_farm.farm.batch.results import BatchReport, relative_to
from render_farm.farm.folder import open_folder

_MOST_URGENT_FIRST = ("failed", "pending", "rendered", "kept")
# What reports from release 0.1.0, which have no seal, look like.
_UNSEALED = {
    ".json": rb'\{\s+"version": 1,\s+"job": .*"preflight_s"',
    ".html": rb"<!doctype html>.*Find a variant, a file or a cause",
}


class ReportFolder:
    """Shards share it, each under its own name. Thumbnails are named by key, so a later run shows those of this one."""

    def __init__(self, folder: Path, options: BatchOptions) -> None:
        self._folder = folder
        self._name = f"report{options.shard.suffix if options.shard else ''}{'-only' if options.only else ''}"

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

    def write(self, report: BatchReport, named: Collection[Path] | None) -> Path:
        """`named` is every output of the job, if the preflight got that far. Gives the page's path."""
        for outcome in report.outcomes:
            if outcome.thumbnail and (outcome.status in ("failed", "pending") or not outcome.thumbnail.exists()):
                outcome.thumbnail = None
        self.prepare()
        self._compare_with_last(report, named)
        for suffix, data in ((".json", json.dumps(report.as_json(), indent=2).encode()), (".html", self._page(report))):
            write_report(self._folder / f"{self._name}{suffix}", data, _UNSEALED[suffix])
        return self._folder / f"{self._name}.html"

    def _compare_with_last(self, report: BatchReport, named: Collection[Path] | None) -> None:
        """Finds the outputs that no variant names any more, and drops the thumbnails that none shows."""
        try:
            last = json.loads((self._folder / f"{self._name}.json").read_bytes())
        except (FileNotFoundError, ValueError):
            return
        # Release 0.1.0's paths start from where it was run.
        start = report.folder if "orphans" in last else Path(last["working_folder"])

        current = set(map(_normal, named or ()))
        redrawn = {_normal(path) for outcome in report.outcomes if outcome.thumbnail for path in outcome.paths}
        shown = {outcome.thumbnail.name for outcome in report.outcomes if outcome.thumbnail}
        orphans: list[Any] = [{"outputs": [{"path": path}], "thumbnail": None} for path in last.get("orphans", ())]
        gone: dict[Path, None] = {}
        unchecked: dict[tuple[str, str], dict[str, Any]] = {}
        for variant in (*orphans, *last.get("unchecked", ()), *last["variants"]):
            paths = [_normal(start / path_or_url(output["path"])) for output in variant["outputs"]]
            thumbnail = variant["thumbnail"] and Path(variant["thumbnail"]).name
            if named is not None:
                gone |= dict.fromkeys(path for path in paths if path not in current)
            is_spare = thumbnail and thumbnail not in shown
            if is_spare and named is not None and (current.isdisjoint(paths) or not redrawn.isdisjoint(paths)):
                self.thumbnail_path(Path(thumbnail).stem).unlink(missing_ok=True)
            elif is_spare or named is None:
                outputs = [{"path": relative_to(report.folder, path)} for path in paths]
                unchecked[str(outputs), thumbnail] = {"outputs": outputs, "thumbnail": thumbnail}
        report.orphans, report.unchecked = list(filter(_is_there, gone)), list(unchecked.values())

    def _page(self, report: BatchReport) -> bytes:
        return filled_page(
            __file__,
            report=report,
            took=timedelta(seconds=round(report.seconds)),
            variants=sorted(report.outcomes, key=lambda outcome: _MOST_URGENT_FIRST.index(outcome.status)),
            link=self._link,
            shown=lambda path: relative_to(report.folder, path),
            size=decimal,
        )

    def _link(self, path: Path) -> str | None:
        if isinstance(path, Url):
            return None
        target = Path(relative_to(self._folder, path.parent if Sequence.parse(path) else path))
        return target.as_uri() if target.is_absolute() else quote(os.fsencode(target.as_posix()))


def _normal(path: Path) -> Path:
    return path if isinstance(path, Url) else Path(os.path.abspath(path))  # noqa: PTH100 (links stay as named)


def _is_there(path: Path) -> bool:
    """If that cannot be told, it is taken to be."""
    with contextlib.suppress(RenderFarmError, OSError):
        folder, sequence = open_folder(path.parent), Sequence.parse(path)
        if sequence:
            return any(sequence.number_of(name) is not None for name in folder.names(sequence.prefix))
        return path.name in folder.names(path.name)
    return True
