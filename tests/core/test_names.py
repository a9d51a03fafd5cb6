"""A class's name finds one class."""

import ast
from collections import Counter
from pathlib import Path

import render_farm


def test_no_two_classes_share_a_name():
    trees = (ast.parse(path.read_bytes()) for path in Path(render_farm.__file__).parent.rglob("*.py"))
    names = Counter(node.name for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
