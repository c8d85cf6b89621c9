"""The tree of groups and tests in generators.yaml, with the names that BAPCtools gives them."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import count
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from judge.core.wording import quoted, suggestion
from judge.formats.icpc.files import NAME
from judge.formats.icpc.keys import check_keys
from judge.parsing import values
from judge.parsing.fields import Field

T = TypeVar("T")

MAX_COUNT = 100
MAX_TESTS = 100_000

INHERITED_KEYS = ("solution", "random_salt", "retries", "visualizer")
TEST_KEYS = (
    *("generate", "input", "copy", "count", "match", "in", "ans", "out", "yaml", "hint", "desc"),
    *("in.statement", "ans.statement", "in.download", "ans.download", "interaction"),
)
_GROUP_KEYS = ("data", "include", "test_group.yaml", "testdata.yaml", "type", *INHERITED_KEYS)
_TOP_KEYS = (*_GROUP_KEYS, "generators", "version", "gitignore_generated", "parallel")
_TOP_ORDER = (
    "sample",
    "secret",
    "invalid_output",
    "invalid_answer",
    "invalid_input",
    "valid_output",
)


class ListedTest(Struct, frozen=True):
    """One test in generators.yaml."""

    rule: Field
    """A command, a map that says how the test is made, or nothing for a test that is stored."""
    above: tuple[Field, ...]
    """The groups that the test lies in, the nearest first."""
    count: int | None
    """The test's value of `{count}`, if its rule makes several."""

    def inherited(self, key: str) -> Field:
        return next((one[key] for one in (self.rule, *self.above) if one[key]), self.rule[key])


class ListedGroup(Struct, frozen=True):
    """One folder in generators.yaml, with its tests and subfolders by name."""

    config: Field | None = None
    """The content of the folder's test_group.yaml."""
    tests: dict[str, ListedTest] = {}
    groups: "dict[str, ListedGroup]" = {}

    def all_tests(self) -> Iterator[tuple[str, ListedTest]]:
        yield from self.tests.items()
        for group in self.groups.values():
            yield from group.all_tests()

    def numbered_as(self, tests: Collection[str], groups: Collection[str]) -> "ListedGroup":
        """This group, with the numbers that its stored tests and subfolders have.

        Versions of BAPCtools number them differently, and no test should be judged twice for that.
        """
        return replace(
            self, tests=_renumbered(self.tests, tests), groups=_renumbered(self.groups, groups)
        )


def read_listing(top: Field) -> ListedGroup:
    """The tree of generators.yaml, whose top stands for data/."""
    return _Reader(top).group(top, ())


class _Reader:
    def __init__(self, top: Field) -> None:
        self._digits = len(str(_numbered_tests(top)))
        self._test_numbers = count(1)  # tests are numbered through the whole file
        self._tests_left = MAX_TESTS
        self._earlier: dict[str, list[dict[str, ListedTest] | ListedGroup]] = {}
        """What `include` may name, by its key."""

    def group(self, field: Field, above: tuple[Field, ...]) -> ListedGroup:
        check_keys(field, _GROUP_KEYS if above else _TOP_KEYS)
        group = ListedGroup(field["test_group.yaml"] or field["testdata.yaml"] or None)
        included = [pair for item in field["include"].items() for pair in self._included(item)]
        children, is_numbered = _children(field, is_top=not above), field["data"].is_list
        digits, group_numbers = len(str(sum(not _is_test(c) for _, c in children))), count(1)
        for key, child in children:
            if not NAME.fullmatch(key) and not (is_numbered and not key):
                child.error("this cannot be the name of a file", "use only letters, digits and _.-")
            elif _is_test(child):
                tests = dict(self._tests(key, child, (field, *above), is_numbered))
                self._add(group, tests.items(), child)
                self._earlier.setdefault(key, []).append(tests)
            else:
                name = _numbered(key, next(group_numbers), digits) if is_numbered else key
                group.groups[name] = self.group(child, (field, *above))
                self._earlier.setdefault(key, []).append(group.groups[name])
        self._add(group, included, field["include"])
        return group

    def _add(
        self, group: ListedGroup, tests: Collection[tuple[str, ListedTest]], at: Field
    ) -> None:
        self._tests_left -= len(tests)
        if self._tests_left < 0:
            if tests and self._tests_left + len(tests) >= 0:
                at.error(f"the file lists more than the limit of {MAX_TESTS:,} tests")
            return
        for name, test in tests:
            if group.tests.setdefault(name, test) is not test:
                at.error(f"the group has two different tests named {name}", "rename one")

    def _tests(
        self, key: str, rule: Field, above: tuple[Field, ...], is_numbered: bool
    ) -> Iterator[tuple[str, ListedTest]]:
        counts = _counts(rule["count"])
        is_run = bool(counts) and max(counts) - min(counts) == len(counts) - 1
        digits = max(len(str(value)) for value in counts) if is_run else 1
        each: Sequence[int | None] = counts or (None,)
        for value in each:
            name = _numbered(key, next(self._test_numbers), self._digits) if is_numbered else key
            yield (
                name + ("" if value is None else f"-{value:0{digits}}"),
                ListedTest(rule, above, value),
            )

    def _included(self, item: Field) -> list[tuple[str, ListedTest]]:
        found = self._earlier.get(key := item.text(), [])
        if len(found) != 1:
            cause = "more than one" if found else "no earlier"
            fix = "" if found else suggestion(key, self._earlier)
            item.error(f"{quoted(key)} is the key of {cause} test or group", fix)
            return []
        if self._tests_left < 0:
            return []
        return list(found[0].all_tests() if isinstance(found[0], ListedGroup) else found[0].items())


def _children(group: Field, *, is_top: bool = False) -> list[tuple[str, Field]]:
    """A group's tests and subgroups with their keys, in the order in which they are numbered."""
    order = _TOP_ORDER if is_top else ()
    return [
        child
        for item in group["data"].items()
        for child in sorted(
            item.entries().items(), key=lambda c: ((*order, c[0]).index(c[0]), c[0])
        )
    ]


def _is_test(field: Field) -> bool:
    return not field.is_map or any(field[key] for key in TEST_KEYS)


def _numbered_tests(group: Field) -> int:
    is_numbered = group["data"].is_list
    return sum(
        is_numbered * (len(_counts(child["count"])) or 1)
        if _is_test(child)
        else _numbered_tests(child)
        for _, child in _children(group)
    )


def _numbered(key: str, number: int, digits: int) -> str:
    return f"{number:0{digits}}-{key}" if key else f"{number:0{digits}}"


def _counts(field: Field) -> list[int]:
    """The values of `{count}`: 1 to n for a number n, those of a list, or a range like `-4..=5`."""
    if field.is_list:
        return list(dict.fromkeys(item.read(_integer, 1) for item in field.items()))
    return field.read(_count_range, [])


def _count_range(text: str) -> list[int]:
    first, _, last = text.partition("..=") if "..=" in text else ("1", "", text)
    numbers = range(_integer(first), _integer(last) + 1)
    if not 1 <= len(numbers) <= MAX_COUNT:
        raise values.Invalid(f"{quoted(text)} does not give from 1 to {MAX_COUNT} tests")
    return list(numbers)


def _integer(text: str) -> int:
    if not re.fullmatch(r"-?[0-9]{1,18}", text):
        raise values.Invalid(f"{quoted(text)} is not an integer")
    return int(text)


def _renumbered(listed: Mapping[str, T], stored: Collection[str]) -> dict[str, T]:
    """The listed things under their stored names, if all of them are stored but for the numbers."""
    others: dict[str, list[str]] = {}
    for name in sorted(set(stored) - listed.keys(), reverse=True):
        others.setdefault(_unnumbered(name), []).append(name)
    renamed = {}
    for name, thing in listed.items():
        if name not in stored and not others.get(_unnumbered(name)):
            return dict(listed)
        renamed[name if name in stored else others[_unnumbered(name)].pop()] = thing
    return renamed


def _unnumbered(name: str) -> str:
    return re.sub(r"^[0-9]+(-|$)", "", name)
