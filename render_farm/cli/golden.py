"""`render-farm golden record` and `golden check`."""

import textwrap
from dataclasses import asdict
from pathlib import Path

import click

from render_farm.checks.golden.case import DEFAULT_FRAME_COUNT, DEFAULT_SIZE, Subject
from render_farm.cli.options import Shot, adapter_option, json_option, print_json, scene_options, shot_options
from render_farm.errors import InputError
from render_farm.files import write_whole
from render_farm.scene.model import SceneOptions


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
@adapter_option
@json_option
def record_command(
    lock: Path,
    sources: tuple[str, ...],
    shot: Shot,
    count: int | None,
    options: SceneOptions,
    references: bool,
    adapter: str | None,
    as_json: bool,
) -> None:
    """Add each SCENE to LOCK, or record it again. With no SCENE, accept the present pictures of every case."""
    from render_farm.checks.golden.record import record

    subjects = [_subject(source, shot, count, options) for source in sources]
    if not sources and _subject("", shot, count, options) != Subject(""):
        raise InputError("settings apply to the scenes that you name; with none, each case keeps its own")
    in_lock = [subject.for_lock(Path(), lock.parent) for subject in subjects]
    results = record(lock, in_lock, references=references, adapter=adapter)
    if as_json:
        print_json([result._asdict() for result in results])
        return
    for result in results:
        click.echo(f"{result.status:9} {result.name}" + (f": {result.message}" if result.message else ""))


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
@click.option("--state-only", is_flag=True, help="Check scenes, assets and simulations. Needs no adapter.")
@click.option("--report", type=Path, metavar="PATH", help="Where a failure's HTML report goes.  [default: LOCK.html]")
@click.option("--junit", type=Path, metavar="PATH", help="Also write the results as JUnit XML.")
@adapter_option
@json_option
def check_command(
    lock: Path, state_only: bool, report: Path | None, junit: Path | None, adapter: str | None, as_json: bool
) -> int:
    """Draw every case of LOCK, and say what moved in each that fails."""
    from render_farm.checks.golden.check import check
    from render_farm.checks.golden.junit import junit_xml

    if lock.resolve() in (path.resolve() for path in (report, junit) if path):
        raise InputError(f"{lock} is the lock: give the report another name")
    outcomes = []
    for outcome in check(lock, adapter=adapter, state_only=state_only):
        outcomes.append(outcome)
        if not as_json:
            click.echo(f"{'ok' if outcome.passed else 'FAILED':7}{outcome.name}")
            click.echo(textwrap.indent(outcome.explanation, 7 * " "), nl=not outcome.passed)
    failures = sum(not outcome.passed for outcome in outcomes)
    if failures and (report or any(outcome.comparison for outcome in outcomes)):
        from render_farm.checks.golden.report import default_report_path, write_report

        write_report(report := report or default_report_path(lock), lock, outcomes)
        click.echo(f"report: {report}", err=True)
    if junit:
        write_whole(junit, junit_xml(str(lock), outcomes))
    if as_json:
        cases = [
            {
                "name": each.name,
                "passed": each.passed,
                **(asdict(each.difference) if each.difference else {}),
                "command": each.command,
            }
            for each in outcomes
        ]
        print_json(
            {
                "passed": not failures,
                "state_only": state_only,
                "report": str(report) if failures and report else None,
                "cases": cases,
            }
        )
    else:
        unchecked = "; pixels were not checked" if state_only else ""
        accept = f"; to accept the changes: render-farm golden record {lock}" if failures else ""
        click.echo(f"{len(outcomes) - failures} of {len(outcomes)} cases hold{unchecked}{accept}")
    return 1 if failures else 0
