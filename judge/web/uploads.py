"""Reading a posted source, and refusing at once what could never be judged."""

import base64
from io import BytesIO
from zipfile import is_zipfile

import msgspec
from msgspec import Struct
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

from judge.core.diagnostics import BadInput
from judge.core.limits import MIB
from judge.core.wording import listed, quoted, size
from judge.engine.texts import check_filename
from judge.formats.archives import is_archive
from judge.formats.loading import Loaded
from judge.languages.toolchains import is_installed
from judge.web.responses import told

LARGEST_SOURCE = LARGEST_INPUT = MIB
LARGEST_BODY = 8 * MIB
"""JSON may need six bytes for one."""


class Upload(Struct, frozen=True):
    problem: str
    filename: str
    source: str
    language: str | None = None
    encoding: str | None = None
    input: str = ""

    def content(self) -> bytes:
        if self.encoding not in (None, "base64"):
            raise HTTPException(400, "`encoding` must be base64, or be left out")
        try:
            data = (
                base64.b64decode(self.source, validate=True)
                if self.encoding
                else self.source.encode()
            )
        except ValueError:
            raise HTTPException(400, "the source is not base64") from None
        if len(data) > LARGEST_SOURCE:
            raise _too_large("source", LARGEST_SOURCE)
        return data

    def check_language(self, loaded: Loaded) -> None:
        catalog = loaded.catalog
        try:
            check_filename(self.filename)
            language = (
                catalog.named(self.language) if self.language else catalog.by_ending(self.filename)
            )
        except BadInput as refusal:
            raise HTTPException(400, told(refusal)) from None
        if language is None and not loaded.problem.output_only:
            cause = f"no language has the ending of {quoted(self.filename)}"
            raise HTTPException(400, f"{cause}; use {listed(catalog.extensions)}")
        if not language and is_archive(self.filename) and not is_zipfile(BytesIO(self.content())):
            raise HTTPException(400, f"{quoted(self.filename)} is not a zip file")
        if language and not is_installed(language, catalog.tool_spec):
            raise HTTPException(400, f"{language.name} is not installed on this machine")


async def read_upload(request: Request) -> Upload:
    length = request.headers.get("content-length", "0")
    if not length.isdecimal() or int(length) > LARGEST_BODY:
        raise _too_large("source", LARGEST_SOURCE)
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > LARGEST_BODY:
                raise _too_large("source", LARGEST_SOURCE)
        upload = msgspec.json.decode(body, type=Upload)
    except (msgspec.DecodeError, UnicodeError, RecursionError, ClientDisconnect) as problem:
        fix = "send JSON with `problem`, `filename` and `source`"
        raise HTTPException(400, f"{problem}; {fix}") from None
    if len(upload.input.encode()) > LARGEST_INPUT:
        raise _too_large("input", LARGEST_INPUT)
    return upload


def _too_large(what: str, limit: int) -> HTTPException:
    return HTTPException(413, f"the {what} is over the limit of {size(limit)}")
