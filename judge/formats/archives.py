"""Unpacking a zip file into the cache, without trusting it."""

import os
import stat
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from judge.core.diagnostics import BadInput
from judge.core.limits import GIB
from judge.core.paths import stays_within
from judge.core.wording import size
from judge.formats.listing import entries
from judge.parsing.text import chunks
from judge.store.blobs import digest_of
from judge.store.cache import Cache, fingerprint

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

LARGEST = 2 * GIB
MOST_ENTRIES = 100_000
DEEPEST = 32


def is_archive(name: str) -> bool:
    return name.lower().endswith((".zip", ".kpp"))


def unpacked(path: Path, cache: Cache) -> Path:
    """The folder that an archive holds, or is; any other path as it stands."""
    if not (is_archive(path.name) and path.is_file()):
        return path
    key = fingerprint("archive", digest_of(str(path)), path.stem)
    folder = (cache.find("builds", key) or _unpack(path, cache, key)) / path.stem
    inside = entries(folder)
    return Path(inside[0].path) if len(inside) == 1 and inside[0].is_dir() else folder


def _unpack(path: Path, cache: Cache, key: str) -> Path:
    import zipfile
    import zlib

    try:
        with zipfile.ZipFile(path) as archive, cache.draft_folder() as draft:
            _check(archive.infolist())
            _extract(archive, draft / path.stem)
            return cache.publish(draft, "builds", key)
    except (zipfile.BadZipFile, zlib.error, OSError, RuntimeError, ValueError, EOFError) as problem:
        raise BadInput(f"cannot unpack the archive: {problem}", file=path) from None


def _parts(entry: "ZipInfo") -> tuple[str, ...]:
    return PurePosixPath(entry.filename.replace("\\", "/")).parts


def _check(members: list["ZipInfo"]) -> None:
    """zipfile never gives more than an entry's stated size, so those can be added up first."""
    if len(members) > MOST_ENTRIES:
        raise ValueError(f"it has more than the limit of {MOST_ENTRIES:,} entries")
    if sum(entry.file_size for entry in members) > LARGEST:
        raise ValueError(f"it unpacks to more than the limit of {size(LARGEST)}")
    for entry in members:
        parts = _parts(entry)
        if ".." in parts or entry.filename.startswith(("/", "\\")):
            raise ValueError(f"`{entry.filename}` climbs out of it")
        if len(parts) > DEEPEST:
            raise ValueError(f"it is nested deeper than the limit of {DEEPEST}")
        if entry.compress_type not in (0, 8):  # the others can expand without bound in memory
            raise ValueError("it uses a compression other than deflate")


def _extract(archive: "ZipFile", folder: Path) -> None:
    """Links are made last, so that no file is written through one."""
    folder.mkdir()
    links = {}
    for entry in archive.infolist():
        target, mode = folder.joinpath(*_parts(entry)), entry.external_attr >> 16
        is_folder = entry.filename.endswith(("/", "\\"))
        (target if is_folder else target.parent).mkdir(parents=True, exist_ok=True)
        if is_folder:
            continue
        with archive.open(entry) as source:
            if stat.S_ISLNK(mode):
                links[target] = os.fsdecode(source.read(4096))
                continue
            with target.open("xb") as file:
                file.writelines(chunks(source))
    for link, text in links.items():
        link.symlink_to(text)  # every parent is a real folder by now
    for link, text in links.items():
        if os.path.isabs(text) or not stays_within(link, folder):
            raise ValueError(f"the link `{link.relative_to(folder)}` climbs out of it")
