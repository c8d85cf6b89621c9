"""LiveCodeBench's private tests: a JSON text that is pickled, compressed and put in base64."""

import base64
import pickletools
import zlib

from judge.core.limits import MIB
from judge.core.wording import size
from judge.parsing.values import Invalid

MAX_UNPACKED_BYTES = 512 * MIB

_STRINGS = {"UNICODE", "SHORT_BINUNICODE", "BINUNICODE", "BINUNICODE8"}
_FRAMING = {"PROTO", "FRAME", "MEMOIZE", "PUT", "BINPUT", "STOP"}


def is_packed(field: object) -> bool:
    """Whether a field of tests is packed. It may also be plain JSON."""
    return isinstance(field, str) and field.lstrip()[:1] not in ("", "[")


def unpack(packed: str) -> str:
    """The string in a packed field. Raises Invalid if it holds anything else.

    Loading a pickle can run any code. So this one is only disassembled, to find its string.
    """
    strings: list[str] = []
    try:
        for opcode, argument, _ in pickletools.genops(_decompressed(base64.b64decode(packed))):
            if opcode.name in _STRINGS and not strings:
                strings.append(str(argument))
            elif opcode.name not in _FRAMING:
                raise ValueError(f"the pickle is more than a string: it has {opcode.name}")
        if not strings:
            raise ValueError("the pickle has no string")
    except (ValueError, zlib.error) as failure:
        raise Invalid(f"cannot unpack the private tests: {str(failure)[:200]}") from None
    return strings[0]


def _decompressed(data: bytes) -> bytes:
    """Measures the data first, in parts, so that refusing a bomb takes no memory."""
    decompressor, rest, total = zlib.decompressobj(), data, 0
    parts = []
    while part := decompressor.decompress(rest, 16 * MIB):
        rest, total = decompressor.unconsumed_tail, total + len(part)
        if total > MAX_UNPACKED_BYTES:
            raise ValueError(f"they are over the limit of {size(MAX_UNPACKED_BYTES)}")
        parts = [part] if total == len(part) else []
    if not decompressor.eof:
        raise ValueError("they are cut short")
    return parts[0] if parts else zlib.decompress(data, bufsize=total or 1)
