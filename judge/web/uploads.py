"""Reading a posted submission, and rejecting it straight away if it could never be judged."""

import base64
import os
from io import BytesIO
from typing import TypeVar
from zipfile import ZIP_DEFLATED, ZipFile, is_zipfile

import msgspec
from msgspec import Struct
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

from judge.core.diagnostics import BadInput
from judge.core.limits import MIB
from judge.core.programs import Program, check_filename
from judge.core.wording import listed, quoted, size
from judge.formats.archives import is_archive
from judge.languages.catalog import Catalog
from judge.languages.gathering.graders import is_language_allowed, no_grader_error
from judge.languages.language import Language
from judge.languages.toolchains import is_installed
from judge.teaching.contest import Contest
from judge.web.responses import errors_of
from judge.workspace.loading import LoadedProblem

MAX_SOURCE_BYTES = MAX_INPUT_BYTES = MIB
MAX_BODY_BYTES = 8 * MIB
"""The limit on a request's body. JSON may need six bytes to escape one byte of a source."""
MAX_OUTPUTS = 1000

Body = TypeVar("Body")


class Upload(Struct, frozen=True):
    """The JSON body of a posted submission, or of a run on the user's own `input`."""

    problem: str
    filename: str
    source: str | dict[str, str]
    """The source code. For an output-only problem, it may be each output by its file name."""
    language: str | None = None
    encoding: str | None = None
    input: str = ""

    def content(self) -> bytes:
        """The source's bytes, decoded. Raises HTTPException if it is malformed or too large."""
        if self.encoding not in (None, "base64"):
            raise HTTPException(400, "`encoding` must be base64, or be left out")
        try:
            data = (
                self._zipped(self.source)
                if isinstance(self.source, dict)
                else self._decoded(self.source)
            )
        except ValueError:
            raise HTTPException(400, "the source is not base64") from None
        if len(data) > MAX_SOURCE_BYTES:
            raise _too_large("source", MAX_SOURCE_BYTES)
        return data

    def _decoded(self, text: str) -> bytes:
        return base64.b64decode(text, validate=True) if self.encoding else text.encode()

    def _zipped(self, files: dict[str, str]) -> bytes:
        if not (is_archive(self.filename) and 0 < len(files) <= MAX_OUTPUTS):
            raise HTTPException(400, f"send from 1 to {MAX_OUTPUTS:,} outputs, with a .zip's name")
        with ZipFile(content := BytesIO(), "w", ZIP_DEFLATED) as archive:
            for name, text in files.items():
                archive.writestr(name[:1000] or "-", self._decoded(text))
        return content.getvalue()

    def checked_language(self, loaded: LoadedProblem, contest: Contest | None) -> str | None:
        """The id of the language to judge it in, or None to leave that to the file.

        Raises HTTPException unless the file's name and language can be judged here.
        """
        catalog, rules = loaded.catalog, loaded.problem.policy.build_rules
        try:
            check_filename(self.filename)
            language = (
                catalog.named(self.language) if self.language else catalog.by_ending(self.filename)
            )
        except BadInput as refusal:
            raise HTTPException(400, errors_of(refusal)) from None
        if language is None and not loaded.problem.is_output_only:
            cause = f"no language has the ending of {quoted(self.filename)}"
            raise HTTPException(400, f"{cause}; use {listed(catalog.extensions)}")
        if not language and is_archive(self.filename) and not is_zipfile(BytesIO(self.content())):
            raise HTTPException(400, f"{quoted(self.filename)} is not a zip file")
        chosen = self.language
        if language and contest and contest.languages:
            language = self._allowed_language(catalog, contest)
            # Naming Python would rule out PyPy, for which the package's limits are meant.
            if not (language.id == "python" and rules.prefers_pypy):
                chosen = language.id
        if language and not is_installed(language, catalog.tool_spec):
            raise HTTPException(400, f"{language.name} is not installed on this machine")
        if language and not is_language_allowed(language, rules):
            raise HTTPException(400, errors_of(no_grader_error(language, rules)))
        return chosen

    def _allowed_language(self, catalog: Catalog, contest: Contest) -> Language:
        """The source's own language or, if none was named, an allowed one with its ending."""
        try:
            own = catalog.language_of(
                Program.from_text(self.filename, self.content(), self.language)
            )
        except BadInput as refusal:
            raise HTTPException(400, errors_of(refusal)) from None
        if contest.allows(own):
            return own
        allowed = [catalog.languages[id] for id in contest.languages if id in catalog.languages]
        for language in () if self.language else allowed:
            if os.path.splitext(self.filename)[1] in language.extensions:
                return language
        names = listed(language.name for language in allowed)
        raise HTTPException(400, f"{own.name} is not allowed in this contest; use {names}")


async def read_upload(request: Request) -> Upload:
    upload = await read_json(request, Upload, "`problem`, `filename` and `source`")
    if len(upload.input.encode()) > MAX_INPUT_BYTES:
        raise _too_large("input", MAX_INPUT_BYTES)
    return upload


async def read_json(request: Request, kind: type[Body], keys: str) -> Body:
    """Decodes the request's body, or raises HTTPException. `keys` names what it should contain."""
    length = request.headers.get("content-length", "0")
    if not length.isdecimal() or int(length) > MAX_BODY_BYTES:
        raise _too_large("source", MAX_SOURCE_BYTES)
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY_BYTES:
                raise _too_large("source", MAX_SOURCE_BYTES)
        return msgspec.json.decode(body, type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError, ClientDisconnect) as failure:
        raise HTTPException(400, f"{failure}; send JSON with {keys}") from None


def _too_large(what: str, limit: int) -> HTTPException:
    return HTTPException(413, f"the {what} is over the limit of {size(limit)}")
