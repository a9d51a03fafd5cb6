"""`render-farm golden record` and `golden check`."""

import itertools
import logging
import shlex
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from render_farm.checks.golden.case import DEFAULT_FRAME_COUNT, DEFAULT_SIZE, Subject
from render_farm.cli.messages import json_option, print_json, printable
from render_farm.cli.options import Shot, adapter_option, scene_options, shot_options
from render_farm.core.errors import InputError, RenderFarmError
from render_farm.scene.model import SceneOptions

if TYPE_CHECKING:
    from render_farm.checks.golden.check import CaseResult


@click.group("golden")
def command() -> None:
    """Guard scenes with a lock file of exact hashes, recorded on any machine and checked on any other."""


@command.command("record")
@click.argument("lock", type=Path)
@click.argument("sources", metavar="[SCENE]...", nargs=-1)
@shot_options(DEFAULT_SIZE)
@click.option(
    "--count", type=int, metavar="N", help=f"Frames to spread over the clip.  [default: {DEFAULT_FRAME_COUNT}]"
)
@scene_options
@click.option("--references", is_flag=True, help="Keep the frames beside the lock, for reports of failures.")
@click.option("--prune", is_flag=True, help="Drop the cases whose scene has gone.")
@adapter_option
@json_option
def record_command(
    lock: Path,
    sources: tuple[str, ...],
    shot: Shot,
    count: int | None,
    options: SceneOptions,
    references: bool,
    prune: bool,
    adapter: str | None,
    as_json: bool,
) -> None:
    """Add each SCENE to LOCK, or record it again. With no SCENE, accept the present pictures of every case."""
    from render_farm.checks.golden.record import record

    subjects = [_subject(source, shot, count, options) for source in sources]
    if not sources and _subject("", shot, count, options) != Subject(""):
        raise InputError("settings apply to the scenes that you name; with none, each case keeps its own")
    in_lock = [subject.for_lock(Path(), lock.parent) for subject in subjects]
    results = record(lock, in_lock, references=references, prune=prune, adapter=adapter)
    if as_json:
        print_json([result._asdict() for result in results])
        return
    for result in results:
        click.echo(printable(f"{result.status:9} {result.name}" + (f": {result.message}" if result.message else "")))


def _subject(source: str, shot: Shot, count: int | None, options: SceneOptions) -> Subject:
    return Subject(
        source,
        **asdict(shot),
        count=count,
        seed=options.seed,
        set=options.overrides,
        viewport=str(options.viewport) if options.viewport else None,
        headroom=options.headroom_stops,
        font=tuple(map(str, options.fonts)),
        field_blocks=options.field_blocks,
    )


@command.command("check")
@click.argument("lock", type=Path)
@click.argument("sources", metavar="[SCENE]...", nargs=-1)
@click.option("--state-only", is_flag=True, help="Check scenes, assets and simulations. Needs no adapter.")
@click.option("--report", type=Path, metavar="FILE.html", help="Where a failure's report goes.  [default: LOCK.html]")
@click.option("--junit", type=Path, metavar="FILE.xml", help="Also write the results as JUnit XML.")
@adapter_option
@json_option
def check_command(
    lock: Path,
    sources: tuple[str, ...],
    state_only: bool,
    report: Path | None,
    junit: Path | None,
    adapter: str | None,
    as_json: bool,
) -> int:
    """Draw every case of LOCK, and say what moved in each that fails. Each SCENE fails unless LOCK holds it."""
    from render_farm.checks.golden.check import check, unrecorded
    from render_farm.checks.golden.junit import check_junit, write_junit
    from render_farm.checks.golden.lock import read_lock

    for path, suffix in ((report, ".html"), (junit, ".xml")):
        if path and path.resolve() == lock.resolve():
            raise InputError(f"{lock} is the lock: give the report another name")
        if path and path.suffix.lower() != suffix:
            raise InputError(f"{path} must end in {suffix}")
    if junit:
        check_junit(junit)
    if report:
        from render_farm.checks.golden.report import check_page

        check_page(report)
    recorded, outcomes = read_lock(lock), []
    missing = list(unrecorded(lock, recorded, sources))
    for outcome in itertools.chain(check(lock, recorded, adapter=adapter, state_only=state_only), missing):
        outcomes.append(outcome)
        if not as_json:
            _print_outcome(outcome)
    failures = sum(not outcome.passed for outcome in outcomes)
    if failures and (report or any(outcome.comparison for outcome in outcomes)):
        report = _write_page(report, lock, outcomes)
    if junit:
        write_junit(junit, str(lock), outcomes)
    if as_json:
        page, cases = str(report) if failures and report else None, list(map(_as_json, outcomes))
        print_json({"passed": not failures, "state_only": state_only, "report": page, "cases": cases})
    else:
        unchecked = "; pixels were not checked" if state_only else ""
        accept = f"; to accept the changes: render-farm golden record {shlex.quote(str(lock))}"
        accept += " --prune" * any(case.subject.is_gone(lock.parent) for case in recorded)
        accept *= failures > len(missing)
        click.echo(printable(f"{len(outcomes) - failures} of {len(outcomes)} cases hold{unchecked}{accept}"))
    return RenderFarmError.exit_code if failures else 0


def _write_page(path: Path | None, lock: Path, outcomes: "list[CaseResult]") -> Path | None:
    """A page that cannot be written must not hide the check's own result."""
    from render_farm.checks.golden.report import write_page

    try:
        path = write_page(path, lock, outcomes)
    except InputError as error:
        logging.getLogger(__name__).warning("no report was written: %s", error)
        return None
    click.echo(f"report: {printable(str(path))}", err=True)
    return path


def _print_outcome(outcome: "CaseResult") -> None:
    click.echo(f"{'ok' if outcome.passed else 'FAILED':7}{printable(outcome.name)}")
    for line in outcome.explanation.splitlines():
        click.echo(f"{'':7}{printable(line)}")


def _as_json(outcome: "CaseResult") -> dict[str, Any]:
    difference = asdict(outcome.difference) if outcome.difference else {}
    return {"name": outcome.name, "passed": outcome.passed, **difference, "command": outcome.command}
