"""The kit's generators and checks of permutations, partitions, trees and graphs."""

import io
from collections import Counter
from graphlib import TopologicalSorter
from hashlib import sha256

import pytest

from judge import kit

SHAPES = ["random", "shallow", "deep", "path", "star", "binary", "caterpillar", "broom"]


def objection(check, *args, **options):
    try:
        getattr(kit.Reader(io.BytesIO(), "output"), check)(*args, **options)
    except kit._Verdict as verdict:
        return str(verdict)
    return None


def reachable(n, edges):
    """Found in another way than the kit's own check."""
    seen = {1}
    for _ in range(n):
        seen |= {end for edge in edges if seen & set(edge) for end in edge}
    return seen


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("n", [1, 2, 3, 10, 41])
def test_a_tree_is_a_tree(shape, n):
    edges = kit.Random(n).tree(n, shape)
    assert (len(edges), reachable(n, edges)) == (n - 1, set(range(1, n + 1)))
    assert objection("check_tree", n, edges) is None
    plain = kit.Random(n).tree(n, shape, first=0, shuffled=False)
    assert [child for parent, child in plain if 0 <= parent < child] == list(range(1, n))


def test_every_tree_and_partition_is_as_likely():
    random = kit.Random(1)
    trees = Counter(frozenset(map(frozenset, random.tree(4))) for _ in range(8000))
    sums = Counter(tuple(random.partition(4, 3, 0)) for _ in range(7500))
    assert (len(trees), len(sums)) == (16, 15)
    assert all(sum(parts) == 4 and min(parts) >= 0 for parts in sums)
    assert all(420 < count < 580 for count in (*trees.values(), *sums.values()))


@pytest.mark.parametrize(("n", "m"), [(1, 0), (2, 1), (6, 5), (6, 9), (6, 15), (30, 400)])
def test_graphs(n, m):
    for edges in (kit.Random(m).graph(n, m, connected=True), kit.Random(m).dag(n, m, True)):
        assert len({frozenset(edge) for edge in edges if edge[0] != edge[1]}) == len(edges) == m
        assert reachable(n, edges) == set(range(1, n + 1))
    sorter = TopologicalSorter()
    for u, v in edges:
        sorter.add(v, u)
    sorter.prepare()


def test_the_sequences_never_change():
    random = kit.Random(2026)
    made = (
        random.permutation(5),
        random.distinct(2, 1, 10**20),
        random.partition(20, 3),
        random.string(5),
        [random.tree(5, shape) for shape in SHAPES],
        random.graph(5, 6, connected=True),
        random.dag(5, 3),
    )
    assert sha256(repr(made).encode()).hexdigest()[:16] == "cc5aa954898696d1"


@pytest.mark.parametrize(
    "call",
    [
        lambda r: r.distinct(3, 1, 2),
        lambda r: r.partition(2, 3),
        lambda r: r.tree(3, "bush"),
        lambda r: r.graph(3, 4),
        lambda r: r.dag(4, 2, connected=True),
    ],
)
def test_the_impossible_is_refused(call):
    with pytest.raises(ValueError, match=r"\d"):
        call(kit.Random(1))


@pytest.mark.parametrize(
    ("check", "args", "says"),
    [
        ("check_permutation", ([2, 3, 1],), None),
        ("check_permutation", ([1, 1, 1],), "the list has 1 twice"),
        ("check_permutation", ([0, 1],), "the list has 0, so it is no permutation of 1..2"),
        ("check_simple", ([(1, 2, 9), (2, 1, 8)],), "edge 2 (2 1) is repeated"),
        ("check_simple", ([(1, 2), (2, 1)], True), None),
        ("check_simple", ([(3, 3)],), "edge 1 (3 3) is a loop"),
        ("check_connected", (2, [(0, 1)]), "edge 1 (0 1) has an end outside 1..2"),
        ("check_tree", (3, [(1, 2), (2, 1)]), "no path leads from vertex 1 to vertex 3"),
        ("check_tree", (2, []), "a tree of 2 vertices has 1 edges, not 0"),
    ],
)
def test_checks(check, args, says):
    assert objection(check, *args) == says
