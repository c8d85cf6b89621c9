"""Right, but not precise enough."""

from projection import answer_all, distance

answer_all(distance, digits=3)
