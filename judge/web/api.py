"""The JSON API. Its routes and keys are stable: they may be added to, but not changed."""

import asyncio
from collections.abc import AsyncIterator
from queue import Full

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from judge.core.diagnostics import BadInput
from judge.core.programs import Program
from judge.core.results import Picture
from judge.core.verdict import Verdict
from judge.core.wording import printable
from judge.engine.engine import Engine
from judge.parsing.text import normalised
from judge.services.custom_run import CustomRun, run_on_input
from judge.store.history import Record
from judge.store.record_json import record_json, summary_json
from judge.store.result_json import Json, test_json
from judge.web.responses import errors_of, json
from judge.web.site import Site
from judge.web.uploads import Upload, read_upload

POLL_SECONDS = 0.05
_RETRY_LATER = {"Retry-After": "5"}


class Api:
    """The handlers of the routes under /api/. Give `routes` to the application."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self.routes = [
            Route("/api/problems", self._problems),
            Route("/api/submissions", self._submissions),
            Route("/api/submissions", self._submit, methods=["POST"]),
            Route("/api/submissions/{id}", self._submission),
            Route("/api/submissions/{id}/source", self._source),
            Route("/api/submissions/{id}/events", self._events),
            Route("/api/runs", self._run, methods=["POST"]),
        ]

    def _problems(self, request: Request) -> Response:
        return json(self._site.problems())

    def _submissions(self, request: Request) -> Response:
        return json(list(map(summary_json, self._site.records(request.query_params))))

    def _submission(self, request: Request) -> Response:
        return json(record_json(self._site.history, self._site.record(request.path_params["id"])))

    def _source(self, request: Request) -> Response:
        record = self._site.record(request.path_params["id"])
        return Response(self._site.history.source(record.id), media_type="text/plain")

    async def _submit(self, request: Request) -> Response:
        id = await run_in_threadpool(self._enqueue, await read_upload(request))
        response = json({"id": id}, 202)
        response.headers["Location"] = f"/api/submissions/{id}"
        return response

    def _enqueue(self, upload: Upload) -> int:
        site, source = self._site, upload.content()
        upload.check_language(site.problem(upload.problem))
        id = site.history.enqueue(
            upload.problem, upload.filename, upload.language, source, site.max_queued
        )
        if id is None:
            raise HTTPException(
                429, f"the queue is full, at {site.max_queued:,}; try later", _RETRY_LATER
            )
        site.judging.wake()
        return id

    def _events(self, request: Request) -> Response:
        record = self._site.record(request.path_params["id"])
        return StreamingResponse(self._follow(record), media_type="text/event-stream")

    async def _follow(self, record: Record) -> AsyncIterator[bytes]:
        site, sent_status, sent_tests = self._site, None, 0
        while not site.is_stopping.is_set():
            record = await run_in_threadpool(site.record, str(record.id))
            progress = site.judging.progress
            is_current = progress.id == record.id
            for test in progress.tests[sent_tests:] if is_current else ():
                sent_tests += 1
                yield _event("test", test)
            if record.status == "done":
                yield _event("done", await run_in_threadpool(record_json, site.history, record))
                return
            status = {"status": record.status, "stage": progress.stage if is_current else None}
            if status != sent_status:
                yield _event("status", sent_status := status)
            await asyncio.sleep(POLL_SECONDS if is_current else 4 * POLL_SECONDS)

    async def _run(self, request: Request) -> Response:
        upload = await read_upload(request)
        loaded = await run_in_threadpool(self._site.problem, upload.problem)
        upload.check_language(loaded)
        source, data = upload.content(), normalised(upload.input.encode())

        program = Program.from_text(upload.filename, source, upload.language)

        def work(engine: Engine) -> CustomRun:
            return run_on_input(engine, loaded, program, data)

        try:
            return json(_run_json(await asyncio.wrap_future(self._site.judging.do(work))))
        except Full:
            raise HTTPException(429, "too many runs are waiting; try later", _RETRY_LATER) from None
        except BadInput as refusal:
            raise HTTPException(400, errors_of(refusal)) from None


def _event(name: str, data: object) -> bytes:
    return b"event: %s\ndata: %s\n\n" % (name.encode(), msgspec.json.encode(data))


def _run_json(run: CustomRun) -> Json:
    result = run.result
    measured, picture = test_json(result, scored=False), result.picture or Picture()
    return {key: measured[key] for key in ("cpu_ms", "wall_ms", "memory_kib")} | {
        "verdict": None if result.verdict is Verdict.SKIPPED else result.verdict,
        "message": printable(result.message),
        "output": result.output,
        "expected": run.answer,
        "stderr": result.stderr,
        "transcript": result.transcript,
        "picture": picture.svg or None,
        "picture_fault": picture.fault or None,
    }
