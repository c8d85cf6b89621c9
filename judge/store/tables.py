"""Results by key: small dictionaries that are kept in the cache from one run to the next."""

from contextlib import suppress
from threading import Lock
from typing import Any, TypeVar

import msgspec

from judge.store.cache import Cache

T = TypeVar("T")


class Tables:
    """When two judges save the same table, the last one wins, which only costs a rerun."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._lock = Lock()
        self._open: dict[str, tuple[dict[str, Any], bytes]] = {}

    def open(self, key: str, kind: type[T], *, empty: bool = False) -> dict[str, T]:
        """The table, empty if it is new or damaged. `save` keeps the changes made to it."""
        with self._lock:
            if key not in self._open:
                self._open[key] = ({}, b"") if empty else self._load(key, kind)
            return self._open[key][0]

    def save(self) -> None:
        with self._lock:
            for key, (table, saved) in self._open.items():
                encoded = msgspec.msgpack.encode(table)
                if table and encoded != saved:
                    with suppress(OSError):  # the cache may have been deleted
                        draft = self._cache.temporary()
                        draft.write_bytes(encoded)
                        self._cache.publish(draft, "tables", key)
                    self._open[key] = (table, encoded)

    def _load(self, key: str, kind: Any) -> tuple[dict[str, Any], bytes]:
        with suppress(OSError, ValueError, msgspec.DecodeError):
            if path := self._cache.find("tables", key):
                saved = path.read_bytes()
                return msgspec.msgpack.decode(saved, type=dict[str, kind]), saved
        return {}, b""
