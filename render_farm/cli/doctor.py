"""`render-farm doctor`."""

from dataclasses import asdict

import click

from render_farm.cli.messages import json_option, print_json
from render_farm.cli.options import adapter_option
from render_farm.core.errors import MachineError


@click.command("doctor")
@adapter_option
@json_option
def command(adapter: str | None, as_json: bool) -> None:
    """Report on this machine: versions, encoders, and whether each adapter opens and draws the expected bits."""
    from render_farm.checks.machine import examine

    report = examine(adapter)
    if as_json:
        print_json(asdict(report))
    else:
        for name, value in report.versions.items():
            click.echo(f"{name:12} {value}")
        click.echo(f"{'cores':12} {report.cores}")
        for name, opens in report.encoders.items():
            click.echo(f"{'encoder':12} {name}: {'ok' if opens else 'missing'}")
        for found in report.adapters:
            chosen = " (chosen)" if found.name == report.chosen else ""
            click.echo(f"{'adapter':12} {found.name}: {found.fault or 'exact'}{chosen}")
    if report.fault:
        raise MachineError(report.fault)
