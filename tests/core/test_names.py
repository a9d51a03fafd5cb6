"""A class's name finds one class, and a kind of layer's name one folder."""

import ast
import re
from collections import Counter
from pathlib import Path

import pytest

import render_farm
from render_farm.core.registry import registered


def test_no_two_classes_share_a_name():
    trees = (ast.parse(path.read_bytes()) for path in Path(render_farm.__file__).parent.rglob("*.py"))
    names = Counter(node.name for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


@pytest.mark.parametrize("kind", registered())
def test_nothing_outside_its_folder_imports_a_kind_or_branches_on_it(kind):
    package, module = Path(render_farm.__file__).parent, registered()[kind].module
    if not module.startswith("render_farm."):
        pytest.skip("it is a plug-in")
    folder = package.parent / module.replace(".", "/")
    naming = re.compile(rf'{module}\b|layer\.kind (==|!=|in|not in) [^:]*"{kind}"')
    outside = (path for path in package.rglob("*.py") if folder not in path.parents)
    assert [path for path in outside if naming.search(path.read_text("utf-8"))] == []
