"""How to run a batch, as against what it renders."""

import os
import shlex
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from render_farm.core.errors import InputError
from render_farm.farm.scheduler import DEFAULT_TIMEOUT_S
from render_farm.farm.scheduler.workers import check_cluster_options
from render_farm.farm.shard import Shard

MAX_WORKERS = 1024


@dataclass(frozen=True)
class BatchOptions:
    """`render-farm batch`'s options. `timeout_s` is how long a worker may take over one frame."""

    overwrite: bool = False
    keep_going: bool = False
    dry_run: bool = False
    scheduler: str | None = None
    workers: int | None = None
    adapter: str | None = None
    shard: Shard | None = None
    only: Sequence[int] = ()
    timeout_s: float = DEFAULT_TIMEOUT_S
    report_folder: Path | None = None
    update: bool = False

    def __post_init__(self) -> None:
        if self.workers is not None and not 1 <= self.workers <= MAX_WORKERS:
            raise InputError(f"workers must be from 1 to {MAX_WORKERS}, not {self.workers}")
        if self.workers and self.scheduler is not None:
            raise InputError("give workers or a scheduler, not both: a cluster has its own")
        check_cluster_options(self.scheduler, self.timeout_s)

    def command(self, job: Path) -> str:
        """The command line of these options, which can be run from any folder."""
        words = ["render-farm", "batch", str(job.absolute())]
        words += ["--update"] * self.update + ["--overwrite"] * self.overwrite + ["--keep-going"] * self.keep_going
        values = {
            "--scheduler": self.scheduler,
            "--workers": self.workers,
            "--adapter": self.adapter,
            "--shard": self.shard,
            "--timeout": self.timeout_s != DEFAULT_TIMEOUT_S and f"{self.timeout_s:g}",
            "--report": self.report_folder and self.report_folder.absolute(),
        }
        for option, value in [*values.items(), *(("--only", number) for number in self.only)]:
            words += [option, str(value)] if value else []
        return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
