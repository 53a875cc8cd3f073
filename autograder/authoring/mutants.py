"""Mechanical mutants: every small change to a solution that a slip of the hand could make."""

import ast
import copy
from collections import Counter
from collections.abc import Iterator
from typing import Any

_OPERATORS: dict[type, type] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.MatMult: ast.Mult,
    ast.FloorDiv: ast.Mult,
    ast.Mod: ast.FloorDiv,
    ast.Pow: ast.Mult,
    ast.BitAnd: ast.BitOr,
    ast.BitOr: ast.BitAnd,
    ast.And: ast.Or,
    ast.Or: ast.And,
}
_COMPARISONS: dict[type, tuple[type, ...]] = {
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq, ast.Lt, ast.Gt),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
}
_PAIRS = "max/min amax/amin maximum/minimum argmax/argmin sum/mean tril/triu sin/cos any/all "
_PAIRS += "zeros/ones zeros_like/ones_like exp/log sqrt/rsqrt relu/tanh softmax/log_softmax"
_TWINS = {a: b for pair in _PAIRS.split() for a, b in (pair.split("/"), pair.split("/")[::-1])}
_MODULES = ("np", "torch", "math", "nn", "F")


def mutants(source: str) -> dict[str, str]:
    """By description, each different program. A description is the changed line."""
    tree = ast.parse(source)
    original = ast.unparse(tree)
    found: dict[str, str] = {}
    seen, labels = {original}, Counter[str]()
    attributes = sorted({n.attr for n in ast.walk(tree) if _is_own_attribute(n)})  # type: ignore[attr-defined]
    for function in [n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef)]:
        names = [a.arg for a in function.args.args if a.arg != "self"]
        stores = (n for n in ast.walk(function) if isinstance(n, ast.Name))
        names += [n.id for n in stores if isinstance(n.ctx, ast.Store) and n.id != "_"]
        names = list(dict.fromkeys(names))
        for holder, key in list(_slots(function)):
            node = holder[key]
            for change in _changes(node, names, attributes):
                holder[key] = change
                text = ast.unparse(ast.fix_missing_locations(tree))
                holder[key] = node
                if text not in seen:
                    seen.add(text)
                    label = _label(original, text)
                    labels[label] += 1
                    found[label if labels[label] == 1 else f"{label} ({labels[label]})"] = text
    return found


def _label(original: str, mutant: str) -> str:
    for before, after in zip(original.split("\n"), mutant.split("\n"), strict=False):
        if before != after:
            return f"drop: {before.strip()}" if after.strip() == "pass" else after.strip()
    raise AssertionError("a mutant differs from the original")


def _is_own_attribute(node: Any) -> bool:
    return isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "self"


def _slots(node: ast.AST) -> Iterator[tuple[Any, Any]]:
    """Each place in the tree as (container, key), but for annotations and error texts."""
    for name, value in ast.iter_fields(node):
        if name in ("annotation", "returns", "decorator_list") or isinstance(node, ast.Raise):
            continue
        children = enumerate(value) if isinstance(value, list) else [(name, value)]
        for key, child in children:
            if isinstance(child, ast.AST):
                yield (value if isinstance(value, list) else vars(node)), key
                yield from _slots(child)


def _with(node: Any, **fields: Any) -> Any:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _neighbours(name: str, names: list[str]) -> list[str]:
    at = names.index(name)
    return [names[at - 1], names[(at + 1) % len(names)]]


def _changes(node: Any, names: list[str], attributes: list[str]) -> Iterator[Any]:
    if isinstance(node, ast.stmt) and not isinstance(node, ast.FunctionDef):
        yield ast.Pass()
    if type(node) in _OPERATORS:
        yield _OPERATORS[type(node)]()
    yield from (other() for other in _COMPARISONS.get(type(node), ()))
    match node:
        case ast.BinOp(left, op, right):
            yield from (left, right)
            if not isinstance(op, ast.Add | ast.Mult | ast.BitAnd | ast.BitOr):
                yield ast.BinOp(right, op, left)
        case ast.BoolOp(_, values):
            yield from values
        case ast.UnaryOp(_, operand):
            yield operand
        case ast.IfExp(_, body, orelse):
            yield from (body, orelse)
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Constant(float(value)):
            yield ast.Constant(value * 2 or 1.0)
        case ast.Constant("-inf"):
            yield from (ast.Constant("inf"), ast.Constant("-1e9"))
        case ast.Name(name, ast.Load()) if name in names:
            yield from (ast.Name(other, ast.Load()) for other in _neighbours(name, names))
        case ast.Attribute(_, name, ast.Load()) if _is_own_attribute(node):
            yield from (_with(node, attr=other) for other in _neighbours(name, attributes))
        case ast.Attribute(_, name) if name in _TWINS:
            yield _with(node, attr=_TWINS[name])
        case ast.Tuple([first, second, *rest], ast.Load()):
            yield _with(node, elts=[second, first, *rest])
        case ast.Call():
            yield from _call_changes(node)


def _call_changes(call: ast.Call) -> Iterator[Any]:
    function, args = call.func, call.args
    receiver = getattr(function, "value", None)
    if receiver is not None and getattr(receiver, "id", "") not in (*_MODULES, "self"):
        yield receiver
    elif args and not isinstance(args[0], ast.Starred):
        yield args[0]
    # An axis swap is the same either way round.
    if getattr(function, "attr", "") not in ("transpose", "swapaxes"):
        for i in range(len(args) - 1):
            yield _with(call, args=[*args[:i], args[i + 1], args[i], *args[i + 2 :]])
    if len(args) > 1:
        yield _with(call, args=args[:-1])
    for keyword in call.keywords:
        yield _with(call, keywords=[k for k in call.keywords if k is not keyword])
