"""A package as a native problem, with its tests in its own testdata/."""

import os
from collections import Counter
from typing import Any

from judge.core.authoring import Expectation
from judge.core.limits import MIB
from judge.core.problem import Problem
from judge.core.programs import Comparison, JuryProgram, Program
from judge.core.testcases import Group, TestSettings
from judge.core.verdict import Verdict
from judge.formats.bundle import Bundle
from judge.formats.lockfile import Locked, encode_lock
from judge.formats.native.scores import group_scoring
from judge.formats.tree import Tree
from judge.parsing.text import is_normal
from judge.store.files import read_regular


def to_native(bundle: Bundle) -> Tree:
    return _Import(bundle).tree


class _Import:
    def __init__(self, bundle: Bundle) -> None:
        self.tree = Tree()
        self._bundle = bundle
        self._problem = problem = bundle.problem
        self._lock: dict[str, Locked] = {}
        self._names = _group_names(problem)
        spec: dict[str, Any] = {
            "judge": 1,
            "name": problem.name,
            "source": problem.source,
            "time_limit": f"{problem.limits.time:g}s",
            "memory_limit": _size(problem.limits.memory),
            "output_limit": _size(problem.limits.output),
            "jury_time_limit": f"{problem.jury_limits.time:g}s",
            "jury_memory_limit": _size(problem.jury_limits.memory),
            "checker": self._checker(),
            "interactor": problem.task.interactor
            and self._jury_program(problem.task.interactor, "interactor"),
            "passes": problem.task.passes if problem.task.passes > 1 else None,
            "output_only": problem.is_output_only,
            "validator": self._validators(),
            "raw_tests": not all(
                _is_normal(b.path) for pair in bundle.tests.values() for b in pair
            ),
            "groups": {
                self._names[g.name]: self._group(g) for g in problem.groups if g.name in self._names
            },
        }
        self._is_scored = any("points" in group for group in spec["groups"].values())
        spec |= self._solutions()
        self.tree.add_yaml("problem.yaml", {key: value for key, value in spec.items() if value})
        self.tree.files["testdata/lock.json"] = encode_lock(self._lock)
        self._add_documents()
        self._note_losses()

    def _jury_program(self, declared: JuryProgram[Program], folder: str) -> dict[str, str]:
        name, files = self._bundle.files_of(declared.program, declared.program.path.name, {})
        self.tree.add(folder, files)
        entry = {"program": f"{folder}/{name}", "protocol": declared.protocol}
        return entry | _language_key(declared.program)

    def _checker(self) -> dict[str, Any] | None:
        problem = self._problem
        if problem.checking.checkers:
            if len(problem.checking.checkers) > 1:
                self.tree.lose("every output validator but the first")
            return self._jury_program(problem.checking.checkers[0], "checker")
        if problem.task.interactor:
            return None
        used = Counter(case.settings.comparison or Comparison() for case in problem.tests.values())
        if len(used) > 1:
            self.tree.lose("comparisons that differ from test to test: the commonest is kept")
        comparison = used.most_common(1)[0][0]
        options = ("ignore_case", "exact_space", "absolute_tolerance", "relative_tolerance")
        settings = {key: getattr(comparison, key) for key in options}
        return {"compare": "tokens"} | {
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

    def _group(self, group: Group) -> dict[str, Any]:
        folder = self._names[group.name]
        cases = [case for case in self._problem.tests_of(group) if not case.settings.is_static]
        for case in cases:
            rest = case.name.removeprefix(f"{group.name}/")
            rest = rest.partition("/")[2] if rest == case.name else rest
            name = f"{folder}/{'_' if rest.startswith('gen-') else ''}{rest}"
            self.tree.renamed[case.name] = name
            given, answer = self._bundle.tests[case.name]
            self.tree.files |= {
                f"testdata/{name}.in": given.path,
                f"testdata/{name}.ans": answer.path,
            }
            self._lock[name] = Locked(given.digest, answer.digest, "user")

        config = group_scoring(self._problem, group, self.tree)
        config["requires"] = [self._names[name] for name in group.requires if name in self._names]
        arguments = Counter((_validator_args(c.settings), c.settings.checker_args) for c in cases)
        if len(arguments) > 1:
            self.tree.lose(f"arguments that differ from test to test in {group.name}")
        for key, args in zip(
            ("validator_args", "checker_args"), arguments.most_common(1)[0][0], strict=True
        ):
            config[key] = list(args)
        return {key: value for key, value in config.items() if value or key == "points"}

    def _solutions(self) -> dict[str, Any]:
        problem, listed, reference = self._problem, {}, None
        for solution in problem.authoring.solutions:
            program = solution.program
            name, files = self._bundle.files_of(program, program.path.name, self.tree.renamed)
            is_filed = program.path.parent.parent == problem.files.solutions
            folder = program.path.parent.name if is_filed else ""
            is_known = program in self._bundle.programs or problem.is_output_only
            self.tree.add(os.path.join("solutions", folder if is_known else "unjudged"), files)
            if not is_known:
                self.tree.lose("solutions in unknown languages: they are in solutions/unjudged/")
                continue
            entry = self._expectation(solution.expectation)
            entry |= _language_key(program)
            listed[os.path.join(folder, name)] = (
                entry["verdict"] if list(entry) == ["verdict"] else entry
            )
            reference = (
                os.path.join(folder, name) if program == problem.authoring.reference else reference
            )
        return {"reference": reference, "solutions": listed}

    def _expectation(self, expectation: Expectation) -> dict[str, Any]:
        groups = [group for group in self._problem.groups if group.name in self._names]
        scopes = {group.name: frozenset(group.tests) for group in groups}
        rules = expectation.rules
        if any(
            rule.message or (rule.tests and rule.tests not in scopes.values()) for rule in rules
        ):
            self.tree.lose("expectations of messages, and of tests that are not one whole group")
        if expectation.is_partial:
            self.tree.lose("that partially_accepted must score: give those solutions a `score`")
        entry: dict[str, Any]
        if any(rule.tests in scopes.values() for rule in rules):
            by_group = {
                self._names[name]: self._verdicts(expectation, cases)
                for name, cases in scopes.items()
            }
            entry = {"groups": by_group}
        else:
            entry = {"verdict": self._verdicts(expectation, None)}
        for score in expectation.scores:
            if score.low == score.high and not score.group and self._is_scored:
                entry["score"] = score.low
            else:
                self.tree.lose("expected scores that are ranges, or are of one group")
        return entry

    def _verdicts(self, expectation: Expectation, cases: frozenset[str] | None) -> str | list[str]:
        """The verdicts to list in the spec for these tests, or for all tests if `cases` is None.

        In a native spec, one of the listed verdicts must occur. So AC is listed only if nothing
        else must.
        """
        rules = [rule for rule in expectation.rules if rule.tests is None or rule.tests == cases]
        permitted = [verdict for verdict in Verdict if all(verdict in r.permitted for r in rules)]
        if (
            not (self._problem.checking.checkers or self._problem.task.interactor)
            or not self._is_scored
        ):
            permitted = [verdict for verdict in permitted if verdict is not Verdict.PARTIAL]
        own = [rule for rule in rules if (rule.tests is None) == (cases is None)]
        if any(rule.required and Verdict.AC not in rule.required for rule in own):
            permitted = [verdict for verdict in permitted if verdict is not Verdict.AC]
        return str(permitted[0]) if len(permitted) == 1 else list(map(str, permitted))

    def _add_documents(self) -> None:
        problem = self._problem
        for name, path in (
            ("statement", problem.files.statement),
            ("editorial", problem.files.editorial),
        ):
            if path and path.suffix == ".md":
                title = b"" if name == "editorial" else f"# {problem.name}\n\n".encode()
                self.tree.files[f"{name}.md"] = title + read_regular(path)
            elif path:
                self.tree.files[name + path.suffix] = str(path)
                self.tree.lose(f"the {name} as Markdown: it is copied as {name}{path.suffix}")
        for picture in problem.files.statement.parent.iterdir() if problem.files.statement else ():
            if picture.suffix in (".png", ".jpg", ".jpeg", ".svg") and not picture.is_symlink():
                self.tree.files[picture.name] = str(picture)

    def _note_losses(self) -> None:
        problem, build_rules = self._problem, self._problem.policy.build_rules
        all_settings = [case.settings for case in problem.tests.values()]
        unsupported = {
            "the solutions' arguments": any(settings.args for settings in all_settings),
            "the tests' .files folders": any(settings.files for settings in all_settings),
            "the static validator": problem.checking.static_validator,
            "include/: only the package's own solutions have those files": build_rules.additions,
            "the limits on languages and code size": build_rules.languages
            or build_rules.code_limit,
            "invalid_input, invalid_output and valid_output": problem.authoring.jury_tests,
            "the generators: the tests that they made are stored": any(
                c.generation for c in problem.tests.values()
            ),
            "inferring the time limit: it is now fixed": problem.infers_time_limit,
            "which tests are samples": "sample" not in self._names
            and any(c.is_sample for c in problem.tests.values()),
        }
        for what in (what for what, applies in unsupported.items() if applies):
            self.tree.lose(what)


def _group_names(problem: Problem) -> dict[str, str]:
    """The native name of each group. A native group is one folder, so its name has no slash."""
    names: dict[str, str] = {}
    for group in problem.groups:
        if not all(case.settings.is_static for case in problem.tests_of(group)):
            name = group.name.removeprefix("secret/").replace("/", "-").lstrip(".#") or "tests"
            names[group.name] = f"{name}-{len(names)}" if name in names.values() else name
    return names


def _validator_args(settings: TestSettings) -> tuple[str, ...]:
    return settings.validator_args or next((args for _, args in settings.named_validator_args), ())


def _is_normal(path: str) -> bool:
    with open(path, "rb") as file:
        return is_normal(file.read())


def _size(count: int) -> str:
    return f"{count}B" if count % MIB else f"{count // MIB}MiB"


def _language_key(program: Program) -> dict[str, str]:
    """The spec's `language` for a program, if its file's ending does not imply it."""
    variants = ("pypy", "cpp11", "cpp14", "cpp17", "cpp23", "delphi")
    return {"language": program.language} if program.language in variants else {}
