"""judge stress"""

import os
import shlex
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from judge.analysis.generating import Generators
from judge.analysis.keeping import answer_path, folder_for, save_test
from judge.analysis.rig import Rig, with_reference
from judge.analysis.shrinking.survey import MOST_CELLS, is_manageable
from judge.analysis.stress import Budget, Failure, Stress, Unanswered
from judge.cli import options
from judge.cli.checker_choice import with_checker
from judge.cli.invocation import Invocation, JudgingCommand
from judge.cli.problems import load_or_bare
from judge.cli.repeat import own_command
from judge.cli.sources import generation_of, source_program
from judge.core.diagnostics import BadInput, JudgeError, note
from judge.core.problem import Group
from judge.core.programs import Generation, Program
from judge.core.results import GroupResult, Submission
from judge.core.selection import with_groups
from judge.core.verdict import Verdict
from judge.core.wording import counted, printable, shown, size
from judge.engine.builds import Builds
from judge.engine.events import ProblemEnded, ProblemStarted, SubmissionJudged
from judge.engine.timing import with_time_limit
from judge.engine.trial import Trial
from judge.formats.loading import Loaded

LONGEST_IN_JSON = 1 << 16


@click.command("stress", cls=JudgingCommand)
@click.argument("source", type=options.PATH)
@options.problem
@click.option(
    "--brute", metavar="SOURCE", type=options.PATH, help="A right solution to compare with."
)
@click.option(
    "--gen",
    metavar="COMMAND",
    multiple=True,
    help="A generator's source and arguments, in which {seed} and {size} are replaced.",
)
@click.option("--runs", type=click.IntRange(1), metavar="N", help="Stop after so many inputs.")
@click.option("--seconds", type=options.SECONDS, help="Stop searching after so long.")
@click.option("--seed", type=click.IntRange(0, 10**18), default=1, metavar="N", help="The first.")
@click.option(
    "--shrink-seconds",
    type=options.SECONDS,
    default=Budget().shrink_seconds,
    help="Stop shrinking after so long; 0 for no shrinking.",
)
@click.option("--save", metavar="FILE", type=options.PATH, help="Keep the input, and its answer.")
@options.checker
@options.language
@options.limits
@options.judging
def command(**given: Any) -> None:
    """Find an input on which a solution fails, and shrink it.

    Uses the problem's reference and `stress` generators, or else --brute and --gen, which need no
    problem. With neither --runs nor --seconds, it stops after 10,000 inputs or 30 seconds.

    \b
    Examples:
      judge stress mine.py -p domino-tiling
      judge stress a.cpp --brute slow.py --gen 'gen.py {seed}'
    """
    Invocation(given, "tests").run(_stress)


def _stress(invocation: Invocation) -> None:
    given, engine = invocation.options, invocation.engine
    program = source_program(given["source"], given["language"])
    target = _free_target(given["save"])
    loaded = with_time_limit(engine, load_or_bare(invocation, program))
    brute = None if given["brute"] is None else source_program(given["brute"])
    problem = with_reference(with_checker(loaded.problem, given), brute)
    if problem.needs_answers and not (problem.reference or problem.output_only):
        fix = "name a right solution with --brute, or as `reference` in problem.yaml"
        raise BadInput("there is nothing to compare the solution with", fix)
    loaded = replace(loaded, problem=problem)
    commands = _commands(given["gen"], loaded)

    builds = Builds(engine, loaded, [program])
    jury = [*problem.helpers, *problem.validators]
    builds.prepare(
        jury=[*(helper.program for helper in jury), *(c.generator for c in commands)],
        solutions=filter(None, [program, problem.reference]),
    )
    rig = Rig(builds)
    trial = builds.trial(program)
    stress = Stress(rig, Generators(builds, commands, given["seed"]), trial)
    is_chosen = given["runs"] or given["seconds"] is not None
    budget = Budget(given["runs"], given["seconds"]) if is_chosen else Budget()
    found = stress.run(replace(budget, shrink_seconds=given["shrink_seconds"]))

    facts: dict[str, object] = {"runs": stress.runs, "seconds": round(stress.seconds, 3)}
    invocation.report.extras["stress"] = facts
    if isinstance(found, Unanswered):
        path = folder_for(loaded, found.made.data) / "original.in"
        save_test(path, found.made.data, None)
        fix = "correct it, or have the generator make smaller inputs"
        assert problem.reference is not None
        raise JudgeError(
            f"on {shown(path)}, the reference {found.cause}", fix, problem.reference.path
        )
    if found is None:
        rate = f"{stress.runs / stress.seconds:,.0f} a second"
        tried = f"{counted(stress.runs, 'input')} ({stress.different:,} different, {rate})"
        invocation.report.findings = f"no failure in {tried}"
    else:
        invocation.report.findings = f"{found.smallest.result.verdict} on input {stress.runs:,}"
        facts |= _show(invocation, loaded, rig, (program, trial), found, target)


def _free_target(name: str | None) -> Path | None:
    target = None if name is None else Path(os.path.abspath(name))
    for path in (target, answer_path(target)) if target else ():
        if os.path.lexists(path):
            raise BadInput("this exists already", "give --save a new name", path)
    folder = next((p for p in target.parents if os.path.lexists(p)), None) if target else None
    if folder and not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise BadInput("this is no folder that can be written to", "give --save another", folder)
    return target


def _commands(given: tuple[str, ...], loaded: Loaded) -> list[Generation]:
    commands = [generation_of(text, loaded) for text in given] or list(loaded.problem.stress)
    if not commands:
        fix = "add --gen 'gen.py {seed}', or `stress` in problem.yaml"
        raise BadInput("there is no generator to make inputs", fix)
    return commands


def _show(
    invocation: Invocation,
    loaded: Loaded,
    rig: Rig,
    solution: tuple[Program, Trial],
    found: Failure,
    target: Path | None,
) -> dict[str, object]:
    """Saves the failure, and reports it as a submission with that one test."""
    (program, trial), smallest = solution, found.smallest
    folder = folder_for(loaded, found.original.input + smallest.input)
    original = save_test(folder / "original.in", found.original.input, found.original.answer)
    case = save_test(folder / "shrunk.in", smallest.input, smallest.answer)
    invocation.options["tests"] = shown(folder)  # for the command that repeats it
    problem = with_groups(loaded.problem, (Group("tests", (case,)),))
    result = replace(smallest.result, name=case.name)
    groups = (GroupResult("tests", result.verdict, None, (result,)),)
    language = trial.solution.language.id
    invocation.emit(ProblemStarted(problem, trial.limits, (program,)))
    invocation.emit(
        SubmissionJudged(
            Submission(problem, program, language, trial.limits, result.verdict, None, groups)
        )
    )
    invocation.emit(ProblemEnded())

    maker = "" if found.made.is_steered else f", from `{found.made.generation.command}`"
    sizes = f"{size(len(found.original.input))} to {size(len(smallest.input))}"
    lines = [f"shrunk from {sizes}" if smallest != found.original else "not shrunk"]
    lines[0] += f"; the original is {shown(original.input)}{maker}"
    if not (found.made.choices or is_manageable(smallest.input)):
        lines.append(f"only {MOST_CELLS:,} tokens can be shrunk; have the generator use {{size}}")
    elif found.ran_out_of_time and invocation.options["shrink_seconds"]:
        lines.append("shrinking ran out of time; --shrink-seconds gives it more")
    if not (found.made.choices or rig.has_validator) and smallest != found.original:
        lines.append("there is no validator, so the shrunk input may break the constraints")
    if target:
        save_test(target, smallest.input, smallest.answer)
        lines.append(f"saved as {shown(target)}")
    elif result.verdict is not Verdict.JE:
        lines.append(_keeping(invocation, rig, case.input))
    invocation.emit_all(map(note, lines))
    return {
        "input": printable(smallest.input[:LONGEST_IN_JSON]),
        "answer": printable((smallest.answer or b"")[:LONGEST_IN_JSON]),
        "output": result.output,
        "input_file": printable(shown(target or case.input)),
        "original_file": printable(shown(original.input)),
    }


def _keeping(invocation: Invocation, rig: Rig, path: str) -> str:
    problem, name = rig.builds.problem, f"stress-{Path(path).parent.name}.in"
    if problem.format != "native":
        return f"to keep it as a test, add --save {name}"
    group = rig.group_for(invocation.engine.pool.runner(), Path(path).read_bytes())
    place = shlex.quote(shown(problem.testdata / group / name))
    return (
        f"to keep it as a test, add --save {place}, and then run {own_command('lock', problem.id)}"
    )
