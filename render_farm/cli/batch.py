"""`render-farm batch`."""

import contextlib
import json
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from render_farm.cli import options as shared
from render_farm.cli.messages import json_option, print_error, print_json, printable
from render_farm.cli.progress import show_progress
from render_farm.core.errors import RenderFarmError
from render_farm.farm.batch.options import BatchOptions

if TYPE_CHECKING:
    from render_farm.farm.batch.results import BatchReport

_MAX_FAILURES_SHOWN = 20


@click.command("batch")
@click.argument("job", type=Path, metavar="JOB.toml")
@shared.option_group(
    "options",
    BatchOptions,
    dry_run=click.option("--dry-run", is_flag=True, help="Check every variant, estimate time and size, write nothing."),
    keep_going=click.option("--keep-going", is_flag=True, help="Render the rest when the preflight finds faults."),
    update=shared.update_option,
    overwrite=shared.overwrite_option,
    only=click.option("--only", type=int, multiple=True, metavar="N", help="Only this variant. Repeatable."),
    shard=shared.shard_option,
    scheduler=shared.scheduler_option,
    workers=click.option(
        "--workers", type=int, metavar="N", help="Local worker processes. By default, one for each core."
    ),
    adapter=click.option(
        "--adapter",
        metavar="TEXT",
        help="Only adapters with this in their name. By default, workers take the GPUs in turn.",
    ),
    timeout_s=shared.timeout_option,
    report_folder=click.option(
        "--report",
        "report_folder",
        type=Path,
        metavar="FOLDER",
        help="Where the report goes. By default, JOB.report beside the job file.",
    ),
)
@json_option
@click.option("--json-progress", is_flag=True, help="Print a line of JSON for each event, as it happens.")
def command(job: Path, options: BatchOptions, as_json: bool, json_progress: bool) -> int:
    """Make what is missing of the renders that JOB.toml describes."""
    from render_farm.farm.batch.run import run_batch

    with contextlib.nullcontext() if json_progress else show_progress() as progress:
        report = run_batch(job, options, progress=progress, listener=_print_line if json_progress else None)
    if as_json and json_progress:
        _print_line({"event": "report", **report.as_json()})
    elif as_json:
        print_json(report.as_json())
    elif not json_progress:
        _print_summary(report)
    _print_failures(report)
    if report.stopped_by:
        raise report.stopped_by
    return RenderFarmError.exit_code if report.failures else 0


def _print_line(event: dict[str, Any]) -> None:
    click.echo(json.dumps(event))


def _print_summary(report: "BatchReport") -> None:
    from rich.filesize import decimal

    click.echo(f"{printable(report.summary)} in {report.seconds:.1f} s")
    if (guess := report.estimate) and report.counts["pending"]:
        click.echo(
            f"to render: {guess.frames:,} frames in about {timedelta(seconds=round(guess.seconds))} "
            f"on {guess.workers} worker{'s' * (guess.workers != 1)}, "
            f"about {decimal(guess.bytes)}{f' of the {decimal(guess.free_bytes)} free' if guess.free_bytes else ''}"
        )
    if report.orphans:
        click.echo(f"outputs that the job no longer names, and that were left alone: {len(report.orphans):,}")
    if report.page:
        click.echo(f"report: {printable(str(report.page))}")
        if report.retry_command:
            click.echo(f"to make what is missing: {printable(report.retry_command)}")


def _print_failures(report: "BatchReport") -> None:
    failures = report.failures
    for outcome in failures[:_MAX_FAILURES_SHOWN]:
        print_error(f"variant {outcome.number} ({outcome.label}): {outcome.cause}")
    if len(failures) > _MAX_FAILURES_SHOWN:
        print_error(f"{len(failures) - _MAX_FAILURES_SHOWN:,} more variants failed: --json lists all")
