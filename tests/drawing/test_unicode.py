"""Text must be set alike on every Python, so nothing that sets it may ask the interpreter about a character."""

import ast
import importlib
import re
import sys
from pathlib import Path

import regex
import unicodedata2

import render_farm
from render_farm.drawing.text.direction import embedding_levels
from render_farm.exact import unicode

PACKAGE = Path(render_farm.__file__).parent
SETS_TEXT = [
    path
    for pattern in (
        "drawing/text/*",
        "layers/text/*",
        "scene/text_fonts",
        "layers/saver/lettering",
        "layers/saver/typesetting",
        "layers/sparks/panel",
    )
    for path in PACKAGE.glob(f"{pattern}.py")
]
ASKS_THE_INTERPRETER = re.compile(
    "upper|lower|casefold|title|capitalize|swapcase|is(alpha|alnum|digit|decimal|numeric|upper|lower|title|printable)"
)


def nodes(paths):
    return [(path.name, node) for path in paths for node in ast.walk(ast.parse(path.read_text("utf-8")))]


def test_nothing_imports_the_interpreters_data():
    sources = {path: path.read_text("utf-8") for path in PACKAGE.rglob("*.py")}
    assert [path for path, text in sources.items() if re.search(r"(import|from) unicodedata\b", text)] == []


def test_what_sets_text_calls_no_method_that_follows_the_interpreter():
    found = [
        f"{name}:{node.lineno}"
        for name, node in nodes(SETS_TEXT)
        if isinstance(node, ast.Attribute)
        and ASKS_THE_INTERPRETER.fullmatch(node.attr)
        and getattr(node.value, "id", "") != "unicode"
    ]
    assert found == []


def test_its_patterns_know_only_ascii_letters_or_use_the_pinned_engine():
    modules = [".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts) for path in SETS_TEXT]
    patterns = [
        value
        for name in modules
        for value in vars(importlib.import_module(name)).values()
        if isinstance(value, re.Pattern)
    ]
    by_class = [each for each in patterns if each.flags & re.IGNORECASE or re.search(r"\\[wWbBdD]", each.pattern)]
    assert by_class
    assert [each.pattern for each in by_class if not each.flags & re.ASCII] == []


def test_this_python_has_the_same_white_space_as_every_other():
    everything = "".join(map(chr, range(sys.maxunicode + 1)))
    spaces = "".join(regex.findall(r"[\p{White_Space}\x1c-\x1f]", everything))
    assert "".join(filter(str.isspace, everything)) == "".join(re.findall(r"\s", everything)) == spaces
    assert (
        "".join(line[-1] for line in everything.splitlines(keepends=True)[:-1])
        == "\n\v\f\r\x1c\x1d\x1e\x85\u2028\u2029"
    )


def test_both_packages_hold_one_version():
    planes = "".join(map(chr, range(0x20000)))
    assert regex.findall(r"\p{Cn}", planes) == [char for char in planes if unicodedata2.category(char) == "Cn"]


def test_recent_characters_have_their_own_direction():
    # The pink heart is neutral and of Unicode 15, and the Garay letter runs right to left and is of 16.
    assert embedding_levels("مب \U0001fa77 27") == [1, 1, 1, 1, 1, 2, 2]
    assert embedding_levels("\U00010d4a a") == [1, 1, 2]


def test_case_ignores_pairs_that_only_newer_pythons_have():
    assert unicode.upper("straße \u0264 ω") == "STRASSE \u0264 Ω"
    assert unicode.casefold("Éa \ua7cb") == "éa \ua7cb"
