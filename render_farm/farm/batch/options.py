"""How to run a batch, as against what it renders."""

import importlib.util
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from render_farm.core.errors import InputError
from render_farm.farm.scheduler.workers import DEFAULT_TIMEOUT_S

MAX_TIMEOUT_S = 7 * 24 * 3600
MAX_WORKERS = 1024


class Shard(NamedTuple):
    """Part `number` of `of`, counted from 1."""

    number: int
    of: int

    @classmethod
    def parse(cls, text: str) -> "Shard":
        if not (match := re.fullmatch(r"(\d{1,9})/(\d{1,9})", text.strip())):
            raise InputError(f"shard {text!r} is not I/N, such as 1/4")
        return cls(int(match[1]), int(match[2]))

    def holds(self, variant: int) -> bool:
        """Variants are dealt in rounds, each starting one shard on, so that no shard gets all those of one size."""
        round, place = divmod(variant - 1, self.of)
        return (round + place) % self.of == self.number - 1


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
        if self.shard and not 1 <= self.shard.number <= self.shard.of:
            raise InputError(f"there is no shard {self.shard.number}/{self.shard.of}: I in I/N runs from 1 to N")
        if self.workers is not None and not 1 <= self.workers <= MAX_WORKERS:
            raise InputError(f"workers must be from 1 to {MAX_WORKERS}, not {self.workers}")
        if self.workers and self.scheduler is not None:
            raise InputError("give workers or a scheduler, not both: a cluster has its own")
        if self.scheduler is not None:
            _check_scheduler(self.scheduler)
        if not 0 < self.timeout_s <= MAX_TIMEOUT_S:
            raise InputError(f"the time-out must be above 0 and at most {MAX_TIMEOUT_S} s, not {self.timeout_s:g}")

    def command(self, job: Path) -> str:
        """The command line of these options, which can be run from any folder."""
        words = ["render-farm", "batch", str(job.absolute())]
        words += ["--update"] * self.update + ["--overwrite"] * self.overwrite + ["--keep-going"] * self.keep_going
        values = {
            "--scheduler": self.scheduler,
            "--workers": self.workers,
            "--adapter": self.adapter,
            "--shard": self.shard and f"{self.shard.number}/{self.shard.of}",
            "--timeout": self.timeout_s != DEFAULT_TIMEOUT_S and f"{self.timeout_s:g}",
            "--report": self.report_folder and self.report_folder.absolute(),
        }
        for option, value in [*values.items(), *(("--only", number) for number in self.only)]:
            words += [option, str(value)] if value else []
        return shlex.join(words)


def _check_scheduler(address: str) -> None:
    # Without a host, Dask would start a cluster of its own, or probe the network for this machine's address.
    if not re.fullmatch(r"((tcp|tls)://)?([\w.-]+|\[[\da-fA-F:.]+\]):\d{1,5}", address):
        raise InputError(f"scheduler {address!r} is not an address such as tcp://127.0.0.1:8786")
    if not importlib.util.find_spec("distributed"):
        raise InputError("--scheduler needs Dask: pip install 'render-farm[cluster]'")
