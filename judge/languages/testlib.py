"""Making the old copies of testlib.h that packages carry compile with today's compilers."""

import os

from msgspec.structs import replace

from judge.languages.staging import StagedFiles

_MISSING_INCLUDE = b"#include <stdint.h>\n#line 1\n"


def with_working_testlib(staged: StagedFiles) -> StagedFiles:
    """The files, with the include that testlib.h lacked from 2020 to 2023.

    It used `uint64_t`, which the other standard headers happened to declare until GCC 13. A newer
    testlib.h is no substitute, because its generators may print other tests.
    """
    mended = {
        name: _MISSING_INCLUDE + text
        for name, text in staged.files.items()
        if os.path.basename(name) == "testlib.h" and b"uint64_t" in text and b"stdint" not in text
    }
    return replace(staged, files=staged.files | mended) if mended else staged
