"""A native problem as an ICPC package, of version 2025-09 or the legacy one."""

import re
import uuid
from math import ceil
from typing import Any

from judge.core.limits import MIB
from judge.core.programs import Compare, Comparison
from judge.core.tasks import named_files
from judge.core.testcases import Aggregation, Group, ScoreScale
from judge.core.wording import duration, points, size
from judge.formats.bundle import Bundle
from judge.formats.icpc.export.adapting import Adapter
from judge.formats.icpc.export.submissions import add_submissions
from judge.formats.tree import Tree, plain_name
from judge.languages.folders import substituted
from judge.parsing.text import normalised

_MIN_PYPY_MEMORY = 256 * MIB
_AGGREGATIONS = {Aggregation.ALL: "pass-fail", Aggregation.SUM: "sum", Aggregation.MIN: "min"}


def to_icpc(bundle: Bundle, *, legacy: bool) -> Tree:
    return _Export(bundle, legacy).tree


class _Export:
    def __init__(self, bundle: Bundle, legacy: bool) -> None:
        self.tree = Tree()
        self._bundle = bundle
        self._problem = problem = bundle.problem
        self._legacy = legacy
        comparison = problem.checking.comparison
        is_default = comparison and comparison.mode is Compare.TOKENS
        self._is_custom = bool(
            problem.checking.checkers or problem.task.interactor or not is_default
        )
        can_score = (
            bool(problem.checking.checkers or problem.task.interactor) and problem.scoring.is_scored
        )
        self._has_partials = can_score and any(
            g.aggregation is not Aggregation.ALL for g in problem.groups
        )
        secret = [group for group in problem.groups if group.name != "sample"]
        self._folders = {"sample": "sample"} | {
            group.name: f"secret/{number:02}-{plain_name(group.name)}"
            for number, group in enumerate(secret, 1)
        }

        self._add_spec()
        self._add_statements()
        self._add_validators()
        for group in problem.groups:
            self._add_group(group, self._folders[group.name])
        if not secret:  # the format insists on secret tests
            self._add_group(problem.groups[0], "secret/01-sample")
        if problem.scoring.is_scored:
            self._add_totals(sum(group.points for group in secret))
        add_submissions(
            self.tree, bundle, self._folders, legacy=legacy, has_partials=self._has_partials
        )
        if problem.authoring.visualizer:
            self.tree.lose("the visualizer")
        if any(named_files(problem.task)):
            self.tree.lose("the named files: the format has only standard input and output")
        if problem.policy.build_rules.graders:
            self.tree.lose("the graders: only the package's own solutions have those files")
        if problem.objective:
            self.tree.lose("the objective: the format is given no raw scores")
        if problem.authoring.jury_tests:
            self.tree.lose("jury_tests/")
        if problem.time_multipliers:
            self.tree.lose("time_multipliers: the format has one time limit for all languages")
        if any(case.generation for case in problem.tests.values()):
            self.tree.lose(
                "the generators and the lock: the tests that they made are stored instead"
            )

    def _add_spec(self) -> None:
        problem, jury = self._problem, self._problem.jury_limits
        limits: dict[str, Any] = {
            "memory": ceil(self._memory() / MIB),
            "output": ceil(problem.limits.output / MIB),
            "validation_time": ceil(jury.time),
            "validation_memory": ceil(jury.memory / MIB),
        }
        identity = uuid.uuid5(uuid.NAMESPACE_OID, f"{problem.id} {problem.name} {problem.source}")
        spec: dict[str, Any] = {"name": problem.name, "uuid": str(identity)}
        spec |= {"source": problem.source} if problem.source else {}
        kinds = {
            "scoring": problem.scoring.is_scored,
            "interactive": bool(problem.task.interactor),
            "multi-pass": problem.task.passes > 1,
            "submit-answer": problem.is_output_only,
        }
        if self._legacy:
            words = [
                "custom",
                *["interactive"] * kinds["interactive"],
                *["score"] * self._has_partials,
            ]
            spec["type"] = "scoring" if problem.scoring.is_scored else "pass-fail"
            spec["validation"] = " ".join(words) if self._is_custom else "default"
            limit = duration(problem.limits.time)
            self.tree.lose(
                f"the time limit, {limit}: the legacy format infers one from the solutions"
            )
            for kind in ("multi-pass", "submit-answer"):
                if kinds[kind]:
                    self.tree.lose(f"the type {kind}, which the legacy format does not have")
        else:
            types = [kind for kind, applies in kinds.items() if applies]
            spec = {"problem_format_version": "2025-09", "type": types or "pass-fail", **spec}
            spec["allow_file_writing"] = True
            limits["time_limit"] = problem.limits.time
            limits |= {"time_resolution": problem.limits.time} if problem.limits.time % 1 else {}
            limits |= {"validation_passes": problem.task.passes} if problem.task.passes > 1 else {}
        self.tree.add_yaml("problem.yaml", spec | {"limits": limits})

    def _memory(self) -> int:
        """The memory limit to export, which is raised if a Python solution could not start in it.

        Other tools limit address space, and run Python with PyPy, which needs `_MIN_PYPY_MEMORY`.
        """
        limit, solutions = self._problem.limits.memory, self._problem.authoring.solutions
        staged = (self._bundle.programs.get(solution.program) for solution in solutions)
        has_python = any(one and one.language.imports == "python" for one in staged)
        if limit >= _MIN_PYPY_MEMORY or not has_python:
            return limit
        self.tree.lose(
            f"the memory limit, {size(limit)}: it is raised to {size(_MIN_PYPY_MEMORY)}, "
            "because other tools cannot start Python in less"
        )
        return _MIN_PYPY_MEMORY

    def _add_statements(self) -> None:
        problem = self._problem
        statement, editorial = (
            substituted(normalised(path.read_bytes()), problem.constants) if path else b""
            for path in (problem.files.statement, problem.files.editorial)
        )
        statement = re.sub(rb"\A# .*\n+", b"", statement)  # the format adds the title itself
        name = re.sub(r"[\\{}$&#^_%~]", " ", problem.name).encode()
        text = statement.replace(b"\\end{verbatim}", b"\\end {verbatim}")
        tex = b"\\problemname{%b}\n\n\\begin{verbatim}\n%b\\end{verbatim}\n" % (name, text)
        if self._legacy:
            self.tree.files["problem_statement/problem.en.tex"] = tex
            self.tree.lose(
                "the statement's formatting, and the editorial: the legacy format has no Markdown"
            )
            return
        self.tree.files["statement/problem.en.md"] = statement
        self.tree.files["statement/problem.en.tex"] = tex  # BAPCtools fails without one
        if editorial:
            self.tree.files["solution/solution.en.md"] = editorial
        for picture in problem.files.folder.iterdir():
            if picture.suffix in (".png", ".jpg", ".jpeg", ".svg"):
                self.tree.files[f"statement/{picture.name}"] = str(picture)

    def _add_validators(self) -> None:
        problem, programs = self._problem, self._bundle.programs
        for number, validator in enumerate(problem.authoring.validators, 1):
            adapter = Adapter()
            adapter.add("validator", validator, programs[validator.program])
            self.tree.add(f"input_validators/validator{number}", adapter.files())
        if not self._is_custom:
            return
        adapter = Adapter()
        if problem.task.interactor:
            adapter.add(
                "interactor", problem.task.interactor, programs[problem.task.interactor.program]
            )
        for checker in problem.checking.checkers:
            adapter.add("checker", checker, programs[checker.program])
        if problem.checking.comparison and not problem.checking.checkers:
            adapter.add_comparison(problem.checking.comparison)
            if problem.checking.comparison.has_tolerance or problem.checking.comparison.exact_space:
                self.tree.lose("the tolerance and exact_space of a comparison after an interactor")
        self.tree.add(
            "output_validators/adapter" if self._legacy else "output_validator", adapter.files()
        )

    def _add_group(self, group: Group, folder: str) -> None:
        cases = self._problem.tests_of(group)
        width = len(str(len(cases)))
        for number, case in enumerate(cases, 1):
            name = f"data/{folder}/{number:0{width}}-{plain_name(case.name.partition('/')[2])}"
            self.tree.renamed.setdefault(case.name, name.removeprefix("data/"))
            given, answer = self._bundle.tests[case.name]
            self.tree.files |= {f"{name}.in": given.path, f"{name}.ans": answer.path}

        settings = self._problem.settings_of(group)
        if settings.scale is not ScoreScale.FRACTION:
            self.tree.lose(
                f"checker_max_score of {group.name}: the checker's scores are taken as fractions"
            )
        is_secret = folder != "sample"
        worth = group.points if is_secret else 0.0
        config = (
            self._legacy_scoring(group, worth) if self._legacy else self._scoring(group, is_secret)
        )
        if group.points and not is_secret:
            self.tree.lose("the points of the sample: the format gives it none")
        outputs = [*self._score_argument(group, worth, is_secret), *settings.checker_args]
        if not self._is_custom and self._problem.checking.comparison:
            outputs = _default_flags(self._problem.checking.comparison)
        for side, args in (("input", list(settings.validator_args)), ("output", outputs)):
            if args and self._legacy:
                config[f"{side}_validator_flags"] = " ".join(args)
                if " ".join(args).split() != args:
                    self.tree.lose(f"spaces within the {side} validator's arguments")
            elif args:
                config[f"{side}_validator_args"] = args
        self.tree.add_yaml(
            f"data/{folder}/{'testdata' if self._legacy else 'test_group'}.yaml", config
        )

    def _score_argument(self, group: Group, worth: float, is_secret: bool) -> list[str]:
        if not self._has_partials:
            return []
        if group.aggregation is Aggregation.ALL and is_secret:
            self.tree.lose(f"PARTIAL in {group.name}, which is all or nothing: it becomes WA")
            return [f"score={worth!r}"] if self._legacy else []
        return [f"score={_share(group, worth)!r}" if self._legacy else "score=fraction"]

    def _scoring(self, group: Group, is_secret: bool) -> dict[str, Any]:
        if not (self._problem.scoring.is_scored and is_secret):
            return {}
        if group.points % 1:
            self.tree.lose(f"the {points(group.points)} points of {group.name}: they must be whole")
        config = {
            "max_score": round(group.points),
            "score_aggregation": _AGGREGATIONS[group.aggregation],
        }
        by_name = {other.name: other for other in self._problem.groups}
        needed = self._problem.requirements()[group.name]  # the format does not follow a chain
        kept = [
            self._folders[name]
            for name in needed
            if by_name[name].aggregation is Aggregation.ALL
            and self._folders[name] < self._folders[group.name]
        ]
        if len(kept) < len(needed):
            self.tree.lose(
                f"a requirement of {group.name}: it must be an earlier, all-or-nothing group"
            )
        return config | ({"require_pass": sorted(kept)} if kept else {})

    def _legacy_scoring(self, group: Group, worth: float) -> dict[str, Any]:
        if not self._problem.scoring.is_scored:
            return {}
        if group.requires:
            self.tree.lose(f"what {group.name} requires: the legacy format has no requirements")
        is_sum = group.aggregation is Aggregation.SUM
        return {
            "on_reject": "continue" if is_sum else "break",
            "grader_flags": "sum accept_if_any_accepted" if is_sum else "min",
            "accept_score": _share(group, worth),
            "range": f"0 {worth!r}",
        }

    def _add_totals(self, max_score: float) -> None:
        if not self._legacy:
            whole = sum(round(g.points) for g in self._problem.groups if g.name != "sample")
            self.tree.add_yaml("data/secret/test_group.yaml", {"max_score": whole})
            return
        common = {"on_reject": "continue", "range": f"0 {max_score!r}"}
        self.tree.add_yaml("data/testdata.yaml", common | {"grader_flags": "ignore_sample"})
        flags = {"grader_flags": "first_error accept_if_any_accepted"}
        self.tree.add_yaml("data/secret/testdata.yaml", common | flags)


def _share(group: Group, worth: float) -> float:
    return worth / len(group.tests) if group.aggregation is Aggregation.SUM else worth


def _default_flags(comparison: Comparison) -> list[str]:
    flags = [] if comparison.ignore_case else ["case_sensitive"]
    flags += ["space_change_sensitive"] if comparison.exact_space else []
    tolerances = {
        "absolute": comparison.absolute_tolerance,
        "relative": comparison.relative_tolerance,
    }
    for kind, tolerance in tolerances.items():
        flags += [] if tolerance is None else [f"float_{kind}_tolerance", repr(tolerance)]
    return flags
