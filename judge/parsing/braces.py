"""Expanding {1..5} in a command, and {a,b} in a pattern."""

import re
from itertools import product

from judge.parsing.values import Invalid

MAX_EXPANSIONS = 10_000

_RANGE = re.compile(r"\{(-?[0-9]+)\.\.(-?[0-9]+)\}")


def expand_ranges(text: str) -> list[str]:
    """The texts for every combination of the ranges, such as {1..5}, in a text.

    The last range varies fastest. A padded one, such as {08..10}, keeps its width.
    """
    pieces = _RANGE.split(text)
    ranges = []
    count = 1
    for first, last in zip(pieces[1::3], pieces[2::3], strict=True):
        if max(len(first), len(last)) > 30:
            raise Invalid("a range's ends may have at most 30 digits", "use smaller numbers")
        count *= abs(int(last) - int(first)) + 1
        if count > MAX_EXPANSIONS:
            raise Invalid(
                f"the ranges expand to more than the limit of {MAX_EXPANSIONS:,} commands",
                "narrow them",
            )
        ranges.append(_numbers(first, last))
    return [
        "".join(fixed + number for fixed, number in zip(pieces[::3], (*numbers, ""), strict=True))
        for numbers in product(*ranges)
    ]


def _numbers(first: str, last: str) -> list[str]:
    padded = any(re.match(r"-?0[0-9]", end) for end in (first, last))
    width = max(len(first), len(last)) if padded else 0
    step = 1 if int(first) <= int(last) else -1
    return [str(number).zfill(width) for number in range(int(first), int(last) + step, step)]


def expand_choices(text: str) -> list[str]:
    """Every combination of the alternatives in a text such as `{a,b}.{py,cpp}`."""
    texts, done = [text], []
    while texts:
        text = texts.pop()
        if match := re.search(r"\{([^{}]*,[^{}]*)\}", text):
            texts += [
                text[: match.start()] + one + text[match.end() :] for one in match[1].split(",")
            ]
        else:
            done.append(text)
        if len(texts) + len(done) > MAX_EXPANSIONS:
            raise Invalid(f"the braces expand to more than the limit of {MAX_EXPANSIONS:,} names")
    return done
