"""Getting problems ready, and judging solutions on them.

    with prepare(engine, loaded, programs) as prepared:
        for result in prepared.judge(programs):
            ...

The packages are the steps of that, and each uses only those after it:

- `preparing` builds the jury's programs, makes the tests and finds the time limit.
- `scheduling` decides which test of which solution runs next, and hands it to an executor.
- `running` runs one program on one test, in the sandbox, and says what came of it.

`plan` has the values that pass between them.
"""
