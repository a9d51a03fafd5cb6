"""TOML text, parsed within limits."""

import re
import tomllib
from typing import Any

from render_farm.errors import InputError

MAX_KEY_PARTS = 32

# The parser's memory grows with the square of a dotted key's length.
_DEEP_KEY = re.compile(
    rf"""^[ \t\[]*+(?:(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){{{MAX_KEY_PARTS}}}""", re.MULTILINE
)


def parse_toml(text: str) -> dict[str, Any]:
    if _DEEP_KEY.search(text):
        raise InputError(f"a dotted key has more than {MAX_KEY_PARTS} parts")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"not valid TOML: {error}") from None
    except RecursionError:
        raise InputError("not valid TOML: its values nest too deeply") from None
    except ValueError:
        raise InputError("not valid TOML: a number has too many digits") from None
