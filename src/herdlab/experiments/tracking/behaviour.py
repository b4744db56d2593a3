"""A checksum of what one of herdlab's source files computes.

It leaves out comments, docstrings, error messages, checks of input and estimates of cost. These
cannot change a result, so improving them recomputes no run.
"""

import ast
import re
import sys
from functools import cache
from pathlib import Path
from typing import Any

from herdlab.core.checksums import checksum
from herdlab.experiments.tracking import memo

_VALIDATORS = {"field_validator", "model_validator"}  # their results are in the key themselves
_METHOD = sys.version.encode() + Path(__file__).read_bytes()
_CHECK = re.compile(r"_?(check|refuse)")


@cache
def behaviour_checksum(source: bytes) -> str:
    key = checksum(_METHOD + source)
    if not (found := memo.load(key)):
        memo.save(key, found := checksum(repr(_stripped(ast.parse(source))).encode()))
    return found


def _stripped(node: object) -> object:
    """The tree as nested lists, without line numbers and without what affects no result."""
    if isinstance(node, list):
        if node and _only_raises(node):
            return ["raise"]  # the statements before it only compose the message
        return [_stripped(item) for item in node if not _affects_no_result(item)]
    if isinstance(node, ast.AST):
        # Empty fields are left out, as each Python version adds some.
        values = ((name, getattr(node, name, None)) for name in node._fields)
        return [type(node).__name__, *((n, _stripped(v)) for n, v in values if v not in (None, []))]
    return node


def _only_raises(block: list[Any]) -> bool:
    """Whether the block can only end in an error."""
    if not (isinstance(block[-1], ast.Raise) and _name(block[-1].exc).endswith("Error")):
        return False
    exits = (ast.Return, ast.Break, ast.Continue, ast.Yield, ast.YieldFrom)
    return not any(isinstance(node, exits) for line in block for node in ast.walk(line))


def _affects_no_result(node: object) -> bool:
    match node:
        case ast.Expr(value=ast.Constant(value=str())) | ast.keyword(arg="description"):
            return True
        case ast.Expr(value=ast.Call() as call):
            return bool(_CHECK.match(_name(call)))
        case ast.FunctionDef(name=name, decorator_list=decorators, returns=returns):
            returns_nothing = isinstance(returns, ast.Constant) and returns.value is None
            return (
                (returns_nothing and bool(_CHECK.match(name)))
                or name.endswith("_cost")
                or bool(_VALIDATORS & set(map(_name, decorators)))
            )
    return False


def _name(node: ast.AST | None) -> str:
    """The last name of `a.b.name` or `a.b.name(...)`."""
    node = node.func if isinstance(node, ast.Call) else node
    return str(getattr(node, "id", getattr(node, "attr", "")))
