"""The cache folder: where things go in it, sharing it between judges, and keeping it small."""

import fcntl
import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal, get_args

from judge.core.diagnostics import JudgeError
from judge.core.limits import GIB
from judge.store.atomic import unique_name

DEFAULT_CAPACITY = 2 * GIB

Section = Literal["blobs", "builds", "tables"]


def fingerprint(*parts: object) -> str:
    """A key for the cache. The parts must have a `repr` that says all about them."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def default_location() -> Path:
    if chosen := os.environ.get("JUDGE_CACHE_DIR"):
        return Path(chosen)
    # Importing platformdirs for these three lines would add a tenth to the start-up.
    usual = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    chosen = os.environ.get("XDG_CACHE_HOME", "")
    return Path(chosen if os.path.isabs(chosen) else os.path.expanduser(usual), "judge")


class Cache:
    """The folder of builds, blobs and tables, which several judges may use at once.

    Look an entry up with `find`. To add one, make it at a `temporary` path or in a `draft_folder`,
    and `publish` it. Call `close` at the end.

    Entries appear by renaming, and never change. A judge at work holds a shared lock on the cache,
    and nothing is removed except under the exclusive one.
    """

    def __init__(self, location: Path, capacity: int = DEFAULT_CAPACITY) -> None:
        # The location may be a folder that holds other things, so all goes one level down.
        self.root = Path(os.path.realpath(location)) / "store-1"
        self.capacity = capacity
        self._ledger = self.root / "ledger"
        self._added = 0
        try:
            for folder in (*get_args(Section), "tmp"):
                (self.root / folder).mkdir(parents=True, exist_ok=True, mode=0o700)
            self._lock = os.open(self.root / "lock", os.O_RDWR | os.O_CREAT, 0o600)
            fcntl.flock(self._lock, fcntl.LOCK_SH)
        except OSError as failure:
            raise JudgeError(
                f"cannot use the cache folder {location}: {failure.strerror}",
                "set JUDGE_CACHE_DIR to a folder that you can write to",
            ) from None

    def close(self) -> None:
        with suppress(OSError):  # the cache may have been deleted
            if self._added:
                self._settle_ledger()
        os.close(self._lock)

    @property
    def has_room(self) -> bool:
        """Whether this judge may still add entries that it can do without.

        Nothing is removed while a judge is at work, so one that stays open must limit itself.
        """
        return self._added < self.capacity // 4

    def path(self, section: Section, key: str) -> Path:
        return self.root / section / key

    def find(self, section: Section, key: str) -> Path | None:
        """The path of an entry, or None if it does not exist. Finding it marks it as used."""
        path = self.path(section, key)
        try:
            os.utime(path)
        except OSError:
            return None
        return path

    def temporary(self) -> Path:
        """A path that is not in use, on the cache's file system."""
        return self.root / "tmp" / unique_name()

    @contextmanager
    def draft_folder(self) -> Iterator[Path]:
        """An empty folder, which is removed afterwards unless it has been published."""
        folder = self.temporary()
        folder.mkdir()
        try:
            yield folder
        finally:
            remove(folder)

    def publish(self, draft: Path, section: Section, key: str) -> Path:
        """Makes a draft file or folder the entry for this key, and gives its new path."""
        path = self.path(section, key)
        size = _disk_usage(draft)
        self._added += size
        try:
            draft.replace(path)
        except OSError:
            if not path.is_dir():  # otherwise someone else built the same thing first
                raise
        return path

    def discard(self, path: Path) -> None:
        """Removes a temporary file or folder. One that has been published stays."""
        if path.parent == self.root / "tmp":
            remove(path)

    def size(self) -> int:
        return sum(map(_disk_usage, self._entries()))

    def try_exclusive(self) -> bool:
        """Takes the exclusive lock if no other judge is at work, and says whether it did.

        If so, no other judge can start until this one closes.
        """
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def clear(self) -> int:
        """Waits until no other judge is at work, removes everything, and returns its size."""
        fcntl.flock(self._lock, fcntl.LOCK_EX)
        before = self.size()
        self._shrink_to(0)
        return before

    def _settle_ledger(self) -> None:
        """Adds this judge's bytes to the ledger, and shrinks the cache if it is over capacity.

        The ledger lists sizes that add up to at least the cache's, which saves a walk.
        """
        with self._ledger.open("a+b") as ledger:
            ledger.write(b"%d\n" % self._added)
            ledger.seek(0)
            total = sum(int(line) for line in ledger.read().split() if line.isdigit())
        if total > self.capacity and self.try_exclusive():
            self._shrink_to(self.capacity * 3 // 4)

    def _entries(self) -> list[Path]:
        return [entry for section in get_args(Section) for entry in (self.root / section).iterdir()]

    def _shrink_to(self, target: int) -> None:
        for leftover in (self.root / "tmp").iterdir():
            remove(leftover)
        kept = total = 0
        for entry in sorted(self._entries(), key=os.path.getmtime, reverse=True):
            total += _disk_usage(entry)
            if total <= target:
                kept = total
            else:  # renamed first, so that an interruption leaves no half of a build
                remove(entry.replace(self.temporary()))
        self._ledger.write_text(f"{kept}\n")


def _disk_usage(path: Path) -> int:
    inside = (os.path.join(folder, name) for folder, _, names in os.walk(path) for name in names)
    return sum(max(os.lstat(file).st_size, 4096) for file in (str(path), *inside))


def remove(path: Path) -> None:
    if path.is_dir():
        import shutil  # 3 ms, which a run with everything cached may not need

        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
