"""Calling the relay's inner loop, which is in launcher/relay.c."""

import ctypes
from collections.abc import Sequence

from msgspec import Struct

from judge.sandbox.transcript import KEPT_BYTES, KEPT_PIECES


class _Piece(ctypes.Structure):
    _fields_ = (
        ("side", ctypes.c_int32),
        ("size", ctypes.c_int32),
        ("bytes", ctypes.c_ubyte * KEPT_BYTES),
    )


class _State(ctypes.Structure):
    _fields_ = (
        ("sources", ctypes.c_int32 * 2),
        ("targets", ctypes.c_int32 * 2),
        ("ended", ctypes.c_int32 * 2),
        ("allowance", ctypes.c_int64 * 2),
        ("piece_count", ctypes.c_int64),
        ("pieces", _Piece * KEPT_PIECES),
        ("unsent_size", ctypes.c_int32),
        ("unsent", ctypes.c_ubyte * (1 << 16)),
    )


class Relayed(Struct, frozen=True):
    """What one call of `NativeRelay.relay_for` passed on. The two sides are numbered 0 and 1."""

    bytes_written: list[int]
    message_count: int
    last_pieces: list[tuple[int, bytes]]
    """The ends of the last messages, each with the side that wrote it."""
    unsent: bytes
    """The part of the last message for which the pipe had no room."""
    core: int
    """The core that the relay ran on."""


class NativeRelay:
    """Copies from each side's source to its target, without Python's cost or its global lock."""

    def __init__(
        self, library: str, sources: Sequence[int], targets: Sequence[int], ended: Sequence[int]
    ) -> None:
        self._relay_for = ctypes.CDLL(library).relay_for
        self._state = _State(tuple(sources), tuple(targets), tuple(ended))

    def relay_for(self, seconds: float, allowances: Sequence[int]) -> Relayed:
        """Returns early if a pipe is full or closed, a side has ended, or is over its allowance."""
        state = self._state
        state.allowance[:] = allowances
        core = self._relay_for(ctypes.byref(state), int(seconds * 1e6))
        count = state.piece_count
        kept = (state.pieces[n % KEPT_PIECES] for n in range(max(count - KEPT_PIECES, 0), count))
        return Relayed(
            [before - after for before, after in zip(allowances, state.allowance, strict=True)],
            count,
            [(piece.side, ctypes.string_at(piece.bytes, piece.size)) for piece in kept],
            ctypes.string_at(state.unsent, state.unsent_size),
            core,
        )
