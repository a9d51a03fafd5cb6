"""How every command prints an error."""

import click

_LIST_BREAK = "\n  "  # Between the items of an error that lists several faults.


def print_error(message: str) -> None:
    # A name may hold a line feed or a terminal's control code.
    lines = ("".join(c if c.isprintable() else ascii(c)[1:-1] for c in line) for line in message.split(_LIST_BREAK))
    click.echo("error: " + _LIST_BREAK.join(lines), err=True)
