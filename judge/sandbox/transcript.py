"""What two programs wrote to each other, as text for a failure's report."""

from collections import deque

from judge.core.wording import beginning

KEPT_PIECES, KEPT_BYTES, KEPT_LINES = 64, 2048, 10


class Transcript:
    """The beginning and the end of what the two programs wrote, kept in bounded memory."""

    def __init__(self) -> None:
        self._first: list[tuple[str, bytes]] = []
        self._last: deque[tuple[str, bytes]] = deque(maxlen=KEPT_PIECES)
        self._is_whole = True

    def add(self, prefix: str, data: bytes) -> None:
        if len(data) > KEPT_BYTES or len(self._last) == KEPT_PIECES:
            self._is_whole = False
        if len(self._first) < KEPT_PIECES:
            self._first.append((prefix, data[:KEPT_BYTES]))
        self._last.append((prefix, data[-KEPT_BYTES:]))

    def text(self) -> str:
        first, last = _lines(self._first), _lines(list(self._last))
        if self._is_whole and len(first) <= 2 * KEPT_LINES:
            return "\n".join(first)
        return "\n".join([*first[:KEPT_LINES], "...", *last[-KEPT_LINES:]])


def _lines(pieces: list[tuple[str, bytes]]) -> list[str]:
    turns: list[tuple[str, bytes]] = []
    for prefix, data in pieces:
        turns.append((prefix, turns.pop()[1] + data if turns and turns[-1][0] == prefix else data))
    return [
        f"{prefix} {beginning(line, 1, 80)}" for prefix, data in turns for line in data.splitlines()
    ]
