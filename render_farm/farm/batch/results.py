"""What became of each variant, and of the batch."""

import os
from collections import Counter
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, get_args

from render_farm.core.errors import RenderFarmError
from render_farm.core.urls import Url, without_secrets
from render_farm.farm.output_files import OutputResult
from render_farm.farm.scheduler.workers import WorkerRecord

# `pending` is for a variant that the run ended before, and for all that a dry run would render.
Status = Literal["rendered", "kept", "failed", "pending"]

REPORT_VERSION = 1


def relative_to(folder: Path, path: Path) -> str:
    try:
        return str(path) if isinstance(path, Url) else Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # It is on another drive.
        return str(path.absolute())


@dataclass
class VariantResult:
    """`worker_s` is the time that workers spent on it. `retries` says what went wrong on the way."""

    number: int
    label: str
    values: dict[str, str] = field(default_factory=dict)  # Its row's cells, and what the matrix chose.
    status: Status = "pending"
    cause: str | None = None
    paths: list[Path] = field(default_factory=list)
    results: list[OutputResult] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    retries: list[str] = field(default_factory=list)
    workers: list[str] = field(default_factory=list)
    frames_drawn: int = 0
    worker_s: float = 0.0
    thumbnail: Path | None = None
    retry_command: str | None = None

    def fail(self, cause: str) -> None:
        """The first cause stands."""
        if self.status != "failed":
            self.status, self.cause = "failed", without_secrets(cause)

    def as_json(self, folder: Path) -> dict[str, Any]:
        """With paths that start from `folder`."""
        facts = {result.path: result.as_json() for result in self.results}
        outputs = [facts.get(path, {}) | {"path": relative_to(folder, path)} for path in self.paths]
        for output, result in zip(outputs, self.results, strict=False):
            if result.path not in self.paths:
                output["shard_folder"] = relative_to(folder, result.path)
        return {
            "variant": self.number,
            "label": self.label,
            "values": self.values,
            "status": self.status,
            "cause": self.cause,
            "outputs": outputs,
            "warnings": self.warnings,
            "retries": self.retries,
            "workers": self.workers,
            "frames_drawn": self.frames_drawn,
            "worker_s": round(self.worker_s, 3),
            "thumbnail": self.thumbnail and relative_to(folder, self.thumbnail),
            "retry_command": self.retry_command,
        }


@dataclass(frozen=True)
class Estimate:
    """Of the work that is left, from a sample of its chunks. `free_bytes` is that of the outputs' disks, if any."""

    frames: int
    seconds: float
    workers: int
    bytes: int
    free_bytes: int | None


@dataclass
class BatchReport:
    """`stopped_by` is what ended the run early. `page` is where the HTML report was written, beside the JSON one."""

    job: Path | None  # None for a job that was given as a dictionary.
    started: datetime
    outcomes: list[VariantResult]
    workers: list[WorkerRecord] = field(default_factory=list)
    seconds: float = 0.0
    preflight_s: float = 0.0
    estimate: Estimate | None = None
    stopped_by: RenderFarmError | KeyboardInterrupt | None = None
    retry_command: str | None = None
    page: Path | None = None
    orphans: list[Path] = field(default_factory=list)  # Outputs of earlier runs that no variant names any more.
    # Outputs and thumbnails of earlier runs that this one could not judge, for the next to look at.
    unchecked: list[dict[str, Any]] = field(default_factory=list)

    @property
    def folder(self) -> Path:
        """Where the job's paths start."""
        return self.job.parent if self.job else Path()

    @property
    def counts(self) -> dict[Status, int]:
        counts = Counter(outcome.status for outcome in self.outcomes)
        return {status: counts[status] for status in get_args(Status)}

    @property
    def failures(self) -> list[VariantResult]:
        return [outcome for outcome in self.outcomes if outcome.status == "failed"]

    @property
    def stop_reason(self) -> str | None:
        return None if self.stopped_by is None else str(self.stopped_by) or "interrupted"

    @property
    def summary(self) -> str:
        counts = ", ".join(f"{count:,} {status}" for status, count in self.counts.items() if count)
        return f"{self.job.name if self.job else 'batch'}: {counts or 'no variants'}"

    def as_json(self) -> dict[str, Any]:
        return {
            "version": REPORT_VERSION,
            "job": self.job and self.job.name,
            "working_folder": str(self.folder.absolute()),
            "started": self.started.isoformat(timespec="seconds"),
            "seconds": round(self.seconds, 3),
            "preflight_s": round(self.preflight_s, 3),
            "counts": self.counts,
            "stopped_by": self.stop_reason,
            "retry_command": self.retry_command,
            "estimate": self.estimate and asdict(self.estimate),
            "workers": [asdict(worker) | {"busy_s": round(worker.busy_s, 3)} for worker in self.workers],
            "variants": [outcome.as_json(self.folder) for outcome in self.outcomes],
            "orphans": [relative_to(self.folder, path) for path in self.orphans],
            "unchecked": self.unchecked,
        }
