"""How commands print results, errors, and text that comes from files or their names."""

import contextlib
import re
import sys

import click

_LIST_BREAK = "\n  "  # Between the items of an error that lists several faults.
# Control codes, line breaks, what reorders text, and the stand-ins for a name's bytes that are not UTF-8.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")

json_option = click.option("--json", "as_json", is_flag=True, help="Print results as JSON.")


def print_json(value: object) -> None:
    import json

    click.echo(json.dumps(value, indent=2))


def printable(text: str) -> str:
    """Escapes what a terminal would act on instead of showing, and drops the credentials of addresses."""
    from render_farm.core.urls import without_secrets

    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], without_secrets(text))


def print_error(message: str) -> None:
    print_aside("error: " + _LIST_BREAK.join(map(printable, message.split(_LIST_BREAK))))


def print_aside(line: str) -> None:
    """On standard error. If nobody is listening there any more, the work goes on."""
    with contextlib.suppress(OSError):
        # Looked up each time, since a progress bar swaps the stream while it runs.
        print(line, file=sys.stderr)
