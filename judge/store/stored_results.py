"""The shape of a result in the history. Anything may have written there, so each is checked."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from judge.core.verdict import Verdict
from judge.store.result_json import Json

_Measure = Annotated[float, Meta(ge=0, le=1e15)] | None


class _Test(Struct):
    name: str
    verdict: Verdict
    score: float | None
    cpu_ms: _Measure
    wall_ms: _Measure
    memory_kib: _Measure
    borderline: bool
    message: str
    transcript: str = ""


class _Group(Struct):
    name: str
    verdict: Verdict
    score: float | None


class _Failure(Struct):
    test: str
    verdict: Verdict
    message: str
    input: str
    expected: str | None
    output: str | None
    stderr: str
    transcript: str
    picture: str | None
    picture_fault: str | None


class _Result(Struct):
    problem: str
    source: str
    language: str | None
    verdict: Verdict
    score: float | None
    max_score: float | None
    message: str
    time_limit_ms: _Measure
    memory_limit_kib: _Measure
    groups: list[_Group]
    tests: list[_Test]
    failure: _Failure | None = None


def decode_result(text: bytes) -> Json:
    """A stored result, with all its keys. Raises ValueError, which says what is wrong with it."""
    try:
        result = msgspec.json.decode(text, type=Json)
        msgspec.convert(result, _Result)
    except (msgspec.DecodeError, RecursionError) as failure:
        raise ValueError(str(failure)) from None
    return result
