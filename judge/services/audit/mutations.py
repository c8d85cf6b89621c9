"""Small changes to a Python, C or C++ source, of the kinds that people get wrong."""

import ast
import re
from collections.abc import Iterator
from itertools import accumulate, chain, pairwise, zip_longest

from msgspec import Struct

_SWAPS = {
    b"<": [b"<="],
    b"<=": [b"<"],
    b">": [b">="],
    b">=": [b">"],
    b"==": [b"!="],
    b"!=": [b"=="],
    b"+": [b"-"],
    b"-": [b"+"],
    b"and": [b"or"],
    b"or": [b"and"],
    b"&&": [b"||"],
    b"||": [b"&&"],
    b"min": [b"max"],
    b"max": [b"min"],
}
_NARROWER = {b"double": b"float", b"1LL": b"1", b"1ULL": b"1U", b"1ll": b"1", b"__int128": b"long"}
_C_TOKEN = re.compile(
    rb"""//[^\n]*|/\*.*?\*/|R"(\w*)\(.*?\)\1"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
    rb"|\#[ \t]*(?:include|pragma|if)[^\n]*"
    rb"|(?P<template>\b(?:vector|map|set|pair|array|queue|deque|stack|bitset|tuple|function|greater"
    rb"|less|template|numeric_limits|\w+_(?:cast|map|set|queue))\s*<)"
    rb"|long\s+long(?:\s+int\b)?|[\w.']+|<<=?|>>=?|->|\+\+|--|&&|\|\||[-+<>=!]=?|;",
    re.DOTALL,
)


class Mutation(Struct, frozen=True):
    """One change to a source: the bytes `old`, at offset `start`, are replaced by `new`."""

    kind: str
    start: int
    old: bytes
    new: bytes

    def applied_to(self, source: bytes) -> bytes:
        return source[: self.start] + self.new + source[self.start + len(self.old) :]

    def line_in(self, source: bytes) -> int:
        return source.count(b"\n", 0, self.start) + 1


def mutations(source: bytes, language: str) -> list[Mutation]:
    """Every mutation of a source, whose `language` is "python" or "c".

    The kinds of mutation are interleaved, so that any budget covers them all.
    """
    by_kind: dict[str, list[Mutation]] = {}
    for one in sorted((_python if language == "python" else _c)(source), key=lambda m: m.start):
        by_kind.setdefault(one.kind, []).append(one)
    return list(filter(None, chain.from_iterable(zip_longest(*by_kind.values()))))


def _of_token(start: int, token: bytes) -> Iterator[Mutation]:
    kind = "comparison" if token[:1] in b"<>=!" else "operator"
    yield from (Mutation(kind, start, token, new) for new in _SWAPS.get(token, ()))
    if re.fullmatch(rb"0|[1-9][0-9]{0,17}", token):
        value = int(token)
        for new in (value + 1, value - 1, *([value // 2] if value > 16 else [])):
            yield Mutation("constant", start, token, b"(%d)" % new if new < 0 else b"%d" % new)


def _python(source: bytes) -> Iterator[Mutation]:
    starts = [0, 0, *accumulate(map(len, source.splitlines(keepends=True)))]

    def span(node: ast.expr) -> tuple[int, int]:
        end = starts[node.end_lineno or 0] + (node.end_col_offset or 0)
        return starts[node.lineno] + node.col_offset, end

    def whole(node: ast.expr) -> Iterator[Mutation]:
        start, end = span(node)
        return _of_token(start, source[start:end])

    def between(operands: list[ast.expr]) -> Iterator[Mutation]:
        for left, right in pairwise(operands):
            gap = re.compile(rb"[\s()]*([^\s()#]+)").match(source, span(left)[1], span(right)[0])
            yield from _of_token(gap.start(1), gap[1]) if gap else ()

    def off_by_one(node: ast.expr) -> Iterator[Mutation]:
        start, end = span(node)
        for change in (b"- 1", b"+ 1"):
            yield Mutation(
                "bound", start, source[start:end], b"(%s) %s" % (source[start:end], change)
            )

    for node in _python_nodes(source):
        match node:
            case ast.Compare():
                yield from between([node.left, *node.comparators])
            case ast.BinOp():
                yield from between([node.left, node.right])
            case ast.BoolOp():
                yield from between(node.values)
            case ast.Constant() | ast.Name():
                yield from whole(node)
            case ast.Call(func=ast.Name(id="range"), args=[stop] | [_, stop, *_]):
                yield from off_by_one(stop) if isinstance(stop, ast.Name | ast.Call) else ()


def _python_nodes(source: bytes) -> list[ast.AST]:
    """The source's syntax nodes, but not those in f-strings.

    Older versions of Python get the positions of those wrong.
    """
    try:
        nodes: list[ast.AST] = [ast.parse(source)]
    except (SyntaxError, ValueError, RecursionError):  # it may be for a newer Python than this
        return []
    for node in nodes:
        nodes += [] if isinstance(node, ast.JoinedStr) else ast.iter_child_nodes(node)
    return nodes


def _c(source: bytes) -> Iterator[Mutation]:
    """The mutations of a C or C++ source, found from its tokens.

    Those that do not compile are weeded out later, but the angle brackets of common templates are
    left alone.
    """
    open_templates = 0
    for match in _C_TOKEN.finditer(source):
        start, token = match.start(), match[0]
        if match["template"]:
            open_templates += 1
        elif open_templates and token in (b">", b">>", b";"):
            open_templates = 0 if token == b";" else max(0, open_templates - len(token))
        elif re.fullmatch(rb"long\s+long.*", token, re.DOTALL):
            yield Mutation("width", start, token, b"int")
        elif narrower := _NARROWER.get(token, re.sub(rb"(?<=int)64(?=_t$)", b"32", token)):
            yield from [Mutation("width", start, token, narrower)] * (narrower != token)
            yield from _of_token(start, token)
