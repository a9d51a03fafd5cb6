"""`render-farm verify`."""

import contextlib
import json
import sys
from dataclasses import asdict
from typing import Any

import click

from render_farm.cli.messages import json_option, print_json, printable
from render_farm.core.errors import RenderFarmError


@click.command("verify")
@click.argument("file")
@click.option("--loop", "loops", is_flag=True, help="The video will be played as a loop: screen its seam too.")
@json_option
def command(file: str, loops: bool, as_json: bool) -> int:
    """Decode FILE, and report its tags, length, light levels, flashes and provenance. A fault makes the exit code 1.

    FILE is a video, a still, a pattern such as frames/####.exr, or a folder that holds one sequence.
    """
    from render_farm.checks.verify.file import verify

    with contextlib.redirect_stdout(sys.stderr):  # Where OpenEXR prints its warnings.
        report = verify(file, loops=loops)
    if as_json:
        print_json({"ok": not report.faults, **asdict(report)})
    else:
        click.echo(printable(report.path))
        _print_table(report.facts)
        if report.flashes and report.flashes["passes"]:
            _print_table({"flashes": f"pass for web and broadcast ({report.flashes['note']})"})
        if report.provenance:
            click.echo("provenance")
            _print_table(report.provenance)
        click.echo("\n".join(f"fault: {printable(fault)}" for fault in report.faults) or "ok")
    return RenderFarmError.exit_code if report.faults else 0


def _print_table(facts: dict[str, Any]) -> None:
    for name, value in facts.items():
        click.echo(printable(f"  {name:20} {value if isinstance(value, str) else json.dumps(value)}"))
