"""Defining names such as LOCAL for a program, in whatever way its language has for that."""

from collections.abc import Sequence

from msgspec.structs import replace

from judge.languages.language import Language

_USUAL = "ONLINE_JUDGE"


def with_defines(language: Language, defines: Sequence[str], *, is_local: bool) -> Language:
    """The language with each NAME or NAME=VALUE defined. `is_local` trades ONLINE_JUDGE for LOCAL.

    The flag that defines ONLINE_JUDGE shows how the language defines a name, which also serves the
    languages of a judge.yaml. One with no such flag gets environment variables.
    """
    names = (*(("LOCAL",) if is_local else ()), *defines)
    usual = next((word for word in (*language.build, *language.options) if _USUAL in word), None)
    if usual is None and language.imports != "c":
        variables = {name: value or "1" for name, _, value in (n.partition("=") for n in names)}
        return replace(
            language, env=language.env | variables, build_env=language.build_env | variables
        )
    prefix, _, default = (usual or f"-D{_USUAL}").partition(_USUAL)
    flags = tuple(prefix + name + ("" if "=" in name else default) for name in names)

    def changed(words: tuple[str, ...]) -> tuple[str, ...]:
        place = words.index(usual) if usual else len(words)
        return (*words[:place], *flags, *words[place + is_local :])

    if usual in language.options:
        return replace(language, options=changed(language.options))
    return replace(language, build=changed(language.build))
