"""An exported package's input and output validators: the jury's programs inside an adapter."""

import json
import os
import shlex
from typing import Any

import msgspec

from judge.core.diagnostics import BadInput
from judge.core.programs import Comparison, JuryProgram, Program
from judge.formats.adapters import adapter_source
from judge.formats.conversion import ProgramContents
from judge.formats.file_tree import plain_name
from judge.formats.icpc.export.draft import Dialect, Draft, output_arguments
from judge.languages.language import fill

_RUN = b'#!/bin/sh\nexec python3 "$(dirname "$0")/adapter.py" "$@"\n'
_MEMORY_MIB = 1024

_FOLDERS = {Dialect.CURRENT: "output_validator", Dialect.PROBLEMTOOLS: "output_validator/adapter"}


class _Adapter:
    """One ICPC validator that wraps jury programs, and translates their protocol.

    Call `add` for each program or `add_comparison` for a built-in comparison, and then `files` for
    the content of the validator's folder.
    """

    def __init__(self) -> None:
        self._files = {"run": _RUN, "adapter.py": adapter_source("icpc.py")}
        self.plan: dict[str, Any] = {}
        """What becomes plan.json, which adapters/icpc.py describes."""
        self._build = ["#!/bin/sh", "set -e"]

    def add(self, role: str, declared: JuryProgram[Program], staged: ProgramContents) -> None:
        """Adds a program in the role of `validator`, `checker` or `interactor`."""
        language, stage, home = staged.language, staged.stage, f"{{here}}/{role}"
        for name, content in staged.files(guarded=True).items():
            self._add_file(f"{role}/{name}", content)
        building = {"dir": ".", "binary": "main", "cache": ".", "includes": ["-I."]}
        building |= {"source": [stage.main, *stage.others], "guard": list(stage.guard), "fast": []}
        if language.build and language.imports != "python":
            self._build.append(f"(cd {role} && {shlex.join(fill(language.build, building))})")
        running: dict[str, Any] = {"dir": home, "binary": f"{home}/main", "main": staged.main_class}
        running |= {"source": f"{home}/{stage.main}", "memory": str(_MEMORY_MIB), "stack": "64"}
        running |= {"stack_kib": "8000"}
        running["options"] = fill(language.options, running)
        env = language.env | language.guard.env
        self.plan[role] = {
            "run": fill(language.guard.run or language.run, running),
            "env": dict(zip(env, fill(env.values(), running), strict=True)),
            "protocol": declared.protocol,
            "crash": language.guard.crash,
            "names": staged.own_names(declared.program),
        }

    def _add_file(self, path: str, content: bytes) -> None:
        """Adds a file under a flat name, and has the `build` script copy it to `path`.

        BAPCtools allows no folders within a program.
        """
        flat = plain_name(path.replace("/", "--"))
        self._files[flat] = content
        folder = shlex.join(["mkdir", "-p", os.path.dirname(path)])
        self._build += [folder] * (folder not in self._build) + [shlex.join(["cp", flat, path])]

    def add_comparison(self, comparison: Comparison) -> None:
        self._files["compare.py"] = adapter_source("compare.py")
        rule = msgspec.json.encode(comparison).decode()
        self.plan["comparison"] = {"run": ["python3", "{here}/compare.py"], "rule": rule}

    def files(self) -> dict[str, bytes]:
        plan, build = json.dumps(self.plan, indent=2), "\n".join(self._build)
        return self._files | {"plan.json": f"{plan}\n".encode(), "build": f"{build}\n".encode()}


def add_validators(draft: Draft) -> None:
    for number, validator in enumerate(draft.problem.authoring.validators, 1):
        adapter = _Adapter()
        adapter.add("validator", validator, draft.contents.programs[validator.program])
        adapter.plan["escaped"] = draft.is_legacy
        draft.tree.add(f"input_validators/validator{number}", adapter.files())
    if not draft.default_comparison:
        folder = _FOLDERS.get(draft.dialect, "output_validators/adapter")
        draft.tree.add(folder, _output_validator(draft).files())


def _output_validator(draft: Draft) -> _Adapter:
    adapter, programs = _Adapter(), draft.contents.programs
    interactor, checking = draft.problem.task.interactor, draft.problem.checking
    if interactor:
        if interactor.protocol not in ("testlib", "icpc"):
            cause = "in this format, an interactor talks only through standard input and output"
            raise BadInput(cause, "rewrite it in the testlib protocol", interactor.program.path)
        adapter.add("interactor", interactor, programs[interactor.program])
    for checker in checking.checkers:
        adapter.add("checker", checker, programs[checker.program])
    if checking.comparison and not checking.checkers:
        adapter.add_comparison(checking.comparison)
    if draft.dialect is Dialect.DOMJUDGE:
        adapter.plan["arguments"] = _arguments_by_input(draft)
    return adapter


def _arguments_by_input(draft: Draft) -> dict[str, list[str]]:
    """Each test's arguments by the hash of its input.

    DOMjudge has only one set of arguments for a whole problem, and gives an interactor none.
    """
    by_input: dict[str, list[str]] = {}
    for name, case in draft.problem.tests.items():
        args = output_arguments(draft, case.settings, None)
        if by_input.setdefault(draft.contents.tests[name][0].digest, args) != args:
            cause = f"{name} has the input of a test that is checked in another way"
            draft.tree.refuse(cause, "DOMjudge could not tell them apart, so change or remove one")
    first, *others = by_input.values()
    return {"any": first} if all(args == first for args in others) else by_input
