"""The time limits of packages that state none, which take a run of their solutions to find."""

from concurrent.futures import Future
from contextlib import suppress

from judge.engine.engine import Engine
from judge.formats.loading import LoadedProblem
from judge.services.time_limits import time_limit_of
from judge.web.judging_thread import JudgingThread, TooManyRuns


class InferredLimits:
    """Has each such limit inferred in the background, and remembers it."""

    def __init__(self, judging: JudgingThread) -> None:
        self._judging = judging
        self._limits: dict[str, tuple[object, Future[float]]] = {}

    def find(self, id: str, loaded: LoadedProblem) -> Future[float] | None:
        """The limit in seconds. The work is started if it has not been, and if there is room."""

        def work(engine: Engine) -> float:
            return time_limit_of(engine, loaded)

        if self.known(id, loaded) is None:
            with suppress(TooManyRuns):
                self._limits[id] = _basis(loaded), self._judging.do(work)
        return self.known(id, loaded)

    def known(self, id: str, loaded: LoadedProblem) -> Future[float] | None:
        basis, limit = self._limits.get(id, (None, None))
        return limit if basis == _basis(loaded) else None


def _basis(loaded: LoadedProblem) -> object:
    return loaded.problem.authoring.timing, list(loaded.problem.tests)
