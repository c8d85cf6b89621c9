"""Polygon's source types, such as `cpp.g++17`, and the judge's language for each."""

from fnmatch import fnmatchcase

_LANGUAGES = (
    ("python.pypy3*", "pypy"),
    ("python.pypy2*", "python2"),
    ("python.2*", "python2"),
    ("python*", "python"),
    ("cpp*++11*", "cpp11"),
    ("cpp*++14*", "cpp14"),
    ("cpp*++17*", "cpp17"),
    ("cpp*++23*", "cpp23"),
    ("cpp.ms2017*", "cpp17"),
    # These two name no standard, and are older than C++17, whose new names clash with old code.
    ("cpp.g++", "cpp14"),
    ("cpp.ms", "cpp14"),
    ("cpp*", "cpp"),
    ("c.*", "c"),
    ("csharp*", "csharp"),
    ("javascript*", "javascript"),
    ("java*", "java"),
    ("kotlin*", "kotlin"),
    ("rust*", "rust"),
    ("go*", "go"),
    ("pas.dpr*", "delphi"),
    ("pas.pascalabc*", "pascalabc"),
    ("pas*", "pascal"),
    ("haskell*", "haskell"),
    ("ruby*", "ruby"),
    ("php*", "php"),
)
"""The first match counts. `python2` and `pascalabc` exist only if a judge.yaml defines them."""


def language_of(source_type: str) -> str | None:
    """The id of the type's language, or None if a source of that type goes by its ending."""
    return next((id for pattern, id in _LANGUAGES if fnmatchcase(source_type, pattern)), None)
