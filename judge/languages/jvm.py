"""Naming a Java source's file, and finding the class to start."""

import re
from pathlib import Path

from judge.languages.class_files import (
    ABSTRACT,
    INTERFACE,
    PRIVATE,
    PUBLIC,
    STATIC,
    ClassFile,
    classes_in,
)
from judge.languages.imports import without_comments_and_strings

_WITH_ARGUMENTS, _WITHOUT_ARGUMENTS = b"main([Ljava/lang/String;)V", b"main()V"
_CONSTRUCTOR = b"<init>()V"
_INSTANCE_MAINS_SINCE = 25


def public_class(source: str) -> str | None:
    """The top-level type that the file must be named after, if there is one.

    A source with `main` outside any class is the body of a class that gets the file's name. That
    name must then differ from those of the types inside.
    """
    code = without_comments_and_strings(source)
    tokens = r"[{};]|\bpublic\b|\bvoid\s+main\b|\b(?:class|interface|enum|record)\s+([\w$]+)"
    depth, is_public, found = 0, False, None
    for token in re.finditer(tokens, code):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if depth == 0 and token[0].startswith("void"):
            taken = re.findall(r"\bMain_*\b", code)
            return max(taken) + "_" if taken else "Main"
        found = found or (token[1] if is_public else None)
        is_public = depth == 0 and token[0] == "public"
    return found


def main_class(folder: Path, preferred: str) -> str | None:
    """The class with a `main` method. Of several, the one named `preferred`, or else Main."""
    classes = classes_in(folder)
    classes.pop("JudgeGuard", None)
    likely = (preferred, f"{preferred}Kt", "Main")

    def rank(name: str) -> tuple[object, ...]:
        simple = name if name == preferred else name.rpartition(".")[2]
        # A helper class may have a method that just happens to be called `main`.
        is_meant = _has_classic_main(name, classes) or (
            simple == preferred and classes[name].flags & PUBLIC
        )
        return (
            "$" in name and simple not in likely,
            not is_meant,
            likely.index(simple) if simple in likely else len(likely),
            _WITH_ARGUMENTS not in classes[name].methods,
            name,
        )

    return min((name for name in classes if _can_start(name, classes)), key=rank, default=None)


def _has_classic_main(name: str, classes: dict[str, ClassFile]) -> bool:
    flags = _method(name, _WITH_ARGUMENTS, classes) or 0
    return bool(flags & PUBLIC and flags & STATIC)


def _can_start(name: str, classes: dict[str, ClassFile]) -> bool:
    """Whether `java` can launch the class, by section 12.1.4 of the Java Language Specification."""
    own = classes[name]
    if own.release < _INSTANCE_MAINS_SINCE and not own.uses_preview:
        return _has_classic_main(name, classes)
    for signature in (_WITH_ARGUMENTS, _WITHOUT_ARGUMENTS):
        flags = _method(name, signature, classes)
        if flags is not None and not flags & PRIVATE:
            constructor = own.methods.get(_CONSTRUCTOR, PRIVATE)
            return bool(flags & STATIC or not (own.flags & ABSTRACT or constructor & PRIVATE))
    return False


def _method(name: str, signature: bytes, classes: dict[str, ClassFile]) -> int | None:
    """The flags of a method that the class declares, or inherits from the program's own types."""
    lineage = [name]
    for ancestor in lineage:
        own = classes[ancestor]
        flags = own.methods.get(signature)
        if flags is not None:
            is_kept_to_itself = flags & PRIVATE or (flags & STATIC and own.flags & INTERFACE)
            if ancestor == name or not is_kept_to_itself:
                return flags
        lineage += [parent for parent in own.parents if parent in classes and parent not in lineage]
    return None
