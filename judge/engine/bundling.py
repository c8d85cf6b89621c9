"""Making all that converting a problem needs: its tests, its time limit, its staged programs."""

from contextlib import suppress

from judge.core.programs import Program
from judge.engine.builds import Builds
from judge.engine.engine import Engine
from judge.engine.handed_in import HandedIn
from judge.engine.preparation import trusted_tests
from judge.engine.timing import with_time_limit
from judge.formats.conversion.bundle import Bundle, Staged
from judge.formats.loading import Loaded
from judge.languages.language import CompileError, MissingToolchain


def make_bundle(engine: Engine, loaded: Loaded) -> Bundle:
    loaded = with_time_limit(engine, loaded)
    problem = loaded.problem
    builds = Builds(engine, loaded)
    builds.prepare(jury=problem.judges)
    builds.panel()  # a jury that does not build is not worth converting
    tests = {test.case.name: (test.input, test.answer) for test in trusted_tests(builds)}

    roles = {solution.program: False for solution in problem.solutions}
    programs: dict[Program, Staged] = {}
    outputs = {}
    for program in roles if problem.output_only else ():
        if isinstance(built := builds.solution(program), HandedIn):
            outputs[program] = built.files
    for program, jury in (roles | dict.fromkeys(problem.jury, True)).items():
        with suppress(MissingToolchain, CompileError):
            language = loaded.catalog.language_of(program, jury=jury)
            main_class = (
                builds.jury(program).main_class if jury and "{main}" in language.run else ""
            )
            programs[program] = Staged(
                builds.builder.stage(program, jury=jury), language, main_class
            )
    return Bundle(problem, tests, programs, outputs)
