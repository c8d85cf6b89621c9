"""Turning a problem's jobs into orders, and keeping the files that those name."""

from hashlib import sha256
from pathlib import Path

import msgspec
from msgspec.structs import replace

from judge.core.diagnostics import BadInput, JudgeError, Refusal
from judge.core.problem import PLAIN
from judge.core.programs import JuryProgram, Program
from judge.core.wording import printable
from judge.engine.builds import Builds
from judge.engine.cluster.messages import Order, Paper, Role, Setting, Source
from judge.engine.executor import Entry, Job
from judge.engine.reuse import own_code
from judge.engine.trial import Test
from judge.formats.listing import files_below
from judge.languages.language import CompileError
from judge.store.blobs import Blob


class Packing:
    def __init__(self, builds: Builds, overtime: float) -> None:
        problem, settings = builds.problem, builds.engine.settings
        self._builds = builds
        self._files: dict[str, bytes | Blob] = {}
        self._solutions: dict[Entry, tuple[str, bytes]] = {}
        self._folders: dict[str, str] = {}
        setting = Setting(
            builds.catalog.tools,
            problem.packaging.build_time,
            problem.packaging.build_memory,
            problem.packaging.file_writing,
            settings.time_scale,
            overtime,
            settings.jury_limits(problem),
            problem.comparison,
            tuple(map(self._role, problem.checkers)),
            self._role(problem.interactor) if problem.interactor else None,
            self._role(problem.static_validator) if problem.static_validator else None,
            self._visualizer(),
            problem.passes,
        )
        self._setting = self._add(msgspec.msgpack.encode(setting))
        self._common = list(self._files)

    def admit(self, entry: Entry) -> None:
        source = self._source(entry.program, jury=False)
        try:
            encoded = msgspec.msgpack.encode(source)
        except UnicodeError:
            raise BadInput("a file's name is not UTF-8", "rename it", entry.program.path) from None
        self._solutions[entry] = (sha256(encoded).hexdigest(), encoded)
        entry.identity = source.stage.identity
        entry.source = b"" if entry.program.path.is_dir() else source.stage.files[source.stage.main]

    def dismiss(self, entry: Entry) -> None:
        self._solutions.pop(entry, None)

    def order(self, job: Job, *, is_first: bool) -> bytes:
        digest, solution = self._solutions[job.entry]
        papers = list(map(self._paper, job.tests))
        named = (d for p in papers for d in (p.input, p.answer, p.rubric and p.rubric.files) if d)
        return msgspec.msgpack.encode(
            Order(
                own_code(),
                self._builds.engine.settings.sandbox,
                self._setting,
                digest,
                job.entry.limits,
                papers,
                job.draws,
                list(dict.fromkeys((*self._common, digest, *named))),
                solution if is_first else None,
            )
        )

    def content(self, digest: str, entry: Entry) -> bytes | Path:
        file = self._files.get(digest) or self._solutions[entry][1]
        if isinstance(file, Blob) and not file.is_intact():
            raise JudgeError("a test was changed while it was in use; run again", file=file.path)
        return Path(file.path) if isinstance(file, Blob) else file

    def _paper(self, test: Test) -> Paper:
        self._files |= {test.input.digest: test.input, test.answer.digest: test.answer}
        rubric = test.case.rubric
        if folder := rubric.files:
            if folder not in self._folders:
                files = {
                    name: Path(path).read_bytes() for name, path in sorted(files_below(folder))
                }
                self._folders[folder] = self._add(msgspec.msgpack.encode(files))
            rubric = replace(rubric, files=self._folders[folder])
        return Paper(
            test.input.digest,
            test.answer.digest,
            None if rubric is PLAIN else rubric,
        )

    def _visualizer(self) -> Role | None:
        visualizer = self._builds.problem.visualizer
        try:
            return (
                self._role(visualizer)
                if visualizer and self._builds.engine.settings.draws
                else None
            )
        except Refusal:
            return None

    def _role(self, helper: JuryProgram) -> Role:
        try:
            source = self._source(helper.program, jury=True)
        except CompileError as problem:
            raise JudgeError(str(problem), file=helper.program.path) from None
        return Role(self._add(msgspec.msgpack.encode(source)), helper.protocol)

    def _source(self, program: Program, *, jury: bool) -> Source:
        language = self._builds.catalog.language_of(program, jury=jury)
        return Source(
            printable(program.path.name), language, self._builds.builder.stage(program, jury=jury)
        )

    def _add(self, content: bytes) -> str:
        digest = sha256(content).hexdigest()
        self._files[digest] = content
        return digest
