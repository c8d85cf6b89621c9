"""A worker's judge: its cache, its sandbox, and the programs that it has built."""

import time
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from threading import Lock

import msgspec
from msgspec.structs import replace

from judge.checkers.protocols import Helper
from judge.core.problem import PLAIN, Case
from judge.core.programs import Packaging
from judge.core.results import CaseResult
from judge.core.verdict import Verdict
from judge.engine.case import can_batch, judge_cases
from judge.engine.cluster import messages
from judge.engine.cluster.messages import Answer, Order, Paper, Role, Setting, Source, Unfit
from judge.engine.engine import Engine, Settings
from judge.engine.local import QUICK
from judge.engine.trial import Jury, Test, Trial
from judge.languages.builder import Builder
from judge.languages.catalog import Catalog
from judge.languages.executable import Executable
from judge.languages.language import CompileError, MissingToolchain
from judge.languages.staging import Stage
from judge.parsing.text import chunks
from judge.sandbox.command import Mode
from judge.sandbox.pool import usable_cores
from judge.sandbox.runner import Runner
from judge.store.blobs import Blob

LONGEST_JOB = 1.0
"""After this many seconds, a job hands back the tests that it has not begun."""
KEPT_BUILDS = 64


class Station:
    def __init__(self, mode: Mode) -> None:
        settings = Settings(jobs=usable_cores(), sandbox=mode)
        self._engine = Engine(settings, lambda event: None)
        self._lock = Lock()
        self._blobs: dict[str, Blob] = {}
        self._built: dict[tuple[str, str, bool], Executable] = {}
        self._workshop = lru_cache(maxsize=16)(self._open_workshop)

    @property
    def is_sound(self) -> bool:
        return self._engine.cache.root.is_dir()

    def close(self) -> None:
        self._engine.close()

    def store(self, content: Iterable[bytes]) -> None:
        blob = self._engine.blobs.add(content)
        self._blobs[blob.digest] = blob

    def store_part(self, name: str, part: bytes) -> None:
        draft = self._engine.cache.temporary().with_name(name)
        with draft.open("a+b") as file:
            file.write(part)
            if not part:
                file.seek(0)
                self.store(chunks(file))
                draft.unlink()

    def perform(self, order: Order, seat: int) -> Answer:
        if order.enclosed:
            self.store([order.enclosed])
        if missing := [digest for digest in order.files if not self._find(digest)]:
            return messages.Missing(missing)
        with self._lock:
            runner = self._engine.pool.runner(seat)
        is_settled = False
        try:
            answer = self._judge(runner, order)
            results = answer.results if isinstance(answer, messages.Judged) else []
            is_settled = all(result.verdict is not Verdict.JE for result in results)
            return answer
        finally:
            if not is_settled:  # its supervisor may be what failed
                self._engine.pool.retire(seat)

    def _judge(self, runner: Runner, order: Order) -> Answer:
        setting, builder = self._workshop(order.setting)
        try:
            jury = self._jury(runner, order, setting)
        except MissingToolchain as missing:
            return Unfit(str(missing))
        except CompileError as problem:
            return Unfit(f"a program of the jury does not compile:\n{problem}")
        try:
            solution = self._build(runner, order, order.solution, jury=False)
        except (MissingToolchain, CompileError) as problem:
            language = self._source(order.solution).language
            if isinstance(problem, MissingToolchain):
                return Unfit(str(problem), language.id)
            if language.self_test and (fault := builder.self_test(runner, language)):
                return Unfit(f"{language.name} fails its self-test: {fault}", language.id)
            return messages.Uncompilable(str(problem))
        if 0 <= self._engine.stack_limit < order.limits.memory:
            return Unfit("its hard limit on the stack, `ulimit -Hs`, is below the memory limit")

        writing = setting.file_writing
        trial = Trial.of(
            solution, order.limits, jury, overtime=setting.overtime, file_writing=writing
        )
        if order.draws and setting.visualizer:
            trial = replace(trial, visualizer=self._visualizer(runner, order, setting.visualizer))
        results = _until_failure(runner, trial, list(map(self._test, order.papers)))
        return messages.Judged(results, self._engine.pool.protections)

    def _jury(self, runner: Runner, order: Order, setting: Setting) -> Jury:
        def helper(role: Role | None) -> Helper | None:
            return self._helper(runner, order, role) if role else None

        return Jury(
            setting.comparison,
            tuple(filter(None, map(helper, setting.checkers))),
            helper(setting.interactor),
            helper(setting.static_validator),
            setting.passes,
        )

    def _visualizer(self, runner: Runner, order: Order, role: Role) -> Helper | None:
        try:
            return self._helper(runner, order, role)
        except (MissingToolchain, CompileError):
            return None

    def _helper(self, runner: Runner, order: Order, role: Role) -> Helper:
        limits = self._workshop(order.setting)[0].jury_limits
        return Helper(self._build(runner, order, role.source, jury=True), role.protocol, limits)

    def _build(self, runner: Runner, order: Order, digest: str, *, jury: bool) -> Executable:
        key = (order.setting, digest, jury)
        if (built := self._built.get(key)) is None:
            source, builder = self._source(digest), self._workshop(order.setting)[1]
            built = builder.build_staged(
                runner, source.language, source.stage, source.name, jury=jury
            )
            if len(self._built) >= KEPT_BUILDS:
                self._built = {}
            self._built[key] = built
        return built

    def _open_workshop(self, digest: str) -> tuple[Setting, Builder]:
        setting = msgspec.msgpack.decode(self._read(digest), type=Setting)
        builder = Builder(
            Catalog({}, setting.tools),
            self._engine.cache,
            self._engine.tables,
            time_scale=setting.time_scale,
            packaging=Packaging(build_time=setting.build_time, build_memory=setting.build_memory),
        )
        return setting, builder

    def _source(self, digest: str) -> Source:
        return msgspec.msgpack.decode(self._read(digest), type=Source)

    def _test(self, paper: Paper) -> Test:
        given, answer, rubric = self._blobs[paper.input], self._blobs[paper.answer], paper.rubric
        if rubric and rubric.files:
            rubric = replace(rubric, files=str(self._unpacked(rubric.files)))
        return Test(Case("", given.path, answer.path, rubric=rubric or PLAIN), given, answer)

    def _unpacked(self, digest: str) -> Path:
        cache = self._engine.cache
        if folder := cache.find("builds", digest):
            return folder
        with cache.draft_folder() as draft:
            Stage(msgspec.msgpack.decode(self._read(digest), type=dict[str, bytes]), "").write(
                draft
            )
            return cache.publish(draft, "builds", digest)

    def _find(self, digest: str) -> Blob | None:
        if digest not in self._blobs and (blob := self._engine.blobs.find(digest)):
            self._blobs[digest] = blob
        return self._blobs.get(digest)

    def _read(self, digest: str) -> bytes:
        return Path(self._blobs[digest].path).read_bytes()


def _until_failure(runner: Runner, trial: Trial, tests: list[Test]) -> list[CaseResult]:
    """A failure may make the tests after it needless, which only the client can tell."""
    results: list[CaseResult] = []
    deadline = time.monotonic() + LONGEST_JOB
    is_plain = can_batch(trial, *tests)
    while left := tests[len(results) :]:
        is_quick = is_plain and results and (results[-1].cpu_time or 0) < QUICK
        results += judge_cases(runner, trial, left if is_quick else left[:1])
        if any(r.verdict is not Verdict.AC for r in results) or time.monotonic() > deadline:
            break
    return results
