"""Keeping any number of problems prepared, for as long as their files stay the same."""

import os
import time
from collections import OrderedDict
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from threading import Lock
from typing import Generic, TypeVar

from msgspec import Struct

from judge.core.diagnostics import Refusal, as_refusal
from judge.core.limits import KIB, MIB
from judge.core.problem import NOWHERE
from judge.core.programs import Program
from judge.core.results import SubmissionResult
from judge.core.testcases import COPY_NAME
from judge.disk.listing import files_below
from judge.engine.engine import Engine
from judge.engine.handle import Handle, as_finished
from judge.engine.preparing.prepare import prepare
from judge.engine.preparing.prepared import PreparedProblem, TestData
from judge.workspace.loading import LoadedProblem

MAX_PREPARED_BYTES = 128 * MIB
"""About how much memory and disk the problems that stay prepared may take, unless more are in use.

The limit is lower if this is over a quarter of the cache, where their temporary files are.
"""
_BYTES_PER_PROBLEM, _BYTES_PER_TEST = 32 * KIB, 2 * KIB
_CLOCK_TICK_NS = 20_000_000
"""A file's change time may lag this far behind the clock."""

T = TypeVar("T")
Judged = SubmissionResult | Refusal
"""A solution's result, or why its problem could not be loaded or prepared."""


class Request(Struct, Generic[T], frozen=True):
    """One solution to judge on one problem."""

    tag: T
    """Whatever the caller needs to know the result by."""
    problem_key: Hashable
    """Requests with equal keys have the same problem. For one on the disk, this is its path."""
    load: Callable[[], LoadedProblem]
    program: Program


class SeenProblems(Struct):
    """What a series of requests has found out about its problems.

    Within a series, a problem's files are checked only once, and a refusal is final.
    """

    checked: set[Hashable] = set()
    refusals: dict[Hashable, Refusal] = {}


class _Entry:
    """A problem that is prepared or about to be, and how many submissions are using it."""

    def __init__(self) -> None:
        self.prepared: PreparedProblem | None = None
        self.files: _FileStates | None = None
        self.preparing = Lock()
        self.size = 0
        self.users = 0
        self.is_dropped = False


class ProblemSet:
    """Judges solutions to any problems, and keeps the problems that were used last prepared.

    Any number of threads may use it at once. Call `close` when all of them are done. No program
    can read the `hidden` paths, or the folder of a solution that is a file.
    """

    def __init__(
        self, engine: Engine, hidden: Iterable[Path] = (), data: TestData = TestData.TRUSTED
    ) -> None:
        self._data = data
        self._engine = engine
        self._hidden = tuple(hidden)
        self._most_bytes = min(MAX_PREPARED_BYTES, engine.cache.capacity // 4)
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()
        self._size = 0
        self._lock = Lock()

    def submit(
        self, request: Request[T], priority: int = 0, *, may_be_stale: bool = True
    ) -> Handle:
        """Prepares the problem unless it is ready, and starts on the solution.

        Raises Refusal if the problem is at fault. With `may_be_stale` off, a problem that is
        already prepared is used without checking whether its files have changed.
        """
        with ExitStack() as stack:
            prepared = stack.enter_context(self._borrowed(request, may_be_stale))
            handle = prepared.submit(request.program, priority=priority)
            handle.resources.enter_context(stack.pop_all())
            return handle

    def prepare(self, request: Request[T]) -> None:
        """Gets the request's problem ready, and starts nothing. Raises Refusal."""
        with self._borrowed(request, may_be_stale=True):
            pass

    def start(self, request: Request[T], seen: SeenProblems) -> Handle | Refusal:
        """Submits one of a series of requests. If its problem is at fault, it gives the refusal."""
        key = request.problem_key
        if refusal := seen.refusals.get(key):
            return refusal
        entry_key = (key, self._hidden_for(request.program))
        try:
            handle = self.submit(request, may_be_stale=entry_key not in seen.checked)
        except (Refusal, OSError) as failure:
            # A copy, because the traceback would keep the whole problem in memory.
            return seen.refusals.setdefault(key, Refusal(as_refusal(failure).diagnostics))
        if isinstance(key, Path):  # others have no files, and may be countless
            seen.checked.add(entry_key)
        return handle

    def judge(self, requests: Iterable[Request[T]]) -> Generator[tuple[T, Judged], None, None]:
        """Each request's tag and result, as soon as that is known, which need not be in order.

        Requests are taken only as they are needed. A problem that is refused stops no other.
        """
        seen = SeenProblems()

        def start(request: Request[T]) -> tuple[tuple[T, Hashable], Handle | None]:
            started = self.start(request, seen)
            handle = started if isinstance(started, Handle) else None
            return (request.tag, request.problem_key), handle

        with closing(as_finished(self._engine, map(start, requests))) as finished:
            for (tag, key), handle in finished:
                yield tag, handle.result() if handle else seen.refusals[key]

    def close(self) -> None:
        with self._lock:
            for key in list(self._entries):
                self._drop(key)

    def _hidden_for(self, program: Program) -> tuple[Path, ...]:
        """The folder to hide for this solution, if any. A problem is prepared once for each."""
        # No program can read the cache in any case, which is where the server puts its files.
        if program.text is not None or program.path.is_relative_to(self._engine.cache.root):
            return ()
        return (program.path.parent,)

    @contextmanager
    def _borrowed(self, request: Request[T], may_be_stale: bool) -> Iterator[PreparedProblem]:
        """The request's problem, which stays open for the block."""
        hidden = self._hidden_for(request.program)
        key = (request.problem_key, hidden)
        with self._using(key) as entry:
            # Another thread may be preparing it, from files that have been edited since. So the
            # files are compared only once that is done.
            with entry.preparing:
                files = entry.files if entry.prepared and may_be_stale else None
                prepared = entry.prepared or self._prepare(entry, request, hidden)
            if not (files and files.have_changed()):
                yield prepared
                return
            with self._lock:
                if not entry.is_dropped:
                    self._drop(key)
        # Any entry that replaces it is newer than this request, and so needs no check.
        with self._borrowed(request, may_be_stale=False) as prepared:
            yield prepared

    @contextmanager
    def _using(self, key: Hashable) -> Iterator[_Entry]:
        """Counts one more user of the key's entry, which is made if there is none."""
        with self._lock:
            entry = self._entries.setdefault(key, _Entry())
            self._entries.move_to_end(key)
            entry.users += 1
        try:
            yield entry
        finally:
            with self._lock:
                entry.users -= 1
                if entry.is_dropped and entry.prepared and not entry.users:
                    entry.prepared.close()
                elif not (entry.prepared or entry.users or entry.is_dropped):
                    self._drop(key)

    def _prepare(
        self, entry: _Entry, request: Request[T], hidden: tuple[Path, ...]
    ) -> PreparedProblem:
        began, loaded = time.time_ns(), request.load()
        with ExitStack() as on_failure:
            prepared = prepare(
                self._engine, loaded, data=self._data, hidden=(*self._hidden, *hidden)
            )
            on_failure.enter_context(prepared).programs.check_jury()
            if loaded.problem.files.folder != NOWHERE:
                entry.files = _FileStates(prepared, request.problem_key, began)
            size = _size_of(prepared)
            on_failure.pop_all()
        with self._lock:
            entry.prepared, entry.size = prepared, size
            self._size += 0 if entry.is_dropped else size
            while self._size > self._most_bytes:
                unused = (key for key, other in self._entries.items() if not other.users)
                if (oldest := next(unused, None)) is None:
                    break
                self._drop(oldest)
        return prepared

    def _drop(self, key: Hashable) -> None:
        """Forgets a problem. It is closed now or, if it is in use, by its last user."""
        entry = self._entries.pop(key)
        entry.is_dropped = True
        self._size -= entry.size
        if entry.prepared and not entry.users:
            entry.prepared.close()


class _FileStates:
    """What `stat` said of the files that a problem was prepared from, to notice a change."""

    def __init__(self, prepared: PreparedProblem, key: Hashable, began: int) -> None:
        files, workspace = prepared.problem.files, prepared.loaded.workspace
        places = (files.folder, files.testdata, workspace.place_for_config, key)
        self._places = {str(place) for place in places if isinstance(place, Path)}
        self._places |= prepared.programs.paths_needed()
        self._states = self._look()
        # A file that was saved while the problem was prepared may have been read before that.
        if (
            self._states
            and max(state[0] for state in self._states.values()) > began - _CLOCK_TICK_NS
        ):
            self._states = None

    def have_changed(self) -> bool:
        return self._states is None or self._look() != self._states

    def _look(self) -> dict[str, tuple[int, ...]] | None:
        paths = set()
        try:
            for place in self._places:
                if os.path.isdir(place):
                    paths |= {path for _, path in files_below(place)}
                    # Some formats keep a limit in a hidden file.
                    paths |= {str(path) for path in Path(place).glob(".*") if path.is_file()}
                else:
                    paths.add(place)
        except Refusal:
            return None
        states: dict[str, tuple[int, ...]] = {}
        for path in (path for path in paths if not COPY_NAME.fullmatch(os.path.basename(path))):
            with suppress(OSError):
                facts = os.stat(path)
                states[path] = facts.st_ctime_ns, facts.st_ino, facts.st_size
        return states


def _size_of(prepared: PreparedProblem) -> int:
    """An estimate of the memory and disk space that a prepared problem takes."""
    cases = prepared.problem.tests.values()
    in_memory = sum(len(content) for case in cases for content in (case.input, case.answer))
    overhead = _BYTES_PER_PROBLEM + _BYTES_PER_TEST * len(cases)
    return overhead + in_memory + prepared.programs.temporary_bytes()
