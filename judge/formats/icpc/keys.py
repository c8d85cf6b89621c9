"""Unknown keys in a package's YAML files: harmless ones are warned of, and the others refused."""

import re
from collections.abc import Collection

from judge.core.wording import suggestion
from judge.parsing.fields import Field

_ABOUT_VERDICTS = re.compile(
    r"valid|check|compar|toler|epsilon|precision|float|sensitive|interact|pass|verdict|grad[ei]"
    r"|scor|point|subtask|limit|timeout|memory|(?<![a-z])(type|flags?|args?|arguments|(in|out)put)"
    r"(?![a-z])",
    re.IGNORECASE,
)


def check_keys(section: Field, known: Collection[str], *, all_matter: bool = False) -> None:
    """Complains of each key that is not known.

    Dropping a key such as `float_tolerance` or `validaton` would give wrong verdicts, so a key that
    looks as if it bears on them is an error. With `all_matter`, every key does.
    """
    for key, field in section.entries().items():
        if key in known:
            continue
        fix = suggestion(key, known)
        fix = fix if fix.endswith("?") else ""
        place = field.named("")
        if all_matter or _ABOUT_VERDICTS.search(key):
            cause = f"unknown key `{key}`, which looks as if it changes verdicts"
            place.error(cause, fix or "remove it if it does not")
        else:
            place.warn(f"unknown key `{key}`", fix)
