"""Whose a token is, with a limit on guessing."""

import secrets
import time
from collections import OrderedDict

from starlette.exceptions import HTTPException

from judge.store.accounts import prefix_of
from judge.web.access import Viewer
from judge.web.contest_files import ContestFiles

MAX_GUESSES, GUESSING_SECONDS = 10, 60
_MAX_GUESSERS = 100_000


class Tokens:
    """Finds the viewer for a token. It is called from the server's one event loop.

    In a contest, wrong tokens are counted for each address and each account that they begin like.
    So one pupil's guessing locks no other out, even where a whole class shares an address.
    """

    def __init__(self, own: str, contest: ContestFiles | None) -> None:
        self._own = own.encode()
        self._contest = contest
        self._guesses: OrderedDict[tuple[str, str | None], list[float]] = OrderedDict()

    def viewer_for(self, token: str, address: str) -> Viewer | None:
        """The token's holder, or None. Raises HTTPException after too many wrong ones."""
        contest = self._contest.current() if self._contest else None
        if secrets.compare_digest(token.encode(errors="replace"), self._own):
            return Viewer(None, contest)
        if not (self._contest and token):
            return None
        name, account = self._contest.accounts().get(prefix_of(token), (None, None))
        earliest = time.monotonic() - GUESSING_SECONDS
        guesses = [moment for moment in self._guesses.get((address, name), ()) if moment > earliest]
        if len(guesses) >= MAX_GUESSES:
            wait = str(int(guesses[0] - earliest) + 1)
            raise HTTPException(429, f"too many wrong tokens; wait {wait} s", {"Retry-After": wait})
        if account and account.is_opened_by(token):
            return Viewer(name, contest)
        self._guesses[address, name] = [*guesses, time.monotonic()]
        if len(self._guesses) > _MAX_GUESSERS:
            self._guesses.popitem(last=False)
        return None
