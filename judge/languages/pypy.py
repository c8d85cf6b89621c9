"""Choosing PyPy for a Python solution, if its source shows that the installed PyPy can run it.

PyPy trails CPython by some releases, and has none of the packages that were installed for CPython.
"""

import ast
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePath

from judge.core.limits import KIB
from judge.core.wording import shown, size
from judge.languages.gathering.staging import StagedFiles
from judge.languages.language import Language, MissingToolchain
from judge.languages.source import StagedSource
from judge.languages.toolchains import Toolchains

MAX_PARSED_BYTES = 256 * KIB
"""Parsing takes up to a thousand times a source's size in memory."""

OLDEST_MINOR = 9
"""Before Python 3.9, too much is missing that a source does not show, such as `|` on dicts."""

_NEVER = 99
_ADDED_IN = {
    10: """
        bit_count pairwise total aiter anext correlation covariance linear_regression
        stdlib_module_names orig_argv KW_ONLY TypeAlias TypeGuard ParamSpec Concatenate NoneType
        bisect(key) bisect_left(key) bisect_right(key) insort(key) insort_left(key)
        insort_right(key) zip(strict) dataclass(slots) dataclass(kw_only) dataclass(match_args)
        field(kw_only)
    """,
    11: """
        cbrt exp2 call tomllib StrEnum ReprEnum EnumType ExceptionGroup add_note UTC NOFLAG
        Self Never LiteralString Required NotRequired TypeVarTuple Unpack assert_never
        fmean(weights)
    """,
    12: "batched sumprod binomialvariate override nextafter(steps)",
    13: "fma PatternError TypeIs ReadOnly batched(strict)",
    14: """
        heapify_max heappush_max heappop_max heappushpop_max heapreplace_max Placeholder
        is_none is_not_none from_number map(strict) reduce(initial)
    """,
    _NEVER: "getsizeof getrefcount set_threshold get_threshold freeze tracemalloc pythonapi",
}
"""The standard library's names, and `function(keyword)`s, by the Python 3.x that added them."""

_TYPES = {"int", "float", "str", "bytes", "bool", "list", "tuple", "dict", "set"}

# The parser warns of the solution's own faults. `catch_warnings` is not safe among threads.
_FILENAME = "<solution>"
warnings.filterwarnings("ignore", module=_FILENAME)


def choose_python(
    source: StagedSource, path: Path | None, pypy: Language, toolchains: Toolchains
) -> tuple[Language, str | None]:
    """PyPy if it can run the solution, or else CPython, and a note that tells the user so.

    There is no note about a solution that has no `path` to name it by.
    """
    minor = 0
    with suppress(MissingToolchain):
        tools = toolchains.find(pypy).tools.values()
        minor = minor_version("".join(tool.version for tool in tools))
    if minor < OLDEST_MINOR:
        wanted = f"PyPy 3.{OLDEST_MINOR} or later"
        return source.language, f"Python solutions run under CPython, as there is no {wanted}"
    if used := obstacle(source.files, minor):
        reason = f"{shown(path)} runs under CPython, not PyPy, as it uses {used}" if path else None
        return source.language, reason
    return pypy, "Python solutions to ICPC packages run under PyPy"


def minor_version(version: str) -> int:
    """The x of the Python 3.x that PyPy implements, given what `pypy3 --version` prints, or 0."""
    stated = re.search(r"Python 3\.(\d+)", version)
    return int(stated[1]) if stated else 0


def obstacle(files: StagedFiles, minor: int) -> str | None:
    """What the program uses that a PyPy for Python 3.`minor` lacks, if anything."""
    texts = [text for name, text in files.files.items() if name.endswith((".py", ".py3"))]
    if sum(map(len, texts)) > MAX_PARSED_BYTES:
        return f"more than {size(MAX_PARSED_BYTES)} of source, which is too much to check"
    try:
        trees = [ast.parse(text, _FILENAME, feature_version=(3, minor)) for text in texts]
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        return f"syntax that Python 3.{minor} lacks"
    nodes: list[ast.AST] = []
    for text, tree in zip(texts, trees, strict=True):
        found, lines = list(ast.walk(tree)), text.splitlines()
        if any(_needs(node, lines) > minor for node in found):
            return f"a feature that Python 3.{minor} lacks"
        nodes += found
    own = {PurePath(part).stem for name in files.files for part in PurePath(name).parts}
    usable = {*sys.stdlib_module_names, *own, "__pypy__"}
    lacking = {
        name for added, names in _ADDED_IN.items() if added > minor for name in names.split()
    }
    missing = {name for node in nodes for name in _imported(node)} - usable
    missing |= lacking & _library_names(nodes)
    return f"`{min(missing)}`" if missing else None


def _needs(node: ast.AST, lines: list[bytes]) -> int:
    """The Python 3.x that a node needs, for the features that `feature_version` lets through."""
    match node:
        case ast.BinOp(left, ast.BitOr(), right) if _is_type(left) or _is_type(right):
            return 10
        case ast.Subscript(slice=ast.Tuple(items)) if ast.Starred in map(type, items):
            return 11
        case ast.Call(ast.Attribute(attr="to_bytes" | "from_bytes"), [] | [_], keywords):
            return 0 if any(keyword.arg == "byteorder" for keyword in keywords) else 11
        case ast.JoinedStr() if sys.version_info >= (3, 12):  # an older parser has refused these
            return 12 if _has_new_f_string_syntax(node, lines) else 0
    return 0


def _is_type(node: ast.expr) -> bool:
    match node:
        case ast.Name(name) | ast.Subscript(ast.Name(name)):
            return name in _TYPES
    return isinstance(node, ast.Constant) and node.value is None


def _has_new_f_string_syntax(node: ast.JoinedStr, lines: list[bytes]) -> bool:
    """Whether a field has a backslash or the string's own quote, or goes over a line's end."""
    start = re.match(rb"""\w{1,2}('''|\"""|'|")""", lines[node.lineno - 1][node.col_offset :])
    for field in node.values:
        if start and isinstance(field, ast.FormattedValue):
            code = lines[field.lineno - 1][field.col_offset : field.end_col_offset]
            is_split = field.end_lineno != field.lineno and len(start[1]) == 1
            if is_split or start[1] in code or b"\\" in code:
                return True
    return False


def _imported(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.Import(names):
            yield from (alias.name.partition(".")[0] for alias in names)
        case ast.ImportFrom(str(module), level=0):
            yield module.partition(".")[0]
        case ast.Call(
            ast.Name("__import__" | "import_module") | ast.Attribute(attr="import_module"),
            [ast.Constant(str(module)), *_],
        ):
            yield module.partition(".")[0]


def _library_names(nodes: list[ast.AST]) -> set[str]:
    """The names and keywords that the program uses, without those that it defines itself.

    A variable `total` does not explain `counts.total()`, so attributes are counted apart.
    """
    imported, names, attributes = set[str](), set[str](), set[str]()
    own_names, own_attributes, aliases = set[str](), set[str](), dict[str, str]()
    for node in nodes:  # an import is met before the calls, which lie deeper in the tree
        match node:
            case ast.alias(name, alias):
                imported.add(name)
                aliases[alias or name] = name
            case ast.ImportFrom(str(name)):
                imported.add(name)
            case ast.Name(name, context):
                (own_names if isinstance(context, ast.Store) else names).add(name)
            case ast.Attribute(attr=name, ctx=context):
                (own_attributes if isinstance(context, ast.Store) else attributes).add(name)
            case ast.arg(name) | ast.FunctionDef(name):
                own_names.add(name)
            case ast.ClassDef(name, body=body):
                own_names.add(name)
                own_attributes |= {one.name for one in body if isinstance(one, ast.FunctionDef)}
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name), keywords=keywords):
                names |= {f"{aliases.get(name, name)}({keyword.arg})" for keyword in keywords}
    return imported | (names - own_names) | (attributes - own_attributes)
