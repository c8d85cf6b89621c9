"""A spec's generator commands, with their ranges and `for` lists expanded."""

import re
import shlex
from collections.abc import Iterator
from itertools import product
from math import prod

from judge.core.programs import Generation
from judge.formats.native.programs import Programs
from judge.parsing import values
from judge.parsing.braces import MAX_EXPANSIONS, expand_ranges
from judge.parsing.fields import Field

_VARIABLE = r"(?<!\{)\{([a-zA-Z_]\w*)\}"
_LIST = r"(?:-[\w-]+=)?\{([\w.-]+(?:, ?[\w.-]+)+)\}"


def read_generation(field: Field, programs: Programs) -> list[Generation]:
    """The generator commands that one item of `generate` or `stress` expands to.

    The item is a command, or a map of a command to `run` and the values to run it `for`.
    """
    if field.is_map:
        field.allow(("run", "for"))
        if not field["run"]:
            field.error("the command is missing", "add `run: COMMAND`")
    line = field["run"] if field.is_map else field
    split = [line.convert(text, values.words, None) for text in line.read(expand_ranges, ())]
    commands = [words or [""] for words in split if words is not None]
    if commands:
        _hint_at_lists(line, commands[0])
    generations = []
    generator = None
    for chosen in _choices(field["for"], line, len(commands)):
        for words in commands:
            name, *args = (re.sub(_VARIABLE, chosen.value_of, word) for word in words)
            if not (generator and generator.path.name == name):
                generator = programs.find(name, "generators", line) if name else None
            if generator is None:
                if not name:
                    line.error("the command is empty", "name a program in generators/")
                return []
            generations.append(
                Generation(generator, tuple(args), shlex.join([name, *args]), line.line)
            )
    return generations


class _Choice(dict[str, str]):
    """One value for each variable of a `for`."""

    def value_of(self, match: re.Match[str]) -> str:
        return self.get(match[1], match[0])


def _choices(section: Field, line: Field, commands: int) -> Iterator[_Choice]:
    """Every combination of the variables' values. The last variable varies fastest."""
    lists = {}
    used = re.findall(_VARIABLE, line.text()) if commands else list(section.entries())
    for name, field in section.entries().items():
        lists[name] = [value for item in field.items() for value in _values(item)]
        if not lists[name]:
            field.error("there are no values", "list some, as in [path, star]")
        elif name not in used:
            field.error(f"the command has no `{{{name}}}`", "add it, or remove the variable")
    if commands * prod(map(len, lists.values())) > MAX_EXPANSIONS:
        section.error(f"this expands to more than the limit of {MAX_EXPANSIONS:,} commands")
        return
    for combination in product(*lists.values()):
        yield _Choice(zip(lists, combination, strict=True))


def _values(item: Field) -> list[str]:
    return item.read(expand_ranges, [""])


def _hint_at_lists(line: Field, words: list[str]) -> None:
    """A pattern for testlib, such as [a-z]{1,5}, has something before its braces."""
    for word in words[1:]:
        if found := re.fullmatch(_LIST, word):
            listed = ", ".join(found[1].split(","))
            line.hint(
                f"`{word}` is passed as it is; for a test with each value, write `{{x}}` in a "
                f"`run:` command, with `for: {{x: [{listed}]}}`"
            )
