"""Takes half a second off the start of every process that uses wgpu.

wgpu reaches its library through cffi, which parses each C type name on first use, and declares all 450 of the
header's typedefs again to do so. Only those in the name matter. This leans on cffi's private parser, so on a cffi or a
wgpu that differs it stands aside, and the start is only slower.
"""

import contextlib
import re
from typing import Any


def shorten_type_parsing() -> None:
    with contextlib.suppress(ImportError, AttributeError):
        from wgpu.backends.wgpu_native._ffi import ffi

        patch_parser(ffi._parser)


def patch_parser(parser: Any) -> None:
    parse = parser._parse

    def parse_with_few_typedefs(source: str, *args: Any, **kwargs: Any) -> Any:
        with contextlib.suppress(Exception):  # A true error is raised again below.
            known = parser._declarations  # cffi holds its lock around this call.
            named = (f"typedef {word}" for word in re.findall(r"\w+", source))
            parser._declarations = {key: known[key] for key in named if key in known}
            try:
                return parse(source, *args, **kwargs)
            finally:
                parser._declarations = known
        return parse(source, *args, **kwargs)

    parser._parse = parse_with_few_typedefs
