"""Finding the `include` that a package has spelt out, by giving one group the tests of another."""

from collections.abc import Hashable, Mapping, Sequence


def leading_groups(
    wanted: Sequence[Hashable],
    earlier: Mapping[str, Sequence[str]],
    contents: Mapping[str, Hashable],
) -> tuple[list[str], list[str]]:
    """The earlier groups that a group can include, and the tests that it thereby has, in order.

    `wanted` is the content of each of the group's tests. `earlier` has the names of each earlier
    group's tests, and `contents` the content of each of those. Included tests are judged first, so
    only groups with which `wanted` begins will do.
    """
    groups: list[str] = []
    tests: list[str] = []
    while True:
        rest, taken = list(wanted[len(tests) :]), set(tests)
        news = {
            group: [test for test in members if test not in taken]
            for group, members in earlier.items()
        }
        fitting = [
            group
            for group, new in news.items()
            if new and [contents[test] for test in new] == rest[: len(new)]
        ]
        if not fitting:
            return groups, tests
        groups.append(max(fitting, key=lambda group: len(news[group])))
        tests += news[groups[-1]]
