"""An endless series of inputs, small ones first, from generator commands."""

from collections.abc import Sequence
from math import isqrt

from msgspec import Struct
from msgspec.structs import replace

from judge.core.diagnostics import JudgeError
from judge.core.programs import Generation
from judge.engine.preparing.prepared import PreparedProblem
from judge.sandbox.runner import Runner
from judge.services.inputs.tapping import tapped, with_tap
from judge.services.inputs.tester import MAX_INPUT_BYTES, as_blob, content_of

NARROWED_INPUTS = 48
"""For this many inputs of each command, the ranges of a kit generator's choices are narrowed."""
STEERED_SECONDS = 5.0
"""The time limit for a generator whose choices are narrowed or dictated, as it may never end."""


class Choice(Struct, frozen=True):
    """One random value that a generator drew from the kit's `Random`."""

    value: int
    simplest: int
    """The value in its range that is nearest to 0."""
    place: int
    """An id of the call site in the generator that drew the value."""


class Generated(Struct, frozen=True):
    """An input, with the command and the random choices that made it."""

    data: bytes
    generation: Generation
    choices: tuple[Choice, ...]
    """The generator's random choices. It is empty unless the generator uses the kit's `Random`."""
    is_steered: bool
    """Whether the judge altered the choices, so that the command alone prints another input."""


class Generators:
    """Builds the generators of some commands, and runs them to make inputs.

    Call `make` for the input with a given number, and `remake` to run a generator again with other
    choices, as shrinking does.
    """

    def __init__(
        self,
        prepared: PreparedProblem,
        commands: Sequence[Generation],
        first_seed: int = 1,
        *,
        starts_small: bool = True,
    ) -> None:
        self._narrowed = NARROWED_INPUTS if starts_small else 0
        self._commands = commands
        self._first_seed = first_seed
        programs, generators = prepared.programs, [command.generator for command in commands]
        programs.build_all(jury=generators)
        self._programs = {one: programs.jury_executable(one) for one in generators}
        self._limits = replace(programs.jury_limits, output=MAX_INPUT_BYTES)
        self._plain = {name: built.command(self._limits) for name, built in self._programs.items()}
        self._tapped = {name: with_tap(plain, "choices") for name, plain in self._plain.items()}
        self._raw = prepared.problem.policy.raw_tests

    def make(self, runner: Runner, number: int) -> Generated:
        """The input with this number. The commands are used in rotation.

        Raises JudgeError if the generator fails.
        """
        turn, index = divmod(number, len(self._commands))
        template, seed = self._commands[index], self._first_seed + turn

        def filled(text: str) -> str:
            return text.replace("{seed}", str(seed)).replace("{size}", str(1 + isqrt(turn)))

        args = tuple(map(filled, template.args))
        generation = replace(template, args=args, command=filled(template.command))
        salt = 0 if "{seed}" in template.command else seed
        if turn < self._narrowed:
            generated = self._run(runner, generation, [salt, 2 << turn // 6])
            if isinstance(generated, Generated):
                return generated
        generated = self._run(runner, generation, [salt, 0])
        if isinstance(generated, str):
            raise JudgeError(f"`{generation.command}` {generated}", file=generation.generator.path)
        return generated

    def remake(self, runner: Runner, like: Generated, values: Sequence[int]) -> Generated | None:
        """Runs the generator of `like` again with these choices, and after them the simplest ones.

        Gives None if the generator fails on them.
        """
        generated = self._run(runner, like.generation, [0, 0, *(values or [0])])
        return None if isinstance(generated, str) else generated

    def _run(self, runner: Runner, generation: Generation, steering: list[int]) -> Generated | str:
        """Runs a generator, and gives its input or else how it failed.

        `steering` is what judge_tap.py reads: a salt for the seed, a span that narrows the choices
        unless it is 0, and any values to choose.
        """
        name, limits = generation.generator, self._limits
        program, tap, stdin = self._programs[name], self._tapped[name], None
        command = tap or self._plain[name]
        if tap:
            stdin = as_blob(runner, "steering", " ".join(map(str, steering)).encode()).path
        if tap and (steering[1] or steering[2:]):
            limits = replace(limits, time=min(limits.time, STEERED_SECONDS))
        argv = (*command.argv, *generation.args)
        run = runner.run(replace(command, argv=argv, cpu_time=limits.time), stdin)
        if complaint := program.complaint(run, limits):
            return complaint
        choices = tuple(Choice(*map(int, record)) for record in (tapped(runner) if tap else ()))
        is_steered = bool(choices) and (any(steering) or len(steering) > 2)
        return Generated(content_of(run.stdout, self._raw), generation, choices, is_steered)
