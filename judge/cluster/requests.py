"""Turning one submission's jobs into requests, and keeping the files that those name."""

from hashlib import sha256
from pathlib import Path

import msgspec
from msgspec.structs import replace

from judge.cluster.messages import JobRequest, TestRef
from judge.core.diagnostics import BadInput, JudgeError
from judge.core.testcases import DEFAULT_SETTINGS
from judge.core.wording import printable
from judge.engine.plan import JudgePlan, PreparedTest
from judge.engine.preparing.keys import own_code
from judge.engine.scheduling.executor import Job
from judge.engine.scheduling.submission import SubmissionState
from judge.formats.listing import files_below
from judge.languages.source import Source
from judge.sandbox.command import Mode
from judge.store.blobs import Blob


class RequestMaker:
    """Encodes one submission's jobs, and has the content of each hash that a worker may ask for."""

    def __init__(self, submission: SubmissionState, sandbox: Mode) -> None:
        assert isinstance(submission.plan, JudgePlan)
        self.language = submission.plan.solution.language.id
        self._sandbox = sandbox
        self._files: dict[str, bytes | Blob] = {}
        self._folders: dict[str, str] = {}
        try:
            self._plan = submission.plan.map(self._add_source)
            visualizer = submission.visualizer
            self._visualizer = visualizer.map(self._add_source) if visualizer else None
        except UnicodeError:
            path = submission.program.path
            raise BadInput("a file's name is not UTF-8", "rename it", path) from None
        self._programs = list(self._files)
        self.problem_needs = (*self._plan.jury.programs, self._plan.limits.memory)
        """What a worker may be unable to provide, whatever the solution's language."""

    def encode(self, job: Job, *, with_solution: bool) -> bytes:
        tests = list(map(self._reference_to, job.tests))
        files = [digest for test in tests for digest in (test.input, test.answer)]
        files += [test.settings.files for test in tests if test.settings and test.settings.files]
        solution = self._files[self._plan.solution]
        request = JobRequest(
            own_code(),
            self._sandbox,
            self._plan,
            self._visualizer if job.visualizer else None,
            tests,
            list(dict.fromkeys((*self._programs, *files))),
            solution if with_solution and isinstance(solution, bytes) else None,
        )
        return msgspec.msgpack.encode(request)

    def content(self, digest: str) -> bytes | Path:
        file = self._files[digest]
        if isinstance(file, Blob) and not file.is_intact():
            raise JudgeError("a test was changed while it was in use; run again", file=file.path)
        return Path(file.path) if isinstance(file, Blob) else file

    def _reference_to(self, test: PreparedTest) -> TestRef:
        self._files |= {test.input.digest: test.input, test.answer.digest: test.answer}
        settings = test.settings
        if folder := settings.files:
            if folder not in self._folders:
                files = sorted(files_below(folder))
                self._folders[folder] = self._add({n: Path(path).read_bytes() for n, path in files})
            settings = replace(settings, files=self._folders[folder])
        is_default = settings is DEFAULT_SETTINGS
        return TestRef(test.input.digest, test.answer.digest, None if is_default else settings)

    def _add_source(self, source: Source) -> str:
        return self._add(replace(source, name=printable(source.name)))

    def _add(self, value: object) -> str:
        content = msgspec.msgpack.encode(value)
        digest = sha256(content).hexdigest()
        self._files[digest] = content
        return digest
