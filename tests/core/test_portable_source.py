"""Ruff bans the unportable functions by name. These are the operators and arguments that it cannot see."""

import ast
from pathlib import Path

import pytest

import render_farm

PACKAGE = Path(render_farm.__file__).parent

METHODS = {"dot", "matmul", "__matmul__", "__pow__", "ipow", "imatmul"}
FUNCTIONS = {
    *("vdot", "vecdot", "matvec", "vecmat", "correlate", "cov", "corrcoef", "polyfit", "polynomial", "roots", "emath"),
    *("asin", "acos", "atan", "atan2", "asinh", "acosh", "atanh", "arcsinh", "arccosh", "arctanh", "angle", "sinc"),
    *("logaddexp", "logaddexp2", "logspace", "geomspace", "i0", "hanning", "hamming", "blackman", "kaiser"),
    *("erfc", "gamma", "lgamma", "sumprod"),
}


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
    if isinstance(node, ast.ImportFrom) and node.module in ("numpy", "math"):
        return next((alias.name for alias in node.names if alias.name in FUNCTIONS), None)
    if isinstance(node, ast.Attribute):
        owner = getattr(node.value, "id", "")
        if (node.attr in METHODS and owner != "vectors") or (node.attr in FUNCTIONS and owner in ("np", "math")):
            return node.attr
    if isinstance(node, ast.Call):
        name = getattr(node.func, "attr", getattr(node.func, "id", ""))
        given = {keyword.arg: getattr(keyword.value, "value", None) for keyword in node.keywords}
        is_stable = given.get("kind") in ("stable", "mergesort") or given.get("stable") is True
        if name in ("pow", "argpartition") or (name == "argsort" and not is_stable):
            return name
    return None


@pytest.mark.parametrize(
    "code",
    [
        *("a.dot(b)", "map(a.dot, rows)", "np.vecdot(a, b)", "from numpy import vdot", "np.polyfit(x, y, 2)"),
        *("a.argsort()", "a.argsort(kind='quicksort')", "np.argsort(a, stable=False)", "a.argsort(kind=chosen)"),
        *("a.argpartition(3)", "a @ b", "a **= 2", "a ** 0.5", "pow(a, b)", "operator.matmul(a, b)", "a.__pow__(b)"),
        *("np.sinc(a)", "np.geomspace(1, 2)", "np.angle(z)", "np.logaddexp(a, b)", "math.gamma(a)", "np.asin(a)"),
    ],
)
def test_the_check_catches(code):
    assert any(map(unportable, ast.walk(ast.parse(code))))


@pytest.mark.parametrize("code", ["a.argsort(kind='stable')", "dot(a, b)", "vectors.dot(a, b)", "2**31", "a.angle"])
def test_the_check_allows(code):
    assert not any(map(unportable, ast.walk(ast.parse(code))))


def test_python_that_reaches_a_pixel_uses_no_unportable_operator():
    found = [
        f"{path.relative_to(PACKAGE)}:{node.lineno}: {fault}"
        for path in PACKAGE.rglob("*.py")
        if {"checks", "checks.py", "cli"}.isdisjoint(path.relative_to(PACKAGE).parts)
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if (fault := unportable(node))
    ]
    assert found == []
