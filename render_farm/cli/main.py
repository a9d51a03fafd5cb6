"""The `render-farm` command: finds a subcommand, and turns errors into one line and an exit code."""

import errno
import gc
import logging
import os
import pkgutil
import signal
import sys

import click

from render_farm.cli.messages import print_aside, print_error, printable
from render_farm.core.errors import InputError, MachineError, RenderFarmError
from render_farm.core.host import start_quickly
from render_farm.core.version import VERSION

# Summaries stand here so that `--help` imports no command.
_COMMANDS = {
    "render": "Render a scene to one or more outputs.",
    "join": "Make a render's files from its shards.",
    "hash": "Print each frame's number, state hash and pixel hash.",
    "golden": "Record and check golden frames.",
    "batch": "Run the renders of a job file, here or on a cluster.",
    "encode": "Make video from an EXR sequence.",
    "check": "Validate scenes and advise on them.",
    "inspect": "Describe one moment of a scene.",
    "beats": "Find the tempo and strongest moments of a track.",
    "verify": "Check a finished clip or sequence.",
    "presets": "List the presets.",
    "new": "Start a scene from a preset.",
    "schema": "Print the JSON Schema of scenes.",
    "doctor": "Report on this machine's adapters and encoders.",
}

_INTERRUPTED = 130


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _COMMANDS:
            command: click.Command = pkgutil.resolve_name(f"render_farm.cli.{cmd_name}:command")
            return command
        if ctx.resilient_parsing:  # A shell is completing a word.
            return None
        from render_farm.scene.suggest import suggest

        ctx.fail(f"there is no command {cmd_name!r}: {suggest(cmd_name, _COMMANDS)}")

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            _refuse_repeats(command, rest)
        return name, command, rest

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))


def _refuse_repeats(command: click.Command, arguments: list[str]) -> None:
    """Of an option that is given twice, click would keep the last and drop the first."""
    context = click.Context(command, resilient_parsing=True)
    _, rest, given = command.make_parser(context).parse_args(list(arguments))
    for option in given:
        is_plain_flag = getattr(option, "is_flag", False) and not option.secondary_opts
        if given.count(option) > 1 and not option.multiple and not is_plain_flag:
            raise InputError(f"{max(option.opts, key=len)} is given more than once, but takes one value")
    if isinstance(command, click.Group) and rest and (inner := command.get_command(context, rest[0])):
        _refuse_repeats(inner, rest[1:])


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="render-farm")
def cli() -> None:
    """Render HDR video with the same bits on every GPU and CPU."""


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        print_aside(prefix + printable(record.getMessage()))


def run(arguments: list[str]) -> int:
    """Runs a command line and gives its exit code."""
    log, handler = logging.getLogger("render_farm"), _StandardError()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        return cli.main(arguments, prog_name="render-farm", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return InputError.exit_code
    except click.ClickException as error:
        return _fail(error.format_message(), InputError.exit_code)
    except RenderFarmError as error:
        return _fail(str(error), error.exit_code)
    except click.Abort:
        return _fail("interrupted", _INTERRUPTED)
    except MemoryError:
        return _fail("out of memory", MachineError.exit_code)
    except OSError as error:
        return _fail(str(error), (InputError if error.errno == errno.ENAMETOOLONG else MachineError).exit_code)
    finally:
        log.removeHandler(handler)


def _fail(message: str, exit_code: int) -> int:
    print_error(message)
    return exit_code


def _open_closed_streams() -> None:
    """Or the next file to be opened would take the stream's number, and with it whatever a library prints."""
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:
            os.set_inheritable(nowhere := os.open(os.devnull, os.O_RDWR), True)
            setattr(sys, name, os.fdopen(nowhere, "r" if name == "stdin" else "w", errors="replace"))


def main() -> None:
    _open_closed_streams()
    start_quickly()
    # A scheduler's polite kill then cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # wgpu logs each backend that it cannot probe; the errors that matter reach us as exceptions.
    logging.getLogger().addHandler(logging.NullHandler())
    exit_code = run(sys.argv[1:])
    gc.freeze()  # Spares Python's last search for garbage, through every object of every library.
    sys.exit(exit_code)
