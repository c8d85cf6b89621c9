"""The Python API. Import these names from `judge`; only they are public."""

import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, TypedDict, Unpack

import msgspec
from msgspec import Struct

from judge.core.diagnostics import BadInput, Diagnostic, JudgeError, Refusal, Status, StrPath
from judge.core.limits import KIB
from judge.core.programs import Program
from judge.core.results import RefusedSource, SubmissionResult
from judge.core.verdict import Verdict
from judge.core.wording import shown, suggestion
from judge.engine.engine import Engine
from judge.engine.events import Event
from judge.engine.settings import Settings
from judge.formats import loading
from judge.formats.finding import find_problem
from judge.parsing import values
from judge.sandbox.command import Mode
from judge.services.engines import open_engine
from judge.services.lookup import load
from judge.services.submit import submit
from judge.store.result_json import submission_json


class Options(TypedDict, total=False):
    """The options for judging, which mean what they do on the command line.

    A bare number is in seconds or MiB, and a string may have a unit.
    """

    language: str
    time_limit: float | str
    memory_limit: int | str
    output_limit: int | str
    time_scale: float
    all_tests: bool
    allow_processes: bool
    jobs: int
    sandbox: Literal["auto", "strict", "portable"]
    cluster: str


class CaseResult(Struct, frozen=True):
    """A solution's result on one test. The measurements are None if the test was skipped."""

    name: str
    verdict: Verdict
    score: float | None
    cpu_ms: float | None
    wall_ms: float | None
    memory_kib: int | None
    message: str


class GroupResult(Struct, frozen=True):
    """A solution's verdict and score on one group of tests."""

    name: str
    verdict: Verdict
    score: float | None


class Result(Struct, frozen=True):
    """A solution's result on a whole problem. Scores are None unless the problem is scored."""

    problem: str
    source: str
    language: str | None
    verdict: Verdict
    score: float | None = None
    max_score: float | None = None
    message: str = ""
    """The compiler's output, or why nothing ran."""
    groups: tuple[GroupResult, ...] = ()
    tests: tuple[CaseResult, ...] = ()

    @property
    def accepted(self) -> bool:
        return self.verdict is Verdict.AC

    @property
    def first_failure(self) -> CaseResult | None:
        return next((test for test in self.tests if test.verdict.failed), None)

    def __str__(self) -> str:
        failure = self.first_failure
        where = f" on {failure.name}: {failure.message}" if failure else ""
        return f"{self.source}: {self.verdict}{where}\n{self.message}".strip()


class Problem:
    """A problem to judge solutions on.

    Get one from `load_problem`, and call `judge`, `judge_text` or `judge_all`. Its files are read
    again for each call.
    """

    def __init__(self, name: StrPath) -> None:
        with _engine({}) as engine:
            self._path = find_problem(os.fspath(name))
            problem = load(engine, self._path).problem
        self.id: str = problem.id
        self.name: str = problem.name
        self.time_limit_ms: float | None = (
            None if problem.infers_time_limit else problem.limits.time * 1000
        )
        self.memory_limit_kib: int = problem.limits.memory // KIB
        self.max_score: float | None = problem.scoring.max_score
        self.tests: tuple[str, ...] = tuple(problem.tests)

    def __repr__(self) -> str:
        return f"<judge.Problem {self.id}>"

    def judge(self, source: StrPath, **options: Unpack[Options]) -> Result:
        """Judges a file, or a folder that is one solution.

        Raises BadInput if it cannot be judged.
        """
        return _judged(*self.judge_all([source], **options))

    def judge_text(self, text: str | bytes, filename: str, **options: Unpack[Options]) -> Result:
        """Judges a source that is given as text. The file name's ending gives the language."""
        content = text.encode(errors="surrogatepass") if isinstance(text, str) else text
        with _engine(options) as engine:
            program = Program.from_text(filename, content, options.get("language"))
            (result,) = self._judge(engine, [program])
        return _judged(msgspec.structs.replace(result, source=filename))

    def judge_all(self, sources: Iterable[StrPath], **options: Unpack[Options]) -> list[Result]:
        """Judges the sources in parallel, and gives a result for each, in order.

        A source that cannot be judged gets the verdict SKIPPED.
        """
        if isinstance(sources, str):
            raise TypeError("judge_all takes a list of sources")
        language = options.get("language")
        programs = [Program(Path(os.path.abspath(source)), language) for source in sources]
        if any("\0" in str(program.path) for program in programs):
            raise BadInput("a path has a NUL character")
        with _engine(options) as engine:
            return self._judge(engine, programs)

    def _judge(self, engine: Engine, programs: Sequence[Program]) -> list[Result]:
        loaded = loading.load_problem(self._path, engine.yaml, engine.cache)
        return list(map(_result, submit(engine, loaded, programs)))


def load_problem(name: StrPath) -> Problem:
    """Loads a problem by its id in the current workspace, or by its folder's or package's path."""
    return Problem(name)


def _judged(result: Result) -> Result:
    if result.verdict is Verdict.SKIPPED:
        raise BadInput(f"{result.source}: {result.message}")
    return result


def _result(judged: SubmissionResult | RefusedSource) -> Result:
    if isinstance(judged, RefusedSource):
        source = shown(judged.path)
        return Result(judged.problem_id, source, None, Verdict.SKIPPED, message=judged.cause)
    return msgspec.convert(submission_json(judged), Result)


@contextmanager
def _engine(options: Options) -> Iterator[Engine]:
    """An engine whose warnings become Python's, and whose failures become the two public errors."""
    pending: list[Diagnostic] = []

    def listen(event: Event) -> None:
        if isinstance(event, Diagnostic) and event.level == "warning":
            pending.append(event)

    try:
        with open_engine(_settings(options), listen) as engine:
            yield engine
    except Refusal as refusal:
        is_judge_error = any(
            diagnostic.status is Status.JUDGE_ERROR for diagnostic in refusal.diagnostics
        )
        text = "\n".join(map(str, refusal.diagnostics))
        raise (JudgeError if is_judge_error else BadInput)(text) from None
    except OSError as failure:
        raise JudgeError(str(failure)) from failure
    for diagnostic in pending:
        warnings.warn(str(diagnostic), stacklevel=4)


def _settings(options: Options) -> Settings:
    for name in options.keys() - Options.__annotations__:
        raise TypeError(f"there is no option `{name}`; {suggestion(name, Options.__annotations__)}")
    given = {name: str(value) for name, value in options.items() if value is not None}
    given.setdefault("time_scale", os.environ.get("JUDGE_TIME_SCALE") or "1")
    try:
        time, memory, output = (given.get(f"{kind}_limit") for kind in ("time", "memory", "output"))
        return Settings(
            jobs=values.whole_number(given.get("jobs", "0")),
            time_limit=values.seconds(time) if time else None,
            memory_limit=values.byte_count(memory) if memory else None,
            output_limit=values.byte_count(output) if output else None,
            time_scale=values.factor(given["time_scale"]),
            skip_nothing=options.get("all_tests", False),
            allow_processes=options.get("allow_processes", False),
            sandbox=Mode(given.get("sandbox", Mode.AUTO)),
            cluster=options.get("cluster"),
        )
    except ValueError as failure:
        raise BadInput(f"bad option: {failure}") from None
