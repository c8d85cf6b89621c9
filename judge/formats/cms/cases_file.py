"""Reading task-maker's gen/cases.gen, which is like gen/GEN but names several generators."""

from typing import NamedTuple

from judge.core.programs import Program
from judge.core.wording import suggestion
from judge.formats.cms.folder import TaskFolder
from judge.formats.cms.plan import TestPlan
from judge.parsing import values

CASES = "gen/cases.gen"


class _Declared(NamedTuple):
    program: Program
    parameters: tuple[str, ...]


def read_cases(task: TaskFolder) -> TestPlan:
    return _CasesReader(task).plan


class _CasesReader:
    def __init__(self, task: TaskFolder) -> None:
        self.plan = TestPlan(task, CASES)
        self._task = task
        self._declared: dict[str, dict[str, _Declared]] = {"GEN": {}, "VAL": {}}
        self._generator: _Declared | None = None
        self._validators: list[_Declared | None] = []
        """That of each subtask."""
        for line in self.plan.lines():
            try:
                self._read(line.partition("#")[0].strip())
            except values.Invalid as invalid:
                self.plan.error(invalid.cause, invalid.fix)
        self._choose_validator()

    def _read(self, line: str) -> None:
        if not line.startswith(":"):
            if line:
                self._generate(self._generator, line)
            return
        match line[1:].split():
            case ["GEN" | "VAL" as kind, name, path, *parameters]:
                if not (file := self._task.file(path)):
                    raise values.Invalid(f"there is no file `{path}`")
                self._declared[kind][name] = _Declared(Program(file), tuple(parameters))
            case ["GEN", name]:
                self._generator = self._named("GEN", name)
            case ["VAL", name]:
                if self.plan.is_in_subtask():
                    self._validators[-1] = self._named("VAL", name)
            case ["SUBTASK", points, *description]:
                self.plan.start_subtask(points)
                if description:
                    self.plan.name_subtask("".join(description))
                self._generator = self._default("GEN")
                self._validators.append(self._default("VAL"))
            case ["STDEP", *names]:
                self.plan.depend_on(names)
            case ["COPY", _, *_]:
                self.plan.add_test(copy=line[1:].split(maxsplit=1)[1])
            case ["RUN", name, _, *_]:
                self._generate(self._named("GEN", name), line[1:].split(maxsplit=2)[2])
            case ["CONSTRAINT", *_]:  # it checks the generator's arguments, and changes no test
                pass
            case _:
                fix = "use GEN, VAL, SUBTASK, STDEP, COPY, RUN or CONSTRAINT, with its arguments"
                raise values.Invalid("this command is not understood", fix)

    def _generate(self, generator: _Declared | None, args: str) -> None:
        if generator is None:
            raise values.Invalid("this test has no generator", "add `: GEN` and `: SUBTASK` lines")
        self.plan.add_test(generator.program, tuple(values.words(args)))

    def _named(self, kind: str, name: str) -> _Declared:
        if name not in self._declared[kind]:
            fix = suggestion(name, self._declared[kind])
            raise values.Invalid(f"no `: {kind}` line declares `{name}`", fix)
        return self._declared[kind][name]

    def _default(self, kind: str) -> _Declared | None:
        return self._declared[kind].get("default") or next(
            iter(self._declared[kind].values()), None
        )

    def _choose_validator(self) -> None:
        """The judge runs a validator on every test, with the input as its first argument."""
        if not (validator := next(filter(None, self._validators), None)):
            return
        first, *others = [p.removeprefix("$") for p in validator.parameters or ("INPUT", "ST_NUM")]
        is_callable = first == "INPUT" and set(others) <= {"ST_NUM", "ST_NAME"}
        if len(set(self._validators)) > 1 or not is_callable:
            cause = "no validator is run: the judge takes one for all subtasks, with $INPUT first"
            self._task.warn(cause, file=CASES)
            return
        self.plan.validator = validator.program
        for number, subtask in enumerate(self.plan.subtasks):
            variables = {"ST_NUM": str(number), "ST_NAME": subtask.name}
            subtask.validator_args = tuple(variables[name] for name in others)
