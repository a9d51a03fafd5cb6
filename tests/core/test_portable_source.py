"""Ruff bans the unportable functions by name. These are the operators and arguments that it cannot see."""

import ast
from pathlib import Path

import render_farm

PACKAGE = Path(render_farm.__file__).parent


def is_whole(node):
    return isinstance(node, ast.Constant) and isinstance(node.value, int)


def unportable(node):
    if isinstance(node, ast.BinOp | ast.AugAssign):
        if isinstance(node.op, ast.MatMult):
            return "@"
        if isinstance(node.op, ast.Pow) and not (
            isinstance(node, ast.BinOp) and is_whole(node.left) and is_whole(node.right)
        ):
            return "**"
    if isinstance(node, ast.Call):
        name = getattr(node.func, "attr", getattr(node.func, "id", ""))
        is_stable = any(keyword.arg in ("kind", "stable") for keyword in node.keywords)
        if name in ("pow", "argpartition") or (name == "argsort" and not is_stable):
            return name
    return None


def test_python_that_reaches_a_pixel_uses_no_unportable_operator():
    found = [
        f"{path.relative_to(PACKAGE)}:{node.lineno}: {fault}"
        for path in PACKAGE.rglob("*.py")
        if {"checks", "checks.py", "cli"}.isdisjoint(path.relative_to(PACKAGE).parts)
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if (fault := unportable(node))
    ]
    assert found == []
