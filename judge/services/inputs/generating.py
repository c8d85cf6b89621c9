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
from judge.services.inputs.tester import MAX_INPUT_SIZE, as_blob, content_of

NARROWED = 48
"""For this many inputs, the ranges of a kit generator's choices are narrowed."""
STEERED_SECONDS = 5.0
"""A steered generator may well never end."""


class Choice(Struct, frozen=True):
    value: int
    simplest: int
    """The value in its range that is nearest to 0."""
    place: int
    """Stands for the place in the generator that asked for it."""


class Generated(Struct, frozen=True):
    data: bytes
    generation: Generation
    choices: tuple[Choice, ...]
    """None are known unless the generator uses the kit's `Random`."""
    is_steered: bool
    """Whether the command alone would print something else."""


class Generators:
    def __init__(
        self,
        prepared: PreparedProblem,
        commands: Sequence[Generation],
        first_seed: int = 1,
        *,
        starts_small: bool = True,
    ) -> None:
        self._narrowed = NARROWED if starts_small else 0
        self._commands = commands
        self._first_seed = first_seed
        programs, generators = prepared.programs, [command.generator for command in commands]
        programs.build_all(jury=generators)
        self._programs = {one: programs.jury_executable(one) for one in generators}
        self._limits = replace(programs.jury_limits, output=MAX_INPUT_SIZE)
        self._plain = {name: built.command(self._limits) for name, built in self._programs.items()}
        self._tapped = {name: with_tap(plain, "choices") for name, plain in self._plain.items()}
        self._raw = prepared.problem.policy.raw_tests

    def make(self, runner: Runner, number: int) -> Generated:
        """The commands take turns. Raises JudgeError if one fails."""
        turn, index = divmod(number, len(self._commands))
        template, seed = self._commands[index], self._first_seed + turn

        def filled(text: str) -> str:
            return text.replace("{seed}", str(seed)).replace("{size}", str(1 + isqrt(turn)))

        args = tuple(map(filled, template.args))
        generation = replace(template, args=args, command=filled(template.command))
        salt = 0 if "{seed}" in template.command else seed
        if turn < self._narrowed:
            made = self._run(runner, generation, [salt, 2 << turn // 6])
            if isinstance(made, Generated):
                return made
        made = self._run(runner, generation, [salt, 0])
        if isinstance(made, str):
            raise JudgeError(f"`{generation.command}` {made}", file=generation.generator.path)
        return made

    def remake(self, runner: Runner, like: Generated, values: Sequence[int]) -> Generated | None:
        """With these choices, and then the simplest ones. None if the generator fails on them."""
        made = self._run(runner, like.generation, [0, 0, *(values or [0])])
        return None if isinstance(made, str) else made

    def _run(self, runner: Runner, generation: Generation, orders: list[int]) -> Generated | str:
        name, limits = generation.generator, self._limits
        program, tap, stdin = self._programs[name], self._tapped[name], None
        command = tap or self._plain[name]
        if tap:
            stdin = as_blob(runner, "orders", " ".join(map(str, orders)).encode()).path
        if tap and (orders[1] or orders[2:]):
            limits = replace(limits, time=min(limits.time, STEERED_SECONDS))
        argv = (*command.argv, *generation.args)
        run = runner.run(replace(command, argv=argv, cpu_time=limits.time), stdin)
        if complaint := program.complaint(run, limits):
            return complaint
        choices = tuple(Choice(*map(int, record)) for record in (tapped(runner) if tap else ()))
        is_steered = bool(choices) and (any(orders) or len(orders) > 2)
        return Generated(content_of(run.stdout, self._raw), generation, choices, is_steered)
