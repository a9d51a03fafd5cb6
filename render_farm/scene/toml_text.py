"""TOML text, parsed within limits."""

import re
import tomllib
from typing import Any

from render_farm.core.errors import InputError
from render_farm.scene.syntax_errors import explained

# The parser takes a second or more for each MiB, and cannot refuse anything until it is done.
MAX_TOML_LENGTH = 2 << 20
MAX_KEY_PARTS = 16

# Its time and memory grow with the square of a dotted key's length. After a comma the same characters may well be
# path data in a string, so only a far longer run counts there.
_PART = r"""(?:[ \t]*+(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\.)"""
_DEEP_KEY = re.compile(rf"^[ \t\[]*+{_PART}{{{MAX_KEY_PARTS}}}|[{{,]{_PART}{{1000}}", re.MULTILINE)


def parse_toml(text: str) -> dict[str, Any]:
    if len(text) > MAX_TOML_LENGTH:
        raise InputError(f"it is over the limit of {MAX_TOML_LENGTH:,} characters of TOML")
    if _DEEP_KEY.search(text):
        raise InputError(f"a dotted key has more than {MAX_KEY_PARTS} parts")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"not valid TOML: {explained(error, text)}") from None
    except RecursionError:
        raise InputError("not valid TOML: its values nest too deeply") from None
    except ValueError:
        raise InputError("not valid TOML: a number has too many digits") from None
