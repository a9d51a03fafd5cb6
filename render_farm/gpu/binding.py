"""Takes half a second off the start of every process that uses wgpu.

wgpu reaches its library through cffi, which parses each C type name on first use, and declares all 450 of the
header's typedefs again to do so. Only those in the name matter. This leans on cffi's parser, so cffi is pinned.
"""

import re
from typing import Any


def shorten_type_parsing() -> None:
    from wgpu.backends.wgpu_native._ffi import ffi

    parser = ffi._parser
    parse = parser._parse

    def parse_with_few_typedefs(source: str) -> Any:
        known = parser._declarations  # cffi holds its lock around this call.
        named = (f"typedef {word}" for word in re.findall(r"\w+", source))
        parser._declarations = {key: known[key] for key in named if key in known}
        try:
            return parse(source)
        finally:
            parser._declarations = known

    parser._parse = parse_with_few_typedefs
