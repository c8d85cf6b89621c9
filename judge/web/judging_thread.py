"""The thread that judges what is queued. The queue is the history, so it outlives the server."""

import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from queue import Empty, Queue
from threading import Event, Thread
from typing import Any, TypeVar

from judge.core.diagnostics import Diagnostic, Refusal, warning
from judge.core.programs import Program
from judge.core.results import SubmissionResult
from judge.core.verdict import Verdict
from judge.engine import events
from judge.engine.engine import Engine
from judge.engine.settings import Settings
from judge.services.submit import submit_one
from judge.store.history import History, Record
from judge.store.record_json import without_result
from judge.store.result_json import Json, test_json, with_failure
from judge.web.responses import errors_of
from judge.web.workspace_problems import WorkspaceProblems

MAX_WAITING_RUNS = 8

T = TypeVar("T")


class Progress:
    """The progress of the submission that is being judged: its stage, and its tests so far."""

    def __init__(self, id: int) -> None:
        self.id = id
        self.stage = "starting"
        self.tests: list[Json] = []


class JudgingThread:
    """Judges the queued submissions in the background.

    Call `start` once, and `wake` after queueing a submission. One submission at a time has all the
    cores, so that each verdict comes as soon as it can.
    """

    def __init__(
        self,
        problems: WorkspaceProblems,
        history: History,
        settings: Settings,
        emit: Callable[[Diagnostic], None],
    ) -> None:
        self.progress = Progress(0)
        self._problems = problems
        self._history = history
        self._settings = settings
        self._emit = emit
        self._has_work = Event()
        self._runs: Queue[tuple[Callable[[Engine], Any], Future[Any]]] = Queue(MAX_WAITING_RUNS)

    def start(self) -> None:
        Thread(target=self._serve, daemon=True).start()

    def wake(self) -> None:
        self._has_work.set()

    def do(self, work: Callable[[Engine], T]) -> Future[T]:
        """Runs `work` ahead of the queued submissions, and does not record it.

        Raises queue.Full if too many such runs are waiting.
        """
        future: Future[T] = Future()
        self._runs.put_nowait((work, future))
        self.wake()
        return future

    def _serve(self) -> None:
        while True:
            self._has_work.clear()
            try:
                self._do_run()
                if record := self._history.claim():
                    self._history.finish(record.id, self._judged_with_retry(record))
                elif self._runs.empty():
                    self._has_work.wait()
            except Refusal as refusal:  # the history is locked, or the disk is full
                self._emit(warning(f"{refusal}; trying again"))
                time.sleep(2)

    def _do_run(self) -> None:
        try:
            work, future = self._runs.get_nowait()
        except Empty:
            return
        if future.set_running_or_notify_cancel():
            try:
                with Engine(self._settings) as engine:
                    future.set_result(work(engine))
            except Exception as failure:
                future.set_exception(failure)

    def _judged_with_retry(self, record: Record) -> Json:
        """The submission's result, judged once more after a pause if it has a judge error.

        Whatever killed the sandbox may be about to kill the server, and the submission should then
        stay in the queue.
        """
        result = self._judged(record)
        if Verdict.JE in (result["verdict"], *(test["verdict"] for test in result["tests"])):
            time.sleep(1)
            result = self._judged(record)
        return result

    def _judged(self, record: Record) -> Json:
        source = self._history.source(record.id)
        try:
            submission = self._judge(record, source)
        except Refusal as refusal:
            return without_result(record, Verdict.JE, errors_of(refusal))
        except Exception:  # a fault of the judge's own must not stop the queue
            return without_result(record, Verdict.JE, traceback.format_exc())
        result = with_failure(
            submission, lambda path: self._problems.may_read(submission.problem, path)
        )
        return result | {"problem": record.problem, "source": record.filename}

    def _judge(self, record: Record, source: bytes) -> SubmissionResult:
        self.progress = progress = Progress(record.id)
        loaded = self._problems.load(record.problem)

        def listen(event: events.Event) -> None:
            match event:
                case events.StageStarted():
                    progress.stage = event.label
                case events.TestJudged() if event.program is program:  # and not one of the jury's
                    progress.tests.append(test_json(event.result, loaded.problem.scoring.is_scored))

        program = Program.from_text(record.filename, source, record.language)
        with Engine(self._settings, listen) as engine:
            return submit_one(engine, loaded, program)
