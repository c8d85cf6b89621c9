"""How a test in generators.yaml is made: by a generator, from copied files, or from its text."""

import glob
import os
import re
import shlex
from hashlib import sha512
from pathlib import Path

from msgspec import Struct

from judge.core.programs import Generation, Program
from judge.core.testcases import Content
from judge.core.wording import quoted
from judge.formats.icpc.files import Package
from judge.formats.icpc.generators.listing import INHERITED_KEYS, TEST_KEYS, ListedTest
from judge.formats.icpc.keys import check_keys
from judge.languages.folders import substituted
from judge.parsing import values
from judge.parsing.fields import Field
from judge.parsing.tree import Node

MAX_RETRIES = 1000

_SEED = re.compile(r"\{seed(:[0-9]+)?\}")
_NAME = "testcase"
"""What `{name}` stands for. A generator may write its files under that name."""


class Made(Struct, frozen=True):
    """What a test's rule gives."""

    generation: Generation | None
    files: dict[str, Content]
    """The files that are typed or copied, by their endings: `in`, `ans` and `out`."""
    config: Field | None
    """The content of the test's own YAML file."""


class Rules:
    """Reads the rules of the tests in a package's generators.yaml, whose top level is `top`."""

    def __init__(self, package: Package, top: Field) -> None:
        self._package = package
        self._top = top
        self.file = top.file

    def made(self, test: ListedTest) -> Made:
        rule = test.rule
        command, copy = rule["generate"] or rule["input"], rule["copy"]
        if rule.is_map:
            check_keys(rule, (*TEST_KEYS, *INHERITED_KEYS, "type"))
        else:
            command = rule
        if not command.is_empty and command.text().endswith(".in") and " " not in command.text():
            command, copy = rule["generate"], command
        files, config = self._copied(copy) if copy else ({}, None)
        for ending in ("in", "ans", "out"):
            if not rule[ending].is_empty:
                text = rule[ending].text()
                files[ending] = (text if text.endswith("\n") or not text else f"{text}\n").encode()
        generation = None
        if not command.is_empty and "in" not in files:
            generation = self._generation(test, command, may_answer="ans" not in files)
        return Made(generation, files, self.with_constants(rule["yaml"]) or config)

    def solution(self, test: ListedTest) -> Program | None:
        """The solution that is named for writing the test's answer."""
        field = test.inherited("solution")
        path = None if field.is_empty else self._path(field, field.text().lstrip("/"))
        return Program(path) if path else None

    def with_constants(self, field: Field) -> Field:
        """The field, with the package's constants in all of its texts."""

        def replaced(node: Node) -> Node:
            match node.value:
                case str(text):
                    return Node(self._substituted(text), node.line)
                case list(items):
                    return Node(list(map(replaced, items)), node.line)
                case dict(entries):
                    return Node({key: replaced(one) for key, one in entries.items()}, node.line)
            return node

        return field.at(replaced(field.node)) if field.node else field

    def _copied(self, field: Field) -> tuple[dict[str, Content], Field | None]:
        stem = f"generators/{field.text().removesuffix('.in')}"
        names = {ending: f"{stem}.{ending}" for ending in ("in", "ans", "out", "yaml")}
        present = {e: n for e, n in names.items() if (self._package.folder / n).is_file()}
        if not present and not any(self._package.folder.glob(f"{glob.escape(stem)}.*")):
            field.error(f"there is no file {quoted(names['in'])}")
        paths = {e: path for e, name in present.items() if (path := self._path(field, name))}
        config = self._package.yaml(paths.pop("yaml")) if "yaml" in paths else None
        return {ending: str(path) for ending, path in paths.items()}, config

    def _generation(self, test: ListedTest, field: Field, *, may_answer: bool) -> Generation | None:
        command = self._substituted(field.text()).strip()
        if test.count is not None:
            command = command.replace("{count}", str(test.count))
        name, *args = field.convert(command, values.words, []) or [""]
        if not (generator := self._generator(field, name)):
            return None
        seed, tries = _seed(test, command), test.inherited("retries").read(values.whole_number, 1)
        calls = [_with_seed(args, seed + more) for more in range(min(tries, MAX_RETRIES) or 1)]
        return Generation(
            generator,
            calls[0],
            shlex.join((name, *calls[0])),
            field.line,
            f"{_NAME}.in",
            may_print=True,
            answer_file=f"{_NAME}.ans" if may_answer else None,
            retries=tuple(calls[1:]),
            declared_in=field.file,
        )

    def _generator(self, field: Field, name: str) -> Program | None:
        """The program of this name in generators/, or the files that the name is declared for."""
        names = self._top["generators"][name].texts() or (name,)
        paths = [path for one in names if (path := self._path(field, f"generators/{one}"))]
        return Program(paths[0], other_files=tuple(paths[1:])) if paths else None

    def _path(self, field: Field, relative: str) -> Path | None:
        path = Path(os.path.normpath(self._package.folder / relative))
        if self._package.folder not in path.parents:
            field.error(f"{quoted(relative)} is outside the package")
        elif self._package.may_follow(path):
            if os.path.exists(path):
                return path
            field.error(f"there is no file {quoted(relative)}")
        return None

    def _substituted(self, text: str) -> str:
        return substituted(text.encode(), self._package.constants).decode()


def _seed(test: ListedTest, command: str) -> int:
    """The value of `{seed}`, which must be BAPCtools's for the tests to be the same."""
    salt = test.inherited("random_salt")
    repeat = "" if test.count in (None, 1) else f":{(test.count or 0) - 1}"
    text = ("" if salt.is_empty else salt.text()) + repeat + command
    return int(sha512(text.encode()).hexdigest(), 16)


def _with_seed(args: list[str], seed: int) -> tuple[str, ...]:
    return tuple(_SEED.sub(str(seed % 2**31), arg.replace("{name}", _NAME)) for arg in args)
