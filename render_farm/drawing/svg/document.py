"""An SVG file as a tree of elements, each with the properties that its attributes and style sheets give it."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from xml.etree import ElementTree
from xml.parsers import expat

import cssselect2
import tinycss2

MAX_SVG_BYTES = 32 << 20
MAX_ELEMENTS = 100_000
MAX_DEPTH = 100
MAX_DECLARATIONS = 2_000_000

_SVG_NAMESPACE = "{http://www.w3.org/2000/svg}"
_XLINK_HREF = "{http://www.w3.org/1999/xlink}href"
_URL = re.compile(r"""url\(\s*["']?(.*?)["']?\s*\)\s*""", re.DOTALL)
# What is drawn only where something refers to it.
DEFINITIONS = {"defs", "symbol", "clipPath", "mask", "pattern", "linearGradient", "radialGradient", "marker", "filter"}


class SvgError(Exception):
    """Says what is wrong, and where."""


@dataclass(eq=False)
class Element:
    tag: str
    line: int
    properties: dict[str, str]  # Attributes, overlaid by the cascade.
    parent: "Element | None" = field(repr=False)
    children: list["Element"] = field(default_factory=list, repr=False)

    def __str__(self) -> str:
        name = f' id="{self.properties["id"][:40]}"' if "id" in self.properties else ""
        return f"line {self.line}: <{self.tag}{name}>"

    @contextlib.contextmanager
    def blamed(self) -> Iterator[None]:
        """Puts this element's name on a ValueError."""
        try:
            yield
        except ValueError as error:
            raise SvgError(f"{self}: {error}") from None


def split_url(value: str) -> tuple[str | None, str]:
    """The address in a leading `url()`, and what follows it."""
    match = _URL.match(value)
    return (match[1], value[match.end() :]) if match else (None, value)


class Document:
    def __init__(self, data: bytes) -> None:
        tree, lines = _parse_xml(data)
        if tree.tag.removeprefix(_SVG_NAMESPACE) != "svg":
            raise SvgError(f"its outermost element is <{tree.tag[:60]}>, not <svg>")
        self._lines, self._sheet = lines, _style_sheet(tree)
        self._declarations_applied = 0
        self._by_id: dict[str, Element] = {}
        self._sizes: dict[Element, int | None] = {}
        self.root = self._element(cssselect2.ElementWrapper.from_xml_root(tree), None)
        self._size(self.root, 0)

    def find(self, address: str) -> Element | None:
        if not address.startswith("#"):
            raise ValueError(f"it refers to {address[:60]!r}, but an SVG may not read another file: embed it")
        return self._by_id.get(address[1:])

    def _element(self, wrapper: Any, parent: Element | None) -> Element:
        source = wrapper.etree_element
        properties = {"href" if name == _XLINK_HREF else name: value.strip() for name, value in source.items()}
        declarations = [
            declaration for *_, pseudo, rule in self._sheet.match(wrapper) if not pseudo for declaration in rule
        ]
        self._declarations_applied += len(declarations)
        if self._declarations_applied > MAX_DECLARATIONS:
            raise SvgError(f"<style> sets more than {MAX_DECLARATIONS:,} properties on its elements")
        declarations += _declarations(properties.pop("style", ""))
        properties |= {name: value for name, value, _ in sorted(declarations, key=lambda declaration: declaration[2])}
        element = Element(wrapper.local_name, self._lines[source], properties, parent)
        if "id" in properties:
            self._by_id.setdefault(properties["id"], element)
        # Editors keep their own data in other namespaces.
        own = (child for child in wrapper.iter_children() if child.namespace_url == wrapper.namespace_url)
        element.children = [self._element(child, element) for child in own]
        return element

    def _size(self, element: Element, depth: int) -> int:
        """How many elements drawing this one visits. Counting first refuses loops and bombs before any work."""
        if element not in self._sizes:
            if depth > MAX_DEPTH:
                raise SvgError(f"{element}: references nest more than {MAX_DEPTH} deep")
            self._sizes[element] = None
            properties = element.properties
            addresses = [split_url(properties.get(name, ""))[0] for name in ("fill", "stroke", "clip-path", "mask")]
            addresses += [properties.get("href")] * (element.tag != "a")
            used = [self._by_id.get(address[1:]) for address in addresses if address and address.startswith("#")]
            used += [child for child in element.children if child.tag not in DEFINITIONS]
            self._sizes[element] = 1 + sum(self._size(other, depth + 1) for other in used if other)
        size = self._sizes[element]
        if size is None:
            raise SvgError(f"{element} refers to itself")
        if size > MAX_ELEMENTS:
            raise SvgError(f"{element} expands to more than {MAX_ELEMENTS:,} elements")
        return size


def _parse_xml(data: bytes) -> tuple[ElementTree.Element, dict[ElementTree.Element, int]]:
    if len(data) > MAX_SVG_BYTES:
        raise SvgError(f"it is over the limit of {MAX_SVG_BYTES >> 20} MiB")
    parser, builder = expat.ParserCreate(namespace_separator="}"), ElementTree.TreeBuilder()
    lines: dict[ElementTree.Element, int] = {}
    open_tags: list[str] = []
    references = data.count(b"&")

    def qualified(name: str) -> str:
        return "{" + name if "}" in name else name

    def start(tag: str, attributes: dict[str, str]) -> None:
        open_tags.append(qualified(tag))
        element = builder.start(open_tags[-1], {qualified(name): value for name, value in attributes.items()})
        lines[element] = parser.CurrentLineNumber
        if len(lines) > MAX_ELEMENTS or len(open_tags) > MAX_DEPTH:
            raise SvgError(f"it has more than {MAX_ELEMENTS:,} elements, or nests them more than {MAX_DEPTH} deep")

    def declare_entity(name: str, _is_parameter: bool, value: str | None, *_: str | None) -> None:
        # Illustrator names its namespaces and styles with entities, so short plain ones have to be let through.
        if value is None:
            raise SvgError(f"the entity {name!r} names another file, which an SVG may not read")
        if "&" in value or len(value) * references > MAX_SVG_BYTES:
            raise SvgError(f"the entity {name!r} holds other entities, or expands too far")

    def instruction(target: str, _data: str) -> None:
        if target == "xml-stylesheet":
            raise SvgError("<?xml-stylesheet?> names another file, which an SVG may not read: use <style>")

    parser.StartElementHandler, parser.EndElementHandler = start, lambda _: builder.end(open_tags.pop())
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, declare_entity
    parser.ProcessingInstructionHandler = instruction
    try:
        parser.Parse(data, True)
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise SvgError(f"it is not well-formed XML: {error}") from None
    return builder.close(), lines


def _declarations(source: Any) -> list[tuple[str, str, bool]]:
    """Each is a name, a value and whether it is `!important`."""
    found = tinycss2.parse_blocks_contents(source, skip_comments=True) if source else []
    return [
        (each.lower_name, tinycss2.serialize(each.value).strip(), each.important)
        for each in found
        if each.type == "declaration"
    ]


def _style_sheet(tree: ElementTree.Element) -> Any:
    matcher = cssselect2.Matcher()

    def add(rules: list[Any]) -> None:
        for rule in rules:
            if rule.type == "qualified-rule":
                declarations = _declarations(rule.content)
                for selector in cssselect2.compile_selector_list(rule.prelude):
                    matcher.add_selector(selector, declarations)
            elif rule.type == "at-rule" and rule.lower_at_keyword == "import":
                raise SvgError("<style>: @import names another file, which an SVG may not read")
            elif rule.type == "at-rule" and tinycss2.serialize(rule.prelude).strip() in ("screen", "all"):
                add(tinycss2.parse_rule_list(rule.content or [], skip_comments=True))

    for style in tree.iterfind(".//{*}style"):
        try:
            add(tinycss2.parse_stylesheet(style.text or "", skip_comments=True))
        except cssselect2.SelectorError as error:
            raise SvgError(f"<style> has a selector that cannot be read: {error.args[-1]}") from None
    return matcher
