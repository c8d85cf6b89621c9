"""Naming a Java source's file, and finding the class to start."""

import io
import re
import struct
from collections.abc import Iterator
from pathlib import Path

from judge.languages.imports import without_comments_and_strings

# The Java Virtual Machine Specification, section 4.4: bytes that follow each constant's tag.
_UTF8, _LONG, _DOUBLE = 1, 5, 6
_CONSTANT_SIZES = {3: 4, 4: 4, 5: 8, 6: 8, 7: 2, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2}
_CONSTANT_SIZES |= {17: 4, 18: 4, 19: 2, 20: 2}
_PUBLIC_STATIC = 0x0009


def public_class(source: str) -> str | None:
    """The public top-level type, which the file must be named after."""
    tokens = r"[{};]|\bpublic\b|\b(?:class|interface|enum|record)\s+([\w$]+)"
    depth, public = 0, False
    for token in re.finditer(tokens, without_comments_and_strings(source)):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if public and token[1]:
            return token[1]
        public = depth == 0 and token[0] == "public"
    return None


def main_class(folder: Path, preferred: str) -> str | None:
    """The class with a `main` method. Of several, the one named `preferred`, or else Main."""
    names = [
        name.removesuffix(".class").replace("/", ".")
        for name, content in _class_files(folder)
        if name != "JudgeGuard.class" and _has_main(content)
    ]
    likely = (preferred, f"{preferred}Kt", "Main")

    def rank(name: str) -> tuple[int, bool, str]:
        simple = name if name == preferred else name.rpartition(".")[2]
        return likely.index(simple) if simple in likely else len(likely), "$" in name, name

    return min(names, key=rank, default=None)


def _class_files(folder: Path) -> Iterator[tuple[str, bytes]]:
    import zipfile  # 5 ms, which only a build for the JVM needs

    for file in folder.rglob("*.class"):
        yield str(file.relative_to(folder)).removeprefix("classes/"), file.read_bytes()
    for archive in folder.glob("*.jar"):
        with zipfile.ZipFile(archive) as jar:
            for name in jar.namelist():
                if name.endswith(".class") and not name.startswith(("kotlin/", "META-INF/")):
                    yield name, jar.read(name)


def _has_main(class_file: bytes) -> bool:
    stream = io.BytesIO(class_file)

    def take(layout: str) -> tuple[int, ...]:
        return struct.unpack(f">{layout}", stream.read(struct.calcsize(f">{layout}")))

    texts = {}
    index, (constants,) = 1, take("8xH")
    while index < constants:
        (tag,) = take("B")
        texts[index] = stream.read(take("H")[0] if tag == _UTF8 else _CONSTANT_SIZES[tag])
        index += 2 if tag in (_LONG, _DOUBLE) else 1
    stream.read(2 * take("6xH")[0])  # the interfaces

    for _table in ("fields", "methods"):
        for _ in range(take("H")[0]):
            flags, name, signature, attributes = take("4H")
            is_main = (texts[name], texts[signature]) == (b"main", b"([Ljava/lang/String;)V")
            if is_main and flags & _PUBLIC_STATIC == _PUBLIC_STATIC:
                return True
            for _ in range(attributes):
                stream.read(take("2xI")[0])
    return False
