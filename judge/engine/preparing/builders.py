"""The toolchains and builders that several problems can share."""

from collections.abc import Iterable
from pathlib import Path
from threading import Lock

from judge.engine.engine import Engine
from judge.languages.builder import Builder
from judge.languages.catalog import Catalog
from judge.languages.toolchains import Toolchains

MAX_BUILDERS = 16


class Builders:
    """Gives problems the same builder if they have the same tools and hide the same paths.

    Finding a toolchain, its readable paths and its self-test's result takes longer than judging a
    tiny problem. No program of these builders can read the `hidden` paths. Any thread may ask.
    """

    def __init__(self, engine: Engine, hidden: Iterable[Path] = ()) -> None:
        self._engine = engine
        self._hidden = frozenset(hidden)
        self._made: dict[object, tuple[Toolchains, Builder]] = {}
        self._lock = Lock()

    def get(self, catalog: Catalog, hidden: Iterable[Path]) -> tuple[Toolchains, Builder]:
        engine, hidden = self._engine, self._hidden.union(hidden)
        key = (tuple(catalog.tools.items()), hidden)
        with self._lock:
            if key not in self._made:
                if len(self._made) == MAX_BUILDERS:
                    del self._made[next(iter(self._made))]
                toolchains = Toolchains(catalog.tool_spec, engine.tables)
                builder = Builder(toolchains, engine.cache, engine.tables, hidden)
                self._made[key] = toolchains, builder
            return self._made[key]
