"""An SVG file's bytes as a tree of elements. Faults raise ValueError."""

import re
import zlib
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import webencodings

MAX_SVG_BYTES = 32 << 20
MAX_ELEMENTS = 100_000
MAX_DEPTH = 100

SVG_NAMESPACE = "http://www.w3.org/2000/svg"

_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]*?encoding=["'](?!utf-?16)([\w.:-]+)""", re.IGNORECASE)
_ATTRIBUTE_PREFIXES = {"": "", "http://www.w3.org/1999/xlink": "", "http://www.w3.org/XML/1998/namespace": "xml:"}


def parse_svg(data: bytes) -> Element:
    """SVG's own names have no namespace. Elements of other namespaces are `foreign`, and such attributes are gone."""
    if data.startswith(b"\x1f\x8b"):
        try:
            data = zlib.decompressobj(wbits=31).decompress(data, MAX_SVG_BYTES + 1)
        except zlib.error as error:
            raise ValueError(f"it is a damaged gzip file: {error}") from None
    if len(data) > MAX_SVG_BYTES:
        raise ValueError(f"it is over the limit of {MAX_SVG_BYTES >> 20} MiB")
    parser, builder = expat.ParserCreate(namespace_separator=" "), TreeBuilder()
    open_tags: list[str] = []
    count = 0

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal count
        namespace, _, tag = name.rpartition(" ")
        open_tags.append(tag if namespace in ("", SVG_NAMESPACE) else "foreign")
        # Sorted, so that `href` comes after the `xlink:href` that it overrides.
        named = sorted(
            ((*key.rpartition(" ")[::2], value) for key, value in attributes.items()), key=lambda n: not n[0]
        )
        builder.start(
            open_tags[-1],
            {_ATTRIBUTE_PREFIXES[space] + key: value for space, key, value in named if space in _ATTRIBUTE_PREFIXES},
        )
        if (count := count + 1) > MAX_ELEMENTS or len(open_tags) > MAX_DEPTH:
            raise ValueError(f"it has more than {MAX_ELEMENTS:,} elements, or nests them more than {MAX_DEPTH} deep")

    def declare_entity(name: str, _is_parameter: bool, value: str | None, *_: str | None) -> None:
        # Illustrator names its namespaces and styles with entities, so short plain ones have to be let through.
        if value is None:
            raise ValueError(f"the entity {name!r} names another file, which an SVG may not read")
        if "&" in value or len(value) * references > MAX_SVG_BYTES:
            raise ValueError(f"the entity {name!r} holds other entities, or expands too far")

    parser.StartElementHandler, parser.EndElementHandler = start, lambda _: builder.end(open_tags.pop())
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, declare_entity
    references, declared = data.count(b"&"), _DECLARED_ENCODING.match(data)
    try:
        parser.Parse(
            webencodings.decode(data, declared[1].decode() if declared else "utf-8", "strict")[0].lstrip(), True
        )
    except (expat.ExpatError, LookupError, UnicodeError) as error:
        raise ValueError(f"it is not well-formed SVG, nor a raster picture: {error}") from None
    if (root := builder.close()).tag != "svg":
        raise ValueError("its outermost element is not <svg>")
    return root
