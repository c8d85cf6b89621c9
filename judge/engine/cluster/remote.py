"""Running jobs on a cluster. Dask places them, and moves those of a worker that is lost."""

import time
from collections.abc import Callable, Iterator
from queue import Empty, SimpleQueue
from typing import Any

import msgspec
from msgspec.structs import replace

from judge.core.diagnostics import JudgeError, note, warning
from judge.core.results import CaseResult
from judge.core.verdict import Verdict
from judge.engine.builds import Builds
from judge.engine.cluster import messages
from judge.engine.cluster.packing import Packing
from judge.engine.events import SandboxUsed
from judge.engine.executor import Entry, Job, Reply, Slot
from judge.engine.trial import Test
from judge.languages.language import CompileError, MissingToolchain
from judge.sandbox.command import Mode

LARGEST_JOB = 64
TRIES = 3
"""For a job that fails through no fault of the solution's."""
PATIENCE = 30
"""The seconds to wait for a worker, when there is none."""


class _Errand:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.is_first = not job.entry.is_built
        self.failures = 0
        self.sent_at = 0.0
        self.workers: list[str] = []
        """Those that it was meant for, if not any. Should they all go, it must be sent again: Dask
        does not offer a new worker what others were asked for, however loosely."""


class Remote:
    def __init__(self, builds: Builds, overtime: float) -> None:
        self._engine = builds.engine
        self._cluster = builds.engine.cluster
        self._packing = Packing(builds, overtime)
        self._out: dict[Any, _Errand] = {}
        self._back: SimpleQueue[Any] = SimpleQueue()
        self._sent: dict[tuple[str, str], float] = {}
        self._homes: dict[Entry, str] = {}
        self._unfit: dict[tuple[str, str | None], str] = {}
        self._seen: set[str] = set()
        self._surveyed_at = 0.0
        self._survey()

    @property
    def size(self) -> int:
        return max(1, sum(self._cluster.seats.values()))

    def admit(self, entry: Entry) -> None:
        self._packing.admit(entry)

    def recall(self, entry: Entry, test: Test, *, draws: bool) -> CaseResult | None:
        return None

    def takes_more(self, entry: Entry, slots: list[Slot]) -> bool:
        """A job with several tests saves messages. The worker cuts one short that takes long."""
        return len(slots) < LARGEST_JOB and (
            not entry.is_built or len(slots) < len(entry.to_do) // self.size
        )

    def dismiss(self, entry: Entry) -> None:
        self._packing.dismiss(entry)
        self._homes.pop(entry, None)

    def each(self, jobs: Iterator[Job], done: Callable[[Job, Reply], None]) -> None:
        """Every seat has a second job waiting, so that none idles while messages travel."""
        try:
            while True:
                while len(self._out) < 2 * self.size and (job := next(jobs, None)):
                    if reply := self._dispatch(_Errand(job)):
                        done(job, reply)
                if not self._out:
                    return
                for errand, answer in self._arrivals():
                    if reply := answer or self._dispatch(errand):
                        done(errand.job, reply)
        finally:
            for future in self._out:
                future.release()

    def _arrivals(self) -> Iterator[tuple[_Errand, Reply | None]]:
        """An errand with no reply must go out again."""
        try:
            future = self._back.get(timeout=1)
            if errand := self._out.pop(future, None):
                yield errand, self._hear(errand, future)
        except Empty:
            pass
        if time.monotonic() > self._surveyed_at + 1:
            self._survey()
            for future, errand in list(self._out.items()):
                if errand.workers and self._cluster.seats.keys().isdisjoint(errand.workers):
                    del self._out[future]
                    future.release()
                    yield errand, None

    def _dispatch(self, errand: _Errand) -> Reply | None:
        """Gives a reply only if no worker can take it."""
        from judge.engine.cluster.worker import perform

        entry, seats = errand.job.entry, self._cluster.seats
        causes = {
            w: self._unfit.get((w, None)) or self._unfit.get((w, entry.language)) for w in seats
        }
        fit = [worker for worker, cause in causes.items() if not cause]
        if not fit:
            cause = f"no worker can judge this: {next(iter(causes.values()))}"
            if all((worker, None) in self._unfit for worker in seats):
                raise JudgeError(cause)
            return MissingToolchain(cause, "install it on a worker, and start that again")
        is_choosy = len(fit) < len(seats) or bool(self._cluster.unusable)
        home = self._homes.get(entry) if entry.running == 1 else None
        errand.workers = fit if is_choosy else [worker for worker in fit if worker == home]
        future = self._cluster.client.submit(
            perform,
            self._packing.order(errand.job, is_first=errand.is_first),
            pure=False,
            workers=errand.workers or None,
            allow_other_workers=bool(errand.workers) and not is_choosy,
        )
        errand.is_first, errand.sent_at = False, time.monotonic()
        self._out[future] = errand
        future.add_done_callback(self._back.put)
        return None

    def _hear(self, errand: _Errand, future: Any) -> Reply | None:
        try:
            worker, encoded = future.result(timeout=PATIENCE)
        except Exception as failure:  # from a worker that was lost, or that lacks the judge
            self._survey()
            return self._failed(errand, f"the cluster failed: {failure!r}")
        finally:
            future.release()
        match answer := msgspec.msgpack.decode(encoded, type=messages.Answer):
            case messages.Judged():
                self._homes[errand.job.entry] = worker
                self._note_sandbox(worker, answer)
                errand.failures += any(r.verdict is Verdict.JE for r in answer.results)
                is_doubtful = answer.results[-1].verdict is Verdict.JE and errand.failures < 2
                named = zip(errand.job.tests, answer.results, strict=False)
                return None if is_doubtful else [replace(r, name=t.case.name) for t, r in named]
            case messages.Uncompilable():
                return CompileError(answer.message)
            case messages.Missing():
                return self._supply(errand, worker, answer.digests)
            case messages.Unfit():
                if (worker, answer.language) not in self._unfit:
                    self._unfit[worker, answer.language] = answer.cause
                    self._engine.emit(note(f"passing over the worker {worker}: {answer.cause}"))
                return None
        return self._failed(errand, f"on the worker {worker}, {answer.cause}")

    def _supply(self, errand: _Errand, worker: str, digests: list[str]) -> Reply | None:
        """What was sent after the job went out is not sent again."""
        entry = errand.job.entry
        self._homes[entry] = worker
        wanted = [d for d in digests if self._sent.get((worker, d), 0) < errand.sent_at]
        were_lost = any((worker, digest) in self._sent for digest in wanted)
        files = [self._packing.content(digest, entry) for digest in wanted]
        try:
            self._cluster.send(worker, self._engine.settings.sandbox, files)
        except Exception as failure:  # the worker has gone, or its disk is full
            self._survey()
            return self._failed(errand, f"cannot send files to the worker {worker}: {failure}")
        self._sent |= {(worker, digest): time.monotonic() for digest in wanted}
        return self._failed(errand, f"the worker {worker} loses its files") if were_lost else None

    def _failed(self, errand: _Errand, cause: str) -> Reply | None:
        errand.failures += 1
        return JudgeError(cause) if errand.failures >= TRIES else None

    def _note_sandbox(self, worker: str, answer: messages.Judged) -> None:
        if worker not in self._seen:
            self._seen.add(worker)
            self._engine.emit(SandboxUsed(answer.protections.level))
            if (gaps := answer.protections.gaps()) and self._engine.settings.sandbox is Mode.AUTO:
                self._engine.emit(warning(f"the sandbox of {worker} does not restrict {gaps}"))

    def _survey(self) -> None:
        cluster, began = self._cluster, time.monotonic()
        cluster.survey()
        if not (cluster.seats or cluster.unusable):
            self._engine.emit(note(f"waiting up to {PATIENCE} s for a worker"))
        while not cluster.seats:
            if cluster.unusable:
                cause = f"no worker can be used: {next(iter(cluster.unusable.values()))}"
                raise JudgeError(cause, "install this same judge on the workers")
            if time.monotonic() > began + PATIENCE:
                fix = f"start one with `dask worker {cluster.address}`"
                raise JudgeError("the cluster has no workers", fix)
            time.sleep(0.2)
            cluster.survey()
        for worker in cluster.unusable.keys() - self._seen:
            self._seen.add(worker)
            self._engine.emit(note(f"passing over the worker {worker}: {cluster.unusable[worker]}"))
        self._surveyed_at = time.monotonic()
