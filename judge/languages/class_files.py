"""Reading JVM class files, as chapter 4 of the Java Virtual Machine Specification lays them out."""

import io
import struct
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

PUBLIC, PRIVATE, STATIC, INTERFACE, ABSTRACT = 0x0001, 0x0002, 0x0008, 0x0200, 0x0400

_UTF8, _LONG, _DOUBLE = 1, 5, 6
_CONSTANT_SIZES = {3: 4, 4: 4, 5: 8, 6: 8, 7: 2, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2}
_CONSTANT_SIZES |= {17: 4, 18: 4, 19: 2, 20: 2}
"""The number of bytes that follow each constant's tag."""
_PREVIEW = 0xFFFF


class ClassFile(Struct, frozen=True):
    """What a compiled class declares."""

    release: int
    """The release of Java that it was compiled for, such as 17."""
    uses_preview: bool
    flags: int
    parents: tuple[str, ...]
    """The names of its superclass and then of its interfaces."""
    methods: dict[bytes, int]
    """The flags of each method, by its name and descriptor, such as `main()V`."""


def classes_in(folder: Path) -> dict[str, ClassFile]:
    """The classes in a build's folder and its jars by name, without those of Kotlin's runtime."""
    return {
        name.removesuffix(".class").replace("/", "."): _parse(content)
        for name, content in _files(folder)
    }


def _files(folder: Path) -> Iterator[tuple[str, bytes]]:
    import zipfile  # 5 ms, which only a build for the JVM needs

    for file in folder.rglob("*.class"):
        yield str(file.relative_to(folder)).removeprefix("classes/"), file.read_bytes()
    for archive in folder.glob("*.jar"):
        with zipfile.ZipFile(archive) as jar:
            for name in jar.namelist():
                if name.endswith(".class") and not name.startswith(("kotlin/", "META-INF/")):
                    yield name, jar.read(name)


def _parse(content: bytes) -> ClassFile:
    stream = io.BytesIO(content)

    def take(layout: str) -> tuple[int, ...]:
        return struct.unpack(f">{layout}", stream.read(struct.calcsize(f">{layout}")))

    def members() -> Iterator[tuple[bytes, int]]:
        for _ in range(take("H")[0]):
            flags, name, descriptor, attributes = take("4H")
            for _ in range(attributes):
                stream.read(take("2xI")[0])
            yield constants[name] + constants[descriptor], flags

    def class_name(index: int) -> str:
        return constants[int.from_bytes(constants[index])].decode(errors="replace")

    minor, major, count = take("4x3H")
    constants, index = {}, 1
    while index < count:
        (tag,) = take("B")
        constants[index] = stream.read(take("H")[0] if tag == _UTF8 else _CONSTANT_SIZES[tag])
        index += 2 if tag in (_LONG, _DOUBLE) else 1
    flags, superclass, interfaces = take("H2x2H")
    indexes = filter(None, (superclass, *take(f"{interfaces}H")))
    parents = tuple(class_name(index).replace("/", ".") for index in indexes)
    _fields, methods = dict(members()), dict(members())
    return ClassFile(major - 44, minor == _PREVIEW, flags, parents, methods)
