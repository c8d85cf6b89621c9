"""Waiting for submissions: a `Handle` for one, and `as_finished` and `in_order` for many."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from functools import partial
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Self, TypeVar

from judge.core.results import SubmissionResult
from judge.engine.engine import Engine
from judge.engine.events import Event
from judge.engine.plan import Plan
from judge.engine.scheduling.scheduler import Executor
from judge.engine.scheduling.submission import Submission
from judge.languages.source import StagedSource
from judge.sandbox.cancellation import current_cancellation

POLL_SECONDS = 0.05
"""How often a waiting thread wakes up to pass on events and to notice a signal."""

T = TypeVar("T")


class Handle:
    """A solution that is being judged. Wait for its `result`, or watch its `events`.

    Use it in a `with` block, or call `close`, which cancels it if it is not done.
    """

    def __init__(
        self,
        submission: Submission,
        executor: Executor,
        result_of: Callable[[Submission], SubmissionResult],
        as_shown: Callable[[SubmissionResult, Plan[StagedSource] | None], SubmissionResult],
    ) -> None:
        self.program = submission.program
        self._submission = submission
        self._executor = executor
        self._result_of = result_of
        self._as_shown = as_shown
        self._portable: SubmissionResult | None = None
        self.resources = ExitStack()
        """What must stay open until the handle is closed."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def plan(self) -> Plan[StagedSource] | None:
        """How the solution is judged, with its files. It is None if there could be no plan."""
        return self._submission.plan

    @property
    def is_reusable(self) -> bool:
        """Whether the result may be reused here. It may not if a worker had a weaker sandbox."""
        return self.plan is not None and not self._submission.was_less_confined

    def when_done(self, callback: Callable[[], object]) -> None:
        """Calls `callback`, in any thread, when the submission ends. It must not raise."""
        self._submission.on_end(callback)

    def events(self) -> Iterator[Event]:
        """Each event as it happens, until the submission is done."""
        while not self._submission.has_ended.wait(POLL_SECONDS):
            yield from self.new_events()
        yield from self.new_events()

    def new_events(self) -> Iterator[Event]:
        """The events that have not been given yet. It does not wait for more."""
        while self._submission.events:
            yield self._submission.events.popleft()

    def result(self) -> SubmissionResult:
        """Waits for the result. Raises Cancelled, or whatever kept the executor from working."""
        return self._as_shown(self.portable_result(), self.plan)

    def portable_result(self) -> SubmissionResult:
        """The result as it is to be stored. Its messages do not depend on the current folder."""
        submission = self._submission
        while not (submission.error or submission.has_ended.wait(POLL_SECONDS)):
            pass
        if submission.error:
            raise submission.error
        self._portable = self._portable or self._result_of(submission)
        return self._portable

    def cancel(self) -> None:
        """Kills the submission's runs, and starts no more. It does nothing to one that is done."""
        if not self._submission.has_ended.is_set():
            self._executor.cancel(self._submission)

    def close(self) -> None:
        with self.resources:
            self.cancel()
            self._submission.has_ended.wait()


def as_finished(
    engine: Engine, started: Iterable[tuple[T, Handle | None]]
) -> Generator[tuple[T, Handle | None], None, None]:
    """Each tag with its handle, as soon as that is done. The handle is closed afterwards.

    Items are taken from `started` only as fast as the runners need them, so it may be of any
    length. The events go to the engine's listener. A tag with no handle is yielded at once.
    """
    stream = iter(started)
    active: dict[Handle, T] = {}
    done: SimpleQueue[Handle] = SimpleQueue()
    try:
        while True:
            current_cancellation().check()
            has_room = len(active) < 2 * engine.capacity and done.empty()
            if drawn := list(islice(stream, int(has_room))):
                ((tag, handle),) = drawn
                if handle is None:
                    yield tag, None
                else:
                    active[handle] = tag
                    handle.when_done(partial(done.put, handle))
                continue
            if not active:
                return
            finished = None
            with suppress(Empty):
                finished = done.get(timeout=POLL_SECONDS)
            for event in (event for one in active for event in one.new_events()):
                engine.emit(event)
            if finished:
                with finished:
                    yield active.pop(finished), finished
    finally:
        for handle in active:
            handle.cancel()
        for handle in active:
            handle.close()


def in_order(finished: Generator[tuple[int, T], None, None]) -> Generator[T, None, None]:
    """Puts numbered values in order, from 0. Each is yielded as soon as all before it have been."""
    waiting: dict[int, T] = {}
    turn = 0
    with closing(finished):
        for number, value in finished:
            waiting[number] = value
            while turn in waiting:
                yield waiting.pop(turn)
                turn += 1
