"""A package as a native problem, with its tests in its own testdata/."""

import os
from collections import Counter
from typing import Any, get_args

from judge.core.documents import DEFAULT_LANGUAGE, Kind
from judge.core.limits import MIB
from judge.core.programs import Comparison, JuryProgram, Program
from judge.core.tasks import Interactive, named_files
from judge.formats.bundle import Bundle
from judge.formats.documents import attachments, by_language, supporting_files
from judge.formats.native.constants import is_constant
from judge.formats.native.importing.expectations import solution_entry
from judge.formats.native.importing.graders import added_names, graders_of
from judge.formats.native.importing.testdata import ImportedTests
from judge.formats.tree import Tree, plain_name
from judge.languages.folders import substituted


def to_native(bundle: Bundle) -> Tree:
    return _Import(bundle).tree


class _Import:
    def __init__(self, bundle: Bundle) -> None:
        self.tree = Tree()
        self._bundle = bundle
        self._problem = problem = bundle.problem
        self._tests = ImportedTests(bundle, self.tree)
        self._graders = graders_of(bundle)
        self._constants = {n: text for n, text in problem.constants.items() if is_constant(n, text)}
        validators = self._validators()
        input_file, output_file = named_files(problem.task)
        spec: dict[str, Any] = {
            "judge": 1,
            "name": problem.name,
            "source": problem.source,
            "time_limit": f"{problem.limits.time:g}s",
            "memory_limit": _size(problem.limits.memory),
            "output_limit": _size(problem.limits.output),
            "jury_time_limit": f"{problem.jury_limits.time:g}s",
            "jury_memory_limit": _size(problem.jury_limits.memory),
            "constants": self._constants,
            "input_file": input_file,
            "output_file": output_file,
            "graders": "graders" if self._graders else None,
            "checker": self._checker(),
            "macro": problem.policy.build_rules.macro,
            "interactor": self._interactor(),
            "passes": problem.task.passes if problem.task.passes > 1 else None,
            "output_only": problem.is_output_only,
            "validator": validators,
            "raw_tests": not self._tests.are_normal(),
            "groups": self._tests.groups,
            **self._solutions(),
        }
        self.tree.add_yaml("problem.yaml", {key: value for key, value in spec.items() if value})
        for language, files in self._graders.items():
            self.tree.add(f"graders/{language}", files)
        has_all_validators = len(validators) == len(problem.authoring.validators)
        self._tests.add_jury_tests(has_all_validators=has_all_validators)
        self._add_documents()
        self._note_losses()

    def _jury_program(self, declared: JuryProgram[Program], folder: str) -> dict[str, str]:
        name, files = self._bundle.files_of(declared.program, declared.program.path.name, {})
        self.tree.add(folder, files)
        entry = {"program": f"{folder}/{name}", "protocol": declared.protocol}
        return entry | _language_key(declared.program)

    def _interactor(self) -> dict[str, str] | None:
        task = self._problem.task
        if not isinstance(task, Interactive):
            return None
        entry = self._jury_program(task.interactor, "interactor")
        return entry | ({"user_io": "fifo_io"} if task.has_fifo_args else {})

    def _checker(self) -> dict[str, Any] | None:
        problem = self._problem
        if problem.checking.checkers:
            if len(problem.checking.checkers) > 1:
                self.tree.lose("every output validator but the first")
            return self._jury_program(problem.checking.checkers[0], "checker")
        if problem.task.interactor:
            return None
        default = problem.checking.comparison or Comparison()
        used = Counter(case.settings.comparison or default for case in problem.tests.values())
        if len(used) > 1:
            self.tree.lose("comparisons that differ from test to test: the commonest is kept")
        comparison = used.most_common(1)[0][0]
        options = ("ignore_case", "exact_space", "absolute_tolerance", "relative_tolerance")
        settings = {key: getattr(comparison, key) for key in options}
        return {"compare": str(comparison.mode)} | {
            k: v for k, v in settings.items() if v is not None and v is not False
        }

    def _validators(self) -> list[dict[str, str]]:
        kept = []
        for validator in self._problem.authoring.validators:
            if validator.program not in self._bundle.programs:
                self.tree.lose(f"{validator.program.path.name}: its language is not known")
            else:
                kept.append(self._jury_program(validator, "validators"))
        return kept

    def _solutions(self) -> dict[str, Any]:
        problem, listed, reference = self._problem, {}, None
        is_scored = any("points" in group for group in self._tests.groups.values())
        for solution in problem.authoring.solutions:
            program = solution.program
            name, files = self._solution_files(program)
            is_filed = program.path.parent.parent == problem.files.solutions
            folder = program.path.parent.name if is_filed else ""
            is_known = program in self._bundle.programs or problem.is_output_only
            self.tree.add(os.path.join("solutions", folder if is_known else "unjudged"), files)
            if not is_known:
                self.tree.lose("solutions in unknown languages: they are in solutions/unjudged/")
                continue
            entry = solution_entry(
                problem, solution.expectation, self._tests.names, self.tree, is_scored=is_scored
            )
            entry |= _language_key(program)
            listed[os.path.join(folder, name)] = (
                entry["verdict"] if list(entry) == ["verdict"] else entry
            )
            reference = (
                os.path.join(folder, name) if program == problem.authoring.reference else reference
            )
        return {"reference": reference, "solutions": listed}

    def _solution_files(self, program: Program) -> tuple[str, dict[str, bytes]]:
        staged, name = self._bundle.programs.get(program), program.path.name
        if not (staged and self._graders):
            return self._bundle.files_of(program, name, self.tree.renamed)
        alone = staged.without_grader(added_names(self._bundle, staged.language.package_code))
        if program.is_folder and len(alone.files()) == 1 and alone.language.imports != "java":
            name += os.path.splitext(alone.stage.main)[1]
        return alone.portable(name)

    def _add_documents(self) -> None:
        problem = self._problem
        dropped = {n: text for n, text in problem.constants.items() if n not in self._constants}
        for kind in get_args(Kind):
            title = f"# {problem.name}\n\n".encode() if kind == "statement" else b""
            for language, document in by_language(problem.files, kind).items():
                stem = kind if language == DEFAULT_LANGUAGE else f"{kind}.{language}"
                name = plain_name(stem + document.path.suffix)
                if name.endswith(".md"):
                    text = self._bundle.renderer.markdown(document)
                    self.tree.files[name] = title + substituted(text, dropped)
                else:
                    self.tree.files[name] = str(document.path)
        self.tree.files |= supporting_files(problem.files)
        self.tree.files |= attachments(problem.files, "attachments/")

    def _note_losses(self) -> None:
        problem, build_rules = self._problem, self._problem.policy.build_rules
        all_settings = [case.settings for case in problem.tests.values()]
        unsupported = {
            "the solutions' arguments": any(settings.args for settings in all_settings),
            "the tests' .files folders": any(settings.files for settings in all_settings),
            "the static validator": problem.checking.static_validator,
            "the interactor's own arguments: it gets the checker's, and may refuse them": (
                problem.task.interactor
                and any(one.interactor_args not in (None, one.checker_args) for one in all_settings)
            ),
            "include/: only the package's own solutions have those files": build_rules.additions
            and not self._graders,
            "the graders: only the package's own solutions have those files": build_rules.graders
            and not self._graders,
            "solutions in languages that have no grader: they are now refused": self._graders
            and not (build_rules.needs_grader or build_rules.languages),
            "the limit on languages": build_rules.languages
            and set(build_rules.languages)
            != {id.replace("python", "python3") for id in self._graders},
            "the limit on code size": build_rules.code_limit,
            "the uses of constants in programs: their values are written in": problem.constants,
            "the generators: the tests that they made are stored": any(
                c.generation for c in problem.tests.values()
            ),
            "inferring the time limit: it is now fixed": problem.infers_time_limit,
            "which tests are samples": "sample" not in self._tests.names
            and any(c.is_sample for c in problem.tests.values()),
        }
        for what in (what for what, applies in unsupported.items() if applies):
            self.tree.lose(what)


def _size(count: int) -> str:
    return f"{count}B" if count % MIB else f"{count // MIB}MiB"


def _language_key(program: Program) -> dict[str, str]:
    """The spec's `language` for a program, if its file's ending does not imply it."""
    variants = ("pypy", "cpp11", "cpp14", "cpp17", "cpp23", "delphi")
    return {"language": program.language} if program.language in variants else {}
